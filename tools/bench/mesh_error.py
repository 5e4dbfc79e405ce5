#!/usr/bin/env python3
"""Measures the errors of the fast mode, and of the usual PME, against a converged Ewald sum.

It makes a salt solution, a crystal and a charged triclinic box, and takes any further systems that
it is given. The pressure's error is that of a barostat's trial, which scales molecules' centres.
"""

import argparse
import itertools
import json
import math
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np  # type: ignore[import-not-found, unused-ignore]
import openmm
from mdpeers.openmm_model import nonbonded_force
from mdpeers.work import read_text
from openmm import app, unit

ALPHA_TIMES_CUTOFF, ALPHA_TIMES_SPACING = 4.0, 0.16
STRAIN, BAR_NM3 = 0.005, 0.0602214


@dataclass(frozen=True)
class Runner:
    cumd: str
    provider: str
    folder: Path

    def __call__(self, command: list[str], system: openmm.System, state: openmm.State) -> Path:
        out = Path(tempfile.mkdtemp(dir=self.folder))
        files = [out / "system.xml", out / "state.xml"]
        for file, subject in zip(files, (system, state), strict=True):
            file.write_text(openmm.XmlSerializer.serialize(subject))
        where = ["--provider", self.provider, "--out", str(out / "out")]
        subprocess.run(
            [self.cumd, *command, *map(str, files), *where], check=True, capture_output=True
        )
        return out / "out"


def context_of(system: openmm.System) -> openmm.Context:
    """It computes nothing, and only makes States and finds molecules."""
    platform = openmm.Platform.getPlatformByName("Reference")
    return openmm.Context(system, openmm.VerletIntegrator(0.001), platform)


def brine(slant: float, without: str = "") -> tuple[openmm.System, object]:
    field, box = app.ForceField("amber14/tip3p.xml"), app.Modeller(app.Topology(), [])
    edge, height = 4.0, math.sqrt(1 - 2 * slant**2)
    vectors = [edge * openmm.Vec3(*row) for row in ((1, 0, 0), (0, 1, 0), (slant, slant, height))]
    box.addSolvent(field, boxVectors=vectors, ionicStrength=1 * unit.molar)
    box.delete([ion for ion in box.topology.residues() if ion.name == without])
    return field.createSystem(box.topology, app.PME, 0.9), box.positions


def rock_salt() -> tuple[openmm.System, object]:
    side, spacing = 14, 0.282
    system, force = openmm.System(), openmm.NonbondedForce()
    system.setDefaultPeriodicBoxVectors(*(side * spacing * np.eye(3)))
    force.setNonbondedMethod(force.PME)
    force.setCutoffDistance(0.9)
    system.addForce(force)
    ions = ((22.99, 1, 0.2439, 0.3658), (35.45, -1, 0.4478, 0.1489))
    sites = list(itertools.product(range(side), repeat=3))
    for site in sites:
        mass, *parameters = ions[sum(site) % 2]
        system.addParticle(mass)
        force.addParticle(*parameters)
    return system, spacing * np.array(sites, dtype=float)


def made_cases(run: Runner) -> Iterator[tuple[str, openmm.System, openmm.State]]:
    for name, (system, positions) in {
        "1 M salt solution": brine(slant=0),
        "Rock salt at 300 K": rock_salt(),
        "Charged dodecahedron": brine(slant=0.5, without="CL"),
    }.items():
        context = context_of(system)
        context.setPositions(positions)
        warming = ["run", "--minimise", "--steps", "500", "--friction", "20"]
        out = run(warming, system, context.getState(getPositions=True))
        yield name, system, openmm.XmlSerializer.deserialize(read_text(out / "state.xml"))


def strained(system: openmm.System, state: openmm.State) -> Iterator[openmm.State]:
    """The state as it is, then shrunk, and then stretched."""
    context = context_of(system)
    positions = state.getPositions(asNumpy=True).value_in_unit(unit.nanometer)
    centres = np.empty_like(positions)
    for molecule in map(list, context.getMolecules()):
        centres[molecule] = positions[molecule].mean(axis=0)
    for strain in (0, -STRAIN, STRAIN):
        context.setPeriodicBoxVectors(*((1 + strain) * v for v in state.getPeriodicBoxVectors()))
        context.setPositions(positions + strain * centres)
        yield context.getState(getPositions=True)


def evaluate(
    run: Runner, system: openmm.System, states: list[openmm.State], *flags: str
) -> tuple[np.ndarray, np.ndarray, list[int]]:
    """The first state's forces, each state's energy, and the grid."""
    outs = [run(["forces", *flags], system, state) for state in states]
    reports = [json.loads((out / "energies.json").read_text()) for out in outs]
    energies = np.array([report["potential_energy"] for report in reports])
    return np.load(outs[0] / "forces.npy"), energies, reports[0]["pme"]["grid"]


def rows(
    run: Runner, system: openmm.System, state: openmm.State, tolerances: list[float]
) -> Iterator[str]:
    force, box = nonbonded_force(system), state.getPeriodicBoxVectors(asNumpy=True)
    system.setDefaultPeriodicBoxVectors(*box)
    states = list(strained(system, state))
    alpha = ALPHA_TIMES_CUTOFF / force.getCutoffDistance().value_in_unit(unit.nanometer)
    edges = np.linalg.norm(box.value_in_unit(unit.nanometer), axis=1)
    grid = [8 * math.ceil(alpha * edge / ALPHA_TIMES_SPACING / 8) for edge in edges]
    force.setPMEParameters(alpha, *grid)
    exact_forces, exact_energies, _ = evaluate(run, system, states)
    force.setPMEParameters(0, 0, 0, 0)
    swing = 6 * STRAIN * state.getPeriodicBoxVolume().value_in_unit(unit.nanometer**3)
    for tolerance, flags in itertools.product(tolerances, ((), ("--fast-pme",))):
        force.setEwaldErrorTolerance(tolerance)
        forces, energies, grid = evaluate(run, system, states, *flags)
        error = np.linalg.norm(forces - exact_forces) / np.linalg.norm(exact_forces)
        excess = energies - exact_energies
        yield (
            f"{tolerance:g} | {'fast' if flags else 'usual'} | {'x'.join(map(str, grid))} | "
            f"{error:.1e} | {excess[0] / abs(exact_energies[0]):.1e} | "
            f"{(excess[1] - excess[2]) / swing / BAR_NM3:.1f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cumd")
    parser.add_argument("--provider", default="auto")
    parser.add_argument("--tolerances", type=float, nargs="+", default=[5e-4])
    parser.add_argument(
        "--also", type=Path, nargs=2, action="append", default=[], metavar=("SYSTEM", "STATE")
    )
    options = parser.parse_args()
    given = (
        (pair[0].parent.name, *(openmm.XmlSerializer.deserialize(read_text(f)) for f in pair))
        for pair in options.also
    )
    print("| System | Tolerance | Mode | Grid | Force | Energy | Pressure, bar |")
    with tempfile.TemporaryDirectory() as folder:
        run = Runner(options.cumd, options.provider, Path(folder))
        for name, system, state in itertools.chain(given, made_cases(run)):
            for row in rows(run, system, state, options.tolerances):
                print(f"| {name} | {row} |", flush=True)


if __name__ == "__main__":
    main()
