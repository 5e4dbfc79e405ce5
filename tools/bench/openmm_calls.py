#!/usr/bin/env python3
"""Times what a script does between steps, on cubridge's platform and on OpenMM's own.

OpenMM's CUDA platform compiles its kernels the first time, and keeps them on disk.
"""

import argparse
import functools
import importlib
import time
from collections.abc import Callable
from pathlib import Path

import openmm
from mdpeers.work import read_text

REPEATS = 3


def milliseconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - start)


def time_calls(system: openmm.System, state: openmm.State, name: str) -> dict[str, float]:
    integrator = openmm.LangevinMiddleIntegrator(300, 1, 0.002)
    place = openmm.Platform.getPlatformByName(name), {} if name == "CPU" else {"Precision": "mixed"}
    made = []
    times = {
        "Context": milliseconds(lambda: made.append(openmm.Context(system, integrator, *place)))
    }
    (context,) = made
    context.setState(state)
    times["first energy"] = milliseconds(lambda: context.getState(energy=True))
    for force in system.getForces():
        if isinstance(force, openmm.NonbondedForce):
            force.setParticleParameters(0, *force.getParticleParameters(0))
            update = functools.partial(force.updateParametersInContext, context)
            times["NonbondedForce's update"] = milliseconds(update)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", type=Path, help="XML: plain, .gz or .xz")
    parser.add_argument("state", type=Path, help="likewise")
    parser.add_argument("platform", choices=("cubridge", "CUDA", "CPU"))
    options = parser.parse_args()
    importlib.import_module("cubridge.openmm")
    system, state = (
        openmm.XmlSerializer.deserialize(read_text(path))
        for path in (options.system, options.state)
    )
    for _ in range(REPEATS):
        times = time_calls(system, state, options.platform)
        print(", ".join(f"{call} {taken:.0f} ms" for call, taken in times.items()))


if __name__ == "__main__":
    main()
