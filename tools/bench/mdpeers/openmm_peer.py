"""OpenMM as a peer.

Creating a Context takes far longer than timing it. So each setting has a process of its own, which
gets ready while the other inputs are prepared, and then sleeps until its turn.
"""

import contextlib
import itertools
import math
import multiprocessing
from collections.abc import Sequence
from multiprocessing.connection import Connection

import numpy as np  # type: ignore[import-not-found, unused-ignore]
import openmm
from openmm import unit

from mdpeers.accuracy import force_error
from mdpeers.cases import BAROSTAT_INTERVAL, CONSTRAINT_TOLERANCE, PRESSURE, SEED, Case
from mdpeers.choices import Value, narrow
from mdpeers.model import State, read_model, read_state, tile_state
from mdpeers.openmm_model import to_system
from mdpeers.openmm_steps import find_platform, make_integrator, time_steps, warm_up
from mdpeers.results import SWEEP_SHARE, Row, Setting, Trial, attempt, fastest, timed
from mdpeers.work import BenchError, Job, overdue, read_text

VERSION = str(openmm.__version__)
# OpenMM sorts its atoms on the host this often, so a fair stretch of steps is a multiple.
SORTING_INTERVAL = 250


def settings_to_try(job: Job) -> list[Setting]:
    # A Monte Carlo barostat needs a thermostat.
    integrators = ["langevin"] if job.case.protocol.barostat else ["verlet", "langevin"]
    usual: dict[str, Sequence[Value]] = {"integrator": integrators, "deterministic": [False, True]}
    values = narrow(usual, job.chosen, job.case)
    return [dict(zip(values, each, strict=True)) for each in itertools.product(*values.values())]


def set_barostat(system: openmm.System, case: Case) -> None:
    """A System's own barostat keeps its kind, as under cumd, and an interval of 0 turns it off."""
    own = [force for force in system.getForces() if "Barostat" in type(force).__name__]
    if case.protocol.barostat and not own:
        own = [
            system.getForce(system.addForce(openmm.MonteCarloBarostat(PRESSURE, case.temperature)))
        ]
    for barostat in own:
        barostat.setFrequency(BAROSTAT_INTERVAL if case.protocol.barostat else 0)
        barostat.setRandomNumberSeed(SEED)


def make_system(job: Job, state: State) -> openmm.System:
    if job.case.tiled:
        system = to_system(read_model(job.model), job.case, state.box)
    else:
        system = openmm.XmlSerializer.deserialize(read_text(job.system))
        system.setDefaultPeriodicBoxVectors(*state.box)
    set_barostat(system, job.case)
    return system


def make_context(job: Job, setting: Setting) -> openmm.Context:
    properties = {
        "Precision": "mixed",
        "DeterministicForces": str(setting["deterministic"]).lower(),
        "UseBlockingSync": "false",
    }
    platform = find_platform("CPU" if job.on_cpu else "CUDA")
    state = tile_state(read_state(job.state), job.case.copies)
    system = make_system(job, state)
    kind, time_step = str(setting["integrator"]), job.case.protocol.time_step
    integrator = make_integrator(kind, time_step, CONSTRAINT_TOLERANCE, job.case.temperature)
    context = openmm.Context(system, integrator, platform, {} if job.on_cpu else properties)
    context.setPositions(np.array(state.positions))
    context.setVelocities(np.array(state.velocities))
    return context


def time_context(context: openmm.Context, seconds: float, error: float) -> Trial:
    steps = math.ceil(seconds / warm_up(context, seconds / 20))
    if context.getPlatform().getName() == "CUDA":
        steps = SORTING_INTERVAL * max(1, round(steps / SORTING_INTERVAL))
    time_step = context.getIntegrator().getStepSize().value_in_unit(unit.picosecond)
    return timed(time_steps(context, steps), error, time_step, steps=steps)


def serve(job: Job, setting: Setting, pipe: Connection) -> None:
    """Says when it is ready, and then answers each number of seconds with a Trial."""
    try:
        context = make_context(job, setting)
        forces = context.getState(getForces=True).getForces(asNumpy=True)
        error = force_error(job, forces.value_in_unit_system(unit.md_unit_system))
        # The integrator and the barostat compile their kernels when they first act.
        time_steps(context, BAROSTAT_INTERVAL + 1 if job.case.protocol.barostat else 1)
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
        self.failure, self.timeout = "", job.timeout

    def receive(self) -> Trial:
        try:
            if self.timeout and not self.pipe.poll(self.timeout):
                self.process.kill()
                raise overdue("OpenMM", self.timeout)
            answer: Trial = self.pipe.recv()
        except BenchError as failure:
            answer = Trial(failure=str(failure))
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
        self.job, self.settings = job, settings_to_try(job)
        self.workers = [Worker(job, setting) for setting in self.settings]

    def wait_until_ready(self) -> None:
        for worker in self.workers:
            worker.receive()

    def time(self, setting: Setting, seconds: float) -> Trial:
        worker = self.workers[self.settings.index(setting)]
        return attempt(f"{self.job.case.name}, OpenMM", setting, lambda _: worker.time(seconds))

    def measure(self) -> Row:
        trials = [self.time(setting, SWEEP_SHARE * self.job.seconds) for setting in self.settings]
        winner = fastest(trials)
        again = self.time(winner["setting"], self.job.seconds)
        return Row(best=fastest([again, winner]), sweep=trials)
