"""What the tarball and the wheel hold, and that the tarball runs on nothing but glibc 2.28."""

import json
import os
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from commands import BARE, CHECKOUT, files_below, run
from dp_file import write_dp

PROVIDERS = {f"cubridge-{name}.so" for name in ("cpu", "cuda11", "cuda12", "cuda13")}
GLIBC_SONAME = r"lib(c|m|dl|pthread|rt)\.so\.\d|ld-linux-[\w-]+\.so\.\d"
STAND_IN = r"lib(cublas|cublasLt|cudart|cufft|cusolver|cusparse|nvrtc|cudnn)\.so[.\d]+"
STAND_IN_SETS = {"11-on-12": 6, "11-on-13": 7, "12-on-13": 6, "cudnn-8-on-9": 1}
OWN_BINARY = r"cuprobe|cumd|libcubridge(_model|_python|_openmm-[.\d]+)?\.so[.\d]*|cubridge-\w+\.so"
NOTICES = {
    **dict.fromkeys(("expat", "jansson", "json-c", "libyaml"), "Permission is hereby granted"),
    **dict.fromkeys(("hdf5", "libaec", "libmd", "libprotobuf-c"), "in binary form must"),
    "minizip": "Gilles Vollant",
}
OF_OPENMM = {"libOpenMM.so", "libstdc++.so.6", "libgcc_s.so.1"}  # it has loaded them already


@pytest.fixture(params=["tarball", "wheel"])
def contents(request: pytest.FixtureRequest, release: Path, prefix: Path, tmp_path: Path) -> Path:
    if request.param == "tarball":
        return prefix
    (wheel,) = release.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path)
    return tmp_path


def binaries(folder: Path) -> list[Path]:
    files = [folder / name for name in files_below(folder)]
    found = [file for file in files if file.read_bytes().startswith(b"\x7fELF")]
    assert {file.name for file in found} >= {
        "cuprobe",
        "cumd",
        "libcubridge_model.so.0",
        *PROVIDERS,
    }
    return found


def is_stand_in(file: Path) -> bool:
    return file.parents[1].name == "shim" and b"cubridge_stand_in" in file.read_bytes()


def on_old_glibc(prefix: Path, *command: str | Path) -> str:
    """Runs in a root that holds the prefix, at /opt/elsewhere, and glibc 2.28, and nothing else."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    (glibc,) = cache.glob("cubridge/glibc-2.28/*/sysroot/lib64")
    mounts = ["--ro-bind", glibc, "/lib64", "--symlink", "lib64", "/lib", "--proc", "/proc"]
    mounts += ["--ro-bind", prefix, "/opt/elsewhere", "--bind", prefix.parent, "/out"]
    return run("bwrap", "--unshare-all", "--clearenv", "--dev", "/dev", *mounts, *command)


def test_no_binary_needs_more_than_glibc_2_28(contents: Path) -> None:
    for file in binaries(contents):
        tables = run("readelf", "--wide", "--dynamic", "--version-info", file)
        versions = re.findall(r"Name: GLIBC_(\S+)", tables)
        assert max(tuple(map(int, version.split("."))) for version in versions) <= (2, 28), file
        for soname in re.findall(r"\(NEEDED\).*\[(.*)\]", tables):
            forwarded_to = is_stand_in(file) and re.fullmatch(STAND_IN, soname)
            of_host = "openmm" in file.name and soname in OF_OPENMM
            assert forwarded_to or of_host or re.fullmatch(GLIBC_SONAME, soname), file
        assert not re.search(r"\((RPATH|RUNPATH)\)", tables), file


def test_nothing_of_nvidias_is_bundled(contents: Path) -> None:
    for file in binaries(contents):
        assert re.fullmatch(STAND_IN if is_stand_in(file) else OWN_BINARY, file.name)
        # Every copy of the CUDA runtime has these, even one that is linked statically and stripped.
        assert b"cudaErrorInvalidValue" not in file.read_bytes(), file
    for name in files_below(contents):
        assert not name.endswith((".h", ".hpp", ".cuh")) or name.startswith("include/cubridge/")
        assert not name.endswith(".a") or re.fullmatch(r"lib/libcubridge(_\w+)?\.a", name)


def test_the_stand_ins_are_carried(contents: Path) -> None:
    folders = list(contents.rglob("cubridge/shim"))
    assert folders
    for folder in folders:
        sizes = {item.name: len(list(item.iterdir())) for item in folder.iterdir()}
        assert sizes == STAND_IN_SETS, folder


def test_the_reader_shares_no_symbol_with_another_hdf5(contents: Path) -> None:
    """It neither offers its libraries' symbols to the process, nor takes them from there."""
    (reader,) = contents.rglob("libcubridge_model.so.0")
    rows = [line.split()[-2:] for line in run("nm", "--dynamic", reader).splitlines()]
    names = [name for kind, name in rows if kind != "w" and "@GLIBC_" not in name]
    assert names
    assert [name for name in names if not name.lower().startswith("cubridge_model_")] == []


