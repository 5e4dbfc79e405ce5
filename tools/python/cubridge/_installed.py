"""Finds the wheel's files that lie outside the package, wherever the installer has put those."""

from __future__ import annotations

import os
import re


def find(pattern: str) -> list[tuple[re.Match[str], str]]:
    """The match and the path of each readable file whose whole name matches."""
    import importlib.metadata  # It loads shared libraries, which `import cubridge` must not.

    try:
        files = importlib.metadata.files("cubridge") or []
    except importlib.metadata.PackageNotFoundError:
        return []
    named = ((re.fullmatch(pattern, file.name), os.fspath(file.locate())) for file in files)
    return [(match, path) for match, path in named if match and os.access(path, os.R_OK)]
