"""Finds the releases to compare in the folders that tools/matrix/toolkits installs."""

import re
from dataclasses import replace
from pathlib import Path

from interfaces import Release


def release_at(root: Path, name: str) -> Release:
    """The root is a toolkit, a conda environment or a folder of wheels."""
    homes = [*root.glob("targets/*-linux"), *sorted(root.glob("nvidia/*"))] or [root]
    libraries = (home / folder for home in homes for folder in ("lib", "lib64"))
    return Release(name, tuple(home / "include" for home in homes), tuple(libraries))


def toolkit_at(root: Path) -> Release:
    toolkit = release_at(root, "")
    header = (toolkit.includes[0] / "cuda.h").read_text()
    version = int(re.findall(r"#define CUDA_VERSION (\d+)", header)[0])
    return replace(toolkit, name=f"{version // 1000}.{version % 1000 // 10}")


def completed(headers: Release, toolkit: Release) -> Release:
    """`toolkit` is the whole one of the same major."""
    if headers.name != toolkit.name:
        return replace(headers, borrowed=toolkit.includes)
    includes, libraries = headers.includes + toolkit.includes, headers.libraries + toolkit.libraries
    return Release(toolkit.name, includes, libraries)


def cuda_releases(
    toolkit_roots: list[Path], header_roots: list[Path]
) -> tuple[list[Release], list[Release]]:
    """The one release of each major that the stand-ins are for, and then all of them."""
    toolkits = {toolkit.major: toolkit for toolkit in map(toolkit_at, toolkit_roots)}
    headers = [release_at(root, root.name.removeprefix("headers-")) for root in header_roots]
    every = {each.name: completed(each, toolkits[each.major]) for each in headers}
    return [every[toolkit.name] for toolkit in toolkits.values()], list(every.values())


def cudnn_at(root: Path, major: str, toolkit: Release) -> Release:
    return replace(release_at(root, major), borrowed=toolkit.includes)
