"""Small systems, built with OpenMM, that between them have all that cumd reads."""

from __future__ import annotations

import shutil
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import numpy as np
import openmm as mm
from openmm import app, unit

BOX = 2.7
CUBE = [mm.Vec3(BOX, 0, 0), mm.Vec3(0, BOX, 0), mm.Vec3(0, 0, BOX)]
# In some skewed boxes under three cutoffs high, the Reference platform differs from OpenMM's CPU
# platform by 1e-4, at a few atoms only.
TRICLINIC = [mm.Vec3(3.0, 0, 0), mm.Vec3(0.9, 2.9, 0), mm.Vec3(-0.8, 1.1, 2.8)]
SETTINGS = {"nonbondedMethod": app.PME, "nonbondedCutoff": 0.9, "constraints": app.HBonds}


class MissingProgramError(Exception):
    """A case cannot be built on this machine."""


@dataclass
class Case:
    system: mm.System
    positions: unit.Quantity
    parameters: dict[str, float] = field(default_factory=dict)  # that the State changes
    as_saved_by_hand: bool = False  # PME is not pinned, and the State has no velocities


def force_of(system: mm.System, kind: type) -> mm.Force:
    return next(force for force in system.getForces() if isinstance(force, kind))


def plain(quantity: unit.Quantity) -> np.ndarray:
    return quantity.value_in_unit_system(unit.md_unit_system)


def peptide() -> app.Modeller:
    """The last seven residues of the villin headpiece that comes with OpenMM, without hydrogens."""
    pdb = app.PDBFile(str(Path(app.__file__).parent / "data" / "test.pdb"))
    model = app.Modeller(pdb.topology, pdb.positions)
    model.delete([each for each in model.topology.residues() if not 28 <= each.index < 35])
    model.delete([atom for atom in model.topology.atoms() if atom.element.symbol == "H"])
    return model


@cache
def solvated(
    *files: str, water: str = "tip3p", skewed: bool = False, salt: bool = True
) -> tuple[app.ForceField, app.Modeller]:
    forcefield = app.ForceField(*files)
    model = peptide()
    model.addHydrogens()
    model.addSolvent(
        forcefield,
        model=water,
        boxVectors=TRICLINIC if skewed else CUBE,
        neutralize=salt,
        ionicStrength=(0.3 if salt else 0) * unit.molar,
    )
    return forcefield, model


def from_forcefield(prepared: tuple[app.ForceField, app.Modeller], **settings: object) -> Case:
    forcefield, model = prepared
    return Case(forcefield.createSystem(model.topology, **(SETTINGS | settings)), model.positions)


def amber14(**settings: object) -> Case:
    return from_forcefield(solvated("amber14-all.xml", "amber14/tip3p.xml"), **settings)


def amber19() -> Case:
    """CMAP, and OPC water with its three-particle average site."""
    return from_forcefield(solvated("amber19-all.xml", "amber19/opc.xml", water="tip4pew"))


def charmm36(version: str, **settings: object) -> Case:
    return from_forcefield(solvated(f"{version}.xml", f"{version}/water.xml"), **settings)


def triclinic_charged() -> Case:
    files = ("amber14-all.xml", "amber14/tip3p.xml")
    return from_forcefield(solvated(*files, skewed=True, salt=False))


def in_vacuum(**settings: object) -> Case:
    model = peptide()
    model.addHydrogens()
    model.topology.setPeriodicBoxVectors(None)
    return from_forcefield((app.ForceField("amber14-all.xml"), model), **settings)


def water(name: str) -> Case:
    forcefield = app.ForceField(f"{name}.xml")
    model = app.Modeller(app.Topology(), [])
    model.addSolvent(forcefield, model=name, boxSize=mm.Vec3(2.1, 2.1, 2.1))
    return from_forcefield((forcefield, model))


def unpinned() -> Case:
    case = amber14(ewaldErrorTolerance=3e-4)
    case.as_saved_by_hand = True
    return case


def periodic_terms() -> Case:
    case = amber14()
    for force in case.system.getForces():
        if hasattr(force, "setUsesPeriodicBoundaryConditions"):
            force.setUsesPeriodicBoundaryConditions(True)
    force_of(case.system, mm.NonbondedForce).setExceptionsUsePeriodicBoundaryConditions(True)
    return case


def offsets() -> Case:
    case = amber14()
    force = force_of(case.system, mm.NonbondedForce)
    force.addGlobalParameter("charging", 0.25)
    force.addGlobalParameter("swelling", 0.5)
    for index in range(0, 60, 3):
        force.addParticleParameterOffset("charging", index, 0.1, 0, 0)
        force.addParticleParameterOffset("swelling", index, 0, 0.02, 0.05)
        force.addExceptionParameterOffset("charging", 5 * index, 0.01, -0.02, 0)
    case.parameters = {"charging": 0.75}
    return case


