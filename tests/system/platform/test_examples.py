"""The examples, for a few steps."""

import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[3] / "examples/openmm"


@pytest.mark.parametrize(
    ("name", "steps", "lines"),
    [("staged", 10, 7), ("membrane", 10, 10), ("umbrella", 20, 10), ("replica_exchange", 1, 10)],
)
def test_an_example_runs(name: str, steps: int, lines: int, tmp_path: Path) -> None:
    launcher = [sys.executable, "-m", "cubridge.openmm", "--strict"]
    command = [*launcher, EXAMPLES / f"{name}.py", str(steps)]
    output = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert len(output.splitlines()) == lines
    assert "nan" not in output
