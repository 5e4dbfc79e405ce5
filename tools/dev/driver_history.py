"""Checks or rewrites the list of the release that brought each of the driver's functions."""

import re
import sys
from collections import defaultdict
from pathlib import Path

LIST = Path("probes/profile/driver_history.inc")
HEADING = "/* tools/dev/driver_history.py writes this from NVIDIA's cuda*Typedefs.h. */\n"
TYPE = re.compile(r"\*\s*PFN_(cu\w+?)_v(\d+)(_ptds|_ptsz)?\)")


def read_editions(root: Path) -> dict[str, set[tuple[int, str]]]:
    """The headers have a type for each edition of a function, named for its release."""
    editions = defaultdict(set)
    for header in root.rglob("cuda*Typedefs.h"):
        for name, release, stream in TYPE.findall(header.read_text(encoding="utf-8")):
            editions[name].add((int(release), stream))
    return editions


def first_releases(root: Path) -> dict[str, int]:
    """The first edition is the plain symbol, the second is NAME_v2, and so on."""
    since: dict[str, int] = {}
    for name, editions in read_editions(root).items():
        for release, stream in sorted(editions, reverse=True):
            number = sum(other <= release and not suffix for other, suffix in editions)
            since[name + (f"_v{number}" if number > 1 else "") + stream] = release
    return since


def main() -> None:
    action, root = sys.argv[1:]
    rows = sorted(first_releases(Path(root)).items())
    text = HEADING + "".join(f"SINCE({name}, {release})\n" for name, release in rows)
    if action == "update":
        LIST.write_text(text, encoding="utf-8")
    elif LIST.read_text(encoding="utf-8") != text:
        sys.exit(f"{LIST} disagrees with the headers in {root}")


if __name__ == "__main__":
    main()
