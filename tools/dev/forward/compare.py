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
from links import link_verdict, linked_names
from releases import cuda_releases, cudnn_at
from verdicts import Adapters, result_kind, row_of, verdict

FORWARD = Path(__file__).resolve().parents[3] / "loader/forward"
WITH_STAND_INS = ("cublas", "cublasLt", "cudart", "cufft", "cusolver", "cusparse", "nvrtc")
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
    return f"ON({old.major}, {new.major})"


def changed_enums(library: str, releases: Releases) -> Iterator[str]:
    """Attributes pass some enums through `void *`, where no prototype shows them."""
    for old, new in combinations(releases, 2):
        after = interface_of(new, library).enums
        for name, enum in sorted(interface_of(old, library).enums.items()):
            if name.startswith(library[:4]) and name in after and changed_values(enum, after[name]):
                majors = f"{old.major} to {new.major}"
                yield f"/* From {majors}, values of {name} change their meaning. */"


def stand_in_pairs(library: str, releases: Releases) -> Iterator[tuple[Release, Release]]:
    """Where the soname was kept, the newer library itself serves."""
    for old, new in combinations(releases, 2):
        if interface_of(old, library).soname != interface_of(new, library).soname:
            yield old, new


def function_rows(library: str, stood_in: Releases, linked: Releases) -> Iterator[str]:
    """Each row stands once, under the condition that names the libraries which have it."""
    adapters = Adapters(with_twins("ADAPTER"), with_twins("OVERRIDE"))
    wrapped = found_in("link_*.c", r"\bcbr_real_(\w+)")
    pairs = list(stand_in_pairs(library, stood_in))
    found = {each: interface_of(each, library) for each in stood_in + linked if each.has(library)}
    history = {each: found[each] for each in linked if each in found}
    links = linked_names(library, history)
    declared = {name: each for one in found.values() for name, each in one.declared.items()}
    sections = defaultdict(list)
    for name in sorted(links.union(*(found[old].exports for old, _ in pairs))):
        verdicts = {
            condition(old, new): each
            for old, new in pairs
            if (each := verdict(name, found[old], found[new], adapters))
        }
        if name in links:
            verdicts["LINK"] = link_verdict(library, name, history, wrapped)
        for one in dict.fromkeys(verdicts.values()):
            users = " || ".join(user for user, each in verdicts.items() if each == one)
            sections[users].append(row_of(name, result_kind(declared.get(name)), one))
    yield from changed_enums(library, stood_in)
    for users, rows in sorted(sections.items()):
        yield from (f"#if {users}", *rows, "#endif")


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


def folders(cmake_list: str) -> list[Path]:
    return [Path(each) for each in cmake_list.split(";")]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "update"])
    parser.add_argument("cudnn", type=folders, help="the wheels of cuDNN 8 and 9")
    parser.add_argument("toolkits", type=folders, help="one for each major, oldest first")
    parser.add_argument("headers", type=folders, help="each headers-RELEASE, oldest first")
    options = parser.parse_args()
    toolkits, every = cuda_releases(options.toolkits, options.headers)
    cuda_12 = next(each for each in toolkits if each.major == 12)
    cudnn = [
        cudnn_at(root, major, cuda_12) for root, major in zip(options.cudnn, "89", strict=True)
    ]
    linked = found_in("link.c", r"^forward_library cbr_link_(\w+)")
    lists = {
        library: function_rows(
            library,
            toolkits if library in WITH_STAND_INS else [],
            every if library in linked else [],
        )
        for library in sorted(linked.union(WITH_STAND_INS))
    }
    lists |= {"cudnn": function_rows("cudnn", cudnn, []), "layouts": layout_rows(toolkits)}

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
