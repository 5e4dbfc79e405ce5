#!/usr/bin/env python3
"""Runs one installed prefix in each cell of the matrix, on each host, and prints one table."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from assertions import Outcome, check
from cells import CELLS, Cell
from following import FOLLOWING_CELLS
from forwarding import FORWARDING_CELLS
from hosts import HOSTS, Host
from installs import already_installed
from machines import Machine, container, this_machine
from own_kernels import OWN_KERNEL_CELLS
from runtimes import RUNTIME_CELLS
from solvers import SOLVER_CELLS

MachineMaker = Callable[[Cell, Host, Path, Path], Machine]

# These choose their own hosts.
SINGLE_CELLS = FORWARDING_CELLS | RUNTIME_CELLS | SOLVER_CELLS | OWN_KERNEL_CELLS | FOLLOWING_CELLS
NAMES = [*CELLS, *SINGLE_CELLS]

SHORT_DIAGNOSES = {
    "driver-missing": "D",
    "driver-too-old": "O",
    "gpu-unsupported": "G",
    "library-missing": "L",
    "mixed-installs": "M",
    "ptx-too-new": "P",
    "wrong-major": "W",
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prefix", type=Path, help="with the install component 'matrix' in it")
    parser.add_argument("cells", nargs="*", help=f"of {', '.join(NAMES)}; the default is all")
    parser.add_argument(
        "--here", type=Path, metavar="TOOLKIT", help="use no container: this machine is the cell"
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.cells if name not in NAMES]:
        parser.error(f"there is no cell {unknown[0]}; the cells are {', '.join(NAMES)}")
    if not (arguments.prefix / "matrix/matrix_application").exists():
        parser.error(f"{arguments.prefix} lacks the component 'matrix'; tools/matrix/run adds it")
    return arguments


def run_cell(name: str, cell: Cell, prefix: Path, make_machine: MachineMaker) -> list[Outcome]:
    outcomes = []
    for host in HOSTS:
        with tempfile.TemporaryDirectory(prefix="cubridge-matrix-") as scratch:
            outcome = check(make_machine(cell, host, prefix, Path(scratch)), cell, host)
        for failure in outcome.failures:
            print(f"FAILED {name}, {host.title}: {failure}", flush=True)
        outcomes.append(outcome)
    return outcomes


def run_single_cell(name: str, prefix: Path) -> Outcome:
    outcome = Outcome()
    SINGLE_CELLS[name](outcome, prefix)
    for failure in outcome.failures:
        print(f"FAILED {name}: {failure}")
    print(f"{name:<16}  {'FAILED' if outcome.failures else 'ok'}", flush=True)
    return outcome


def entry(outcome: Outcome) -> str:
    diagnosis = SHORT_DIAGNOSES.get(outcome.diagnosis, outcome.diagnosis)
    return f"{outcome.provider} {diagnosis}{'!' if outcome.failures else ''}"


def row(name: str, outcomes: list[Outcome]) -> list[str]:
    versions = [outcomes[0].versions.get(library, "-") for library in ("cublas", "cufft", "nvrtc")]
    failed = any(outcome.failures for outcome in outcomes)
    return [name, *versions, *map(entry, outcomes), "FAILED" if failed else "ok"]


def print_table(results: dict[str, list[Outcome]]) -> None:
    rows = [["cell", "cuBLAS", "cuFFT", "NVRTC", *(host.title for host in HOSTS), "result"]]
    rows += [row(name, outcomes) for name, outcomes in results.items()]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for fields in rows:
        print("  ".join(map(str.ljust, fields, widths)).rstrip())
    seen = {outcome.diagnosis for outcomes in results.values() for outcome in outcomes}
    legend = [f"{letter} {code}" for code, letter in SHORT_DIAGNOSES.items() if code in seen]
    print(f"\nFirst warning: {', '.join(legend)}")


def main() -> int:
    arguments = parse_arguments()
    names = [] if arguments.here else arguments.cells or NAMES
    if arguments.here:
        cells = {"here": Cell([already_installed(arguments.here)])}
    else:
        cells = {name: CELLS[name]() for name in names if name in CELLS}
    maker = this_machine if arguments.here else container
    prefix = arguments.prefix.resolve()
    results = {name: run_cell(name, cell, prefix, maker) for name, cell in cells.items()}
    if results:
        print_table(results)

    outcomes = [outcome for each in results.values() for outcome in each]
    outcomes += [run_single_cell(name, prefix) for name in names if name in SINGLE_CELLS]
    failed = sum(bool(outcome.failures) for outcome in outcomes)
    comparisons = sum(outcome.comparisons for outcome in outcomes)
    print(f"{len(outcomes) - failed} of {len(outcomes)} passed, with {comparisons} comparisons")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
