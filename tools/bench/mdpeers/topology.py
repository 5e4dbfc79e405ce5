"""Writes a Model as a GROMACS topology, in the form that GROMACS runs fastest.

Equal molecules share a type, rigid water gets SETTLE, and each constrained hydrogen follows its
heavy atom, which update groups need. So GROMACS's order of atoms is not the Model's.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from mdpeers.model import Model, Term
from mdpeers.work import BenchError

# Atoms and residues need names, but nothing depends on them.
ATOM_NAME, RESIDUE_NAME = "X", "MOL"


@dataclass(frozen=True)
class MoleculeType:
    atoms: tuple[tuple[float, ...], ...]
    terms: tuple[tuple[str, Term], ...]  # with the atoms numbered from 0 in the molecule

    def of_kind(self, wanted: str) -> list[Term]:
        return [term for kind, term in self.terms if kind == wanted]


@dataclass
class Topology:
    text: str
    order: list[int]  # for each of GROMACS's atoms, its index in the tiled Model


def find_molecules(model: Model) -> list[list[int]]:
    """Sets of atoms that terms connect, each in the order that GROMACS is given."""
    parents = list(range(len(model.atoms)))

    def root(atom: int) -> int:
        while parents[atom] != atom:
            parents[atom] = parents[parents[atom]]
            atom = parents[atom]
        return atom

    for terms in model.terms.values():
        for atoms, _ in terms:
            for atom in atoms[1:]:
                parents[root(atom)] = root(atoms[0])
    leaders = list(range(len(model.atoms)))
    for pair, _ in model.terms["constraints"]:
        for atom, partner in (pair, pair[::-1]):
            if model.atoms[partner][0] > model.atoms[leaders[atom]][0]:
                leaders[atom] = partner
    molecules = defaultdict(list)
    for atom in sorted(range(len(leaders)), key=lambda i: (leaders[i], leaders[i] != i)):
        molecules[root(atom)].append(atom)
    return list(molecules.values())


def group_by_type(model: Model) -> dict[MoleculeType, list[list[int]]]:
    molecules = find_molecules(model)
    owners = {atom: number for number, atoms in enumerate(molecules) for atom in atoms}
    places = {atom: place for atoms in molecules for place, atom in enumerate(atoms)}
    local_terms: list[list[tuple[str, Term]]] = [[] for _ in molecules]
    for kind, terms in model.terms.items():
        for atoms, values in terms:
            local = tuple(places[atom] for atom in atoms)
            # Every kind of term is the same read backwards.
            local_terms[owners[atoms[0]]].append((kind, (min(local, local[::-1]), values)))
    groups = defaultdict(list)
    for members, own in zip(molecules, local_terms, strict=True):
        parameters = tuple(model.atoms[atom] for atom in members)
        groups[MoleculeType(parameters, tuple(sorted(own)))].append(members)
    return groups


def is_pair(exception: Term) -> bool:
    """As against a plain exclusion."""
    product, _, epsilon = exception[1]
    return product != 0 or epsilon != 0


def coulomb_scale(model: Model) -> float:
    """GROMACS's GPU kernel for 1-4 pairs has one factor for the charges of them all."""
    pairs = [
        (values[0], model.atoms[atoms[0]][1] * model.atoms[atoms[1]][1])
        for atoms, values in filter(is_pair, model.terms["exceptions"])
    ]
    scale = next((scaled / full for scaled, full in pairs if full), 1.0)
    if not all(math.isclose(scaled, scale * full, rel_tol=1e-6) for scaled, full in pairs):
        raise BenchError("the System's 1-4 pairs do not all scale their charges by one factor")
    return scale


def lennard_jones(atom: tuple[float, ...]) -> tuple[float, float]:
    _, _, sigma, epsilon = atom
    return (sigma, epsilon) if epsilon else (0.0, 0.0)


def row(atoms: tuple[int, ...], *values: float) -> str:
    return " ".join([*(str(atom + 1) for atom in atoms), *(f"{value:.10g}" for value in values)])


def section(name: str, rows: list[str]) -> list[str]:
    return [f"[ {name} ]", *rows, ""] if rows else []


def constraint_section(molecule: MoleculeType) -> list[str]:
    constraints = molecule.of_kind("constraints")
    if len(molecule.atoms) == len(constraints) == 3:
        lengths = {atoms: values[0] for atoms, values in constraints}
        return section("settles", [row((0,), 1, lengths[0, 1], lengths[1, 2])])
    return section("constraints", [row(atoms, 1, *values) for atoms, values in constraints])


def molecule_sections(
    molecule: MoleculeType, types: dict[tuple[float, float], str]
) -> Iterator[str]:
    """The number after a term's atoms is GROMACS's for its functional form."""
    terms = molecule.of_kind
    yield "[ atoms ]"
    for number, atom in enumerate(molecule.atoms, 1):
        names = f"{types[lennard_jones(atom)]} 1 {RESIDUE_NAME} {ATOM_NAME}"
        yield f"{number} {names} {number} {atom[1]:.10g} {atom[0]:.10g}"
    yield ""
    yield from section("bonds", [row(atoms, 1, *values) for atoms, values in terms("bonds")])
    angles = [row(atoms, 1, math.degrees(angle), k) for atoms, (angle, k) in terms("angles")]
    yield from section("angles", angles)
    torsions = [row(atoms, 9, math.degrees(at), k, n) for atoms, (n, at, k) in terms("torsions")]
    yield from section("dihedrals", torsions)
    pairs = filter(is_pair, terms("exceptions"))
    yield from section("pairs", [row(atoms, 1, *values[1:]) for atoms, values in pairs])
    yield from constraint_section(molecule)
    yield from section("exclusions", [row(atoms) for atoms, _ in terms("exceptions")])


def write_topology(model: Model, copies: int = 1) -> Topology:
    distinct = dict.fromkeys(map(lennard_jones, model.atoms))
    types = {parameters: f"T{number}" for number, parameters in enumerate(distinct)}
    # Lennard-Jones by sigma and epsilon, with the Lorentz-Berthelot rule.
    lines = section("defaults", [f"1 2 no 1 {coulomb_scale(model):.10g}"])
    lines += section(
        "atomtypes", [f"{name} 0 0 A {row((), *each)}" for each, name in types.items()]
    )
    counts, order = [], []
    offsets = range(0, copies * len(model.atoms), len(model.atoms))
    for number, (molecule, members) in enumerate(group_by_type(model).items()):
        # All exclusions are listed, so GROMACS is to derive none from the bonds.
        lines += section("moleculetype", [f"M{number} 0"])
        lines += molecule_sections(molecule, types)
        counts.append(f"M{number} {copies * len(members)}")
        order += [offset + atom for offset in offsets for atoms in members for atom in atoms]
    lines += section("system", ["benchmark"]) + section("molecules", counts)
    return Topology("\n".join(lines), order)
