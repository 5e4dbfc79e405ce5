#!/usr/bin/env python3
"""Runs each barostat in cumd and in OpenMM, and compares the mean volume and area of their boxes.

A liquid has no shape of its own, so the areas that mean something are those of a crystal.
"""

import argparse
import itertools
import math
import statistics
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import openmm
from mdpeers.cases import SEED
from mdpeers.openmm_steps import find_platform
from openmm import app

Edges = tuple[float, float, float]
Membrane = openmm.MonteCarloMembraneBarostat
Anisotropic = openmm.MonteCarloAnisotropicBarostat

BAROSTAT_INTERVAL, SAMPLE_INTERVAL, BLOCKS = 10, 100, 20
WATER_KELVIN, ARGON_KELVIN = 300, 60


@dataclass(frozen=True)
class Matter:
    build: Callable[[], tuple[openmm.System, list[openmm.Vec3]]]
    temperature: float
    time_step: float


def make_water() -> tuple[openmm.System, list[openmm.Vec3]]:
    pdb = app.PDBFile(str(Path(app.__file__).parent / "data" / "tip3p.pdb"))
    field = app.ForceField("tip3p.xml")
    return field.createSystem(pdb.topology, app.PME, nonbondedCutoff=0.9), pdb.positions


def make_argon() -> tuple[openmm.System, list[openmm.Vec3]]:
    cells, spacing = 4, 0.535
    system, force = openmm.System(), openmm.NonbondedForce()
    edge = cells * spacing
    system.setDefaultPeriodicBoxVectors((edge, 0, 0), (0, edge, 0), (0, 0, edge))
    force.setNonbondedMethod(force.CutoffPeriodic)
    force.setCutoffDistance(0.85)
    force.setUseSwitchingFunction(True)
    force.setSwitchingDistance(0.7)
    system.addForce(force)
    sites = [site for site in itertools.product(range(2 * cells), repeat=3) if sum(site) % 2 == 0]
    for _ in sites:
        system.addParticle(39.95)
        force.addParticle(0, 0.34, 1.0)
    return system, [openmm.Vec3(*site) * (spacing / 2) for site in sites]


WATER, ARGON = Matter(make_water, WATER_KELVIN, 0.004), Matter(make_argon, ARGON_KELVIN, 0.02)
CASES = {
    "water": (WATER, openmm.MonteCarloBarostat(1, WATER_KELVIN)),
    "water-along-z": (WATER, Anisotropic((1, 1, 500), WATER_KELVIN, False, False, True)),
    "isotropic": (ARGON, openmm.MonteCarloBarostat(300, ARGON_KELVIN)),
    "anisotropic": (ARGON, Anisotropic((100, 300, 500), ARGON_KELVIN)),
    "membrane": (ARGON, Membrane(300, 400, ARGON_KELVIN, Membrane.XYIsotropic, Membrane.ZFree)),
    "fixed-z": (ARGON, Membrane(300, 400, ARGON_KELVIN, Membrane.XYAnisotropic, Membrane.ZFixed)),
    "fixed-volume": (
        ARGON,
        Membrane(300, 400, ARGON_KELVIN, Membrane.XYIsotropic, Membrane.ConstantVolume),
    ),
}


def make_context(name: str, platform: str) -> openmm.Context:
    matter, barostat = CASES[name]
    system, positions = matter.build()
    barostat.setFrequency(BAROSTAT_INTERVAL)
    barostat.setRandomNumberSeed(SEED)
    system.addForce(barostat)
    integrator = openmm.LangevinMiddleIntegrator(matter.temperature, 1, matter.time_step)
    integrator.setRandomNumberSeed(SEED)
    properties = {"Precision": "mixed"} if platform == "CUDA" else {}
    context = openmm.Context(system, integrator, find_platform(platform), properties)
    context.setPositions(positions)
    context.applyConstraints(1e-8)
    context.setVelocitiesToTemperature(matter.temperature, SEED)
    return context


def openmm_boxes(context: openmm.Context, steps: int) -> Iterator[Edges]:
    for _ in range(steps // SAMPLE_INTERVAL):
        context.getIntegrator().step(SAMPLE_INTERVAL)
        a, b, c = context.getState().getPeriodicBoxVectors().value_in_unit(openmm.unit.nanometer)
        yield a.x, b.y, c.z


def dcd_boxes(data: bytes) -> Iterator[Edges]:
    """Only the records of unit cells have 48 bytes. Their lengths are in angstroms."""
    at = 0
    while at < len(data):
        (size,) = struct.unpack_from("<i", data, at)
        if size == 48:
            a, _, b, _, _, c = struct.unpack_from("<6d", data, at + 4)
            yield a / 10, b / 10, c / 10
        at += size + 8


def cumd_boxes(context: openmm.Context, options: argparse.Namespace) -> list[Edges]:
    with tempfile.TemporaryDirectory() as name:
        system, state, out = (Path(name) / file for file in ("system.xml", "state.xml", "run"))
        system.write_text(openmm.XmlSerializer.serialize(context.getSystem()))
        start = context.getState(getPositions=True, getVelocities=True)
        state.write_text(openmm.XmlSerializer.serialize(start))
        time_step = context.getIntegrator().getStepSize().value_in_unit(openmm.unit.picosecond)
        command = [options.cumd, "run", system, state, "--out", out, f"--dt={time_step}"]
        command += [f"--steps={options.steps}", f"--trajectory-interval={SAMPLE_INTERVAL}"]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        if run.returncode:
            sys.exit(run.stderr)
        return list(dcd_boxes((out / "trajectory.dcd").read_bytes()))


def mean_and_error(values: list[float]) -> tuple[float, float]:
    """The first of the blocks is left out, as the approach to equilibrium."""
    size = len(values) // (BLOCKS + 1)
    means = [statistics.fmean(values[i * size : (i + 1) * size]) for i in range(1, BLOCKS + 1)]
    return statistics.fmean(means), statistics.stdev(means) / math.sqrt(BLOCKS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cumd", type=Path)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--platform", choices=("CUDA", "CPU", "Reference"), default="CUDA")
    parser.add_argument("--steps", type=int, default=105000, help="of each run; 105000")
    options = parser.parse_args()
    if options.steps < (BLOCKS + 1) * SAMPLE_INTERVAL:
        parser.error(f"--steps must be at least {(BLOCKS + 1) * SAMPLE_INTERVAL}")
    for name in options.cases:
        context = make_context(name, options.platform)
        runs = cumd_boxes(context, options), list(openmm_boxes(context, options.steps))
        for quantity, axes in (("volume, nm^3", 3), ("area, nm^2", 2)):
            ours, theirs = (mean_and_error([math.prod(box[:axes]) for box in run]) for run in runs)
            print(
                f"{name:14} {quantity:12}  cumd {ours[0]:.4f} +- {ours[1]:.4f}"
                f"  OpenMM {theirs[0]:.4f} +- {theirs[1]:.4f}"
            )


if __name__ == "__main__":
    main()
