"""Loads the plugin that was built for this release of OpenMM."""

from __future__ import annotations

import ctypes
import functools
import os
from typing import Any

from .. import _installed
from ._api import openmm

NAME = "cubridge"
_by_name = openmm.Platform.getPlatformByName


def _plugins() -> dict[str, str]:
    """They lie beside the providers, wherever the installer has put those."""
    found = _installed.find(r"libcubridge_openmm-(\d+\.\d+)\.so")
    return {match[1]: path for match, path in found}


@functools.lru_cache(maxsize=None)
def _path() -> str:
    running = openmm.Platform.getOpenMMVersion()
    plugins = _plugins()
    path = plugins.get(".".join(running.split(".")[:2]))
    if path:
        return path
    if not plugins:
        raise ImportError(
            "this install of cubridge has no OpenMM platform.\n"
            "fix: install a release's wheel, or install it from source again, with a C++ compiler\n"
            "     and an index that has OpenMM. `pip install -v` says what the build lacks, and\n"
            "     `pip install --target` drops the platform."
        )
    releases = sorted(plugins, key=lambda release: [int(part) for part in release.split(".")])
    raise ImportError(
        f"cubridge's platform was built for OpenMM {' and '.join(releases)}, "
        f"and this is OpenMM {running}.\n"
        f"fix: pip install 'openmm=={releases[-1]}.*'\n"
        f"     or, with conda: conda install -c conda-forge openmm={releases[-1]}"
    )


@functools.lru_cache(maxsize=None)
def platform() -> Any:  # noqa: ANN401
    try:
        return _by_name(NAME)  # The application may have loaded it for itself.
    except openmm.OpenMMException:
        openmm.Platform.loadPluginLibrary(_path())
        return _by_name(NAME)


def unsupported_type(system: Any, integrator: Any) -> str | None:  # noqa: ANN401
    """Names a force or an integrator that the platform has no kernel for."""
    refusal = ctypes.CDLL(_path()).cubridge_openmm_refusal
    refusal.argtypes = ctypes.c_void_p, ctypes.c_void_p
    refusal.restype = ctypes.c_char_p
    cause = refusal(int(system.this), int(integrator.this))
    return os.fsdecode(cause) if cause else None
