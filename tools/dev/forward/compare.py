"""Generates loader/forward/lists from NVIDIA's real headers and exports, or checks them.

The lists are C, and are committed, so that a build needs neither Python nor those headers.
"""

import argparse
import difflib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

from differences import changed_values, values_of
from interfaces import Release, interface_of
from layouts import macros_for
from verdicts import Adapters, link_verdict, result_kind, row_of, verdict

FORWARD = Path(__file__).resolve().parents[3] / "loader/forward"
TOOLKIT_LIBRARIES = ("cublas", "cublasLt", "cudart", "cufft", "nvrtc")
NOTICE = "/* tools/dev/forward/lists writes this from NVIDIA's headers. See docs/shim.md. */"

# The releases of one library, or of the toolkit, from the oldest to the newest.
Releases = list[Release]


def found_in(sources: str, pattern: str) -> frozenset[str]:
    text = "".join(path.read_text() for path in FORWARD.glob(sources))
    return frozenset(re.findall(pattern, text, re.MULTILINE))


def marked(macro: str) -> frozenset[str]:
    """The first arguments of a macro, among the adapters' sources."""
    return found_in("adapters/*.c", rf"^{macro}\(\s*(\w+)")


def with_twins(kind: str) -> frozenset[str]:
    twinned = marked(f"{kind}_AND_TWIN")
    return marked(rf"\w*{kind}") | twinned | {f"{name}_ptsz" for name in twinned}


def condition(old: Release, new: Release) -> str:
    return f"ON({old.name}, {new.name})"


def changed_enums(library: str, releases: Releases) -> Iterator[str]:
    """Attributes pass some enums through `void *`, where no prototype shows them."""
    for old, new in combinations(releases, 2):
        after = interface_of(new, library).enums
        for name, enum in sorted(interface_of(old, library).enums.items()):
            if name.startswith(library[:4]) and name in after and changed_values(enum, after[name]):
                yield f"/* From {old.name} to {new.name}, values of {name} change their meaning. */"


def function_rows(library: str, releases: Releases) -> Iterator[str]:
    """Each row stands once, under the condition that names the libraries which have it."""
    adapters = Adapters(with_twins("ADAPTER"), with_twins("OVERRIDE"))
    is_linked = library in found_in("link.c", r"^forward_library cbr_link_(\w+)")
    wrapped = found_in("link_*.c", r"\bcbr_real_(\w+)")
    found = {release: interface_of(release, library) for release in releases}
    declared = {name: each for one in found.values() for name, each in one.functions.items()}
    sections = defaultdict(list)
    for name in sorted(set(declared).union(*(found[old].exports for old in releases[:-1]))):
        verdicts = {
            condition(old, new): each
            for old, new in combinations(releases, 2)
            if (each := verdict(name, found[old], found[new], adapters))
        }
        if is_linked and (linked := link_verdict(name, list(verdicts.values()), wrapped)):
            verdicts["LINK"] = linked
        for one in dict.fromkeys(verdicts.values()):
            users = " || ".join(user for user, each in verdicts.items() if each == one)
            sections[users].append(row_of(name, result_kind(declared.get(name)), one))
    yield from changed_enums(library, releases)
    for users, rows in sorted(sections.items()):
        yield from (f"#if {users}", *rows, "#endif")


def driver_rows(releases: Releases) -> Iterator[str]:
    wrapped = found_in("link_cuda.c", r"\bcbr_real_(\w+)")
    for name in sorted(set().union(*(interface_of(each, "cuda").exports for each in releases))):
        yield f"{'WRAPPED' if name in wrapped else 'IDENTICAL'}({name}, status)"


def layout_rows(releases: Releases) -> Iterator[str]:
    for old, new in combinations(releases, 2):
        before, after = (interface_of(each, "cudart").structs for each in (old, new))
        yield f"#if {condition(old, new)}"
        for name in sorted(marked("LAYOUT")):
            yield from macros_for(name, before[name], after[name])
        yield "#endif"


def cudnn_faults(releases: Releases) -> Iterator[str]:
    """The adapter's own table of statuses, against both headers."""
    old, new = (values_of(interface_of(each, "cudnn").enums["cudnnStatus_t"]) for each in releases)
    rows = re.findall(r'\{(\d+), "(\w+)"\}', (FORWARD / "adapters/cudnn.c").read_text())
    table = {name: (index, int(number)) for index, (number, name) in enumerate(rows)}
    for name, value in old.items():
        if table.get(name) != (value, new.get(name)):
            yield f"adapters/cudnn.c: {name} is {value} in cuDNN 8 and {new.get(name)} in cuDNN 9"


def toolkit_at(root: Path) -> Release:
    target = next(root.glob("targets/*-linux"), root)
    libraries = target / "lib" if (target / "lib").is_dir() else target / "lib64"
    (version,) = re.findall(r"#define CUDA_VERSION (\d+)", (target / "include/cuda.h").read_text())
    return Release(str(int(version) // 1000), (target / "include",), libraries)


def cudnn_at(root: Path, major: str, toolkit: Release) -> Release:
    wheel = root / "nvidia/cudnn"
    return Release(major, (wheel / "include", *toolkit.includes), wheel / "lib")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "update"])
    parser.add_argument("cudnn", nargs=2, type=Path, help="the wheels of cuDNN 8 and 9")
    parser.add_argument("toolkits", nargs="+", type=Path, help="one for each major, oldest first")
    options = parser.parse_args()
    toolkits = [toolkit_at(root) for root in options.toolkits]
    cuda_12 = next(each for each in toolkits if each.name == "12")
    cudnn = [
        cudnn_at(root, major, cuda_12) for root, major in zip(options.cudnn, "89", strict=True)
    ]
    lists = {library: function_rows(library, toolkits) for library in TOOLKIT_LIBRARIES}
    lists["cudnn"] = function_rows("cudnn", cudnn)
    lists |= {"cuda": driver_rows(toolkits), "layouts": layout_rows(toolkits)}

    faults = list(cudnn_faults(cudnn))
    for name, rows in lists.items():
        path = FORWARD / "lists" / f"{name}.inc"
        lines = [NOTICE, *rows]
        if options.action == "update":
            path.write_text("\n".join(lines) + "\n")
        committed = path.read_text().splitlines()
        faults += difflib.unified_diff(committed, lines, path.name, "headers", n=0, lineterm="")
    print("\n".join(faults) or "The lists agree with the headers.")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
