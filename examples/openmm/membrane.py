"""A POPC bilayer at constant pressure and no surface tension. It prints the area for each lipid.

This is a plain OpenMM script: python -m cubridge.openmm membrane.py [STEPS]
"""

import sys
from pathlib import Path

import openmm
from openmm import app, unit

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 50000
temperature = 303 * unit.kelvin

pdb = app.PDBFile(str(Path(app.__file__).parent / "data" / "POPC.pdb"))
system = app.ForceField("amber14/lipid17.xml", "amber14/tip3p.xml").createSystem(
    pdb.topology, app.PME, nonbondedCutoff=1 * unit.nanometer, constraints=app.HBonds
)
barostat = openmm.MonteCarloMembraneBarostat
system.addForce(barostat(1 * unit.bar, 0, temperature, barostat.XYIsotropic, barostat.ZFree))
integrator = openmm.LangevinMiddleIntegrator(temperature, 1, 2 * unit.femtoseconds)
integrator.setRandomNumberSeed(1)

simulation = app.Simulation(pdb.topology, system, integrator, openmm.Platform.getPlatform("CUDA"))
simulation.context.setPositions(pdb.positions)
simulation.minimizeEnergy(maxIterations=min(steps, 200))
simulation.context.setVelocitiesToTemperature(temperature, 1)

lipids = sum(residue.name != "HOH" for residue in pdb.topology.residues())
for _ in range(10):
    simulation.step(steps // 10)
    state = simulation.context.getState(energy=True)
    a, b, _ = state.getPeriodicBoxVectors().value_in_unit(unit.nanometer)
    print(
        f"{simulation.currentStep:8} {a.x * b.y / (lipids / 2):.4f} nm^2",
        state.getPotentialEnergy(),
    )