def test_what_is_built_in_has_its_licence(contents: Path) -> None:
    found = {file.name[len("LICENSE.") :]: file for file in contents.rglob("LICENSE.*")}
    assert set(found) == set(NOTICES)
    for name, words in NOTICES.items():
        assert words in " ".join(found[name].read_text().split()), name


def test_the_checksum_is_the_tarballs(release: Path) -> None:
    (checksum,) = release.glob("*.sha256")
    assert run("sha256sum", "--check", checksum, cwd=release).endswith(".tar.gz: OK\n")


def test_the_wheel_suits_every_python_3(release: Path) -> None:
    (wheel,) = release.glob("*.whl")
    assert "-py3-none-manylinux_2_28_" in wheel.name


def test_the_wheel_has_the_platform_for_two_releases_and_none_of_openmm(release: Path) -> None:
    (wheel,) = release.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = {Path(name).name for name in archive.namelist()}
    found = {name for name in names if "openmm" in name.lower()} - {"openmm"}
    assert found == {"libcubridge_openmm-8.5.so", "libcubridge_openmm-8.6.so"}


def test_the_old_root_is_old(prefix: Path) -> None:
    assert "version 2.28" in on_old_glibc(prefix, "/lib64/libc.so.6")


def test_selftest_on_old_glibc(prefix: Path) -> None:
    def verdicts(output: str) -> dict[str, dict[str, object]]:
        return {item["name"]: item for item in json.loads(output)["providers"]}

    old = verdicts(on_old_glibc(prefix, "/opt/elsewhere/bin/cuprobe", "selftest", "--json"))
    here = verdicts(run(prefix / "bin/cuprobe", "selftest", "--json", env=BARE))
    assert {f"cubridge-{name}.so" for name in old} == PROVIDERS
    assert old["cpu"]["usable"]
    assert old["cpu"]["checksums"] == here["cpu"]["checksums"] != {}


def test_cumd_on_old_glibc(prefix: Path, tmp_path: Path) -> None:
    water = ["assemble", "--water", "1", "--out"]
    on_old_glibc(prefix, "/opt/elsewhere/bin/cumd", *water, "/out/water")
    run(prefix / "bin/cumd", *water, tmp_path, env=BARE)
    for name in ("force.npy", "virial.npy", "atom_virial.npy"):
        assert (prefix.parent / "water" / name).read_bytes() == (tmp_path / name).read_bytes()


def test_cumd_reads_openmm_on_old_glibc(prefix: Path) -> None:
    shutil.copytree(CHECKOUT / "tests/tools/formats/openmm/samples", prefix.parent / "samples")
    run("xz", prefix.parent / "samples/system.xml")
    run("gzip", prefix.parent / "samples/state.xml")
    files = ["/out/samples/system.xml.xz", "/out/samples/state.xml.gz"]
    output = on_old_glibc(prefix, "/opt/elsewhere/bin/cumd", "forces", *files, "--out", "/out/md")
    assert "potential energy" in output


def test_cumd_reads_models_on_old_glibc(prefix: Path) -> None:
    folder = prefix.parent / "models"
    folder.mkdir()
    (folder / "type.raw").write_text("0 1\n")
    (folder / "coord.raw").write_text("0 0 0 0.6 0.7 0.2\n")
    (folder / "nopbc").touch()
    for name in ("tiny.yaml", "frozen/two_sides.pb"):
        shutil.copy(CHECKOUT / "tests/tools/formats/deepmd" / name, folder)
    write_dp(folder / "tiny.yaml", folder / "tiny.dp", "gzip")

    def forces(name: str) -> np.ndarray:
        files = [f"/out/models/{name}", "/out/models", "--out", "/out/models/results"]
        on_old_glibc(prefix, "/opt/elsewhere/bin/cumd", "infer", *files)
        return np.load(folder / "results/force.npy")

    expected = forces("tiny.yaml")
    assert expected.all()
    assert np.array_equal(forces("tiny.dp"), expected)

    here = ["infer", folder / "two_sides.pb", folder, "--out", folder / "here"]
    run(prefix / "bin/cumd", *here, env=BARE)
    assert np.allclose(forces("two_sides.pb"), np.load(folder / "here/force.npy"), 1e-9, 0)


def test_every_provider_links_on_old_glibc(prefix: Path) -> None:
    """Without a GPU the loader never opens a CUDA provider, so ld.so is made to."""
    for name in PROVIDERS:
        module = f"/opt/elsewhere/lib/cubridge/{name}"
        settings = ["--setenv", "LD_PRELOAD", module, "--setenv", "LD_BIND_NOW", "1"]
        settings += ["--setenv", "LD_DEBUG", "files", "--setenv", "LD_DEBUG_OUTPUT", f"/out/{name}"]
        on_old_glibc(prefix, *settings, "/opt/elsewhere/bin/cuprobe", "--version")
        (trace,) = prefix.parent.glob(f"{name}.*")
        assert f"calling init: {module}" in trace.read_text()
