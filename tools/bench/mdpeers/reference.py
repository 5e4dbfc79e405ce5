"""Forces with a converged Ewald sum and unchanged Lennard-Jones, by OpenMM in double precision.

A NonbondedForce has one cutoff for both, so the two are computed apart and added.
"""

import math

import numpy as np  # type: ignore[import-not-found, unused-ignore]
import openmm
from openmm import unit

from mdpeers.cases import TIME_STEP
from mdpeers.model import State, read_state
from mdpeers.openmm_model import nonbonded_force, plain, read_terms
from mdpeers.openmm_steps import find_platform
from mdpeers.work import BenchError, Job, read_text

LONGEST_CUTOFF = 1.4
ALPHA_TIMES_CUTOFF = 3.78  # its erfc is 9e-8
ALPHA_TIMES_SPACING = 0.094


def remove_charges(nonbonded: openmm.NonbondedForce) -> None:
    for index in range(nonbonded.getNumParticles()):
        _, sigma, epsilon = nonbonded.getParticleParameters(index)
        nonbonded.setParticleParameters(index, 0, sigma, epsilon)
    for index, (atoms, (_, sigma, epsilon)) in enumerate(read_terms(nonbonded, "Exception", 2)):
        nonbonded.setExceptionParameters(index, *atoms, 0, sigma, epsilon)


def charges_alone(source: openmm.NonbondedForce, state: State) -> openmm.System:
    heights = [edge[axis] for axis, edge in enumerate(state.box)]
    cutoff = min(LONGEST_CUTOFF, 0.49 * min(heights))
    alpha = ALPHA_TIMES_CUTOFF / cutoff
    grid = [math.ceil(math.hypot(*edge) * alpha / ALPHA_TIMES_SPACING) for edge in state.box]
    system, nonbonded = openmm.System(), openmm.NonbondedForce()
    system.setDefaultPeriodicBoxVectors(*state.box)
    nonbonded.setNonbondedMethod(openmm.NonbondedForce.PME)
    nonbonded.setCutoffDistance(cutoff)
    nonbonded.setPMEParameters(alpha, *grid)
    for index in range(source.getNumParticles()):
        charge, _, _ = plain(source.getParticleParameters(index))
        system.addParticle(1)
        nonbonded.addParticle(charge, 1, 0)
    for atoms, (product, _, _) in read_terms(source, "Exception", 2):
        nonbonded.addException(*atoms, product, 1, 0)
    system.addForce(nonbonded)
    return system


def evaluate(system: openmm.System, state: State, on_cpu: bool) -> tuple[np.ndarray, float]:
    name, properties = ("Reference", {}) if on_cpu else ("CUDA", {"Precision": "double"})
    integrator = openmm.VerletIntegrator(TIME_STEP)
    context = openmm.Context(system, integrator, find_platform(name), properties)
    context.setPeriodicBoxVectors(*state.box)
    context.setPositions(np.array(state.positions))
    result = context.getState(getForces=True, getEnergy=True)
    forces, energy = result.getForces(asNumpy=True), result.getPotentialEnergy()
    units = unit.md_unit_system
    return forces.value_in_unit_system(units), energy.value_in_unit_system(units)


def write_reference(job: Job) -> None:
    state = read_state(job.state)
    system = openmm.XmlSerializer.deserialize(read_text(job.system))
    parts = system, charges_alone(nonbonded_force(system), state)
    remove_charges(nonbonded_force(system))
    try:
        forces, energies = zip(*(evaluate(part, state, job.on_cpu) for part in parts), strict=True)
    except openmm.OpenMMException as error:
        raise BenchError(f"no converged forces for {job.case.cell}: {error}") from error
    np.savez(job.reference, forces=sum(forces), energy=sum(energies))
