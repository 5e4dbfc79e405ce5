"""Writes a case's files, with what OpenMM's Reference platform computes from them."""

import json
import lzma
from pathlib import Path

import numpy as np
import openmm as mm
from cases import Case, force_of, plain


def context_of(system: mm.System, integrator: mm.Integrator, platform: str) -> mm.Context:
    return mm.Context(system, integrator, mm.Platform.getPlatformByName(platform))


def has_pair_at_cutoff(system: mm.System, state: mm.State) -> bool:
    """The force jumps at the cutoff, and rounding decides on which side such a pair falls."""
    positions = plain(state.getPositions(asNumpy=True))
    box = plain(state.getPeriodicBoxVectors(asNumpy=True))
    cutoff = plain(force_of(system, mm.NonbondedForce).getCutoffDistance())
    for index, position in enumerate(positions):
        apart = positions[:index] - position
        if system.usesPeriodicBoundaryConditions():
            for axis in (2, 1, 0):
                apart -= np.outer((apart[:, axis] / box[axis, axis]).round(), box[axis])
        if (abs(np.linalg.norm(apart, axis=1) - cutoff) < 2e-7).any():
            return True
    return False


def relax(case: Case) -> mm.State:
    """A State without close contacts, whose numbers are short enough to compress."""
    integrator = mm.LangevinMiddleIntegrator(300, 20, 0.001)
    integrator.setConstraintTolerance(1e-8)
    context = context_of(case.system, integrator, "CPU")
    context.setPositions(case.positions)
    context.computeVirtualSites()
    for name, value in case.parameters.items():
        context.setParameter(name, value)
    mm.LocalEnergyMinimizer.minimize(context, 100, 20)
    context.setVelocitiesToTemperature(300, 1)
    integrator.step(60)
    while True:
        state = context.getState(getPositions=True, getVelocities=True)
        context.setPositions(plain(state.getPositions(asNumpy=True)).round(7))
        context.setVelocities(plain(state.getVelocities(asNumpy=True)).round(6))
        context.computeVirtualSites()
        moving = not case.as_saved_by_hand
        state = context.getState(getPositions=True, getVelocities=moving, getParameters=True)
        if not has_pair_at_cutoff(case.system, state):
            return state
        integrator.step(1)


def pin_pme(system: mm.System) -> None:
    force = force_of(system, mm.NonbondedForce)
    if force.getNonbondedMethod() == force.PME:
        box = plain(system.getDefaultPeriodicBoxVectors()[0])
        force.setPMEParameters(
            2.63 / plain(force.getCutoffDistance()), 28 if box[0] > 2.5 else 20, 25, 24
        )


def unique_names(forces: list[mm.Force]) -> list[str]:
    names = [force.getName() for force in forces]
    repeats = [names[:index].count(name) for index, name in enumerate(names)]
    return [f"{names[i]} {count + 1}" if count else names[i] for i, count in enumerate(repeats)]


def write(case: Case, folder: Path) -> None:
    if not case.as_saved_by_hand:
        pin_pme(case.system)
    for group, force in enumerate(case.system.getForces()):
        force.setForceGroup(group)
    state = relax(case)
    folder.mkdir(parents=True, exist_ok=True)
    for name, item in (("system", case.system), ("state", state)):
        text = mm.XmlSerializer.serialize(item)
        (folder / f"{name}.xml.xz").write_bytes(lzma.compress(text.encode()))

    integrator = mm.VerletIntegrator(0.002)
    integrator.setConstraintTolerance(1e-12)
    context = context_of(case.system, integrator, "Reference")
    context.setState(state)
    total = context.getState(getForces=True, getEnergy=True)
    np.save(folder / "forces.npy", plain(total.getForces(asNumpy=True)))
    energies = {
        name: plain(context.getState(getEnergy=True, groups={group}).getPotentialEnergy())
        for group, name in enumerate(unique_names(case.system.getForces()))
    }
    reference = {
        "name": folder.name,
        "openmm": mm.Platform.getOpenMMVersion(),
        "platform": "Reference",
        "particles": case.system.getNumParticles(),
        "energy": energies,
        "potential_energy": plain(total.getPotentialEnergy()),
    }
    if not case.as_saved_by_hand:
        integrator.step(10)
        positions = context.getState(getPositions=True).getPositions(asNumpy=True)
        np.save(folder / "verlet10.positions.npy", plain(positions))
    # This file is written last, since it marks the folder as whole.
    (folder / "reference.json").write_text(json.dumps(reference, indent=1) + "\n")
