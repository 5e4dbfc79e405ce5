"""Finds GROMACS, and makes its run files. Neither needs a GPU."""

import math
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np  # type: ignore[import-not-found, unused-ignore]

from mdpeers import gromacs_files, topology
from mdpeers.cases import Triple, grid_name
from mdpeers.model import read_model, read_state, tile_state
from mdpeers.paused import Paused
from mdpeers.work import BenchError, Job, make_if_stale, run, write_text

QUIET = ("-quiet", "-nobackup")
CHECK = "check"  # the run with converged electrostatics; the others are named by their grids


@dataclass(frozen=True)
class Gmx:
    program: Path
    environment: dict[str, str]

    def run(self, folder: Path | None, *arguments: object) -> str:
        return run(self.program, *QUIET, *arguments, folder=folder, environment=self.environment)

    def start(self, folder: Path, arguments: list[str], graphs: bool) -> Paused:
        environment = self.environment | ({"GMX_CUDA_GRAPH": "1"} if graphs else {})
        return Paused([str(self.program), *QUIET, *arguments], folder, environment)

    def version(self) -> str:
        found = re.search(r"^GROMACS version: +(\S+)", self.run(None, "--version"), re.MULTILINE)
        if not found:
            raise BenchError(f"{self.program} is not GROMACS's gmx")
        return found[1]


def find_gmx(program: Path, cuprobe: Path) -> Gmx:
    """Takes the environment of `cuprobe run --shim` once, since each call starts the driver."""
    # conda-forge's gmx is a script that chooses among builds, which all need the same libraries.
    subject = next(program.parent.parent.glob("bin.*/gmx"), program)
    listing = run(cuprobe, "run", "--shim", "--for", subject, "--", "env", "-0")
    environment = dict(entry.split("=", 1) for entry in listing.split("\0") if entry)
    for name in ("GMX_CUDA_GRAPH", "OMP_NUM_THREADS"):  # the sweep chooses these
        environment.pop(name, None)
    return Gmx(program, environment)


def write_system(job: Job, folder: Path) -> None:
    converted = topology.write_topology(read_model(job.model), math.prod(job.case.copies))
    state = tile_state(read_state(job.state), job.case.copies)
    write_text(folder / "system.top", converted.text)
    np.save(folder / "order.npy", converted.order)
    write_text(folder / "system.gro", gromacs_files.coordinates(state, converted.order))


def write_run_file(gmx: Gmx, folder: Path, sources: list[Path | str], grid: Triple | None) -> None:
    name = grid_name(grid) if grid else CHECK
    parameters = gromacs_files.run_parameters(grid)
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
    grids: list[Triple | None] = [*job.case.gromacs_grids]
    if not job.case.tiled:
        grids.append(None)
    with ThreadPoolExecutor(job.cores) as pool:
        list(pool.map(partial(write_run_file, gmx, folder, sources), grids))
