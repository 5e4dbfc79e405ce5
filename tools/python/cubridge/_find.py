"""Look-ups. They run in this process, so they see what it has loaded and its site-packages."""

from __future__ import annotations

from ctypes import sizeof
from typing import Iterable

from . import _libcubridge
from ._libcubridge import Options, Request, c_string
from ._results import Error, Library, Report


def find(
    library: str,
    *,
    cuda_major: int | None = None,
    architectures: Iterable[int] = (),
    min_version: str | None = None,
    max_version: str | None = None,
) -> Library:
    """Returns the file that the loader would use for `library`, such as "cublasLt".

    `architectures` are GPUs that it must serve, such as (70, 90). The bounds are inclusive, and on
    the library's own version. Loads nothing. Raises Error if no file fits.
    """
    request = Request(sizeof(Request), *map(c_string, (library, min_version, max_version)))
    return _select([request], cuda_major, architectures).selected(library)


def find_set(
    *libraries: str, cuda_major: int | None = None, architectures: Iterable[int] = ()
) -> Report:
    """As find(), for libraries that must work together. See Report.selected()."""
    requests = [Request(sizeof(Request), c_string(library)) for library in libraries]
    return _select(requests, cuda_major, architectures)


def _select(requests: list[Request], major: int | None, architectures: Iterable[int]) -> Report:
    options = Options(sizeof(Options), cuda_major=major or 0)
    options.architectures = c_string(",".join(map(str, architectures)) or None)
    report = _libcubridge.find(options, requests)
    if not report.ok:
        raise Error(report)
    return report
