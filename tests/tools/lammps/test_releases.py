"""A plugin meets a LAMMPS that it was not built for."""

import re
import shutil
import subprocess
from itertools import permutations
from pathlib import Path

import pytest
from harness import BUILD, LAMMPS, MPI, PLUGIN, PREFIX, jittered_lattice, run_lammps

SOURCE = Path(__file__).parents[3] / "tools/lammps"
NEWEST = "22 Jul 2025 - Update 4"
OLDER = {"22 Jul 2025 - Update 2": "2025.7.22.2.0", "29 Aug 2024 - Update 3": "2024.8.29.3.0"}


def lammps_of(release: str) -> Path:
    return LAMMPS if release == NEWEST else BUILD / "older" / OLDER[release] / "lammps"


def plugin_of(release: str) -> Path:
    return PLUGIN if release == NEWEST else lammps_of(release).parent / "plugin" / PLUGIN.name


def refusal(folder: Path, style: str, lammps: Path, plugin: Path, **variables: str) -> str:
    """Checks that LAMMPS ends with an error of its own, and that one rank gives the cause."""
    options = {"program": (lammps / "lmp", "-in", "in"), "plugin": plugin, "ranks": 2}
    run = run_lammps(folder, jittered_lattice(), style, **options, **variables)
    assert run.returncode == 1, run.stdout
    assert "Unrecognized pair style 'cubridge'" in run.stdout
    (cause,) = re.findall("cubridge: the plugin is not loaded. (.*)", run.stdout)
    return cause


def configure(folder: Path, headers: Path, *options: str) -> subprocess.CompletedProcess:
    command = ["cmake", "-S", SOURCE, "-B", folder / "build", "-DCMAKE_BUILD_TYPE=None"]
    command += [f"-DCMAKE_PREFIX_PATH={PREFIX}", f"-DMPI_CXX_COMPILER={MPI}/bin/mpicxx"]
    command += [f"-DLAMMPS_HEADERS={headers}", *options]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def build(folder: Path, headers: Path, *options: str) -> Path:
    run = configure(folder, headers, *options)
    assert run.returncode == 0, run.stderr
    subprocess.run(["cmake", "--build", folder / "build", "--parallel", "2"], check=True)
    return folder / "build" / PLUGIN.name


def source_tree(folder: Path, update: str) -> Path:
    """Of a tree's `src`, the plugin needs the headers that are installed, and version.h."""
    headers = shutil.copytree(LAMMPS / "include/lammps", folder / "src")
    version = f'#define LAMMPS_VERSION "22 Jul 2025"\n#define LAMMPS_UPDATE "{update}"\n'
    (headers / "version.h").write_text(version)
    return headers


@pytest.mark.parametrize(("built_for", "host"), list(permutations([NEWEST, *OLDER], 2)))
def test_another_release(tmp_path: Path, style: str, built_for: str, host: str) -> None:
    cause = refusal(tmp_path, style, lammps_of(host), plugin_of(built_for))
    assert f"built for LAMMPS {built_for}, and " in cause
    assert f"liblammps.so.0 is LAMMPS {host}, " in cause
    assert "Build the plugin again, with this one's LAMMPS_HEADERS" in cause


def test_another_build_of_the_release(tmp_path: Path, style: str) -> None:
    library = LAMMPS / "liblammps.so.0"
    notes = subprocess.check_output(["readelf", "--notes", library], text=True)
    (build_id,) = map(bytes.fromhex, re.findall(r"\b[0-9a-f]{40}\b", notes))
    rebuilt = tmp_path / "lammps"
    rebuilt.mkdir()
    (rebuilt / library.name).write_bytes(library.read_bytes().replace(build_id, build_id[::-1]))
    shutil.copy(LAMMPS / "lmp", rebuilt)
    (tmp_path / "lammps.libs").symlink_to(LAMMPS.parent / "lammps.libs")
    assert "is another build of it" in refusal(tmp_path, style, rebuilt, PLUGIN)


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("-DLAMMPS_SIZES=bigbig", "has 4-byte atom IDs"),
        ("-DCMAKE_CXX_FLAGS=-D_GLIBCXX_USE_CXX11_ABI=0", "another std::string"),
    ],
)
def test_other_options(tmp_path: Path, style: str, option: str, message: str) -> None:
    plugin = build(tmp_path, LAMMPS / "include/lammps", option)
    assert message in refusal(tmp_path, style, LAMMPS, plugin)


def test_other_styles_run_beside_a_refused_plugin(tmp_path: Path) -> None:
    commands = "pair_style lj/cut 3\npair_coeff * * 0.01 1.5"
    options = {"program": (lammps_of("22 Jul 2025 - Update 2") / "lmp", "-in", "in")}
    options |= {"plugin": None, "LAMMPS_PLUGIN_PATH": str(PLUGIN.parent)}
    run = run_lammps(tmp_path, jittered_lattice(), commands, **options)
    assert run.returncode == 0, run.stdout
    assert "the plugin is not loaded" in run.stdout


def test_a_source_tree_is_known_by_its_update(tmp_path: Path, style: str) -> None:
    plugin = build(tmp_path, source_tree(tmp_path, "Update 4"))
    run = run_lammps(tmp_path, jittered_lattice(), style, plugin=plugin)
    assert run.returncode == 0, run.stdout
    assert "Update 2" in refusal(tmp_path, style, lammps_of("22 Jul 2025 - Update 2"), plugin)


@pytest.mark.parametrize(
    ("update", "binary", "message"),
    [
        ("Development", "", "Nothing tells the LAMMPS"),
        ("Update 2", LAMMPS / "liblammps.so", f"is of {NEWEST}"),
        ("Update 4", MPI / "bin/mpiexec", "does not hold LAMMPS's code"),
    ],
)
def test_cmake_wants_evidence(tmp_path: Path, update: str, binary: str, message: str) -> None:
    run = configure(tmp_path, source_tree(tmp_path, update), f"-DLAMMPS_BINARY={binary}")
    assert run.returncode == 1
    assert message in " ".join(run.stderr.split())


def test_cmake_refuses_another_installs_binary(tmp_path: Path) -> None:
    binary = lammps_of("22 Jul 2025 - Update 2") / "liblammps.so"
    run = configure(tmp_path, LAMMPS / "include/lammps", f"-DLAMMPS_BINARY={binary}")
    assert run.returncode == 1
    assert f"is of LAMMPS {NEWEST}, but" in " ".join(run.stderr.split())
