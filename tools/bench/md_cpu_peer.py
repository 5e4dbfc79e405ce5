#!/usr/bin/env python3
"""Times cubridge's CPU provider beside GROMACS on the CPU, and gives each one's force error.

It takes the work folder of md_peers.py, after the stages build and equilibrate. The codes take
turns, and each keeps its best round. GROMACS tries each grid and several intervals between
searches. With one thread, the clock is the process's own, which a busy machine hardly disturbs.
"""

import argparse
import itertools
import os
import resource
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np  # type: ignore[import-not-found, unused-ignore]
from mdpeers import stages
from mdpeers.accuracy import force_error
from mdpeers.cases import CASES, CONSTRAINT_TOLERANCE, grid_name
from mdpeers.gromacs_inputs import Gmx, convert
from mdpeers.gromacs_peer import read_forces
from mdpeers.work import BenchError, Job, run, say

FEW_STEPS = 20
CELLS = [name for name, case in CASES.items() if case.cell == name and case.gromacs_grids]


@dataclass
class Entrant:
    name: str
    take_steps: Callable[[int], object]
    find_error: Callable[[], float]
    seconds: dict[int, list[float]] = field(default_factory=dict)  # by the number of steps

    def microseconds(self) -> float:
        """For a step. The shorter runs take away what it costs to start."""
        few, many = sorted(self.seconds)
        return 1e6 * (min(self.seconds[many]) - min(self.seconds[few])) / (many - few)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cubridge(job: Job, integrator: str) -> Entrant:
    environment = os.environ | {"CUBRIDGE_THREADS": str(job.cores)}
    given = (job.system, job.state, "--provider", "cpu", "--fast-pme")

    def take_steps(steps: int) -> None:
        """Its warm-up is as long as its one block."""
        options = ["--tile", ",".join(map(str, job.case.copies)), "--integrator", integrator]
        options += ["--constraint-tolerance", str(CONSTRAINT_TOLERANCE), "--blocks", "1"]
        run(job.cumd, "speed", *given, *options, "--steps", steps // 2, environment=environment)

    def find_error() -> float:
        folder = job.scratch("forces")
        run(job.cumd, "forces", *given, "--out", folder)
        return force_error(replace(job, case=CASES[job.case.cell]), np.load(folder / "forces.npy"))

    return Entrant(f"cubridge, {integrator}", take_steps, find_error)


def gromacs(job: Job, gmx: Gmx, grid: str, nstlist: int) -> Entrant:
    folder, name = job.scratch("gromacs"), f"cpu-{grid}-{nstlist}"
    words = ["mdrun", "-s", f"{grid}.tpr", "-deffnm", name, "-noconfout", "-notunepme"]
    words += ["-ntmpi", "1", "-ntomp", str(job.cores), "-pin", "off", "-nb", "cpu"]
    return Entrant(
        f"GROMACS, {grid}, nstlist {nstlist}",
        lambda steps: gmx.run(folder, *words, "-nstlist", nstlist, "-nsteps", steps),
        lambda: force_error(job, read_forces(folder, name)),
    )


def numbers(text: str) -> list[int]:
    return [int(word) for word in text.split(",")]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--work", type=Path, required=True, metavar="DIR", help="the work folder of md_peers.py")
    add("--cumd", type=Path, required=True, metavar="PROGRAM")
    add("--gmx", type=Path, required=True, metavar="PROGRAM", help="any build of GROMACS")
    add("--system", choices=CELLS, default="water")
    add("--copies", type=int, default=1, help="of the system along each axis; 1")
    add("--grids", type=numbers, metavar="A,B", help="GROMACS's, for a cube; by default the case's")
    add("--nstlists", type=numbers, default=[20, 40, 80], metavar="A,B", help="20,40,80")
    add("--threads", type=int, default=1, help="1")
    add("--steps", type=int, default=400, help="timed in a round; 400")
    add("--rounds", type=int, default=3, help="3")
    options = parser.parse_args()
    if min(options.copies, options.threads, options.steps, options.rounds) < 1:
        parser.error("--copies, --threads, --steps and --rounds must be positive")
    return options


def job_of(options: argparse.Namespace) -> Job:
    cell, n = CASES[options.system], options.copies
    grids = [(n * x, n * y, n * z) for x, y, z in cell.gromacs_grids]
    case = replace(
        cell,
        name=f"{cell.name}-cpu-{n}",
        copies=(n, n, n),
        gromacs_grids=tuple([(x, x, x) for x in options.grids] if options.grids else grids),
    )
    return Job(case, options.work.absolute(), None, options.cumd, 0, options.threads, on_cpu=True)


def compare(options: argparse.Namespace) -> None:
    job, gmx = job_of(options), Gmx(options.gmx.absolute(), dict(os.environ))
    stages.reference([job])
    convert(job, gmx)
    settings = itertools.product(map(grid_name, job.case.gromacs_grids), options.nstlists)
    entrants = [cubridge(job, "verlet"), cubridge(job, "langevin")]
    entrants += [gromacs(job, gmx, *setting) for setting in settings]
    clock = children_seconds if job.cores == 1 else time.monotonic
    for number in range(options.rounds):
        say(f"round {number + 1}")
        for entrant, steps in itertools.product(entrants, (FEW_STEPS, FEW_STEPS + options.steps)):
            start = clock()
            entrant.take_steps(steps)
            entrant.seconds.setdefault(steps, []).append(clock() - start)

    print(f"GROMACS {gmx.version()}\n{'':36} {'us/step':>9} {'force error':>12}")
    for entrant in entrants:
        print(f"{entrant.name:36} {entrant.microseconds():9.0f} {entrant.find_error():12.1e}")
    best = min(entrants[2:], key=Entrant.microseconds)
    for ours in entrants[:2]:
        print(f"{ours.name}: {ours.microseconds() / best.microseconds():.2f} times {best.name}")


if __name__ == "__main__":
    try:
        compare(parse_options())
    except (BenchError, ImportError, OSError) as error:
        sys.exit(f"error: {error}")
