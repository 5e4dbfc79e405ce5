"""Villin in water: minimisation, restrained heating, constant pressure, and steps of 4 fs.

This is a plain OpenMM script: python -m cubridge.openmm staged.py [STEPS_A_STAGE]
It writes villin.dcd and villin.chk.
"""

import sys
from pathlib import Path

import openmm
from openmm import app, unit

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 25000

pdb = app.PDBFile(str(Path(app.__file__).parent / "data" / "test.pdb"))
system = app.ForceField("amber14-all.xml", "amber14/tip3p.xml").createSystem(
    pdb.topology,
    app.PME,
    nonbondedCutoff=0.9 * unit.nanometer,
    constraints=app.HBonds,
    hydrogenMass=1.5 * unit.amu,
)
restraint = openmm.CustomExternalForce("k * periodicdistance(x, y, z, x0, y0, z0)^2")
restraint.addGlobalParameter("k", 1000)
for name in ("x0", "y0", "z0"):
    restraint.addPerParticleParameter(name)
for atom in pdb.topology.atoms():
    if atom.name == "CA":
        restraint.addParticle(atom.index, pdb.positions[atom.index])
system.addForce(restraint)
integrator = openmm.LangevinMiddleIntegrator(30 * unit.kelvin, 5, 2 * unit.femtoseconds)
integrator.setRandomNumberSeed(1)

platform = openmm.Platform.getPlatform("CUDA")
simulation = app.Simulation(pdb.topology, system, integrator, platform, {"Precision": "mixed"})
columns = {"step": True, "potentialEnergy": True, "temperature": True, "density": True}
simulation.reporters.append(app.StateDataReporter(sys.stdout, steps // 2, **columns))
simulation.context.setPositions(pdb.positions)
simulation.minimizeEnergy(maxIterations=min(steps, 1000))

for kelvin in range(30, 301, 30):
    integrator.setTemperature(kelvin * unit.kelvin)
    simulation.step(steps // 10)

system.addForce(openmm.MonteCarloBarostat(1 * unit.bar, 300 * unit.kelvin))
simulation.context.reinitialize(preserveState=True)
for strength in (1000, 100, 10, 1, 0):
    simulation.context.setParameter("k", strength)
    simulation.step(steps // 5)

integrator.setStepSize(4 * unit.femtoseconds)
integrator.setFriction(1)
simulation.reporters.append(app.DCDReporter("villin.dcd", steps // 10))
simulation.reporters.append(app.CheckpointReporter("villin.chk", steps))
simulation.step(steps)
