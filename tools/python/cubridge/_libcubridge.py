"""The declarations of <cubridge/libraries.h> and <cubridge/report.h>, for ctypes."""

from __future__ import annotations

import itertools
import os
from contextlib import contextmanager
from ctypes import CDLL, POINTER, Structure, c_bool, c_char_p, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any, Callable, Iterator

from ._results import Diagnostic, Library, Report

NATIVE_FOLDER = Path(__file__).absolute().parent / "_native"
_SEVERITIES = ("note", "warning", "error")


class Options(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("cuda_major", c_int),
        ("cuda_path", c_char_p),
        ("driver", c_char_p),
        ("selection", c_char_p),
        ("device", c_char_p),
        ("architectures", c_char_p),
        ("provider", c_char_p),
        ("provider_path", c_char_p),
        ("threads", c_int),
        ("allocator", c_void_p),
    )


class Request(Structure):
    _fields_ = (
        ("size", c_size_t),
        ("library", c_char_p),
        ("min_version", c_char_p),
        ("max_version", c_char_p),
        ("symbols", c_void_p),
        ("symbol_count", c_size_t),
    )


class NativeDiagnostic(Structure):
    _fields_ = (
        ("code", c_int),
        ("severity", c_int),
        ("library", c_char_p),
        ("path", c_char_p),
        ("message", c_char_p),
        ("fix", c_char_p),
    )


class _Candidate(Structure):
    _fields_ = (
        ("name", c_char_p),
        ("soname", c_char_p),
        ("path", c_char_p),
        ("version", c_char_p),
        ("found_by", c_char_p),
        ("reason", c_char_p),
        ("code", c_int),
        ("cuda_major", c_int),
        ("selected", c_bool),
    )


_library = CDLL(str(NATIVE_FOLDER / "libcubridge.so"))


def _declare(name: str, result: type[Any] | None, *parameters: type[Any]) -> Callable[..., Any]:
    function = _library[f"cubridge_{name}"]
    function.restype = result
    function.argtypes = parameters
    return function


_version = _declare("version", c_char_p)
_status_name = _declare("status_name", c_char_p, c_int)
_find = _declare("find", c_int, POINTER(Options), POINTER(Request), c_size_t, c_void_p)
_report_create = _declare("report_create", c_void_p)
_report_destroy = _declare("report_destroy", None, c_void_p)
_report_diagnostic = _declare("report_diagnostic", POINTER(NativeDiagnostic), c_void_p, c_size_t)
_report_candidate = _declare("report_candidate", POINTER(_Candidate), c_void_p, c_size_t)


@contextmanager
def _new_report() -> Iterator[int]:
    report = _report_create()
    if not report:
        raise MemoryError
    try:
        yield report
    finally:
        _report_destroy(report)


def _entries(entry_at: Callable[..., Any], report: int) -> Iterator[Any]:
    pointers = (entry_at(report, index) for index in itertools.count())
    return (pointer.contents for pointer in itertools.takewhile(bool, pointers))


def _copy_diagnostic(item: NativeDiagnostic) -> Diagnostic:
    texts = map(os.fsdecode, (item.library, item.path, item.message, item.fix))
    return Diagnostic(status_name(item.code), _SEVERITIES[item.severity], *texts)


def _copy_candidate(item: _Candidate) -> Library:
    return Library(
        name=os.fsdecode(item.name),
        soname=os.fsdecode(item.soname),
        path=Path(os.fsdecode(item.path)),
        version=os.fsdecode(item.version) or None,
        cuda_major=item.cuda_major or None,
        found_by=os.fsdecode(item.found_by),
        selected=item.selected,
        reason=os.fsdecode(item.reason),
    )


def diagnostics_in(entry_at: Callable[..., Any], holder: int) -> tuple[Diagnostic, ...]:
    return tuple(map(_copy_diagnostic, _entries(entry_at, holder)))


def c_string(text: str | None) -> bytes | None:
    if text is not None and "\0" in text:
        raise ValueError("embedded null byte")
    return None if text is None else text.encode()


def status_name(status: int) -> str:
    return os.fsdecode(_status_name(status))


def version() -> str:
    return os.fsdecode(_version())


def find(options: Options, requests: list[Request]) -> Report:
    """cubridge_find(). Its status is that of the report's first error."""
    with _new_report() as report:
        _find(options, (Request * len(requests))(*requests), len(requests), report)
        return Report(
            diagnostics_in(_report_diagnostic, report),
            tuple(map(_copy_candidate, _entries(_report_candidate, report))),
        )
