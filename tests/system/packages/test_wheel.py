"""The `cuprobe` command, from the wheel and from a git URL."""

import json
import os
import sys
from pathlib import Path

from commands import BARE, JOBS, run


def providers_in_selftest(cuprobe: Path) -> set[str]:
    providers = json.loads(run(cuprobe, "selftest", "--json", env=BARE))["providers"]
    assert [item["name"] for item in providers if item["usable"]] == ["cpu"]
    return {item["name"] for item in providers}


def test_the_command_finds_its_providers(venv: Path, tmp_path: Path) -> None:
    link = tmp_path / "cuprobe"  # as pipx makes
    link.symlink_to(venv / "bin/cuprobe")
    assert providers_in_selftest(link) == {"cpu", "cuda11", "cuda12", "cuda13"}


def test_run_passes_on_nothing_of_pythons(venv: Path) -> None:
    """A launcher in Python would leave SIGPIPE ignored, and add LC_CTYPE."""
    for command in (["/bin/grep", "^Sig[BI]", "/proc/self/status"], ["/usr/bin/env"]):
        through_cuprobe = run(venv / "bin/cuprobe", "run", "--", *command, env=BARE)
        assert through_cuprobe == run(*command, env=BARE)


def test_the_module_is_typed(venv: Path) -> None:
    assert list(venv.glob("lib/*/site-packages/cubridge/py.typed"))


def test_install_from_a_git_url_without_a_toolkit(repository: Path, tmp_path: Path) -> None:
    pip = [sys.executable, "-mpip", "--python", tmp_path]
    run(sys.executable, "-mvenv", "--without-pip", tmp_path)
    env = {**os.environ, "CMAKE_ARGS": "-DCUBRIDGE_TOOLKITS=", "CMAKE_BUILD_PARALLEL_LEVEL": JOBS}
    run(*pip, "install", "--no-cache-dir", f"git+{repository.as_uri()}", env=env)

    assert providers_in_selftest(tmp_path / "bin/cuprobe") == {"cpu"}
    script = "import cubridge as c; print(c.__version__, c.check('/bin/true', gpu=False).ok)"
    version, ok = run(tmp_path / "bin/python", "-c", script, env={}).split()
    assert version in run(tmp_path / "bin/cuprobe", "--version")
    assert ok == "True"

    assert len(list(tmp_path.glob("lib/libcubridge_openmm-*.so"))) == 2

    run(*pip, "uninstall", "--yes", "cubridge")
    assert not [*tmp_path.rglob("cuprobe"), *tmp_path.rglob("*cubridge*.so")]
