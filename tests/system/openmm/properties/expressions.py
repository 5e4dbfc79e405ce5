"""Trials of random expressions, in each of the seven custom forces."""

from __future__ import annotations

import math

import numpy as np
import openmm as mm
from language import Piece, Writer
from trial import EXACT, SINGLE, Trial

REACH = 2.5  # No coordinate of a term's atom is larger.
MEASURES = {
    "distance": (2, 0, 4 * REACH),
    "angle": (3, 0, math.pi),
    "dihedral": (4, -math.pi, math.pi),
}


def set_energy(force: mm.Force, writer: Writer, energy: Piece) -> None:
    force.setEnergyFunction(writer.whole(energy))
    for name, table in writer.tables.items():
        force.addTabulatedFunction(name, table)


def write_energy(trial: Trial, force: mm.Force, geometry: list[Piece]) -> None:
    """Of the geometry, a global parameter, and the term's own parameters `a` and `k0`."""
    names = ["a", "k0", trial.add_global(force, "g", 0.5, 2)]
    writer = Writer(trial.random, 3 * geometry + [Piece(name, 0.5, 2) for name in names])
    if not hasattr(force, "addTabulatedFunction"):
        writer.makers = [maker for maker in writer.makers if maker != writer.table]
    set_energy(force, writer, writer.arithmetic(trial.random.randint(1, 4)))


def scatter(trial: Trial, count: int) -> range:
    return trial.add_atoms([np.array(trial.numbers(3, -REACH, REACH)) for _ in range(count)])


def add_simple(trial: Trial, measure: str) -> None:
    kind = {"distance": "Bond", "angle": "Angle", "dihedral": "Torsion"}[measure]
    width, low, high = MEASURES[measure]
    force, atoms = getattr(mm, f"Custom{kind}Force")(""), scatter(trial, 6)
    force.setUsesPeriodicBoundaryConditions(trial.random.random() < 0.5)
    write_energy(trial, force, [Piece("r" if width == 2 else "theta", low, high)])
    for name in ("a", "k0"):
        getattr(force, f"addPer{kind}Parameter")(name)
    for _ in range(trial.random.randint(1, 11)):
        getattr(force, f"add{kind}")(*trial.random.sample(atoms, width), trial.numbers(2, 0.5, 2))
    trial.add(force, atoms, EXACT)


def add_external(trial: Trial) -> None:
    force, atoms = mm.CustomExternalForce(""), scatter(trial, 6)
    geometry = [Piece(axis, -REACH, REACH) for axis in "xyz"]
    if trial.random.random() < 0.5:
        ends = trial.random.choice(["x,y,z,a,k0,-7", "a, y, 2*z, x, k0, z*x"])
        geometry += 2 * [Piece(f"periodicdistance({ends})", 0, 3)]
    write_energy(trial, force, geometry)
    for name in ("a", "k0"):
        force.addPerParticleParameter(name)
    for atom in trial.random.choices(atoms, k=9):
        force.addParticle(atom, trial.numbers(2, 0.5, 2))
    trial.add(force, atoms, EXACT)


def geometry_of_points(trial: Trial, stem: str, width: int) -> list[Piece]:
    random, numbers = trial.random, range(1, width + 1)
    geometry = [Piece(f"{axis}{random.choice(numbers)}", -REACH, REACH) for axis in "xyz"]
    for name, (count, low, high) in MEASURES.items():
        if count > width:
            continue
        points = [f"{stem}{number}" for number in random.sample(numbers, count)]
        geometry.append(Piece(f"{name}({', '.join(points)})", low, high))
        places = [f"{axis}{number}" for number in random.sample(numbers, count) for axis in "xyz"]
        moved = random.randrange(len(places))
        places[moved] = random.choice(["a", f"{places[moved]}/2", f"sin({places[moved]})"])
        geometry.append(Piece(f"point{name}({','.join(places)})", low, high))
    return random.sample(geometry, 3)


def add_compound(trial: Trial, of_centroids: bool) -> None:
    random = trial.random
    width = random.choice([1, 2, 3, 4, 4, 5, 11])
    atoms = points = scatter(trial, 2 * width + 4)
    force = (mm.CustomCentroidBondForce if of_centroids else mm.CustomCompoundBondForce)(width, "")
    force.setUsesPeriodicBoundaryConditions(random.random() < 0.5)
    write_energy(trial, force, geometry_of_points(trial, "g" if of_centroids else "p", width))
    for name in ("a", "k0"):
        force.addPerBondParameter(name)
    if of_centroids:
        # Each group has an atom of its own, so that no centroids coincide or lie on one line.
        points = range(width + 1)
        for own in atoms[: len(points)]:
            members = [own, *random.sample(atoms[len(points) :], random.randint(0, 3))]
            force.addGroup(members, random.choice([[], trial.numbers(len(members), 0.5, 2)]))
    for _ in range(random.randint(1, 10)):
        force.addBond(random.sample(points, width), trial.numbers(2, 0.5, 2))
    trial.add(force, atoms, EXACT)


