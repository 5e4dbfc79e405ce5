"""Temperature replica exchange for villin in water, with a Context for each replica.

This is a plain OpenMM script: python -m cubridge.openmm replica_exchange.py [STEPS_A_ROUND]
"""

import math
import random
import sys
from pathlib import Path

import openmm
from openmm import app, unit

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
ladder = [300.0, 303.0, 306.0, 309.1]  # K
gas_constant = unit.MOLAR_GAS_CONSTANT_R.value_in_unit(unit.kilojoule_per_mole / unit.kelvin)
chance = random.Random(1)

pdb = app.PDBFile(str(Path(app.__file__).parent / "data" / "test.pdb"))
system = app.ForceField("amber14-all.xml", "amber14/tip3p.xml").createSystem(
    pdb.topology, app.PME, nonbondedCutoff=0.9 * unit.nanometer, constraints=app.HBonds
)


def start(replica: int) -> openmm.Context:
    integrator = openmm.LangevinMiddleIntegrator(ladder[replica], 1, 2 * unit.femtoseconds)
    integrator.setRandomNumberSeed(1 + replica)
    context = openmm.Context(system, integrator, openmm.Platform.getPlatform("CUDA"))
    context.setPositions(pdb.positions)
    openmm.LocalEnergyMinimizer.minimize(context, maxIterations=min(steps * 10, 100))
    context.setVelocitiesToTemperature(ladder[replica], 1 + replica)
    return context


def advance(context: openmm.Context) -> float:
    context.getIntegrator().step(steps)
    energy = context.getState(energy=True).getPotentialEnergy()
    return float(energy.value_in_unit(unit.kilojoule_per_mole))


def move(context: openmm.Context, old: float, new: float) -> None:
    context.getIntegrator().setTemperature(new)
    velocities = context.getState(velocities=True).getVelocities(asNumpy=True)
    context.setVelocities(velocities * math.sqrt(new / old))


contexts = [start(replica) for replica in range(len(ladder))]
order = list(range(len(ladder)))  # the replica at each temperature
for turn in range(10):
    energies = [advance(context) for context in contexts]
    for low in range(turn % 2, len(ladder) - 1, 2):
        cold, hot = order[low : low + 2]
        coldness = (1 / ladder[low] - 1 / ladder[low + 1]) / gas_constant
        if math.log(1 - chance.random()) < coldness * (energies[cold] - energies[hot]):
            move(contexts[cold], ladder[low], ladder[low + 1])
            move(contexts[hot], ladder[low + 1], ladder[low])
            order[low : low + 2] = hot, cold
    print(turn, order, *(f"{energy:.3f}" for energy in energies))
