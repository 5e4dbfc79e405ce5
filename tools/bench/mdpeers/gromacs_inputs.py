"""Finds GROMACS, and makes its run files. Neither needs a GPU."""

import itertools
import math
import os
import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np  # type: ignore[import-not-found, unused-ignore]

from mdpeers import gromacs_files, topology
from mdpeers.cases import NSTPCOUPLES, grid_name
from mdpeers.choices import Value, narrow
from mdpeers.model import read_model, read_state, tile_state
from mdpeers.paused import Paused
from mdpeers.work import BenchError, Job, make_if_stale, run, write_text

QUIET = ("-quiet", "-nobackup")
CHECK = "check"  # the run with converged electrostatics; run_name() names the others


@dataclass(frozen=True)
class Gmx:
    program: Path
    environment: dict[str, str]
    timeout: float | None = None

    def run(self, folder: Path | None, *arguments: object) -> str:
        return run(
            self.program,
            *QUIET,
            *arguments,
            folder=folder,
            environment=self.environment,
            timeout=self.timeout,
        )

    def start(self, folder: Path, arguments: list[str], graphs: bool) -> Paused:
        environment = self.environment | ({"GMX_CUDA_GRAPH": "1"} if graphs else {})
        return Paused([str(self.program), *QUIET, *arguments], folder, environment, self.timeout)

    def version(self) -> str:
        found = re.search(r"^GROMACS version: +(\S+)", self.run(None, "--version"), re.MULTILINE)
        if not found:
            raise BenchError(f"{self.program} is not GROMACS's gmx")
        return found[1]


def shim_environment(program: Path, cuprobe: Path, timeout: float | None) -> dict[str, str]:
    """Takes the environment of `cuprobe run --shim` once, since each call starts the driver."""
    # conda-forge's gmx is a script that chooses among builds, which all need the same libraries.
    subject = next(program.parent.parent.glob("bin.*/gmx"), program)
    listing = run(cuprobe, "run", "--shim", "--for", subject, "--", "env", "-0", timeout=timeout)
    return dict(entry.split("=", 1) for entry in listing.split("\0") if entry)


def find_gmx(program: Path, cuprobe: Path, timeout: float | None = None) -> Gmx:
    """A GROMACS that starts by itself needs no cuprobe."""
    environment = dict(os.environ)
    try:
        Gmx(program, environment, timeout).version()
    except BenchError:
        environment = shim_environment(program, cuprobe, timeout)
    for name in ("GMX_CUDA_GRAPH", "OMP_NUM_THREADS"):  # the sweep chooses these
        environment.pop(name, None)
    return Gmx(program, environment, timeout)


def values_to_try(job: Job) -> dict[str, Sequence[Value]]:
    threads = [max(1, round(share * job.cores)) for share in job.case.thread_shares]
    usual: dict[str, Sequence[Value]] = {
        "grid": [grid_name(grid) for grid in job.case.gromacs_grids],
        "nstlist": job.case.nstlists,
        **({"nstpcouple": NSTPCOUPLES} if job.case.protocol.barostat else {}),
        "graphs": [True, False],
        "threads": [*dict.fromkeys(threads)],
    }
    return narrow(usual, job.chosen, job.case)


def run_name(grid: Value, nstpcouple: Value) -> str:
    """Of a run file. The other settings are options of mdrun."""
    return f"{grid}-{nstpcouple}" if nstpcouple else str(grid)


def run_files(job: Job) -> dict[str, str]:
    """The parameters of each, by its name. Any pair of values may turn out to be the fastest."""
    values = values_to_try(job)
    files = {} if job.case.tiled else {CHECK: gromacs_files.run_parameters(None)}
    for grid, interval in itertools.product(values["grid"], values.get("nstpcouple", [0])):
        x, y, z = map(int, str(grid).split("x"))
        files[run_name(grid, interval)] = gromacs_files.run_parameters((x, y, z), int(interval))
    return files


def write_system(job: Job, folder: Path) -> None:
    converted = topology.write_topology(read_model(job.model), math.prod(job.case.copies))
    state = tile_state(read_state(job.state), job.case.copies)
    write_text(folder / "system.top", converted.text)
    np.save(folder / "order.npy", converted.order)
    write_text(folder / "system.gro", gromacs_files.coordinates(state, converted.order))


def write_run_file(
    gmx: Gmx, folder: Path, sources: list[Path | str], name: str, parameters: str
) -> None:
    write_text(folder / f"{name}.mdp", parameters)
    files = ("-f", f"{name}.mdp", "-c", "system.gro", "-p", "system.top", "-po", f"{name}.full.mdp")
    # DHFR and ApoA1 have a net charge, which is the one warning allowed.
    grompp = partial(gmx.run, folder, "grompp", *files, "-o", f"{name}.tpr", "-maxwarn", 1)
    make_if_stale(folder / f"{name}.tpr", [*sources, parameters], grompp)


def convert(job: Job, gmx: Gmx) -> None:
    folder = job.scratch("gromacs")
    writers = [Path(module.__file__ or "") for module in (topology, gromacs_files)]
    sources: list[Path | str] = [job.model, job.state, str(job.case.copies), *writers]
    make_if_stale(folder / "system.gro", sources, partial(write_system, job, folder))
    sources.append(gmx.version())
    files = run_files(job)
    with ThreadPoolExecutor(job.cores) as pool:
        list(pool.map(partial(write_run_file, gmx, folder, sources), files, files.values()))
