"""The stages, in order. What is not timed runs in parallel, and has ended before any clock starts.

Modules that need OpenMM are imported only for work that is not cached, so a machine that is given
a prepared folder needs less installed.
"""

import math
import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np  # type: ignore[import-not-found, unused-ignore]

from mdpeers import cumd, gromacs_inputs, gromacs_peer
from mdpeers.cases import CASES
from mdpeers.gromacs_inputs import Gmx
from mdpeers.results import GROMACS, OPENMM, Row, System
from mdpeers.work import BenchError, Job, make_if_stale, say

Outcome = TypeVar("Outcome")


def in_parallel(title: str, task: Callable[[Job], Outcome], jobs: Sequence[Job]) -> list[Outcome]:
    if not jobs:
        return []
    say(f"{title}: {', '.join(job.case.name for job in jobs)}")
    processes = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(min(len(jobs), jobs[0].cores), processes) as pool:
        return list(pool.map(task, jobs))


def cells_of(jobs: Sequence[Job]) -> list[Job]:
    return list({job.case.cell: replace(job, case=CASES[job.case.cell]) for job in jobs}.values())


def require(paths: Sequence[Path], stage: str) -> None:
    for path in paths:
        if not path.exists():
            raise BenchError(f"there is no {path}; run the stage '{stage}' first")


def build(jobs: Sequence[Job]) -> None:
    if missing := [job for job in cells_of(jobs) if not job.system.exists()]:
        from mdpeers.build import build as build_one

        in_parallel("building", build_one, missing)


def equilibrate(jobs: Sequence[Job]) -> None:
    require([job.system for job in jobs], "build")
    missing = [job for job in cells_of(jobs) if not job.state.exists()]
    in_parallel("equilibrating", cumd.equilibrate, missing)


def update_reference(job: Job) -> None:
    def compute() -> None:
        from mdpeers.reference import write_reference

        write_reference(job)

    make_if_stale(job.reference, [job.system, job.state], compute)


def reference(jobs: Sequence[Job]) -> None:
    require([job.state for job in jobs], "equilibrate")
    in_parallel("converged forces", update_reference, cells_of(jobs))


def convert(jobs: Sequence[Job], gmx: Gmx) -> None:
    require([job.state for job in jobs], "equilibrate")
    in_parallel("GROMACS's inputs", partial(gromacs_inputs.convert, gmx=gmx), jobs)


def count_atoms(job: Job) -> int:
    with np.load(job.reference) as stored:
        return len(stored["forces"]) * math.prod(job.case.copies)


def measure(
    jobs: Sequence[Job], with_cubridge: bool, with_openmm: bool, gmx: Gmx | None
) -> Iterator[tuple[str, System]]:
    """Gives each system's rows as soon as they are done. It first redoes any stale input."""
    reference(jobs)
    peers = []
    if with_openmm:
        from mdpeers.openmm_peer import Peer

        peers = [Peer(job) for job in jobs]
    prepared: list[Row] = []
    if gmx:
        prepared = in_parallel("checking GROMACS", partial(gromacs_peer.prepare, gmx=gmx), jobs)
    if peers:
        say("waiting for OpenMM's contexts")
    for peer in peers:
        peer.wait_until_ready()
    say("timing")
    for index, job in enumerate(jobs):
        rows = cumd.measure(job) if with_cubridge else {}
        if peers:
            rows[OPENMM] = peers[index].measure()
        if gmx:
            rows[GROMACS] = prepared[index]
            if "best" not in prepared[index]:
                rows[GROMACS].update(gromacs_peer.measure(job, gmx))
        yield job.case.name, System(atoms=count_atoms(job), rows=rows)
