"""What the calls return and raise. The fields are those of cuprobe's JSON."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

# A report has each library under the name of its file.
_ALIASES = {"nvml": "nvidia-ml", "npp": "nppc", "nvshmem": "nvshmem_host", "tensorrt": "nvinfer"}


def _printable_lines(text: str) -> list[str]:
    """A path or a soname may hold characters that a terminal would act on."""
    lines = text.split("\n") if text else []
    return ["".join(c if c.isprintable() else ascii(c)[1:-1] for c in line) for line in lines]


@dataclass(frozen=True)
class Diagnostic:
    """One finding. Its `severity` is "error", "warning" or "note"."""

    code: str
    severity: str
    library: str
    path: str
    message: str
    fix: str

    def __str__(self) -> str:
        first, *details = _printable_lines(self.message) or [""]
        steps = _printable_lines(self.fix)
        details += [f"{'' if index else 'fix':7}{step}" for index, step in enumerate(steps)]
        return "\n  ".join([f"{self.severity}[{self.code}]: {first}", *details])


@dataclass(frozen=True)
class Library:
    """A file that could serve as a library. If it is not `selected`, `reason` says why."""

    name: str
    soname: str
    path: Path
    version: str | None
    cuda_major: int | None
    found_by: str
    selected: bool
    reason: str


@dataclass(frozen=True)
class Machine:
    """A profiled machine, and the answer for it. `profile` is its file, if it has one."""

    name: str
    profile: Path | None
    driver: str | None
    gpus: tuple[int, ...]
    glibc: str | None
    report: Report

    @property
    def verdict(self) -> str:
        return self.report.verdict

    def __str__(self) -> str:
        heading = " ".join(_printable_lines(f"{self.profile or self.name}: {self.verdict}"))
        return f"{heading}\n{self.report}".rstrip()


@dataclass(frozen=True)
class Report:
    """The diagnostics, every library considered, and the files that preload() loaded.

    After check(), `machines` has the answer for each profile, and `refusal` says why `strict` does
    not accept a report that has no error.
    """

    diagnostics: tuple[Diagnostic, ...] = ()
    libraries: tuple[Library, ...] = ()
    loaded: tuple[Path, ...] = ()
    machines: tuple[Machine, ...] = ()
    refusal: str = ""

    @property
    def error(self) -> Diagnostic | None:
        """The root cause: the first error."""
        return next((item for item in self.diagnostics if item.severity == "error"), None)

    @property
    def ok(self) -> bool:
        return self.error is None and not self.refusal

    @property
    def verdict(self) -> str:
        """One of "loads", "will-not-load" and "cannot-tell". The second means an error."""
        if self.error is not None:
            return "will-not-load"
        doubted = any(item.severity == "warning" for item in self.diagnostics)
        return "cannot-tell" if doubted else "loads"

    def selected(self, name: str) -> Library:
        """The file chosen for a library, such as "cublasLt". Raises KeyError if there is none."""
        own_name = _ALIASES.get(name.lower(), name.lower())
        for library in self.libraries:
            if library.selected and library.name.lower() == own_name:
                return library
        raise KeyError(name)

    def __bool__(self) -> bool:
        return self.ok

    def __str__(self) -> str:
        findings = self.machines or [
            item
            for severity in ("error", "warning")
            for item in self.diagnostics
            if item.severity == severity
        ]
        return "\n".join([*map(str, findings), *_printable_lines(self.refusal)])


class Error(RuntimeError):
    """A diagnosed failure. It prints as the causes and their fixes."""

    def __init__(self, report: Report) -> None:
        if report.error is None:
            raise ValueError("the report holds no error")
        super().__init__(report)
        self.report = report
        self.diagnostic: Diagnostic = report.error
        self.code = self.diagnostic.code
