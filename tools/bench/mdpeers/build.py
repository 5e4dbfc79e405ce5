"""Builds each System and its starting State from the files that come with OpenMM."""

import random
import sys
from pathlib import Path

import openmm
from openmm import app, unit

from mdpeers.cases import CUTOFF, EWALD_TOLERANCE, SEED, TIME_STEP
from mdpeers.membrane import add_protocol, load_membrane
from mdpeers.model import write_model
from mdpeers.openmm_model import nonbonded_force, to_model
from mdpeers.work import BenchError, Job, write_text

# Skewed in every way, so that one system has a general box.
VILLIN_BOX = ((4.8, 0, 0), (1.1, 4.5, 0), (-1.6, 1.9, 3.9))
# ApoA1's file declares a cube, but its atoms fill only this much of z.
APOA1_HEIGHT = 7.776
# In the solute, as in OpenMM's own benchmarks of these two.
HYDROGEN_MASSES = {"dhfr": 1.5 * unit.amu, "apoa1": 1.5 * unit.amu}
FORCE_FIELDS = {
    "water": ("tip3p.xml",),
    "villin": ("amber14/protein.ff14SB.xml", "amber14/tip3p.xml"),
    "dhfr": ("amber99sb.xml", "tip3p.xml"),
    "apoa1": ("amber14/protein.ff14SB.xml", "amber14/lipid17.xml", "amber14/tip3p.xml"),
}
EXAMPLES = {
    "villin": "python-examples/input.pdb",
    "dhfr": "benchmarks/5dfr_solv-cube_equil.pdb",
    "apoa1": "benchmarks/apoa1.pdb",
}


def find_structure(job: Job) -> Path:
    if job.case.cell == "water":
        return Path(app.__file__).parent / "data/tip3p.pdb"
    examples = job.examples or Path(sys.prefix) / "share/openmm/examples"
    path = examples / EXAMPLES[job.case.cell]
    if not path.is_file():
        raise BenchError(
            f"there is no {path}; give --examples the share/openmm/examples of conda-forge's openmm"
        )
    return path


def solvate_anew(structure: app.Modeller, force_field: app.ForceField) -> None:
    residues = structure.topology.residues()
    structure.delete([each for each in residues if each.name == "HOH" or len(each) == 1])
    random.seed(SEED)  # which places the ions
    box = [openmm.Vec3(*edge) for edge in VILLIN_BOX]
    structure.addSolvent(force_field, boxVectors=box, ionicStrength=0.15 * unit.molar)


def load_structure(job: Job, force_field: app.ForceField) -> app.Modeller:
    pdb = app.PDBFile(str(find_structure(job)))
    structure = app.Modeller(pdb.topology, pdb.positions)
    if job.case.cell == "villin":
        solvate_anew(structure, force_field)
    if job.case.cell == "apoa1":
        x, y, _ = structure.topology.getUnitCellDimensions().value_in_unit(unit.nanometer)
        structure.topology.setUnitCellDimensions((x, y, APOA1_HEIGHT))
    return structure


def starting_state(system: openmm.System, positions: unit.Quantity) -> openmm.State:
    """Only a Context makes a State. One without forces is quick to create."""
    bare = openmm.System()
    bare.setDefaultPeriodicBoxVectors(*system.getDefaultPeriodicBoxVectors())
    for _ in range(system.getNumParticles()):
        bare.addParticle(1)
    platform = openmm.Platform.getPlatformByName("Reference")
    context = openmm.Context(bare, openmm.VerletIntegrator(TIME_STEP), platform)
    context.setPositions(positions)
    return context.getState(getPositions=True)


def make_system(job: Job) -> tuple[openmm.System, unit.Quantity]:
    """Also gives the positions."""
    if job.case.cell == "popc":
        system, pdb = load_membrane()
        add_protocol(system, pdb)
        return system, pdb.positions
    force_field = app.ForceField(*FORCE_FIELDS[job.case.cell])
    structure = load_structure(job, force_field)
    system = force_field.createSystem(
        structure.topology,
        nonbondedMethod=app.PME,
        nonbondedCutoff=CUTOFF,
        ewaldErrorTolerance=EWALD_TOLERANCE,
        constraints=app.HBonds,
        rigidWater=True,
        hydrogenMass=HYDROGEN_MASSES.get(job.case.cell),
    )
    return system, structure.positions


def build(job: Job) -> None:
    system, positions = make_system(job)
    nonbonded_force(system).setPMEParameters(job.case.ewald_alpha, *job.case.pme_grid)
    job.state.unlink(missing_ok=True)  # it was another System's
    if job.case.gromacs_grids:
        write_model(job.model, to_model(system))
    serialize = openmm.XmlSerializer.serialize
    write_text(job.start, serialize(starting_state(system, positions)))
    write_text(job.system, serialize(system))  # last, since it marks the stage as done
