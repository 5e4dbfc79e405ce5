"""Umbrella windows along the distance between two ions in water, all in one Context.

This is a plain OpenMM script: python -m cubridge.openmm umbrella.py [STEPS_A_WINDOW]
"""

import statistics
import sys

import openmm
from openmm import app, unit

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 10000
temperature, stiffness = 300 * unit.kelvin, 4000  # kJ/mol/nm^2

ions = app.Topology()
for name, element in (("NA", app.element.sodium), ("CL", app.element.chlorine)):
    ions.addAtom(name, element, ions.addResidue(name, ions.addChain()))
model = app.Modeller(ions, [openmm.Vec3(0, 0, 0), openmm.Vec3(0.3, 0, 0)] * unit.nanometer)
field = app.ForceField("amber14/tip3p.xml")
model.addSolvent(field, boxSize=openmm.Vec3(2.5, 2.5, 2.5))
system = field.createSystem(model.topology, app.PME, nonbondedCutoff=0.9 * unit.nanometer)

umbrella = openmm.CustomBondForce(f"{stiffness}/2 * (r - r0)^2")
umbrella.addGlobalParameter("r0", 0.3)
umbrella.addBond(0, 1)
system.addForce(umbrella)
integrator = openmm.LangevinMiddleIntegrator(temperature, 1, 2 * unit.femtoseconds)
integrator.setRandomNumberSeed(1)

context = openmm.Context(system, integrator, openmm.Platform.getPlatform("CUDA"))
context.setPositions(model.positions)
openmm.LocalEnergyMinimizer.minimize(context, maxIterations=100)
context.setVelocitiesToTemperature(temperature, 1)

print("r0, nm   mean r, nm   mean force, kJ/mol/nm")
for window in range(9):
    r0 = 0.25 + 0.05 * window
    context.setParameter("r0", r0)
    distances = []
    for _ in range(20):
        integrator.step(steps // 20)
        sodium, chloride = context.getState(positions=True).getPositions(asNumpy=True)[:2]
        distances.append(unit.norm(sodium - chloride).value_in_unit(unit.nanometer))
    mean = statistics.fmean(distances[4:])
    print(f"{r0:6.2f} {mean:12.6f} {stiffness * (mean - r0):12.3f}")
