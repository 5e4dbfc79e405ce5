"""GROMACS as a peer: the check of its topology, and the sweep over its settings."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np  # type: ignore[import-not-found, unused-ignore]

from mdpeers.accuracy import energy_error, force_error
from mdpeers.gromacs_files import Log, first_forces, parse_log, potential_energy
from mdpeers.gromacs_inputs import CHECK, Gmx, convert, run_name, values_to_try
from mdpeers.results import (
    SWEEP_SHARE,
    Row,
    Setting,
    Trial,
    attempt,
    combine,
    fastest,
    timed,
    variations,
)
from mdpeers.work import BenchError, Job, make_if_stale, write_text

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


def remembered_check(job: Job, gmx: Gmx) -> dict[str, float]:
    """The check takes seconds on one core, so one that has passed is not repeated."""
    folder = job.scratch("gromacs")
    path = folder / f"{CHECK}.json"
    inputs = [folder / name for name in ("system.top", "system.gro", f"{CHECK}.mdp")]
    make_if_stale(
        path,
        [*inputs, job.reference, gmx.version()],
        lambda: write_text(path, json.dumps(check_topology(job, gmx))),
    )
    return dict(json.loads(path.read_text()))


def prepare(job: Job, gmx: Gmx) -> Row:
    """The start of GROMACS's row, which has a `best` only if it has already failed."""
    try:
        convert(job, gmx)
        return Row() if job.case.tiled else Row(topology_check=remembered_check(job, gmx))
    except BenchError as failure:
        return Row(best=Trial(setting={}, failure=str(failure)))


def placement(job: Job) -> list[str]:
    tasks = ["-nb", "-pme", "-update"]
    if "[ bonds ]" in (job.scratch("gromacs") / "system.top").read_text():
        tasks.append("-bonded")  # which it refuses if there is nothing to put there
    return [word for task in tasks for word in (task, "cpu" if job.on_cpu else "gpu")]


class Run:
    """One mdrun, which begins at once. It needs its steps in advance, so `pace` sizes it."""

    def __init__(self, job: Job, gmx: Gmx, setting: Setting, seconds: float, pace: float) -> None:
        self.job, self.setting, self.folder = job, setting, job.scratch("gromacs")
        self.name = "-".join(["timed", *map(str, setting.values())])
        nstlist = int(setting["nstlist"])

        def whole_lists(duration: float) -> int:
            """So that searches have their true share of the time."""
            return nstlist * max(1, round(duration / pace / nstlist))

        reset = whole_lists(WARM_UP_SECONDS)
        self.steps = reset + whole_lists(seconds)
        run_file = run_name(setting["grid"], setting.get("nstpcouple", 0))
        words = ["mdrun", "-s", f"{run_file}.tpr", "-deffnm", self.name, "-noconfout"]
        words += ["-ntmpi", "1", "-ntomp", str(setting["threads"]), "-pin", "on", "-notunepme"]
        # It counts from step 0 to -nsteps inclusive.
        words += [
            "-nstlist",
            str(nstlist),
            "-resetstep",
            str(reset),
            "-nsteps",
            str(self.steps - 1),
        ]
        self.mdrun = gmx.start(self.folder, words + placement(job), bool(setting["graphs"]))

    def finish(self) -> Log:
        elapsed = self.mdrun.finish()
        log = parse_log((self.folder / f"{self.name}.log").read_text(), self.steps)
        if log.steps * log.seconds_per_step > elapsed:
            raise BenchError("its clock started before it was paused, so its time is void")
        if not (log.gpu_resident or self.job.on_cpu):
            raise BenchError("it did not keep the update on the GPU")
        return log

    def result(self, _: Setting) -> Trial:
        log = self.finish()
        error = force_error(self.job, read_forces(self.folder, self.name))
        if error > TIMED_FORCE_LIMIT:
            raise BenchError(f"its forces differ from the System's by {error:.1e}")
        return timed(log.seconds_per_step, error, steps=log.steps, graphs_ran=log.graphs_ran)

    def trial(self) -> Trial:
        return attempt(f"{self.job.case.name}, GROMACS", self.setting, self.result)


def settings_to_try(job: Job) -> list[Setting]:
    return variations(values_to_try(job))


def rough_pace(job: Job) -> float:
    """Seconds for a step. It sets only how long the sweep's runs are."""
    atoms = len(np.load(job.scratch("gromacs") / "order.npy"))
    return atoms * 2e-6 if job.on_cpu else 50e-6 + atoms * 2.5e-9


def sweep(job: Job, gmx: Gmx) -> list[Trial]:
    """mdrun takes seconds on one core to start, which is far longer than it is timed for.

    So all start together, each is stopped as its warm-up begins, and they go on one at a time.
    """
    seconds, pace = SWEEP_SHARE * job.seconds, rough_pace(job)
    settings = settings_to_try(job)
    with ThreadPoolExecutor(len(settings)) as watchers, ExitStack() as cleanup:
        runs, stops = [], []
        for setting in settings:
            runs.append(Run(job, gmx, setting, seconds, pace))
            mdrun = cleanup.enter_context(closing(runs[-1].mdrun))
            stops.append(watchers.submit(mdrun.stop_at, "starting mdrun"))
        for stop in stops:
            stop.result()
        return [run.trial() for run in runs]


def measure(job: Job, gmx: Gmx) -> Row:
    trials = sweep(job, gmx)
    winner = fastest(trials)
    if "failure" in winner:
        return Row(best=winner, sweep=trials)
    final = Run(job, gmx, combine(trials), job.seconds, winner["us_per_step"] / 1e6)
    with closing(final.mdrun):
        return Row(best=fastest([final.trial(), winner]), sweep=trials)
