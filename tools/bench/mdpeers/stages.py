"""The stages, in order. What is not timed runs in parallel, and has ended before any clock starts.

Modules that need OpenMM are imported only for work that is not cached, so a machine that is given
a prepared folder needs less installed.
"""

import contextlib
import itertools
import math
import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np  # type: ignore[import-not-found, unused-ignore]

from mdpeers import cumd, gromacs_inputs, gromacs_peer
from mdpeers.cases import GROMACS, OPENMM
from mdpeers.gromacs_inputs import Gmx
from mdpeers.results import Row, System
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
    return list({job.case.cell: job.cell for job in jobs}.values())


def against(peer: str, jobs: Sequence[Job]) -> list[Job]:
    return [job for job in jobs if peer in job.case.peers]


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
    in_parallel(
        "GROMACS's inputs", partial(gromacs_inputs.convert, gmx=gmx), against(GROMACS, jobs)
    )


def count_atoms(job: Job) -> int:
    with np.load(job.reference) as stored:
        return len(stored["forces"]) * math.prod(job.case.copies)


def find_our_errors(jobs: Sequence[Job]) -> None:
    """They are remembered, so threads do this. A failure comes up again in its own row."""

    def find(cell: Job, mode: str) -> None:
        with contextlib.suppress(BenchError):
            cumd.mode_error(cell, mode)

    cells = cells_of([job for job in jobs if not job.case.tiled])
    with ThreadPoolExecutor(jobs[0].cores) as pool:
        for cell, mode in itertools.product(cells, cumd.MODES.values()):
            pool.submit(find, cell, mode)


def prepare_gromacs(jobs: Sequence[Job], gmx: Gmx) -> dict[Job, Row]:
    rows = in_parallel("checking GROMACS", partial(gromacs_peer.prepare, gmx=gmx), jobs)
    return dict(zip(jobs, rows, strict=True))


def measure(
    jobs: Sequence[Job], with_cubridge: bool, with_openmm: bool, gmx: Gmx | None
) -> Iterator[tuple[str, System]]:
    """Gives each case's rows as soon as they are done. It first redoes any stale input."""
    reference(jobs)
    peers = {}
    if with_openmm:
        from mdpeers.openmm_peer import Peer

        peers = {job: Peer(job) for job in against(OPENMM, jobs)}
    prepared = prepare_gromacs(against(GROMACS, jobs), gmx) if gmx else {}
    if with_cubridge:
        find_our_errors(jobs)
    if peers:
        say("waiting for OpenMM's contexts")
    for peer in peers.values():
        peer.wait_until_ready()
    say("timing")
    for job in jobs:
        rows = cumd.measure(job) if with_cubridge else {}
        if job in peers:
            rows[OPENMM] = peers[job].measure()
        if gmx and job in prepared:
            rows[GROMACS] = prepared[job]
            if "best" not in prepared[job]:
                rows[GROMACS].update(gromacs_peer.measure(job, gmx))
        yield job.case.name, System(atoms=count_atoms(job), rows=rows)
