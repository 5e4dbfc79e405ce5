"""Inputs that are the same on every machine and in every Python.

They use only random(), whose sequence Python promises to keep, and exactly rounded arithmetic.
"""

import json
from collections.abc import Iterable
from itertools import combinations, pairwise, product
from pathlib import Path
from random import Random

SIDE, SPACING = 4, 0.45  # of the lattice of molecules, in nm

# Each atom's mass, charge, sigma, epsilon and position.
WATER = [
    (16, -0.834, 0.315, 0.636, (0, 0, 0)),
    (1, 0.417, 1, 0, (0.09572, 0, 0)),
    (1, 0.417, 1, 0, (-0.024, 0.09266, 0)),
]
CHAIN = [
    (12, 0.2, 0.3, 0.4, (-0.12, -0.1, 0)),
    (14, -0.4, 0.3, 0.7, (-0.1, 0.04, 0.02)),
    (12, 0.3, 0.3, 0.4, (0.04, 0.08, 0)),
    (16, -0.5, 0.3, 0.8, (0.1, 0.02, 0.12)),
    (1, 0.4, 1, 0, (0.18, -0.02, 0.08)),
]


def around_zero(random: Random, size: float) -> float:
    return round(size * (2 * random.random() - 1), 6)


def tag(name: str, children: Iterable[str] = (), /, **attributes: object) -> str:
    text = "".join(f' {key}="{value}"' for key, value in attributes.items())
    return f"<{name}{text}>{''.join(children)}</{name}>\n"


def atoms_from(first: int, count: int, letter: str = "p") -> dict[str, int]:
    return {f"{letter}{index + 1}": first + index for index in range(count)}


def bonded_forces(chains: list[int], random: Random) -> list[str]:
    def terms(name: str, size: int, count: int, **parameters: float) -> str:
        firsts = [chain + offset for chain in chains for offset in range(count)]
        return tag(f"{name}s", [tag(name, **atoms_from(at, size), **parameters) for at in firsts])

    def force(kind: str, *children: str) -> str:
        return tag("Force", children, type=kind, usesPeriodic=0, version=2)

    grid = tag("Map", [tag("Energy", e=around_zero(random, 3)) for _ in range(36)], size=6)
    mapped = [
        tag("Torsion", **atoms_from(at, 4, "a"), **atoms_from(at + 1, 4, "b"), map=0)
        for at in chains
    ]
    return [
        force("HarmonicBondForce", terms("Bond", 2, 3, d=0.145, k=200000)),
        force("HarmonicAngleForce", terms("Angle", 3, 3, a=1.9, k=400)),
        force("PeriodicTorsionForce", terms("Torsion", 4, 2, k=2, periodicity=3, phase=0.3)),
        force("RBTorsionForce", terms("Torsion", 4, 1, c0=1, c1=2, c2=-1, c3=-2, c4=0.5, c5=0.2)),
        force("CMAPTorsionForce", tag("Maps", [grid]), tag("Torsions", mapped)),
    ]


