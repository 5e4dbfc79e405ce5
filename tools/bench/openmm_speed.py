#!/usr/bin/env python3
"""Times OpenMM's steps on a System and a State, to set beside `cumd speed` on the same files.

The defaults are those of `cumd speed`, except that OpenMM keeps its own constraint tolerance.
"""

import argparse
import lzma
import math
import statistics
import sys
from pathlib import Path

import openmm
from mdpeers.cases import SEED, TEMPERATURE
from mdpeers.openmm_steps import find_platform, make_integrator, time_steps, warm_up
from mdpeers.work import BenchError, read_text

BLOCKS = 5


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("system", type=Path, help="XML: plain, .gz or .xz")
    parser.add_argument("state", type=Path, help="likewise")
    parser.add_argument("--platform", choices=("CUDA", "CPU"), default="CUDA")
    parser.add_argument("--threads", type=int, help="of the CPU platform; by default, all")
    parser.add_argument("--integrator", choices=("verlet", "langevin"), default="langevin")
    parser.add_argument("--dt", type=float, default=0.002, help="in ps; 0.002")
    parser.add_argument("--constraint-tolerance", type=float, default=1e-5, help="1e-5")
    parser.add_argument("--seconds", type=float, default=5, help="of timed steps; 5")
    options = parser.parse_args()
    if options.threads is not None and options.platform != "CPU":
        parser.error("--threads needs --platform CPU")
    if options.seconds <= 0:
        parser.error("--seconds must be positive")
    return options


def make_context(options: argparse.Namespace) -> openmm.Context:
    platform = find_platform(options.platform)
    if options.platform == "CUDA":
        properties = {"Precision": "mixed", "DeterministicForces": "true"}
    else:
        properties = {"Threads": str(options.threads)} if options.threads else {}
    system = openmm.XmlSerializer.deserialize(read_text(options.system))
    state = openmm.XmlSerializer.deserialize(read_text(options.state))
    integrator = make_integrator(options.integrator, options.dt, options.constraint_tolerance)
    context = openmm.Context(system, integrator, platform, properties)
    context.setState(state)
    if not state.getDataTypes() & openmm.State.Velocities:
        context.setVelocitiesToTemperature(TEMPERATURE, SEED)
    return context


def describe(context: openmm.Context) -> str:
    platform = context.getPlatform()
    wanted = ("DeviceName", "Precision", "DeterministicForces", "Threads")
    names = [name for name in wanted if name in platform.getPropertyNames()]
    details = ", ".join(f"{name} {platform.getPropertyValue(context, name)}" for name in names)
    return f"OpenMM {openmm.__version__} {platform.getName()} ({details})"


def main() -> None:
    options = parse_options()
    try:
        context = make_context(options)
        steps = math.ceil(options.seconds / BLOCKS / warm_up(context, options.seconds / 10))
        paces = [time_steps(context, steps) for _ in range(BLOCKS)]
    except (BenchError, OSError, ValueError, lzma.LZMAError, openmm.OpenMMException) as error:
        sys.exit(f"error: {error}")
    pace = statistics.median(paces)
    print(
        f"{describe(context)}, {options.integrator}, "
        f"{context.getSystem().getNumParticles()} atoms: "
        f"{1e6 * pace:.1f} us/step, {86.4 * options.dt / pace:.2f} ns/day "
        f"(median of {BLOCKS} x {steps} steps, spread {(max(paces) - min(paces)) / pace:.1%})"
    )


if __name__ == "__main__":
    main()
