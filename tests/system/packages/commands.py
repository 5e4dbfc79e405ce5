"""Running programs from the tests of the packages."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[3]
JOBS = str(len(os.sched_getaffinity(0)))

# Nothing of the caller's, and none of this machine's CUDA.
BARE = {"CUBRIDGE_SYSROOT": "/nonexistent"}


def run(
    *command: str | Path,
    env: Mapping[str, str] | None = None,
    cwd: str | Path = "/",
    status: int = 0,
) -> str:
    """Requires the exit status, and returns the standard output."""
    done = subprocess.run(command, env=env, cwd=cwd, capture_output=True, text=True, check=False)
    assert done.returncode == status, f"{command}\n{done.stdout}\n{done.stderr}"
    return done.stdout


def files_below(folder: Path) -> set[str]:
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}
