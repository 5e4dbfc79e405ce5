"""The architecture's rules, checked on a finished build. TEST_BUILD names its folder."""

import graphlib
import json
import os
import re
import shlex
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[3]
PRODUCTS = ("loader/", "probes/", "providers/", "tools/")

# A folder, a header that its code may include, and one that it may not.
ARROWS = [
    ("loader/base", "loader/base/text.h", "loader/catalog/catalog.h"),
    ("loader/select", "loader/inspect/inspect.h", "probes/base/map.h"),
    ("loader/forward", "loader/forward/forward.h", "loader/lookup.h"),
    ("loader/module", "loader/forward/link_search.h", "loader/lookup.h"),
    ("probes/binary", "loader/internal.h", "loader/elf/file.h"),
    ("probes/binary", "probes/base/map.h", "probes/check/exam.h"),
    ("probes/check", "loader/internal.h", "loader/state.h"),
    ("probes/check", "probes/binary/ldso.h", "tools/cli/cli.h"),
    ("providers/runtime/cpu", "providers/runtime/common/portable.h", "providers/md/common/box.h"),
    ("providers/md/common", "providers/md/common/box.h", "providers/runtime/cpu/pool.h"),
    ("providers/md/cpu", "providers/runtime/cpu/pool.h", "providers/infer/common/layout.h"),
    ("providers/md/cpu", "cubridge/md.h", "loader/internal.h"),
    ("tools/formats/openmm", "loader/base/text.h", "tools/cli/cli.h"),
    ("tools/formats/dcd", "loader/base/arena.h", "tools/cumd/commands.h"),
    ("tools/openmm/core", "tools/formats/openmm/live.h", "loader/internal.h"),
    ("tools/cumd", "tools/formats/npy/npy.h", "loader/internal.h"),
    ("tools/cuprobe", "probes/check/check.h", "loader/lookup.h"),
]

# The first is the trace that CUBRIDGE_LOG asks for. A stand-in has no other way to name a function
# that it refuses, and OpenMM gives a platform no way to warn.
MAY_PRINT = ("loader/report/log.c", "loader/forward/stand_in.c", "tools/openmm/plugin/platform.cpp")
PROGRAMS = ("tools/cli/", "tools/cumd/", "tools/cuprobe/", "tools/bench/")
PRINTING = {"stdout", "stderr", "printf", "__printf_chk", "puts", "putchar", "perror", "exit"}

# The process's locale changes what these give. The second set has no form that takes a locale.
HEEDING_THE_LOCALE = {
    *("strcasecmp", "strncasecmp", "tolower", "toupper", "__ctype_tolower_loc"),
    *("__ctype_toupper_loc", "strtod", "strtof", "atof", "strcoll", "alphasort", "setlocale"),
}
NEEDING_THE_C_LOCALE = {"strcasestr", "fnmatch", "glob", "regcomp", "vasprintf", "vsnprintf"}
IN_A_CALLERS_PROCESS = ("loader/", "probes/", "providers/", "tools/formats/deepmd/model/")
IN_A_CALLERS_PROCESS += ("tools/openmm/", "tools/formats/openmm/xml.c")


@pytest.fixture(scope="module")
def commands() -> dict[str, dict[str, str]]:
    """One compiler command for each source of the products."""
    listing = Path(os.environ["TEST_BUILD"]) / "compile_commands.json"
    entries = {
        os.path.relpath(Path(entry["file"]).resolve(), CHECKOUT): entry
        for entry in json.loads(listing.read_text())
    }
    return {source: entry for source, entry in entries.items() if source.startswith(PRODUCTS)}


