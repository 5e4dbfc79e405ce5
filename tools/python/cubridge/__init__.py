"""Finds and loads the CUDA libraries that a package needs, or says exactly why not.

    import cubridge

    cubridge.preload("onnxruntime")
    import onnxruntime

Every decision is made in C, by libcubridge and cuprobe, and obeys the CUBRIDGE_* variables.
Potential evaluates Deep Potential models. Nothing else starts the CUDA driver in this process.
"""

from ._check import check, profile
from ._find import find, find_set
from ._libcubridge import version as _version
from ._needs import GpuNeed, LibraryNeed, Needs, needs
from ._potential import Deviation, Potential, Prediction
from ._preload import preload
from ._results import Diagnostic, Error, Library, Machine, Report

__all__ = [
    "Deviation",
    "Diagnostic",
    "Error",
    "GpuNeed",
    "Library",
    "LibraryNeed",
    "Machine",
    "Needs",
    "Potential",
    "Prediction",
    "Report",
    "check",
    "find",
    "find_set",
    "needs",
    "preload",
    "profile",
]
__version__ = _version()
