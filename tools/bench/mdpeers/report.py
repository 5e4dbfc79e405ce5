"""The three files of the output folder."""

import json
from pathlib import Path

from mdpeers.chart import svg
from mdpeers.results import SCHEMA, Comparison, Results, comparisons
from mdpeers.table import markdown
from mdpeers.work import BenchError, write_text


def in_schema_1(each: Comparison) -> dict[str, object]:
    """Adds the schema's `least` and `met`, which say whether cubridge is as fast as the peer."""
    as_fast = (each["ratio"] or 0) >= 1 if each["measured"] else None
    return {**each, "least": 1.0, "met": as_fast}


def write_report(folder: Path, results: Results) -> None:
    compared = [in_schema_1(each) for each in comparisons(results)]
    stored = json.dumps({**results, "targets": compared}, indent=1)
    write_text(folder / "results.json", stored + "\n")
    write_text(folder / "results.md", markdown(results))
    write_text(folder / "results.svg", svg(results))


def read_results(folder: Path) -> Results:
    path = folder / "results.json"
    if not path.exists():
        raise BenchError(f"there is no {path}; run the stage 'measure' first")
    try:
        results: Results = json.loads(path.read_text())
        if results["schema"] != SCHEMA:
            raise ValueError(f"its schema is not {SCHEMA}")
        markdown(results)  # which visits every record
    except (ValueError, LookupError, TypeError, AttributeError) as cause:
        raise BenchError(f"{path} does not hold this benchmark's results: {cause}") from cause
    return results
