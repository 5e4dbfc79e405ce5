"""Taking and timing OpenMM's steps, for md_peers.py and openmm_speed.py."""

import time

# Only the benchmarks need OpenMM, which has no types and need not be installed.
import openmm

from mdpeers.cases import FRICTION, SEED, TEMPERATURE
from mdpeers.work import BenchError


def find_platform(name: str) -> openmm.Platform:
    """Asks by name, because OpenMM quietly takes another platform if a plugin fails to load."""
    try:
        return openmm.Platform.getPlatformByName(name)
    except openmm.OpenMMException as error:
        causes = [str(error), *openmm.Platform.getPluginLoadFailures()]
        raise BenchError("\n".join(causes)) from error


def make_integrator(
    kind: str, dt: float, constraint_tolerance: float, temperature: float = TEMPERATURE
) -> openmm.Integrator:
    if kind == "verlet":
        integrator = openmm.VerletIntegrator(dt)
    else:
        integrator = openmm.LangevinMiddleIntegrator(temperature, FRICTION, dt)
        integrator.setRandomNumberSeed(SEED)
    integrator.setConstraintTolerance(constraint_tolerance)
    return integrator


def time_steps(context: openmm.Context, steps: int) -> float:
    """Seconds for each step. Stepping is asynchronous, so an energy is read to wait for it."""
    start = time.perf_counter()
    context.getIntegrator().step(steps)
    context.getState(getEnergy=True)
    return (time.perf_counter() - start) / steps


def warm_up(context: openmm.Context, seconds: float) -> float:
    """Returns a first estimate of a step's time. The first step compiles, and does not count."""
    time_steps(context, 1)
    steps = 2
    while (pace := time_steps(context, steps)) * steps < seconds:
        steps *= 2
    return pace
