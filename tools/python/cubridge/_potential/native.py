"""The declarations of native/evaluator.h and <cubridge/model_file.h>, for ctypes.

Each library is loaded when it is first needed, so an install that lacks one can still be imported.
"""

from __future__ import annotations

import functools
import os
from ctypes import (
    CDLL,
    POINTER,
    Structure,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_int32,
    c_size_t,
    c_uint32,
    c_void_p,
)
from types import SimpleNamespace
from typing import Any

from .. import _installed
from .._libcubridge import NativeDiagnostic, Options
from .._results import Diagnostic, Error, Report

TF32 = 1
GRAPHS = 4

_REBUILD = """\
install a release's wheel, which has the reader built in; or install its libraries, as with
apt-get install libhdf5-dev libyaml-dev libjansson-dev libprotobuf-c-dev protobuf-c-compiler
and then install cubridge again, with pip's --force-reinstall and --no-cache-dir"""


class Config(Structure):
    _fields_ = (("size", c_size_t), ("precision", c_int), ("flags", c_uint32))


class Model(Structure):
    """The beginning of cubridge_dp_model."""

    _fields_ = (
        ("size", c_size_t),
        ("type_count", c_int32),
        ("axis_neuron", c_int32),
        ("rcut", c_double),
    )


class Job(Structure):
    _fields_ = (
        ("frames", c_int32),
        ("atoms", c_int32),
        ("coordinates", c_void_p),
        ("types", c_void_p),
        ("cells", c_void_p),
        ("periodic", c_bool * 3),
        ("energy", c_void_p),
        ("atom_energies", c_void_p),
        ("forces", c_void_p),
        ("virial", c_void_p),
        ("atom_virials", c_void_p),
        ("model_energies", c_void_p),
        ("model_forces", c_void_p),
        ("model_virials", c_void_p),
        ("deviations", c_void_p),
        ("atom_deviations", c_void_p),
        ("force_level", POINTER(c_double)),
        ("virial_level", POINTER(c_double)),
    )


def failure(code: str, message: str, fix: str, path: str = "") -> Error:
    return Error(Report((Diagnostic(code, "error", "", path, message, fix),)))


def _declare(library: CDLL, prefix: str, **prototypes: tuple[Any, ...]) -> SimpleNamespace:
    """A prototype is the type of the result, and then those of the parameters."""
    functions = {name: library[prefix + name] for name in prototypes}
    for name, (result, *parameters) in prototypes.items():
        functions[name].restype = result
        functions[name].argtypes = parameters
    return SimpleNamespace(**functions)


@functools.lru_cache(maxsize=None)
def evaluator() -> SimpleNamespace:
    found = _installed.find(r"libcubridge_python\.so")
    if not found:
        raise failure(
            "provider-missing",
            "this install of cubridge lacks libcubridge_python.so, which lies beside the providers",
            "install cubridge again, into an environment: pip install --target drops those files",
        )
    models = POINTER(POINTER(Model))
    return _declare(
        CDLL(found[0][1]),
        "cubridge_python_",
        create=(c_void_p,),
        destroy=(None, c_void_p),
        open=(c_int, c_void_p, POINTER(Options), models, c_int32, POINTER(Config)),
        run=(c_int, c_void_p, POINTER(Job)),
        diagnostic=(POINTER(NativeDiagnostic), c_void_p, c_size_t),
        provider=(c_char_p, c_void_p),
        why_no_reader=(c_char_p,),
    )


def _load_reader() -> CDLL:
    found = _installed.find(r"libcubridge_model\.so\.0")
    if not found:
        cause = os.fsdecode(evaluator().why_no_reader())
        message = f"was built without the reader of models: {cause}"
        message = message if cause else "has lost libcubridge_model.so.0, the reader of models"
        fix = _REBUILD if cause else "install cubridge again"
        raise failure("library-missing", f"this install of cubridge {message}", fix)
    try:
        return CDLL(found[0][1])
    except OSError as error:
        message = f"cannot load the reader of models or its libraries: {error}"
        raise failure("library-missing", message, _REBUILD, found[0][1]) from None


@functools.lru_cache(maxsize=None)
def reader() -> SimpleNamespace:
    return _declare(
        _load_reader(),
        "cubridge_model_file_",
        open=(c_int, c_char_p, POINTER(c_void_p)),
        close=(None, c_void_p),
        error=(c_char_p, c_void_p),
        warning=(c_char_p, c_void_p),
        model=(POINTER(Model), c_void_p),
        type_name=(c_char_p, c_void_p, c_int32),
        precision=(c_int, c_void_p),
    )