def write_liquid(folder: Path) -> None:
    """system.xml and state.xml: rigid water, and chains that end in a constrained hydrogen."""
    random = Random(1)
    atoms, positions, constraints, exceptions, chains = [], [], [], [], []
    for number, cell in enumerate(product(range(SIDE), repeat=3)):
        first, molecule = len(atoms), WATER if number % 5 else CHAIN
        centre = [SPACING * index + around_zero(random, 0.02) for index in cell]
        atoms += molecule
        for *_, place in molecule:
            x, y, z = (a + b for a, b in zip(centre, place, strict=True))
            positions.append(tag("Position", x=x, y=y, z=z))
        rigid = [(0, 1, 0.09572), (0, 2, 0.09572), (1, 2, 0.15139)]
        if molecule is CHAIN:
            chains.append(first)
            rigid = [(3, 4, 0.098)]
        constraints += [tag("Constraint", p1=first + a, p2=first + b, d=d) for a, b, d in rigid]
        for a, b in combinations(range(first, len(atoms)), 2):
            q, eps = (-0.05, 0.2) if b - a >= 3 else (0, 0)
            exceptions.append(tag("Exception", p1=a, p2=b, q=q, sig=0.22, eps=eps))

    particles = [tag("Particle", q=q, sig=sig, eps=eps) for _, q, sig, eps, _ in atoms]
    nonbonded = tag(
        "Force",
        [tag("Particles", particles), tag("Exceptions", exceptions)],
        type="NonbondedForce", version=4, method=4, cutoff=0.7, ewaldTolerance=0.0005,
        alpha=0, nx=0, ny=0, nz=0, useSwitchingFunction=1, switchingDistance=0.6,
        dispersionCorrection=1, rfDielectric=78.3, exceptionsUsePeriodic=0, includeDirectSpace=1,
    )  # fmt: skip
    remover = tag("Force", type="CMMotionRemover", version=1, frequency=10)
    edge = SIDE * SPACING
    vectors = [tag("A", x=edge, y=0, z=0), tag("B", x=0, y=edge, z=0), tag("C", x=0, y=0, z=edge)]
    box = tag("PeriodicBoxVectors", vectors)
    system = [
        box,
        tag("Particles", [tag("Particle", mass=mass) for mass, *_ in atoms]),
        tag("Constraints", constraints),
        tag("Forces", [*bonded_forces(chains, random), nonbonded, remover]),
    ]
    state = [box, tag("Positions", positions)]
    (folder / "system.xml").write_text(tag("System", system, type="System", version=1))
    (folder / "state.xml").write_text(tag("State", state, type="State", version=1, time=0))


def write_model(folder: Path) -> None:
    """model.yaml, an se_e2_a model of random weights, and frame, a skewed cell of 64 atoms."""
    random = Random(2)

    def values(middle: float, spread: float, *shape: int) -> float | list:
        if not shape:
            return middle + around_zero(random, spread)
        return [values(middle, spread, *shape[1:]) for _ in range(shape[0])]

    def array(middle: float, spread: float, *shape: int) -> dict:
        return {"dtype": "float64", "value": values(middle, spread, *shape)}

    def layer(inputs: int, outputs: int) -> dict:
        variables = {"w": array(0, 0.5, inputs, outputs), "b": array(0, 0.3, outputs)}
        return {
            "@variables": variables | {"idt": array(0.5, 0.1, outputs) if outputs > 1 else None},
            "activation_function": "tanh" if outputs > 1 else "none",
            "resnet": outputs > 1,
        }

    def nets(*widths: int) -> dict:
        both = [{"layers": [layer(*pair) for pair in pairwise(widths)]} for _ in range(2)]
        return {"ndim": 1, "networks": both}

    descriptor = {
        "type": "se_e2_a", "@version": 2, "rcut": 4.0, "rcut_smth": 0.5, "sel": [20, 36],
        "@variables": {"davg": array(0, 0.01, 2, 56, 4), "dstd": array(0.1, 0.02, 2, 56, 4)},
        "axis_neuron": 4, "embeddings": nets(1, 10, 20),
    }  # fmt: skip
    fitting = {
        "type": "ener", "@version": 2, "mixed_types": False, "nets": nets(80, 24, 24, 1),
        "@variables": {"bias_atom_e": array(-2, 1, 2, 1)},
    }  # fmt: skip
    model = {
        "type": "standard", "@version": 2, "type_map": ["O", "H"],
        "@variables": {"out_bias": array(0, 1, 1, 2, 1)},
        "descriptor": descriptor, "fitting": fitting,
    }  # fmt: skip
    (folder / "model.yaml").write_text(json.dumps({"model": model}))

    places = [values(2.2 * index, 0.4) for cell in product(range(4), repeat=3) for index in cell]
    (folder / "frame").mkdir()
    (folder / "frame/type.raw").write_text(" ".join("1" if i % 3 else "0" for i in range(64)))
    (folder / "frame/coord.raw").write_text(" ".join(map(str, places)))
    (folder / "frame/box.raw").write_text("8.8 0 0 0.5 8.8 0 -0.3 0.4 8.8")
