"""Compares NVIDIA's real headers and exports, and checks or rewrites loader/forward/lists."""

import argparse
import difflib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from differences import changed_values, values_of
from interfaces import Release, interface_of
from layouts import rows_for
from verdicts import Adapters, result_kind, verdict

FORWARD = Path(__file__).resolve().parents[3] / "loader/forward"
CUDA_SETS = [("11", "12"), ("11", "13"), ("12", "13")]
SETS = dict.fromkeys(("cublas", "cublasLt", "cudart", "cufft", "nvrtc"), CUDA_SETS)
SETS["cudnn"] = [("8", "9")]
NOTICE = "# Written by tools/dev/forward/lists, from NVIDIA's headers. docs/shim.md explains it."

Releases = dict[str, Release]


def marked(macro: str) -> frozenset[str]:
    """The first arguments of a macro, among the adapters' sources."""
    text = "".join(path.read_text() for path in (FORWARD / "adapters").glob("*.c"))
    return frozenset(re.findall(rf"^{macro}\(\s*(\w+)", text, re.MULTILINE))


def with_twins(kind: str) -> frozenset[str]:
    twinned = marked(f"{kind}_AND_TWIN")
    return marked(rf"\w*{kind}") | twinned | {f"{name}_ptsz" for name in twinned}


def changed_enums(library: str, releases: Releases) -> Iterator[str]:
    """Attributes pass some enums through `void *`, where no prototype shows them."""
    for old, new in SETS[library]:
        after = interface_of(releases[new], library).enums
        for name, enum in sorted(interface_of(releases[old], library).enums.items()):
            if name.startswith(library[:4]) and name in after and changed_values(enum, after[name]):
                yield f"# From {old} to {new}, values of {name} change their meaning."


def function_rows(library: str, releases: Releases) -> Iterator[str]:
    adapters = Adapters(with_twins("ADAPTER"), with_twins("OVERRIDE"))
    sets = SETS[library]
    found = {name: interface_of(releases[name], library) for pair in sets for name in pair}
    declared = {name: each for one in found.values() for name, each in one.functions.items()}
    yield from changed_enums(library, releases)
    yield "# function result " + " ".join(f"{old}-on-{new}" for old, new in sets)
    for name in sorted(set(declared).union(*(found[old].exports for old, _ in sets))):
        cells = (verdict(name, found[old], found[new], adapters) for old, new in sets)
        yield " ".join([name, result_kind(declared.get(name)), *cells])


def driver_rows(releases: Releases) -> Iterator[str]:
    exports = (interface_of(releases[major], "cuda").exports for major in ("11", "12", "13"))
    yield "# function result"
    yield from (f"{name} status" for name in sorted(set().union(*exports)))


def layout_rows(releases: Releases) -> Iterator[str]:
    yield (
        "# set struct, and one of: size OLD NEW; copy OLD_OFFSET NEW_OFFSET BYTES; lost NAME OFFSET"
    )
    for old, new in CUDA_SETS:
        before = interface_of(releases[old], "cudart").structs
        after = interface_of(releases[new], "cudart").structs
        for name in sorted(marked("LAYOUT")):
            yield from (
                f"{old}-on-{new} {name} {row}" for row in rows_for(before[name], after[name])
            )


def cudnn_faults(releases: Releases) -> Iterator[str]:
    """The adapter's own table of statuses, against both headers."""
    old, new = (
        values_of(interface_of(releases[major], "cudnn").enums["cudnnStatus_t"]) for major in "89"
    )
    rows = re.findall(r'\{(\d+), "(\w+)"\}', (FORWARD / "adapters/cudnn.c").read_text())
    table = {name: (index, int(number)) for index, (number, name) in enumerate(rows)}
    for name, value in old.items():
        if table.get(name) != (value, new.get(name)):
            yield f"adapters/cudnn.c: {name} is {value} in cuDNN 8 and {new.get(name)} in cuDNN 9"


def releases_at(roots: list[Path]) -> Releases:
    releases = {}
    for major, root in zip(("11", "12", "13"), roots, strict=False):
        target = next(root.glob("targets/*-linux"), root)
        libraries = target / "lib" if (target / "lib").is_dir() else target / "lib64"
        releases[major] = Release(major, (target / "include",), libraries)
    for major, root in zip(("8", "9"), roots[3:], strict=True):
        wheel = root / "nvidia/cudnn"
        releases[major] = Release(
            major, (wheel / "include", *releases["12"].includes), wheel / "lib"
        )
    return releases


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "update"])
    parser.add_argument("roots", nargs=5, type=Path, help="CUDA 11, 12, 13, then cuDNN 8 and 9")
    options = parser.parse_args()
    releases = releases_at(options.roots)
    lists = {library: function_rows(library, releases) for library in SETS}
    lists |= {"cuda": driver_rows(releases), "layouts": layout_rows(releases)}

    faults = list(cudnn_faults(releases))
    for name, rows in lists.items():
        path = FORWARD / "lists" / f"{name}.txt"
        lines = [NOTICE, *rows]
        if options.action == "update":
            path.write_text("\n".join(lines) + "\n")
        committed = path.read_text().splitlines()
        faults += difflib.unified_diff(committed, lines, path.name, "headers", n=0, lineterm="")
    print("\n".join(faults) or "The lists agree with the headers.")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
