"""GROMACS as a peer: the check of its topology, and the sweep over its settings."""

from functools import partial
from pathlib import Path

import numpy as np  # type: ignore[import-not-found, unused-ignore]

from mdpeers.accuracy import energy_error, force_error
from mdpeers.cases import grid_name
from mdpeers.gromacs_files import first_forces, parse_log, potential_energy
from mdpeers.gromacs_inputs import CHECK, Gmx, convert
from mdpeers.results import Row, Setting, Trial, best_by_retiming, sweep, timed
from mdpeers.work import BenchError, Job

# Rounding alone gives up to half of these, since GROMACS also sums its energies in float.
FORCE_LIMIT, ENERGY_LIMIT = 1e-4, 5e-4
# A tiled system has no check of its own, but a mistake in it would be far above PME's error.
TIMED_FORCE_LIMIT = 3e-3
WARM_UP_SECONDS = 0.15


def read_forces(folder: Path, name: str) -> np.ndarray:
    """In the System's order of atoms."""
    with (folder / f"{name}.trr").open("rb") as trajectory:
        theirs = np.frombuffer(*first_forces(trajectory)).reshape(-1, 3)
    forces = np.empty(theirs.shape)
    forces[np.load(folder / "order.npy")] = theirs
    return forces


def check_topology(job: Job, gmx: Gmx) -> dict[str, float]:
    """With electrostatics converged on both sides, what is left is the conversion's error."""
    folder = job.scratch("gromacs")
    options = ("-ntmpi", 1, "-ntomp", 1, "-nb", "cpu", "-pin", "off", "-noconfout")
    gmx.run(folder, "mdrun", "-deffnm", CHECK, *options)
    forces = force_error(job, read_forces(folder, CHECK))
    energy = energy_error(job, potential_energy((folder / f"{CHECK}.log").read_text()))
    if forces > FORCE_LIMIT or energy > ENERGY_LIMIT:
        raise BenchError(
            f"the topology does not match the System: forces differ by {forces:.1e}, "
            f"and the energy by {energy:.1e}"
        )
    return {"force_error": forces, "energy_error": energy}


def prepare(job: Job, gmx: Gmx) -> Row:
    """The start of GROMACS's row, which has a `best` only if it has already failed."""
    try:
        convert(job, gmx)
        return Row() if job.case.tiled else Row(topology_check=check_topology(job, gmx))
    except BenchError as failure:
        return Row(best=Trial(setting={}, failure=str(failure)))


class Timer:
    """mdrun needs a number of steps in advance, so each run is sized by the fastest one before."""

    def __init__(self, job: Job, gmx: Gmx) -> None:
        self.job, self.gmx = job, gmx
        self.folder = job.scratch("gromacs")
        atoms = len(np.load(self.folder / "order.npy"))
        self.first_guess = atoms * 2e-6 if job.on_cpu else 50e-6 + atoms * 3e-9
        self.paces: list[float] = []

    def steps_for(self, seconds: float, nstlist: int) -> int:
        """Whole lives of a neighbour list, so that searches have their true share of the time."""
        pace = min(self.paces, default=self.first_guess)
        return nstlist * max(1, round(seconds / pace / nstlist))

    def placement(self) -> list[str]:
        tasks = ["-nb", "-pme", "-update"]
        if "[ bonds ]" in (self.folder / "system.top").read_text():  # else it refuses -bonded gpu
            tasks.append("-bonded")
        return [word for task in tasks for word in (task, "cpu" if self.job.on_cpu else "gpu")]

    def time(self, setting: Setting, seconds: float) -> Trial:
        nstlist = int(setting["nstlist"])
        reset = self.steps_for(WARM_UP_SECONDS, nstlist)
        last = reset + self.steps_for(seconds, nstlist)
        options = ["-s", f"{setting['grid']}.tpr", "-deffnm", "timed", "-noconfout", "-notunepme"]
        options += ["-ntmpi", "1", "-ntomp", str(setting["threads"]), "-pin", "on"]
        # It takes step `last` too, so stopping one short avoids a search for one more list.
        options += ["-nstlist", str(nstlist), "-resetstep", str(reset), "-nsteps", str(last - 1)]
        self.gmx.run(
            self.folder, "mdrun", *options, *self.placement(), graphs=bool(setting["graphs"])
        )
        log = parse_log((self.folder / "timed.log").read_text(), last)
        error = force_error(self.job, read_forces(self.folder, "timed"))
        if error > TIMED_FORCE_LIMIT:
            raise BenchError(f"its forces differ from the System's by {error:.1e}")
        if not (log.gpu_resident or self.job.on_cpu):
            raise BenchError("it did not keep the update on the GPU")
        self.paces.append(log.seconds_per_step)
        details = {"steps": log.steps, "graphs_ran": log.graphs_ran}
        return timed(log.seconds_per_step, error, **details)


def measure(job: Job, gmx: Gmx) -> Row:
    case = job.case
    threads = [max(1, round(share * job.cores)) for share in case.thread_shares]
    choices: dict[str, list[str | int | bool]] = {
        "grid": [grid_name(grid) for grid in case.gromacs_grids],
        "nstlist": [*case.nstlists],
        "graphs": [True, False],
        "threads": [*dict.fromkeys(threads)],
    }
    label = f"{case.name}, GROMACS"
    return best_by_retiming(label, job.seconds, Timer(job, gmx).time, partial(sweep, choices))
