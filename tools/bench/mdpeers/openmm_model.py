"""From an OpenMM System to a Model, and back with tiling."""

import math
from collections.abc import Callable, Iterable

import openmm
from openmm import unit

from mdpeers.cases import CUTOFF, EWALD_ALPHA, Case
from mdpeers.model import Model, Term, Vector
from mdpeers.work import BenchError

# A force's class: the Model's name for its terms, OpenMM's name for one, and the atoms in one.
FORCES = {
    "HarmonicBondForce": ("bonds", "Bond", 2),
    "HarmonicAngleForce": ("angles", "Angle", 3),
    "PeriodicTorsionForce": ("torsions", "Torsion", 4),
    "NonbondedForce": ("exceptions", "Exception", 2),
}


def nonbonded_force(system: openmm.System) -> openmm.NonbondedForce:
    return next(force for force in system.getForces() if isinstance(force, openmm.NonbondedForce))


def plain(values: Iterable[unit.Quantity]) -> tuple[float, ...]:
    units = unit.md_unit_system
    return tuple(
        each.value_in_unit_system(units) if unit.is_quantity(each) else each for each in values
    )


def read_terms(owner: object, noun: str, width: int) -> list[Term]:
    count, get = getattr(owner, f"getNum{noun}s"), getattr(owner, f"get{noun}Parameters")
    return [(tuple(row[:width]), plain(row[width:])) for row in map(get, range(count()))]


def to_model(system: openmm.System) -> Model:
    terms: dict[str, list[Term]] = {kind: [] for kind, _, _ in FORCES.values()}
    terms["constraints"] = read_terms(system, "Constraint", 2)
    for force in system.getForces():
        name = type(force).__name__
        if name in FORCES:
            kind, noun, width = FORCES[name]
            terms[kind] += read_terms(force, noun, width)
        elif name != "CMMotionRemover":
            raise BenchError(f"the benchmark cannot convert a {name}")
    nonbonded = nonbonded_force(system)
    atoms = [
        plain([system.getParticleMass(atom), *nonbonded.getParticleParameters(atom)])
        for atom in range(system.getNumParticles())
    ]
    return Model(atoms, terms)


def add_terms(add: Callable[..., int], terms: list[Term], offsets: range) -> None:
    for offset in offsets:
        for atoms, values in terms:
            add(*[atom + offset for atom in atoms], *values)


def to_system(model: Model, case: Case, box: list[Vector]) -> openmm.System:
    """The case's copies of the model, with the PME grid tiled as `cumd speed --tile` does."""
    copies = math.prod(case.copies)
    offsets = range(0, copies * len(model.atoms), len(model.atoms))
    system = openmm.System()
    system.setDefaultPeriodicBoxVectors(*box)
    add_terms(system.addConstraint, model.terms["constraints"], offsets)
    for name, (kind, noun, _) in FORCES.items():
        if model.terms[kind]:
            force = getattr(openmm, name)()
            add_terms(getattr(force, f"add{noun}"), model.terms[kind], offsets)
            system.addForce(force)
    system.addForce(openmm.CMMotionRemover())
    nonbonded = nonbonded_force(system)
    for mass, *parameters in model.atoms * copies:
        system.addParticle(mass)
        nonbonded.addParticle(*parameters)
    nonbonded.setNonbondedMethod(openmm.NonbondedForce.PME)
    nonbonded.setCutoffDistance(CUTOFF)
    grid = [n * points for n, points in zip(case.copies, case.pme_grid, strict=True)]
    nonbonded.setPMEParameters(EWALD_ALPHA, *grid)
    return system
