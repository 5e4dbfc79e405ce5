"""Small Systems, and ways to compare Contexts. It does not import cubridge."""

import itertools

import numpy as np
import openmm as mm
from openmm import unit

SIDE, EDGE = 4, 1.4
MOLECULES = SIDE**3
SHAPE = np.array([[0, 0, 0], [0.09572, 0, 0], [-0.0239987, 0.0926627, 0]])


def plain(quantity: unit.Quantity) -> np.ndarray:
    return quantity.value_in_unit_system(unit.md_unit_system)


def water_positions() -> np.ndarray:
    random = np.random.default_rng(1)
    centres = np.array(list(itertools.product(range(SIDE), repeat=3))) * EDGE / SIDE
    turns = np.linalg.qr(random.normal(size=(MOLECULES, 3, 3)))[0]
    return (centres[:, None] + SHAPE @ turns).reshape(-1, 3)


def water(*forces: mm.Force) -> mm.System:
    """Rigid TIP3P with PME. The NonbondedForce is the first."""
    system, nonbonded = mm.System(), mm.NonbondedForce()
    system.setDefaultPeriodicBoxVectors(*np.eye(3) * EDGE)
    nonbonded.setNonbondedMethod(nonbonded.PME)
    nonbonded.setCutoffDistance(0.55)
    nonbonded.setPMEParameters(4.778656, 21, 21, 21)
    for oxygen in range(0, 3 * MOLECULES, 3):
        for mass, *parameters in [(16, -0.834, 0.315, 0.636)] + [(1, 0.417, 1, 0)] * 2:
            system.addParticle(mass)
            nonbonded.addParticle(*parameters)
        for a, b in itertools.combinations(range(3), 2):
            system.addConstraint(oxygen + a, oxygen + b, np.linalg.norm(SHAPE[a] - SHAPE[b]))
            nonbonded.addException(oxygen + a, oxygen + b, 0, 1, 0)
    for force in (nonbonded, *forces):
        system.addForce(force)
    return system


def langevin(seed: int = 1) -> mm.Integrator:
    integrator = mm.LangevinMiddleIntegrator(300, 5, 0.002)
    integrator.setRandomNumberSeed(seed)
    return integrator


def umbrella() -> mm.Force:
    force = mm.CustomBondForce("k*(r - r0)^2")
    force.addGlobalParameter("r0", 0.3)
    force.addPerBondParameter("k")
    force.addBond(0, 30, [100])
    return force


def unsupported_force() -> mm.Force:
    force = mm.CustomCVForce("bond")
    force.addCollectiveVariable("bond", umbrella())
    return force


def start(
    system: mm.System,
    integrator: mm.Integrator | None = None,
    platform: str | None = "cubridge",
    **properties: str,
) -> mm.Context:
    place = [mm.Platform.getPlatformByName(platform), properties] if platform else []
    context = mm.Context(system, integrator or langevin(), *place)
    context.setPositions(water_positions())
    context.setVelocitiesToTemperature(300, 1)
    return context


def step(context: mm.Context, steps: int) -> mm.Context:
    context.getIntegrator().step(steps)
    return context


def positions(context: mm.Context) -> np.ndarray:
    return plain(context.getState(positions=True).getPositions(asNumpy=True))


def energy(context: mm.Context, groups: int | set[int] = -1) -> float:
    return plain(context.getState(energy=True, groups=groups).getPotentialEnergy())


def volume(context: mm.Context) -> float:
    return plain(context.getState().getPeriodicBoxVolume())


def bits(context: mm.Context) -> str:
    """OpenMM writes each number so that it reads back exactly."""
    return mm.XmlSerializer.serialize(
        context.getState(positions=True, velocities=True, parameters=True)
    )


def assert_close(ours: np.ndarray, theirs: np.ndarray, tolerance: float = 2e-5) -> None:
    assert np.linalg.norm(ours - theirs) <= tolerance * np.linalg.norm(theirs)


def assert_like_reference(context: mm.Context, groups: int | set[int] = -1) -> None:
    """Against a new Context of the System as it now is."""
    system, platform = context.getSystem(), mm.Platform.getPlatformByName("Reference")
    reference = mm.Context(system, mm.XmlSerializer.clone(context.getIntegrator()), platform)
    reference.setState(context.getState(positions=True, velocities=True, parameters=True))
    ours, theirs = (
        each.getState(forces=True, energy=True, groups=groups) for each in (context, reference)
    )
    real = [not system.isVirtualSite(i) for i in range(system.getNumParticles())]
    assert_close(*(plain(each.getForces(asNumpy=True))[real] for each in (ours, theirs)))
    difference = plain(ours.getPotentialEnergy() - theirs.getPotentialEnergy())
    assert abs(difference) <= 1e-5 * abs(plain(theirs.getPotentialEnergy())) + 0.02
    if groups == -1:
        assert_close(plain(ours.getKineticEnergy()), plain(theirs.getKineticEnergy()), 1e-4)
