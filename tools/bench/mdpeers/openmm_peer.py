"""OpenMM as a peer.

Creating a Context takes far longer than timing it. So each setting has a process of its own, which
gets ready while the other inputs are prepared, and then sleeps until its turn.
"""

import contextlib
import itertools
import math
import multiprocessing
from multiprocessing.connection import Connection

import numpy as np  # type: ignore[import-not-found, unused-ignore]
import openmm
from openmm import unit

from mdpeers.accuracy import force_error
from mdpeers.cases import CONSTRAINT_TOLERANCE, TIME_STEP
from mdpeers.model import read_model, read_state, tile_state
from mdpeers.openmm_model import to_system
from mdpeers.openmm_steps import find_platform, make_integrator, time_steps, warm_up
from mdpeers.results import SWEEP_SHARE, Row, Setting, Trial, attempt, fastest, timed
from mdpeers.work import BenchError, Job

VERSION = str(openmm.__version__)
SETTINGS: list[Setting] = [
    {"integrator": integrator, "deterministic": deterministic}
    for integrator, deterministic in itertools.product(("verlet", "langevin"), (False, True))
]
# OpenMM sorts its atoms on the host this often, so a fair stretch of steps is a multiple.
SORTING_INTERVAL = 250


def make_context(job: Job, setting: Setting) -> openmm.Context:
    properties = {
        "Precision": "mixed",
        "DeterministicForces": str(setting["deterministic"]).lower(),
        "UseBlockingSync": "false",
    }
    platform = find_platform("CPU" if job.on_cpu else "CUDA")
    state = tile_state(read_state(job.state), job.case.copies)
    system = to_system(read_model(job.model), job.case, state.box)
    integrator = make_integrator(str(setting["integrator"]), TIME_STEP, CONSTRAINT_TOLERANCE)
    context = openmm.Context(system, integrator, platform, {} if job.on_cpu else properties)
    context.setPositions(np.array(state.positions))
    context.setVelocities(np.array(state.velocities))
    return context


def time_context(context: openmm.Context, seconds: float, error: float) -> Trial:
    steps = math.ceil(seconds / warm_up(context, seconds / 20))
    if context.getPlatform().getName() == "CUDA":
        steps = SORTING_INTERVAL * max(1, round(steps / SORTING_INTERVAL))
    return timed(time_steps(context, steps), error, steps=steps)


def serve(job: Job, setting: Setting, pipe: Connection) -> None:
    """Says when it is ready, and then answers each number of seconds with a Trial."""
    try:
        context = make_context(job, setting)
        forces = context.getState(getForces=True).getForces(asNumpy=True)
        error = force_error(job, forces.value_in_unit_system(unit.md_unit_system))
        time_steps(context, 1)  # compiles the integrator
        pipe.send(Trial())
        while True:
            pipe.send(time_context(context, pipe.recv(), error))
    except (BenchError, openmm.OpenMMException) as failure:
        pipe.send(Trial(failure=str(failure)))
    except EOFError:
        pass  # the benchmark has ended


class Worker:
    def __init__(self, job: Job, setting: Setting) -> None:
        processes = multiprocessing.get_context("spawn")  # CUDA does not survive a fork
        self.pipe, theirs = processes.Pipe()
        self.process = processes.Process(target=serve, args=(job, setting, theirs), daemon=True)
        self.process.start()
        theirs.close()
        self.failure = ""

    def receive(self) -> Trial:
        try:
            answer: Trial = self.pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            answer = Trial(failure=f"OpenMM's process ended with status {self.process.exitcode}")
        self.failure = answer.get("failure", "")
        return answer

    def time(self, seconds: float) -> Trial:
        if not self.failure:
            with contextlib.suppress(OSError):  # if it has died, receive() says so
                self.pipe.send(seconds)
            answer = self.receive()
        if self.failure:
            raise BenchError(self.failure)
        return answer


class Peer:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.workers = [Worker(job, setting) for setting in SETTINGS]

    def wait_until_ready(self) -> None:
        for worker in self.workers:
            worker.receive()

    def time(self, setting: Setting, seconds: float) -> Trial:
        worker = self.workers[SETTINGS.index(setting)]
        return attempt(f"{self.job.case.name}, OpenMM", setting, lambda _: worker.time(seconds))

    def measure(self) -> Row:
        trials = [self.time(setting, SWEEP_SHARE * self.job.seconds) for setting in SETTINGS]
        winner = fastest(trials)
        again = self.time(winner["setting"], self.job.seconds)
        return Row(best=fastest([again, winner]), sweep=trials)
