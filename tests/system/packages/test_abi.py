"""The release matches the baseline, and tools/dev/abi tells a break from an addition."""

import re
import shutil
from pathlib import Path

import pytest
from commands import CHECKOUT, run

ABI = CHECKOUT / "tools/dev/abi"


def appended(struct: str, field: str = "void *later;") -> tuple[str, str]:
    return f"}} {struct};", f"{field} }} {struct};"


ADDITIONS = {
    "status": [("CUBRIDGE_OK = 0,", "CUBRIDGE_OK = 0, CUBRIDGE_LATER = 999,")],
    "fields": [appended(f"cubridge_{name}") for name in ("options", "provider", "assemble_table")],
    "type": [("#ifdef __cplusplus\n}", "typedef enum cubridge_later { L } cubridge_later;\n#if 0")],
}

# Each with the word that the report must hold.
BREAKS = {
    "CUBRIDGE_FORKED": [("CUBRIDGE_FORKED = 31", "CUBRIDGE_FORKED = 999")],
    "CUBRIDGE_SKIP_EMPTY": [("CUBRIDGE_SKIP_EMPTY 1u", "CUBRIDGE_SKIP_EMPTY 2u")],
    "cubridge_close": [("cubridge_close(cubridge_context", "cubridge_close(int, cubridge_context")],
    "cubridge_symbol": [appended("cubridge_symbol")],
    "nloc": [("int32_t nloc;", "int64_t nloc;")],
    "close": [("(*close)(void *", "(*close)(int, void *"), appended("cubridge_provider")],
    "atom_virial": [("void *atom_virial;", ""), ("void *force;", "void *atom_virial, *force;")],
    # It lies in the old struct's padding, so an old caller's size would say that it is there.
    "in_padding": [("int32_t max_frames;", "int32_t max_frames, in_padding;")],
}


def check_edited(prefix: Path, folder: Path, edits: list[tuple[str, str]], status: int) -> str:
    headers = shutil.copytree(prefix / "include", folder / "include")
    for old, new in edits:
        header = next(file for file in sorted(headers.glob("*/*.h")) if old in file.read_text())
        header.write_text(header.read_text().replace(old, new))
    return run(ABI, "check", prefix / "lib/libcubridge.so", headers, status=status)


def check_relinked(prefix: Path, folder: Path, exports: str, status: int) -> str:
    """Checks a library of empty functions, with the names and versions of a version script."""
    names = re.findall(r"(cubridge_\w+);", exports)
    (folder / "empty.c").write_text("".join(f"void {name}(void) {{}}\n" for name in names))
    (folder / "exports.map").write_text(exports)
    linking = "-Wl,-soname,libcubridge.so.0,--version-script=exports.map"
    run("cc", "-shared", "-fPIC", linking, "empty.c", "-olibrary.so", cwd=folder)
    headers = shutil.copytree(prefix / "include", folder / "include")
    with (headers / "cubridge/cubridge.h").open("a") as header:
        header.write("void cubridge_later(void);\n")
    return run(ABI, "check", folder / "library.so", headers, status=status)


@pytest.fixture
def exports() -> str:
    return (CHECKOUT / "loader/cubridge.map").read_text()


def test_the_release_is_compatible(prefix: Path) -> None:
    assert "is compatible" in run(ABI, "check", prefix / "lib/libcubridge.so", prefix / "include")


@pytest.mark.parametrize("language", [("cc", "-xc", "-std=c11"), ("c++", "-xc++", "-std=c++11")])
def test_every_header_is_installed_and_stands_alone(
    prefix: Path, language: tuple[str, str, str]
) -> None:
    names = {header.name for header in (CHECKOUT / "include/cubridge").glob("*.h")}
    assert {header.name for header in (prefix / "include/cubridge").glob("*.h")} == names
    strictly = ["-fsyntax-only", "-Wall", "-Wextra", "-Werror", f"-I{prefix}/include"]
    for name in sorted(names):
        run(*language, *strictly, "-include", f"cubridge/{name}", "/dev/null")


@pytest.mark.parametrize("name", ADDITIONS)
def test_an_addition_is_allowed(prefix: Path, tmp_path: Path, name: str) -> None:
    assert "is compatible" in check_edited(prefix, tmp_path, ADDITIONS[name], status=0)


@pytest.mark.parametrize("name", BREAKS)
def test_a_break_is_caught(prefix: Path, tmp_path: Path, name: str) -> None:
    assert name in check_edited(prefix, tmp_path, BREAKS[name], status=1)


def test_a_new_function_is_allowed(prefix: Path, tmp_path: Path, exports: str) -> None:
    exports += "CUBRIDGE_99 { global: cubridge_later; } CUBRIDGE_0.1;"
    assert "is compatible" in check_relinked(prefix, tmp_path, exports, status=0)


@pytest.mark.parametrize("edit", [("cubridge_survey;", ""), ("CUBRIDGE_0.1", "CUBRIDGE_99")])
def test_a_lost_symbol_is_caught(
    prefix: Path, tmp_path: Path, exports: str, edit: tuple[str, str]
) -> None:
    assert "cubridge_survey" in check_relinked(prefix, tmp_path, exports.replace(*edit), status=1)