def restraints() -> Case:
    case = amber14()
    forms = [
        ("k*periodicdistance(x, y, z, x0, y0, z0)^2", BOX),
        ("0.5*k*((x-x0)^2+(y-y0)^2+(z-z0)^2)", 0),
        ("k*(x-x0)^2+2*k*(y-y0)^2+3*k*(z-z0)^2", 0),
        ("(k/2)*dz^2; dz=z-z0", 0),
    ]
    for first, (energy, shift) in enumerate(forms):
        force = mm.CustomExternalForce(energy)
        force.addGlobalParameter("k", 100)
        for name in ("x0", "y0", "z0"):
            force.addPerParticleParameter(name)
        for index in range(first, 100, len(forms)):
            force.addParticle(index, np.array(plain(case.positions[index])) + 0.05 + shift)
        case.system.addForce(force)
    case.parameters = {"k": 800}
    return case


def custom_terms() -> Case:
    case = in_vacuum(nonbondedMethod=app.NoCutoff)
    bonds = mm.CustomBondForce("0.5*k*(r-r0)^2")
    angles = mm.CustomAngleForce("k*(theta-theta0)^2/2")
    torsions = mm.CustomTorsionForce("k*(1+cos(n*theta-theta0))")
    for name in ("k", "r0"):
        bonds.addPerBondParameter(name)
    for name in ("theta0", "k"):
        angles.addPerAngleParameter(name)
    for name in ("k", "n", "theta0"):
        torsions.addPerTorsionParameter(name)
    for index in range(0, 100, 10):
        bonds.addBond(index, index + 17, [50, 0.5])
        angles.addAngle(index, index + 7, index + 15, [1.5, 20])
        torsions.addTorsion(index, index + 5, index + 11, index + 18, [4, 2, 0.7])
    for force in (bonds, angles, torsions):
        case.system.addForce(force)
    return case


def with_sites(case: Case, sites: list[mm.VirtualSite]) -> Case:
    """Adds charged sites that are excluded from every solute atom, so that none can collapse."""
    nonbonded = force_of(case.system, mm.NonbondedForce)
    first = case.system.getNumParticles()
    solute = solvated("amber14-all.xml", "amber14/tip3p.xml")[1].topology.chains()
    neighbours = [atom.index for atom in next(solute).atoms()]
    for index, site in enumerate(sites, first):
        case.system.setVirtualSite(case.system.addParticle(0), site)
        nonbonded.addParticle(0.2 * (-1) ** index, 0.2, 0.1)
        for other in neighbours + list(range(first, index)):
            nonbonded.addException(other, index, 0, 1, 0)
    case.positions = np.vstack([plain(case.positions), np.zeros((len(sites), 3))])
    return case


def sites() -> Case:
    case = amber14()
    on_a_site = case.system.getNumParticles()
    frame = ([0.4, 0.3, 0.2, 0.1], [-1, 0.5, 0.5, 0], [0, -1, 0.3, 0.7])
    return with_sites(
        case,
        [
            mm.TwoParticleAverageSite(0, 4, 0.3, 0.7),
            mm.ThreeParticleAverageSite(4, 6, 9, 0.5, 0.2, 0.3),
            mm.OutOfPlaneSite(4, 0, 6, 0.3, 0.2, 2.0),
            mm.LocalCoordinatesSite([4, 6, 9, 12], *frame, mm.Vec3(0.02, 0.03, -0.04)),
            mm.TwoParticleAverageSite(on_a_site, 6, 0.5, 0.5),
        ],
    )


def symmetry_sites() -> Case:
    """In a cube: in a skewed box, OpenMM 8.6's force on the parent is not its energy's gradient."""
    turn = (mm.Vec3(0, -1, 0), mm.Vec3(1, 0, 0), mm.Vec3(0, 0, 1))
    return with_sites(
        amber14(),
        [
            mm.SymmetrySite(4, *turn, mm.Vec3(0.5, 0.1, 0.9), False),
            mm.SymmetrySite(9, *turn, mm.Vec3(0.5, 0, 0.5), True),
        ],
    )


def opls(water_model: str, **settings: object) -> Case:
    """Geometric mixing, Ryckaert-Bellemans torsions, and 1-4 pairs in a CustomBondForce."""
    gmx = shutil.which("gmx")
    if not gmx:
        raise MissingProgramError("GROMACS's gmx is not on PATH")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model = peptide()
        with (folder / "in.pdb").open("w") as stream:
            app.PDBFile.writeFile(model.topology, model.positions, stream)
        solvent = "tip4p.gro" if water_model == "tip4p" else "spc216.gro"
        for command in (
            f"pdb2gmx -f in.pdb -ff oplsaa -water {water_model}",
            f"editconf -f conf.gro -o box.gro -c -box {BOX}",
            f"solvate -cp box.gro -cs {solvent} -o wet.gro -p topol.top",
        ):
            subprocess.run([gmx, *command.split()], cwd=folder, check=True, capture_output=True)
        gro = app.GromacsGroFile(str(folder / "wet.gro"))
        top = app.GromacsTopFile(
            str(folder / "topol.top"),
            periodicBoxVectors=gro.getPeriodicBoxVectors(),
            includeDir=str(Path(gmx).resolve().parents[1] / "share" / "gromacs" / "top"),
        )
        return Case(top.createSystem(**(SETTINGS | settings)), gro.positions)


