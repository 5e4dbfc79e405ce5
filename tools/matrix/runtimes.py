"""The cell that holds the diagnosis of a static runtime to that runtime's own answer."""

import json
from collections.abc import Callable
from pathlib import Path

from assertions import Outcome
from cells import Cell
from forwarding import machine_with
from hosts import DRIVER, MAJORS, OK, RECENT, Host
from installs import toolkit
from machines import Machine

HOSTS = [
    Host("470.256.02", 11040, 80, {11: OK, 12: DRIVER, 13: DRIVER}),
    Host("525.60.13", 12000, 90, {11: OK, 12: OK, 13: DRIVER}),
    RECENT,
]


def errors_of(machine: Machine, *arguments: str) -> str:
    printed = machine.run("bin/cuprobe", *arguments).stdout
    report = json.loads(printed[printed.index("{") :])
    errors = [each for each in report["diagnostics"] if each["severity"] == "error"]
    return "".join(f"[{each['code']}] {each['message']}\n{each['fix']}\n" for each in errors)


def check_runtime(outcome: Outcome, machine: Machine, host: Host, major: int) -> None:
    name = f"matrix_runtime{major}"
    path = f"{machine.prefix}/matrix/{name}"
    where = f"CUDA {major} on {host.title}"
    too_new = host.verdicts[major] == DRIVER
    result = machine.run(f"matrix/{name}")
    outcome.expect(where, result.stdout, f"runtime {'refuses' if too_new else 'accepts'}\n")

    before, _, after = result.stderr.partition("\f")
    diagnoses = {
        "cublas": before,
        "cudart": after,
        "check": errors_of(machine, "check", "--json", path),
        "trace": errors_of(machine, "trace", "--json", "--", path),
    }
    wording = [
        f"[{DRIVER}]",
        f"runtime that is linked into {name} is too new for the driver",
        f"build {name} with an older toolkit, such as CUDA {host.majors[0]}",
        "upgrade NVIDIA's driver",
    ]
    for speaker, said in diagnoses.items():
        if too_new:
            lacking = [words for words in wording if words not in said]
            outcome.expect(f"{where}: not in {speaker}'s {said!r}", lacking, [])
        else:
            outcome.expect(f"{where}: {speaker}", said, "")


def every_runtime(outcome: Outcome, prefix: Path) -> None:
    """CUDA 11's libraries suit each of these drivers, so only the runtime can be at fault."""
    for host in HOSTS:
        with machine_with(Cell([toolkit("11.8")]), host, prefix) as machine:
            for major in MAJORS:
                check_runtime(outcome, machine, host, major)


RUNTIME_CELLS: dict[str, Callable[[Outcome, Path], None]] = {"link-runtime": every_runtime}
