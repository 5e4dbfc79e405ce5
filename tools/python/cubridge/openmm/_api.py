"""OpenMM, which has no types, and how its classes are given other methods."""

from __future__ import annotations

import importlib.util
import inspect
from typing import Any, Callable

if importlib.util.find_spec("openmm") is None:
    raise ModuleNotFoundError("cubridge.openmm needs OpenMM: pip install openmm", name="openmm")
openmm: Any = importlib.import_module("openmm")


def replace(owner: type, name: str, function: Callable[..., Any]) -> None:
    """The class itself is changed, since scripts have imported it under their own names."""
    function.__doc__ = getattr(owner, name).__doc__
    is_static = isinstance(inspect.getattr_static(owner, name), staticmethod)
    setattr(owner, name, staticmethod(function) if is_static else function)