# A made-up amide, with one of everything that CharmmPsfFile turns into a force.
CHARMM_ATOMS = [("C1", 0.1, 12.0), ("C2", 0.5, 12.0), ("O1", -0.55, 16.0), ("N1", -0.4, 14.0),
                ("C1", 0.35, 12.0)]  # fmt: skip
CHARMM_SHAPE = [(0, 0, 0), (0.15, 0, 0), (0.21, 0.11, 0), (0.22, -0.115, 0), (0.365, -0.125, 0)]
CHARMM_TERMS: dict[str, list[tuple[int, ...]]] = {
    "NBOND": [(1, 2), (2, 3), (2, 4), (4, 5)],
    "NTHETA": [(1, 2, 3), (1, 2, 4), (3, 2, 4), (2, 4, 5)],
    "NPHI": [(1, 2, 4, 5), (3, 2, 4, 5)],
    "NIMPHI": [(2, 1, 4, 3)],
}
CHARMM_PARAMETERS = """* made up
*
ATOMS
MASS 1 C1 12.0
MASS 2 C2 12.0
MASS 3 O1 16.0
MASS 4 N1 14.0
BONDS
C1 C2 250 1.5
C2 O1 600 1.23
C2 N1 370 1.35
N1 C1 320 1.45
ANGLES
C1 C2 O1 80 121
C1 C2 N1 80 116
O1 C2 N1 80 123 40 2.26
C2 N1 C1 50 120
DIHEDRALS
X C2 N1 X 2.5 2 180
IMPROPER
C2 C1 N1 O1 120 0 2
NONBONDED nbxmod 5 e14fac 1.0
C1 0 -0.08 2.05 0 -0.01 1.9
C2 0 -0.11 2.0
O1 0 -0.12 1.7 0 -0.12 1.4
N1 0 -0.2 1.85
NBFIX
O1 N1 -0.3 3.3
END
"""


def psf_text(molecules: int) -> str:
    width = len(CHARMM_ATOMS)
    lines = ["PSF", "", "1 !NTITLE", "* amides", "", f"{molecules * width} !NATOM"]
    for index in range(molecules * width):
        kind, charge, mass = CHARMM_ATOMS[index % width]
        residue, name = index // width + 1, f"{kind[0]}{index % width}"
        lines.append(f"{index + 1} A {residue} AMI {name} {kind} {charge} {mass} 0")
    for section, terms in CHARMM_TERMS.items():
        lines += ["", f"{molecules * len(terms)} !{section}"]
        for first in range(0, molecules * width, width):
            lines += [" ".join(str(first + atom) for atom in term) for term in terms]
    return "\n".join(
        [*lines, "", "0 !NDON\n\n", "0 !NACC\n\n", "0 !NNB\n\n", "1 0 !NGRP", "0 0 0\n\n"]
    )


def charmm_psf() -> Case:
    sides, cell = (4, 5, 6), np.array([0.7, 0.52, 0.42])
    corners = np.indices(sides).reshape(3, -1).T * cell
    with tempfile.TemporaryDirectory() as name:
        Path(name, "in.psf").write_text(psf_text(len(corners)))
        Path(name, "in.prm").write_text(CHARMM_PARAMETERS)
        psf = app.CharmmPsfFile(str(Path(name, "in.psf")))
        parameters = app.CharmmParameterSet(str(Path(name, "in.prm")))
    psf.setBox(*(cell * sides))
    system = psf.createSystem(parameters, switchDistance=0.8 * unit.nanometer, **SETTINGS)
    return Case(system, (corners[:, None] + np.array(CHARMM_SHAPE)).reshape(-1, 3))


CASES: dict[str, Callable[[], Case]] = {
    "amber14": amber14,
    "amber14-switched": lambda: amber14(switchDistance=0.7),
    "amber14-reaction-field": lambda: amber14(nonbondedMethod=app.CutoffPeriodic),
    "amber14-flexible": lambda: amber14(constraints=None, rigidWater=False),
    "amber19": amber19,
    "charmm36": lambda: charmm36("charmm36", nonbondedCutoff=1.2, switchDistance=1.0),
    "charmm36-2024": lambda: charmm36("charmm36_2024", switchDistance=0.8),
    "charmm-psf": charmm_psf,
    "opls": lambda: opls("tip3p"),
    "opls-tip4p": lambda: opls("tip4p", switchDistance=0.8),
    "tip5p": lambda: water("tip5p"),
    "no-cutoff": lambda: in_vacuum(nonbondedMethod=app.NoCutoff),
    "cutoff": lambda: in_vacuum(nonbondedMethod=app.CutoffNonPeriodic, switchDistance=0.8),
    "triclinic-charged": triclinic_charged,
    "periodic-terms": periodic_terms,
    "unpinned": unpinned,
    "offsets": offsets,
    "restraints": restraints,
    "custom-terms": custom_terms,
    "sites": sites,
    "symmetry-sites": symmetry_sites,
}
