"""Finds and loads the libraries of real packages, on a machine that has nothing else."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import pytest
from packages import PACKAGES, Package

ROOT = Path(__file__).parents[3]
CUPROBE = Path(os.environ["TEST_PREFIX"]) / "bin/cuprobe"
DEBIAN_DRIVER = "usr/lib/x86_64-linux-gnu/nvidia/current"

# With no kernel module to talk to, a real driver that is being started looks for this program.
SIGN_OF_START = "nvidia-modprobe"

Libraries = dict[str, dict[str, Any]]


def install(name: str, recipe: str) -> Path:
    installer, *packages = recipe.split()
    command = [Path(__file__).with_name("install"), name, installer, *packages]
    if installer == "toolkit":
        command = [ROOT / "tools/matrix/toolkits", *packages]
    return Path(subprocess.check_output(command, text=True).strip())


@pytest.fixture(scope="session")
def drivers(tmp_path_factory: pytest.TempPathFactory) -> dict[int, Path]:
    """By CUDA major. Debian's real driver is too old for CUDA 13, which gets the fake."""
    real = install("driver", "debs libcuda1 libnvidia-ml1") / DEBIAN_DRIVER / "libcuda.so.1"
    fake = tmp_path_factory.mktemp("driver") / "libcuda.so.1"
    source = ROOT / "tests/support/fake_driver.c"
    flags = ["-D_GNU_SOURCE", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1"]
    subprocess.run(["cc", *flags, source, "-o", fake, "-ldl"], check=True)
    return {11: real, 12: real, 13: fake}


def machine_with(package: Package, driver: Path, empty: Path) -> dict[str, str]:
    root = install(package.name, package.recipe)
    environment = {"CUBRIDGE_SYSROOT": str(empty), "CUBRIDGE_DRIVER": str(driver)}
    if package.recipe.startswith("debs"):
        return environment | {"CUBRIDGE_SYSROOT": str(root)}
    if not package.recipe.startswith("wheels"):
        return environment | {"CONDA_PREFIX": str(root)}
    sites = [root, *(install(name, f"toolkit {name}") for name in package.needs.split())]
    return environment | {"PYTHONPATH": ":".join(map(str, sites))}


def cuprobe(environment: dict[str, str], folder: Path, *arguments: str) -> tuple[Libraries, bool]:
    """The selected libraries by name, and whether any process started the driver."""
    trace = folder / "trace"
    settings = [f"{name}={value}" for name, value in environment.items()]
    command = ["strace", "-f", "-e", "trace=file", "-o", trace, "env", "-i", *settings]
    done = subprocess.run(
        [*command, CUPROBE, *arguments, "--json"], stdout=subprocess.PIPE, text=True, cwd=folder
    )
    answer = json.loads(done.stdout)
    selected = {item["name"]: item for item in answer["libraries"] if item["selected"]}
    if "--no-gpu" in arguments:
        assert done.returncode == 0, answer["diagnostics"]
    return selected, SIGN_OF_START in trace.read_text()


@pytest.mark.parametrize("package", PACKAGES, ids=lambda package: package.name)
def test_each_library_is_found_and_verified(
    package: Package, drivers: dict[int, Path], tmp_path: Path
) -> None:
    if package.large and not os.environ.get("LARGE"):
        pytest.skip("set LARGE=1 to download it")
    versions = {name: own for names, own in package.versions.items() for name in names.split()}
    environment = machine_with(package, drivers[package.cuda_major], tmp_path)
    found, _ = cuprobe(environment, tmp_path, "find", "--no-gpu", *versions)
    loaded, started = cuprobe(environment, tmp_path, "doctor", "--no-gpu")
    assert not started
    for name, version in versions.items():
        for library in found[name], loaded[name]:
            assert (name, library["version"]) == (name, version)
            assert (name, library["cuda_major"]) == (name, package.cuda_major)
        assert (name, loaded[name]["verified"]) == (name, name not in package.unverified.split())


def test_nvvm_in_a_toolkit_is_known_by_its_file_alone(
    drivers: dict[int, Path], tmp_path: Path
) -> None:
    (tmp_path / "nvvm").symlink_to(install("12.9", "toolkit 12.9") / "nvvm")
    environment = {"CUBRIDGE_CUDA_PATH": str(tmp_path), "CUBRIDGE_DRIVER": str(drivers[13])}
    nvvm = cuprobe(environment, tmp_path, "find", "--no-gpu", "nvvm")[0]["nvvm"]
    assert (nvvm["version"], nvvm["cuda_major"]) == ("12.9", 12)


def test_nvml_answers_with_its_drivers_release(drivers: dict[int, Path], tmp_path: Path) -> None:
    environment = {"CUBRIDGE_SYSROOT": str(drivers[12].parents[len(DEBIAN_DRIVER.split("/"))])}
    loaded, started = cuprobe(environment, tmp_path, "doctor", "--no-gpu")
    assert loaded["nvidia-ml"]["version"] == drivers[12].resolve().name.removeprefix("libcuda.so.")
    assert loaded["nvidia-ml"]["verified"]
    assert not started


def test_the_real_stub_of_nvml_is_passed_over(drivers: dict[int, Path], tmp_path: Path) -> None:
    (stub,) = install("nvml-stub", "conda --no-deps cuda-nvml-dev=12.9.79").glob(
        "targets/*/lib/stubs/libnvidia-ml.so"
    )
    (tmp_path / "libnvidia-ml.so.1").symlink_to(stub)
    environment = {"LD_LIBRARY_PATH": f"{tmp_path}:{drivers[12].parent}"}
    found, _ = cuprobe(
        environment | {"CUBRIDGE_SYSROOT": str(tmp_path)}, tmp_path, "find", "--no-gpu", "nvml"
    )
    assert Path(found["nvidia-ml"]["path"]).parent == drivers[12].parent


def test_a_start_of_the_driver_would_be_seen(drivers: dict[int, Path], tmp_path: Path) -> None:
    environment = {"CUBRIDGE_SYSROOT": str(tmp_path), "CUBRIDGE_DRIVER": str(drivers[12])}
    assert cuprobe(environment, tmp_path, "doctor")[1]
