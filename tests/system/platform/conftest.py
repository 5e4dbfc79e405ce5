import os
import subprocess
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path

import pytest

os.environ.setdefault("CUBRIDGE_PROVIDER", "cpu")
Launch = Callable[..., subprocess.CompletedProcess[str]]


@pytest.fixture
def launch(tmp_path: Path) -> Launch:
    """Runs a script's text in a new process, through the launcher unless `plainly` is set."""
    settings = {"CUBRIDGE_PROVIDER": "cpu", "PYTHONPATH": str(Path(__file__).parent)}

    def run(
        text: str, *options: str, arguments: tuple[str, ...] = (), plainly: bool = False, **env: str
    ) -> subprocess.CompletedProcess[str]:
        script = tmp_path / "script.py"
        script.write_text("import openmm as mm\nfrom systems import *\n" + textwrap.dedent(text))
        launcher = [] if plainly else ["-m", "cubridge.openmm", *options]
        return subprocess.run(
            [sys.executable, "-B", *launcher, script, *arguments],
            env={**os.environ, **settings, **env},
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )

    return run
