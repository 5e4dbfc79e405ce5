"""The rows of the matrix: which CUDA libraries a machine has."""

from collections.abc import Callable
from dataclasses import dataclass, field

from installs import Install, conda, loose_copies, toolkit, wheels


@dataclass(frozen=True)
class Cell:
    usable: list[Install]  # at most one of each major
    others: list[Install] = field(default_factory=list)  # present, and not to be chosen
    library_path: str = ""
    fault: str = "library-missing"  # the diagnosis if none is usable
    older_nvrtc: Install | None = None  # of the others; for drivers that cannot use a newer one


def all_together() -> Cell:
    older = toolkit("12.0")
    return Cell([toolkit("11.8"), toolkit("12.9"), toolkit("13")], [older], older_nvrtc=older)


def mismatched(cublas: str, cublas_lt: str) -> Cell:
    most = loose_copies("/opt/one/lib", cublas, "cublas", "cufft", "cudart", "nvrtc*")
    rest = loose_copies("/opt/two/lib", cublas_lt, "cublasLt")
    return Cell([], [most, rest], f"{rest.folder}:{most.folder}", fault="mixed-installs")


def stray_cublas_lt() -> Cell:
    """ld.so would give the toolkit's cuBLAS this older cuBLASLt."""
    stray = loose_copies("/opt/stray/lib", "12.0", "cublasLt")
    return Cell([toolkit("12.9")], [stray], stray.folder)


# Functions, so that only the cells that are asked for get installed.
CELLS: dict[str, Callable[[], Cell]] = {
    "11.8": lambda: Cell([toolkit("11.8")]),
    "12.0": lambda: Cell([toolkit("12.0")]),
    "12.9": lambda: Cell([toolkit("12.9")]),
    "13": lambda: Cell([toolkit("13")]),
    "together": all_together,
    "wheels-11": lambda: Cell([wheels("11.8")]),
    "wheels-12": lambda: Cell([wheels("12.4")]),
    "wheels-13": lambda: Cell([wheels("13.0")]),
    "conda-11": lambda: Cell([conda("conda-11", "11.8")]),
    "conda-12": lambda: Cell([conda("12.9", "12.9")]),
    "older-lt": lambda: mismatched(cublas="12.9", cublas_lt="12.0"),
    "newer-lt": lambda: mismatched(cublas="12.0", cublas_lt="12.9"),
    "stray-lt": stray_cublas_lt,
    "no-cuda": lambda: Cell([]),
}
