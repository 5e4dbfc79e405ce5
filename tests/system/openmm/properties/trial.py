"""A random System with its State, and the comparison of cumd with OpenMM on it."""

from __future__ import annotations

import json
import subprocess
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import openmm as mm
from openmm import unit

# An expression is computed in double precision and its forces are rounded to single, in which a
# tuned kernel computes throughout. OpenMM ends a long-range correction's integral at five digits.
EXACT, SINGLE = 2e-6, 2e-5


@dataclass
class Part:
    """A force, and the atoms whose forces tell of it."""

    force: mm.Force
    atoms: range
    tolerance: float


class Trial:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.system = mm.System()
        self.positions: list[np.ndarray] = []
        self.parts: list[Part] = []
        self.changes: dict[str, float] = {}  # of global parameters, in the State
        self.box = np.diag([random.uniform(2.5, 2.9) for _ in range(3)])

    def choose_skew(self, along_x: float, along_y: float) -> None:
        """Half of all boxes are triclinic, by at most these shares of their sides."""
        if self.random.random() < 0.5:
            self.box[1:, 0] = self.box[0, 0] * np.array(self.numbers(2, -along_x, along_x))
            self.box[2, 1] = self.box[1, 1] * self.random.uniform(-along_y, along_y)
        self.system.setDefaultPeriodicBoxVectors(*self.box)

    def numbers(self, count: int, low: float, high: float) -> list[float]:
        return [self.random.uniform(low, high) for _ in range(count)]

    def add_atoms(self, positions: list[np.ndarray]) -> range:
        self.positions += positions
        for _ in positions:
            self.system.addParticle(self.random.uniform(1, 20))
        return range(len(self.positions) - len(positions), len(self.positions))

    def add_fluid(self, periodic: bool, side: int) -> range:
        """Atoms on a jiggled lattice, some of them in other images of the box."""
        # The Reference platform's search misses some pairs in a box that leans further, or in a
        # leaning one that is three cutoffs long on only some sides.
        self.choose_skew(0.24, 0.49)
        places = (np.array(list(product(range(side), repeat=3))) / side) @ self.box
        for place in places:
            place += self.numbers(3, -0.4 / side, 0.4 / side)
            if periodic:
                place += self.random.choices([-1, 0, 1], [1, 8, 1], k=3) @ self.box
        return self.add_atoms(list(places))

    def choose_cutoff(self) -> float:
        """No pair is so near it that rounding would decide on which side the pair falls."""
        apart = np.array(self.positions)[:, None] - np.array(self.positions)
        direct = np.linalg.norm(apart, axis=2)
        for axis in (2, 1, 0):
            apart -= (apart[:, :, axis, None] / self.box[axis, axis]).round() * self.box[axis]
        distances = np.array([direct, np.linalg.norm(apart, axis=2)])
        while True:
            cutoff = self.random.uniform(0.97, 1.2)
            if abs(distances - cutoff).min() > 1e-5:
                return cutoff

    def add_global(self, force: mm.Force, stem: str, low: float, high: float) -> str:
        name = f"{stem}_{len(self.parts)}"
        force.addGlobalParameter(name, self.random.uniform(low, high))
        if self.random.random() < 0.5:
            self.changes[name] = self.random.uniform(low, high)
        return name

    def let_globals_vary(self) -> None:
        """cumd treats a global parameter as a constant unless it has offsets, so each gets one."""
        force = mm.NonbondedForce()
        for _ in self.positions:
            force.addParticle(0, 1, 0)
        for part in self.parts:
            name = part.force.getGlobalParameterName(0)
            force.addGlobalParameter(name, part.force.getGlobalParameterDefaultValue(0))
            force.addParticleParameterOffset(name, 0, 1, 0, 0)
        force.setForceGroup(len(self.parts))
        self.system.addForce(force)

    def add(self, force: mm.Force, atoms: range, tolerance: float) -> None:
        force.setName(f"force {len(self.parts)}")
        force.setForceGroup(len(self.parts))
        self.system.addForce(force)
        self.parts.append(Part(force, atoms, tolerance))

    def errors(self, cumd: Path, folder: Path) -> list[float]:
        """For each part, the larger of the relative errors of its energy and of its forces."""
        platform = mm.Platform.getPlatformByName("Reference")
        context = mm.Context(self.system, mm.VerletIntegrator(0.001), platform)
        context.setPositions(np.array(self.positions))
        for name, value in self.changes.items():
            context.setParameter(name, value)
        files = [folder / "system.xml", folder / "state.xml"]
        state = context.getState(getPositions=True, getParameters=True, getForces=True)
        for file, item in zip(files, (self.system, state), strict=True):
            file.write_text(mm.XmlSerializer.serialize(item), encoding="utf-8")
        command = [cumd, "forces", *files, "--provider", "cpu", "--out", folder]
        subprocess.run(command, capture_output=True, text=True, check=True)

        energies = json.loads((folder / "energies.json").read_text())["energy"]
        expected = state.getForces(asNumpy=True).value_in_unit_system(unit.md_unit_system)
        wrong = np.load(folder / "forces.npy") - expected
        errors = []
        for group, part in enumerate(self.parts):
            energy = context.getState(getEnergy=True, groups={group}).getPotentialEnergy()
            energy = energy.value_in_unit(unit.kilojoule_per_mole)
            of_energy = abs(energies[part.force.getName()] - energy) / (1 + abs(energy))
            of_forces = abs(wrong[part.atoms]).max() / (1 + abs(expected[part.atoms]).max())
            errors.append(float(np.max([of_energy, of_forces])))
        return errors
