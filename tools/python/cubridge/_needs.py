"""What a subject requires of a machine. The fields are those of `cuprobe needs --json`."""

from __future__ import annotations

import json
from dataclasses import dataclass

from ._cuprobe import diagnostics_of, operands, run, values
from ._results import Diagnostic, Error, Report
from ._subjects import Subject


@dataclass(frozen=True)
class GpuNeed:
    """An architecture that it runs on, and the oldest driver with which it does."""

    sm: int
    driver: str | None
    compiles_ptx: bool


@dataclass(frozen=True)
class LibraryNeed:
    """A library that it links or opens. If that is not `brought`, the machine must have it."""

    soname: str
    nvidia: bool
    linked: bool
    brought: bool


@dataclass(frozen=True)
class Needs:
    """`driver`, `glibc` and `glibcxx` are the oldest that serve. None is no need, or not known."""

    cuda_major: int | None
    cuda_majors: tuple[int, ...]
    driver: str | None
    driver_cuda: str | None
    architectures: tuple[int, ...]
    gpus: tuple[GpuNeed, ...]
    gpu_code: tuple[str, ...]
    glibc: str | None
    glibcxx: str | None
    libraries: tuple[LibraryNeed, ...]
    diagnostics: tuple[Diagnostic, ...]
    link_libraries: tuple[str, ...]
    link_majors: tuple[int, ...]


def needs(subject: Subject, *more: Subject) -> Needs:
    """Says what packages, wheels, programs or libraries require, as `cuprobe needs` does.

    Raises Error if a subject cannot be read. A warning in `diagnostics` says what was not seen.
    """
    answer = json.loads(run("needs", "--json", *operands([subject, *more])).stdout)
    report = Report(diagnostics_of(answer))
    if not report.ok:
        raise Error(report)
    answer["diagnostics"] = report.diagnostics
    answer["gpus"] = [GpuNeed(*values(GpuNeed, item)) for item in answer["gpus"]]
    answer["libraries"] = [LibraryNeed(*values(LibraryNeed, item)) for item in answer["libraries"]]
    frozen = {key: tuple(item) if isinstance(item, list) else item for key, item in answer.items()}
    return Needs(*values(Needs, frozen))
