"""A System and a State as plain lists, which can be tiled and converted without OpenMM."""

import itertools
import json
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from mdpeers.cases import Triple
from mdpeers.work import BenchError, read_text, write_text

Vector = tuple[float, ...]
Term = tuple[tuple[int, ...], tuple[float, ...]]  # its atoms, and its parameters


@dataclass
class Model:
    """Parameters are in OpenMM's order.

    atoms: mass, charge, sigma, epsilon       bonds: length, k      angles: angle, k
    torsions: periodicity, phase, k           constraints: length
    exceptions: product of the charges, sigma, epsilon
    """

    atoms: list[tuple[float, ...]]
    terms: dict[str, list[Term]]


@dataclass
class State:
    box: list[Vector]
    positions: list[Vector]
    velocities: list[Vector]


def write_model(path: Path, model: Model) -> None:
    write_text(path, json.dumps(vars(model)))


def read_model(path: Path) -> Model:
    stored = json.loads(read_text(path))
    terms = {
        kind: [(tuple(atoms), tuple(values)) for atoms, values in rows]
        for kind, rows in stored["terms"].items()
    }
    return Model([tuple(atom) for atom in stored["atoms"]], terms)


def read_state(path: Path) -> State:
    root = ElementTree.fromstring(read_text(path))

    def vectors(tag: str) -> list[Vector]:
        found = [tuple(float(row.attrib[axis]) for axis in "xyz") for row in root.iterfind(tag)]
        if not found:
            raise BenchError(f"{path} has no {tag.removesuffix('/*')}")
        return found

    return State(vectors("PeriodicBoxVectors/*"), vectors("Positions/*"), vectors("Velocities/*"))


def tile_state(cell: State, copies: Triple) -> State:
    """Each copy's atoms follow the last copy's. Molecules are whole, so none spans two copies."""
    tiled = State(
        [tuple(n * x for x in edge) for n, edge in zip(copies, cell.box, strict=True)], [], []
    )
    for i, j, k in itertools.product(*map(range, copies)):
        dx, dy, dz = (i * a + j * b + k * c for a, b, c in zip(*cell.box, strict=True))
        tiled.positions += [(x + dx, y + dy, z + dz) for x, y, z in cell.positions]
        tiled.velocities += cell.velocities
    return tiled
