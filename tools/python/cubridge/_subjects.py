"""Where a package's files are, learnt without running any of it."""

from __future__ import annotations

import os
import re
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Union

Subject = Union[str, "os.PathLike[str]"]
WHEEL = re.compile(r"(.*\.whl)(\[[^/]*\])?", re.DOTALL)


def locate(subject: Subject) -> list[Path]:
    """A string without a slash is a name to import, unless it is a wheel's. The rest are paths."""
    wheel = WHEEL.fullmatch(os.fspath(subject))
    if wheel:
        Path(wheel[1]).stat()
        return [Path(subject).absolute()]
    if not isinstance(subject, str) or "/" in subject:
        Path(subject).stat()
        return [Path(subject).absolute()]

    spec = _find_without_importing(subject)
    if spec is None:
        hint = f"; for the file, write './{subject}'" if Path(subject).exists() else ""
        raise ModuleNotFoundError(f"No module named {subject!r}{hint}", name=subject)
    if spec.submodule_search_locations:
        return [Path(folder).absolute() for folder in spec.submodule_search_locations]
    if not spec.has_location or spec.origin is None:
        raise ValueError(f"{subject!r} is built into Python, and has no file")
    return [Path(spec.origin).absolute()]


def _find_without_importing(name: str) -> ModuleSpec | None:
    # find_spec() would import the parents of a dotted name, which is the import that may fail.
    first, *children = name.split(".")
    spec = find_spec(first) if first else None
    for child in children:
        if spec is None or not spec.submodule_search_locations:
            return None
        folders = list(spec.submodule_search_locations)
        spec = PathFinder.find_spec(child, folders)
        if spec is not None and spec.origin is None:
            # A namespace's own list of folders would be recomputed as if it had no parent.
            parts = [Path(folder, child) for folder in folders]
            spec.submodule_search_locations = [str(part) for part in parts if part.is_dir()]
    return spec