def terms(trial: Trial) -> None:
    """Each force has atoms of its own, so that a fault can be laid at its door."""
    trial.choose_skew(0.49, 0.49)
    for _ in range(5):
        for measure in MEASURES:
            add_simple(trial, measure)
        add_external(trial)
        add_compound(trial, of_centroids=False)
        add_compound(trial, of_centroids=True)
    if trial.random.random() < 0.5:
        trial.let_globals_vary()


def choose_range(trial: Trial, force: mm.CustomNonbondedForce, periodic: bool) -> None:
    random = trial.random
    force.setNonbondedMethod(force.CutoffPeriodic if periodic else random.randint(0, 1))
    force.setCutoffDistance(trial.choose_cutoff())
    force.setUseSwitchingFunction(force.getNonbondedMethod() != 0 and random.random() < 0.5)
    force.setSwitchingDistance(random.uniform(0.5, 0.8))
    force.setUseLongRangeCorrection(random.random() < 0.35)


def add_groups(trial: Trial, force: mm.CustomNonbondedForce, atoms: range) -> bool:
    """Returns whether the groups say which atom of each pair is the first."""
    random = trial.random
    shuffled, cut = random.sample(atoms, len(atoms)), random.randint(1, len(atoms) - 1)
    if random.random() < 0.4:
        force.addInteractionGroup(shuffled[:cut], shuffled[cut:])
        return True
    for _ in range(random.choice([0, 0, 0, 1, 2, 3])):
        force.addInteractionGroup(
            *[random.sample(atoms, random.randint(1, len(atoms))) for _ in "12"]
        )
    return False


def add_pairs(trial: Trial, atoms: range, periodic: bool, exclusions: list[list[int]]) -> None:
    random, force = trial.random, mm.CustomNonbondedForce("")
    choose_range(trial, force, periodic)
    has_tail = periodic and force.getUseLongRangeCorrection()
    scale = Piece(trial.add_global(force, "g", 0.5, 2), 0.5, 2)
    names = ["q", "s2"]
    for name in names:
        force.addPerParticleParameter(name)
    if random.random() < 0.4:
        writer = Writer(random, [scale, *(Piece(name, 0.5, 2) for name in names)], smooth=True)
        force.addComputedValue("c", writer.whole(writer.piece(2, (0.5, 2))))
        names.append("c")
    types = [trial.numbers(2, 0.5, 2) for _ in range(3 if has_tail else 30)]
    for _ in atoms:
        force.addParticle(random.choice(types))
    for pair in exclusions:
        force.addExclusion(*pair)

    leaves = [scale, *6 * [Piece("exp(-r)", 0, 1) if has_tail else Piece("r", 0, 8)]]
    is_ordered = add_groups(trial, force, atoms) and not has_tail
    for name in names:
        leaves += [Piece(f"({name}1+{name}2)", 1, 4), Piece(f"sqrt({name}1*{name}2)", 0.5, 2)]
        leaves += is_ordered * [Piece(f"{name}1", 0.5, 2), Piece(f"{name}2", 0.5, 2)]
    writer = Writer(random, leaves, smooth=has_tail)
    energy = writer.arithmetic(random.randint(1, 3))
    if has_tail:
        decay = Piece(random.choice(["r^6", "(0.1+r^8)", "exp(4*r)", "(1+r)^7"]), 1, 1)
        energy = writer.binary(writer.fitted(energy, 0.2, 6), "/", decay)
    set_energy(force, writer, energy)
    trial.add(force, atoms, SINGLE if has_tail else EXACT)


def choose_exclusions(trial: Trial, atoms: range) -> list[list[int]]:
    return [[atom - 1, atom] for atom in atoms[1:] if trial.random.random() < 0.4]


def pairs(trial: Trial) -> None:
    """The forces mostly agree on periodicity and exclusions, and so share a pair list."""
    random = trial.random
    periodic = random.random() < 0.7
    atoms = trial.add_fluid(periodic, random.choice([4, 5]))
    exclusions = choose_exclusions(trial, atoms)
    for _ in range(4):
        own = choose_exclusions(trial, atoms) if random.random() < 0.2 else exclusions
        add_pairs(trial, atoms, periodic != (random.random() < 0.15), own)
    if random.random() < 0.2:
        trial.let_globals_vary()
