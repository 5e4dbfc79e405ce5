"""The cells that try the shim on the real cuSOLVER and cuSPARSE, with calls that need no GPU."""

import json
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from assertions import Outcome
from cells import Cell
from forwarding import machine_with
from hosts import RECENT
from installs import Install, root_of, wheels
from machines import Machine

BUILD = Path(__file__).resolve().parents[2] / "tests/system/shim/own/libraries/build"
PROGRAMS = {"cusolver": "solver", "cusparse": "sparse"}
# Each library's own major, by CUDA's.
OWN_MAJORS = {
    "11": {"cusolver": 11, "cusparse": 11},
    "12": {"cusolver": 11, "cusparse": 12},
    "13": {"cusolver": 12, "cusparse": 12},
}


def major_of(release: str) -> str:
    return release.partition(".")[0]


def real_files(major: str) -> list[Path]:
    root = root_of(f"solvers-{major}")
    return [file for library in PROGRAMS for file in root.glob(f"nvidia/*/lib/lib{library}.so.*")]


@contextmanager
def machine_for(release: str, built: str, linking: str, prefix: Path) -> Iterator[Machine]:
    """It has one release's wheels, and in /opt/programs the programs with another's headers."""
    with tempfile.TemporaryDirectory(prefix="cubridge-programs-") as folder:
        subprocess.run([BUILD, built, folder, linking, *PROGRAMS.values()], check=True)
        mounts = {f"/opt/solvers/{file.name}": file for file in real_files(major_of(release))}
        solvers = Install("/opt/solvers", {}, mounts, cached=("/opt/solvers",))
        at_once = {"LD_BIND_NOW": "1"}
        programs = Install(
            "/opt/programs", {}, {"/opt/programs": Path(folder)}, environment=at_once
        )
        with machine_with(Cell([wheels(release)], [solvers, programs]), RECENT, prefix) as machine:
            yield machine


def expect_passes(outcome: Outcome, result: subprocess.CompletedProcess[str], version: str) -> None:
    expected = [version, "ok version", "result: 2 of 2 checks"]
    lines = [line for line in result.stdout.splitlines() if line in expected]
    outcome.expect("checks", (result.returncode, lines, result.stderr), (0, expected, ""))


def linked(built: str, release: str) -> Callable[[Outcome, Path], None]:
    def check(outcome: Outcome, prefix: Path) -> None:
        with machine_for(release, built, str(prefix), prefix) as machine:
            for library, major in OWN_MAJORS[major_of(release)].items():
                result = machine.run(f"../programs/{PROGRAMS[library]}", "cpu")
                expect_passes(outcome, result, f"version {library} {major}")

    return check


def functions_of(file: Path) -> set[str]:
    """With their symbol versions."""
    rows = subprocess.check_output(["nm", "-D", "--defined-only", file], text=True).splitlines()
    return {name for _, kind, name in map(str.split, rows) if kind in "TW"}


def check_shimmed(outcome: Outcome, machine: Machine, library: str, major: int) -> None:
    program = f"/opt/programs/{PROGRAMS[library]}"
    alone = machine.run(f"../programs/{PROGRAMS[library]}", "cpu")
    outcome.expect("alone", "cannot open shared object file" in alone.stderr, True)
    report = json.loads(machine.run("bin/cuprobe", "check", "--json", program).stdout)
    outcome.expect("check: the shim works", [each["works"] for each in report["shim"]], [True])
    result = machine.run("bin/cuprobe", "run", "--shim", "--", program, "cpu")
    expect_passes(outcome, result, f"version {library} {major}")


def shimmed(outcome: Outcome, prefix: Path) -> None:
    for real in real_files("11"):
        (stand_in,) = prefix.glob(f"lib*/cubridge/shim/11-on-13/{real.name}")
        outcome.expect(f"{real.name} lacks", functions_of(real) - functions_of(stand_in), set())
    for built in ("11.8", "12.9"):
        with machine_for("13.0", built, "real", prefix) as machine:
            for library, major in OWN_MAJORS[major_of(built)].items():
                check_shimmed(outcome, machine, library, major)


SOLVER_CELLS: dict[str, Callable[[Outcome, Path], None]] = {
    "solvers-13-on-11": linked("13", "11.8"),
    "solvers-11-on-13": linked("11.8", "13.0"),
    "shim-solvers": shimmed,
}
