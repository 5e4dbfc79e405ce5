#!/usr/bin/env python3
"""Writes Systems as simulation protocols have them, for `cumd speed` and openmm_speed.py to time.

The folder gets system.xml. The membrane also gets a state.xml, which needs minimising.
"""

import argparse
import math
from pathlib import Path

import openmm
from mdpeers.work import read_text
from openmm import app, unit

SWITCH_START, CUTOFF, TEMPERATURE = 1.0, 1.2, 303.15

# Steinbach and Brooks (1994), for a / r^12 - b / r^6.
FORCE_SWITCH = (
    "select(step(r - on),"
    " a*(r^-6 - off^-6)^2/(1 - (on/off)^6) - b*(r^-3 - off^-3)^2/(1 - (on/off)^3),"
    " a*(r^-12 - (on*off)^-6) - b*(r^-6 - (on*off)^-3))*step(off - r);"
    f" on = {SWITCH_START}; off = {CUTOFF};"
)
# The glycerol's chirality and the cis bond, in degrees.
LIPID_DIHEDRALS = {("C1", "C3", "C2", "O21"): -120, ("C28", "C29", "C210", "C211"): 0}


def switch_forces(system: openmm.System) -> None:
    """As CHARMM-GUI does, this switches the 1-4 pairs too."""
    for force in system.getForces():
        if isinstance(force, openmm.CustomNonbondedForce):
            force.setEnergyFunction(
                f"{FORCE_SWITCH} a = acoef(type1, type2); b = bcoef(type1, type2)"
            )
            force.setUseSwitchingFunction(False)
            force.setUseLongRangeCorrection(False)
        if isinstance(force, openmm.CustomBondForce):
            force.setEnergyFunction(f"{FORCE_SWITCH} a = 4*epsilon*sigma^12; b = 4*epsilon*sigma^6")


def restrain_lipids(system: openmm.System, pdb: app.PDBFile) -> None:
    heads = openmm.CustomExternalForce("k_head*periodicdistance(0, 0, z, 0, 0, z0)^2")
    heads.addGlobalParameter("k_head", 400)
    heads.addPerParticleParameter("z0")
    dihedrals = openmm.CustomTorsionForce(
        "k_dihedral*max(0, abs(turn) - width)^2; turn = d - 2*pi*floor(d/(2*pi) + 0.5);"
        f" d = theta - theta0; width = {math.radians(2.5)}; pi = {math.pi}"
    )
    dihedrals.addGlobalParameter("k_dihedral", 200)
    dihedrals.addPerTorsionParameter("theta0")
    for residue in pdb.topology.residues():
        atoms = {atom.name: atom.index for atom in residue.atoms()}
        if "P" not in atoms:
            continue
        heads.addParticle(atoms["P"], [pdb.positions[atoms["P"]][2]])
        for names, degrees in LIPID_DIHEDRALS.items():
            dihedrals.addTorsion(*(atoms[name] for name in names), [math.radians(degrees)])
    system.addForce(heads)
    system.addForce(dihedrals)


def membrane(options: argparse.Namespace) -> openmm.System:
    pdb = app.PDBFile(str(Path(app.__file__).parent / "data" / "POPC.pdb"))
    system = app.ForceField("charmm36.xml", "charmm36/water.xml").createSystem(
        pdb.topology,
        nonbondedMethod=app.PME,
        nonbondedCutoff=CUTOFF * unit.nanometer,
        switchDistance=SWITCH_START * unit.nanometer,
        constraints=app.HBonds,
    )
    context = openmm.Context(
        openmm.XmlSerializer.clone(system),
        openmm.VerletIntegrator(0.002),
        openmm.Platform.getPlatformByName("Reference"),
    )
    context.setPositions(pdb.positions)
    state = context.getState(getPositions=True)
    (options.out / "state.xml").write_text(openmm.XmlSerializer.serialize(state))
    if not options.plain:
        switch_forces(system)
        restrain_lipids(system, pdb)
        kind = openmm.MonteCarloMembraneBarostat
        system.addForce(kind(1, 0, TEMPERATURE, kind.XYIsotropic, kind.ZFree, 25))
    return system


def restrained(options: argparse.Namespace) -> openmm.System:
    system = openmm.XmlSerializer.deserialize(read_text(options.system))
    state = openmm.XmlSerializer.deserialize(read_text(options.state))
    force = openmm.CustomExternalForce("k*periodicdistance(x, y, z, x0, y0, z0)^2")
    force.addGlobalParameter("k", 10)
    for name in ("x0", "y0", "z0"):
        force.addPerParticleParameter(name)
    for atom, position in enumerate(state.getPositions()):
        if system.getParticleMass(atom) > 5 * unit.dalton:
            force.addParticle(atom, position)
    system.addForce(force)
    return system


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    cases = parser.add_subparsers(required=True)
    case = cases.add_parser(
        "membrane",
        help="OpenMM's POPC patch with CHARMM36, the force switch, restraints and a barostat",
    )
    case.add_argument("--plain", action="store_true", help="only as createSystem() makes it")
    case.set_defaults(build=membrane)
    case = cases.add_parser("restrained", help="a System with every heavy atom restrained")
    case.add_argument("system", type=Path)
    case.add_argument("state", type=Path)
    case.set_defaults(build=restrained)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    system = options.build(options)
    (options.out / "system.xml").write_text(openmm.XmlSerializer.serialize(system))


if __name__ == "__main__":
    main()
