"""The commands and the reader of models, from the wheel and from a git URL."""

import json
import os
import sys
from pathlib import Path

import numpy as np
from commands import BARE, CHECKOUT, JOBS, run

TINY = CHECKOUT / "tests/tools/formats/deepmd/tiny.yaml"
ENERGY = f"""
import cubridge
try:
    potential = cubridge.Potential({str(TINY)!r}, provider="cpu")
    print(potential.compute([[0, 0, 0], [0.6, 0.7, 0.2]], ["O", "H"]).energy)
except (cubridge.Error, ImportError) as error:
    print(error)
"""


def energy_by_cumd(cumd: Path, folder: Path) -> float:
    (folder / "type.raw").write_text("0 1\n")
    (folder / "coord.raw").write_text("0 0 0 0.6 0.7 0.2\n")
    (folder / "nopbc").touch()
    run(cumd, "infer", TINY, folder, "--out", folder / "results", env=BARE)
    return np.load(folder / "results/energy.npy")[0]


def install_from_source(repository: Path, folder: Path, *settings: str) -> list[str | Path]:
    """Into a new environment with NumPy, and with no toolkit. Returns the command of its pip."""
    pip = [sys.executable, "-mpip", "--python", folder]
    run(sys.executable, "-mvenv", "--without-pip", folder)
    arguments = " ".join(["-DCUBRIDGE_TOOLKITS=", *settings])
    env = {**os.environ, "CMAKE_ARGS": arguments, "CMAKE_BUILD_PARALLEL_LEVEL": JOBS}
    run(*pip, "install", "--no-cache-dir", f"git+{repository.as_uri()}", "numpy", env=env)
    return pip


def providers_in_selftest(cuprobe: Path) -> set[str]:
    providers = json.loads(run(cuprobe, "selftest", "--json", env=BARE))["providers"]
    assert [item["name"] for item in providers if item["usable"]] == ["cpu"]
    return {item["name"] for item in providers}


def test_the_command_finds_its_providers(venv: Path, tmp_path: Path) -> None:
    link = tmp_path / "cuprobe"  # as pipx makes
    link.symlink_to(venv / "bin/cuprobe")
    assert providers_in_selftest(link) == {"cpu", "cuda11", "cuda12", "cuda13"}


def test_cumd_finds_its_reader_and_its_providers(venv: Path, tmp_path: Path) -> None:
    link = tmp_path / "cumd"
    link.symlink_to(venv / "bin/cumd")
    assert energy_by_cumd(link, tmp_path) < -200


def test_numpy_and_ase_are_optional(venv: Path) -> None:
    python = venv / "bin/python"
    assert "fix: pip install numpy" in run(python, "-c", f"from cubridge import *{ENERGY}", env={})
    script = "try: import cubridge.ase\nexcept ImportError as error: print(error)"
    assert "fix: pip install ase" in run(python, "-c", script, env={})


def test_an_install_into_a_folder_says_what_it_lacks(release: Path, tmp_path: Path) -> None:
    run(sys.executable, "-mpip", "install", "--no-index", "-t", tmp_path, *release.glob("*.whl"))
    output = run(sys.executable, "-c", ENERGY, env={"PYTHONPATH": str(tmp_path)})
    assert "pip install --target drops" in output


def test_run_passes_on_nothing_of_pythons(venv: Path) -> None:
    """A launcher in Python would leave SIGPIPE ignored, and add LC_CTYPE."""
    for command in (["/bin/grep", "^Sig[BI]", "/proc/self/status"], ["/usr/bin/env"]):
        through_cuprobe = run(venv / "bin/cuprobe", "run", "--", *command, env=BARE)
        assert through_cuprobe == run(*command, env=BARE)


def test_the_module_is_typed(venv: Path) -> None:
    assert list(venv.glob("lib/*/site-packages/cubridge/py.typed"))


def test_install_from_a_git_url_without_a_toolkit(repository: Path, tmp_path: Path) -> None:
    pip = install_from_source(repository, tmp_path)

    assert providers_in_selftest(tmp_path / "bin/cuprobe") == {"cpu"}
    script = "import cubridge as c; print(c.__version__, c.check('/bin/true', gpu=False).ok)"
    version, ok = run(tmp_path / "bin/python", "-c", script, env={}).split()
    assert version in run(tmp_path / "bin/cuprobe", "--version")
    assert ok == "True"

    assert len(list(tmp_path.glob("lib/libcubridge_openmm-*.so"))) == 2

    energy = energy_by_cumd(tmp_path / "bin/cumd", tmp_path)
    assert run(tmp_path / "bin/python", "-c", ENERGY, env={}) == f"{energy}\n"

    run(*pip, "uninstall", "--yes", "cubridge")
    for pattern in ("cuprobe", "cumd", "*cubridge*.so*"):
        assert not list(tmp_path.rglob(pattern))


def test_install_on_a_machine_without_hdf5(repository: Path, tmp_path: Path) -> None:
    quickly = ["-DCUBRIDGE_OPENMM=", "-DCMAKE_C_FLAGS_RELEASE=-O0"]
    install_from_source(repository, tmp_path, "-DCUBRIDGE_HDF5_LIBRARY=/no.so", *quickly)
    output = run(tmp_path / "bin/python", "-c", ENERGY, env={})
    assert "built without the reader of models: it needs libhdf5\n" in output
    assert "apt-get install libhdf5-dev" in output
    assert "cumd" in run(tmp_path / "bin/cumd", "--version")
