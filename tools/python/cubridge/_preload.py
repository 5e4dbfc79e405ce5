"""Applies cuprobe's repair to this process: ld.so reuses whatever is loaded under a soname."""

from __future__ import annotations

import ctypes
import os
import threading
import warnings
from dataclasses import replace
from pathlib import Path

from ._cuprobe import ask, report_of
from ._results import Diagnostic, Error, Report
from ._subjects import Subject

_RTLD_DI_LINKMAP = 2
_loading = threading.Lock()


class _LinkMap(ctypes.Structure):
    _fields_ = (("address", ctypes.c_size_t), ("name", ctypes.c_char_p))


def preload(subject: Subject, *more: Subject, gpu: bool = True, shim: bool = False) -> Report:
    """Loads the CUDA libraries that packages need and ld.so would not find. Call it before import.

    The arguments are as for check(). Where nothing is wrong, nothing is loaded. Raises Error,
    having loaded nothing, if no set on this machine serves them, or if this process already has
    another file under one of the set's sonames.

    With `shim=True`, an older major's library of which there is no real copy is forwarded to a
    newer one. NVIDIA does not support that. A RuntimeWarning names the imported functions that
    will return "not supported".
    """
    answer = ask("env", [subject, *more], gpu, shim)
    report = report_of(answer)
    if not report.ok:
        raise Error(report)
    for item in report.diagnostics:
        if shim and (item.code, item.severity) == ("unsupported", "warning"):
            warnings.warn(str(item), RuntimeWarning, stacklevel=2)

    files = tuple(Path(file) for file in answer["load"])
    with _loading:
        for file, soname in zip(files, answer["load_sonames"]):
            _refuse_if_taken(soname, file, report)
        for file in files:
            _load(file, report)
    return replace(report, loaded=files)


def _refuse_if_taken(soname: str, file: Path, report: Report) -> None:
    holder = _loaded_under(soname)
    if holder is not None and not (holder.exists() and holder.samefile(file)):
        raise _failure(
            report,
            "mixed-installs",
            holder,
            f"this process has already loaded {soname}, and ld.so would keep using that copy\n"
            f"loaded {holder}\nneeds  {file.resolve()}",
            "call cubridge.preload() before the import that loads it\n"
            "or set CUBRIDGE_CUDA_PATH to the install that it comes from",
        )


def _loaded_under(soname: str) -> Path | None:
    try:
        handle = ctypes.CDLL(soname, mode=os.RTLD_NOLOAD)._handle
    except OSError:
        return None
    link_map = ctypes.POINTER(_LinkMap)()
    dlinfo = ctypes.CDLL("libdl.so.2").dlinfo
    dlinfo(ctypes.c_void_p(handle), _RTLD_DI_LINKMAP, ctypes.byref(link_map))
    return Path(os.fsdecode(link_map.contents.name))


def _load(file: Path, report: Report) -> None:
    try:
        ctypes.CDLL(str(file), mode=os.RTLD_LOCAL)
    except OSError as refusal:
        raise _failure(
            report,
            "mixed-installs",
            file,
            f"{file} cannot be loaded beside what this process has loaded\nld.so  {refusal}",
            "call cubridge.preload() before other imports\n"
            "or start your program with: cuprobe run -- python ...",
        ) from refusal


def _failure(report: Report, code: str, file: Path, message: str, fix: str) -> Error:
    cause = Diagnostic(code, "error", "", str(file), message, fix)
    return Error(replace(report, diagnostics=(cause, *report.diagnostics)))
