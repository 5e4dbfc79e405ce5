"""Runs the programs for one cell on one host, and compares what they say with what they must."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from cells import Cell
from expectations import LibrarySet, best_set, reason_for_cpu, warnings_on_opening
from hosts import MAJORS, NO_DRIVER, OK, Host
from machines import Machine

REQUESTED = ("cublas", "cublasLt", "cufft", "nvrtc")
LIBRARY = re.compile(r"/lib(cublas|cublasLt|cudart|cufft|nvJitLink|nvrtc|nvrtc-builtins)\.so")


@dataclass
class Outcome:
    provider: str = "?"
    diagnosis: str = ""
    versions: dict[str, str] = field(default_factory=dict)
    comparisons: int = 0
    failures: list[str] = field(default_factory=list)

    def expect(self, what: str, actual: object, expected: object) -> None:
        self.comparisons += 1
        if actual != expected:
            self.failures.append(f"{what}: got {actual}, expected {expected}")


@dataclass(frozen=True)
class Printed:
    """The output of tests/system/matrix/application.c."""

    status: int
    lines: list[str]
    explanation: str

    def values(self, key: str) -> list[str]:
        return [line.partition(" ")[2] for line in self.lines if line.startswith(f"{key} ")]

    @property
    def versions(self) -> dict[str, str]:
        return dict(value.split() for value in self.values("version"))


def run_application(machine: Machine, mode: str) -> Printed:
    result = machine.run("matrix/matrix_application", mode)
    return Printed(result.returncode, result.stdout.splitlines(), result.stderr)


def strangers(paths: list[str], chosen: LibrarySet | None) -> list[str]:
    """The libraries that are not from the install that should supply them."""
    return [
        path
        for path in paths
        if (library := LIBRARY.search(path))
        and not (chosen and path.startswith(f"{chosen.supplier(library[1]).folder}/"))
    ]


def check_libraries(outcome: Outcome, mode: str, printed: Printed, chosen: LibrarySet) -> None:
    expected = {library: chosen.version(library) for library in REQUESTED}
    outcome.versions = printed.versions
    outcome.expect(f"{mode}: versions", printed.versions, expected)


def check_load(outcome: Outcome, machine: Machine, cell: Cell) -> None:
    printed = run_application(machine, "load")
    chosen = best_set(cell, NO_DRIVER)
    outcome.expect("load: exit status", printed.status, 0 if chosen else 1)
    outcome.expect("load: first error", printed.values("error")[:1], [] if chosen else [cell.fault])
    outcome.expect("load: from elsewhere", strangers(printed.values("loaded"), chosen), [])
    if chosen:
        outcome.expect("load: warnings", printed.values("warning"), ["driver-missing"])
        check_libraries(outcome, "load", printed, chosen)
    else:
        outcome.expect("load: gives a fix", "\n  fix " in printed.explanation, True)


def check_open(outcome: Outcome, machine: Machine, cell: Cell, host: Host) -> None:
    printed = run_application(machine, "open")
    chosen = best_set(cell, host)
    reason = reason_for_cpu(cell, host)
    warnings = printed.values("warning")
    outcome.provider = "".join(printed.values("provider")) or "none"
    outcome.diagnosis = "".join(warnings[:1])
    outcome.expect("open: exit status", printed.status, 0)
    outcome.expect("open: from elsewhere", strangers(printed.values("loaded"), chosen), [])
    if chosen and not reason:
        outcome.expect("open: provider", outcome.provider, f"cuda{chosen.main.major}")
        outcome.expect("open: warnings", set(warnings), warnings_on_opening(chosen, host))
        check_libraries(outcome, "open", printed, chosen)
    else:
        outcome.expect("open: provider", outcome.provider, "cpu")
        outcome.expect("open: first warning", outcome.diagnosis, reason)
        outcome.expect("open: gives a fix", "\n  fix " in printed.explanation, True)
    if outcome.failures and printed.explanation:
        outcome.failures.append(f"the application said:\n{printed.explanation}")


def check_selection(outcome: Outcome, libraries: list[dict[str, Any]], chosen: LibrarySet) -> None:
    selected = {each["name"]: each for each in libraries if each["selected"]}
    paths = [each["path"] for each in selected.values()]
    outcome.expect("doctor: not selected", chosen.main.versions.keys() - selected.keys(), set())
    outcome.expect("doctor: from elsewhere", strangers(paths, chosen), [])
    for name in chosen.main.versions.keys() & selected.keys():
        version = selected[name]["version"]
        # cudart's version call would start the driver, so it may go by its file's name, or by none.
        if name != "cudart":
            outcome.expect(f"doctor: {name} verified", selected[name]["verified"], True)
        if name != "cudart" or version:
            expected = chosen.version(name).split(".")
            outcome.expect(f"doctor: {name}", str(version).split(".")[: len(expected)], expected)


def check_doctor(outcome: Outcome, machine: Machine, cell: Cell, host: Host) -> None:
    """A provider needs only the driver to open, so its verdict does not depend on the cell."""
    result = machine.run("bin/cuprobe", "doctor", "--json")
    if not result.stdout:
        outcome.failures.append(f"doctor: exit status {result.returncode}\n{result.stderr}")
        return
    report = json.loads(result.stdout)
    verdicts = {f"cuda{major}": host.provider_verdict(major) for major in MAJORS}
    stated = {provider["name"]: provider["code"] for provider in report["providers"]}
    outcome.expect("doctor: providers", stated, verdicts | {"cpu": OK})

    errors = [each["code"] for each in report["diagnostics"] if each["severity"] == "error"]
    works = bool(host.majors)  # a provider with no code for the GPU is no fault of the machine
    cause = host.verdicts[min(MAJORS)]
    outcome.expect("doctor: first error", errors[:1], [] if works else [cause])
    outcome.expect("doctor: exit status", result.returncode, 0 if works else 1)
    if chosen := best_set(cell, host):
        check_selection(outcome, report["libraries"], chosen)


def check(machine: Machine, cell: Cell, host: Host) -> Outcome:
    outcome = Outcome()
    check_open(outcome, machine, cell, host)
    check_doctor(outcome, machine, cell, host)
    if host is NO_DRIVER:
        check_load(outcome, machine, cell)
    return outcome