@pytest.fixture(scope="module")
def symbols(commands: dict[str, dict[str, str]]) -> dict[str, tuple[set[str], set[str]]]:
    """What each source defines, and what it uses."""
    found = {}
    for source, entry in commands.items():
        words = shlex.split(entry["command"])
        output = Path(entry["directory"]) / words[words.index("-o") + 1]
        listing = subprocess.check_output(["nm", "--extern-only", "-P", output], text=True)
        rows = [line.split() for line in listing.splitlines()]
        used = {row[0] for row in rows if row[1] == "U"}
        found[source] = ({row[0] for row in rows} - used, used)
    return found


def can_include(entry: dict[str, str], header: str) -> bool:
    words = shlex.split(entry["command"])
    command = [*words[: words.index("-o")], "-E", "-x", "c", "-"]
    source = f'#include "{header}"\n'
    done = subprocess.run(
        command, input=source, text=True, cwd=entry["directory"], capture_output=True
    )
    return done.returncode == 0


@pytest.mark.parametrize(("folder", "allowed", "forbidden"), ARROWS)
def test_a_wrong_include_does_not_compile(
    commands: dict[str, dict[str, str]], folder: str, allowed: str, forbidden: str
) -> None:
    entry = next(entry for source, entry in commands.items() if source.startswith(f"{folder}/"))
    assert (CHECKOUT / forbidden).is_file()
    assert can_include(entry, allowed)
    assert not can_include(entry, forbidden)


def lines_with(pattern: str, *paths: str) -> list[str]:
    search = ["git", "grep", "--untracked", "-nE", pattern, "--", *paths]
    done = subprocess.run(search, cwd=CHECKOUT, text=True, capture_output=True)
    assert done.stderr == ""
    return done.stdout.splitlines()


def test_no_include_climbs_out_of_its_folder() -> None:
    assert lines_with(r'#include ["<](.*/)?\.\./', *PRODUCTS) == []


def test_no_cmake_function_can_replace_a_parent_projects() -> None:
    lines = lines_with(r"^ *(function|macro)\(", "cmake", *PRODUCTS, ":!tools/lammps")
    assert lines
    assert [line for line in lines if not re.search(r"\(_?cubridge_", line)] == []


def test_no_files_use_each_other_in_a_circle(symbols: dict[str, tuple[set[str], set[str]]]) -> None:
    # A forwarded function jumps to the code that binds it, which reads that function's own slot.
    sources = [source for source in symbols if not source.startswith("loader/forward/")]
    definers = defaultdict(set)
    for source in sources:
        for name in symbols[source][0]:
            definers[name].add(source)
    uses = {
        source: {other for name in symbols[source][1] for other in definers[name]} - {source}
        for source in sources
    }
    order = list(graphlib.TopologicalSorter(uses).static_order())  # it names any circle
    assert order.index("loader/load/verify.c") < order.index("loader/lookup.c")


def test_libraries_neither_print_nor_exit(symbols: dict[str, tuple[set[str], set[str]]]) -> None:
    printers = {source for source, (_, used) in symbols.items() if used & PRINTING}
    assert "tools/cli/cli.c" in printers
    assert {source for source in printers if not source.startswith(PROGRAMS + MAY_PRINT)} == set()


def test_libraries_heed_no_locale(symbols: dict[str, tuple[set[str], set[str]]]) -> None:
    assert "uselocale" in symbols["loader/base/arena.c"][1]
    for source, (_, used) in symbols.items():
        unsafe = HEEDING_THE_LOCALE | (set() if "uselocale" in used else NEEDING_THE_C_LOCALE)
        assert not (source.startswith(IN_A_CALLERS_PROCESS) and used & unsafe), source


def test_a_name_means_one_thing(symbols: dict[str, tuple[set[str], set[str]]]) -> None:
    def defined_in(*folders: str) -> set[str]:
        rows = (names for source, (names, _) in symbols.items() if source.startswith(folders))
        return set().union(*rows)

    assert "cbr_fail" in defined_in("loader/")
    shared = defined_in("providers/") & defined_in("loader/", "probes/")
    assert shared == {"cubridge_provider_entry"}  # an application's modules take loader/module's
