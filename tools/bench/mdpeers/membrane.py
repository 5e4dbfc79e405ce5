"""OpenMM's POPC patch with CHARMM36, and what a protocol for a membrane adds to it."""

import math
from pathlib import Path

import openmm
from openmm import app, unit

from mdpeers.cases import BAROSTAT_INTERVAL, PRESSURE, SYSTEMS

SWITCH_START, CUTOFF = 1.0, 1.2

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


def load_membrane() -> tuple[openmm.System, app.PDBFile]:
    pdb = app.PDBFile(str(Path(app.__file__).parent / "data" / "POPC.pdb"))
    system = app.ForceField("charmm36.xml", "charmm36/water.xml").createSystem(
        pdb.topology,
        nonbondedMethod=app.PME,
        nonbondedCutoff=CUTOFF * unit.nanometer,
        switchDistance=SWITCH_START * unit.nanometer,
        constraints=app.HBonds,
    )
    return system, pdb


def add_protocol(system: openmm.System, pdb: app.PDBFile) -> None:
    switch_forces(system)
    restrain_lipids(system, pdb)
    kind, temperature = openmm.MonteCarloMembraneBarostat, SYSTEMS["popc"].temperature
    system.addForce(kind(PRESSURE, 0, temperature, kind.XYIsotropic, kind.ZFree, BAROSTAT_INTERVAL))
