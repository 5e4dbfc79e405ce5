"""Eight molecules of water in a triclinic cell that is under twice the cutoff across."""

from itertools import product
from typing import NamedTuple

import numpy as np

CELL = np.array([[6.2, 0.0, 0.0], [0.9, 6.4, 0.0], [-0.7, 1.1, 6.6]])
MOLECULE = np.array([[0.0, 0.0, 0.0], [0.76, 0.59, 0.0], [-0.76, 0.59, 0.0]])


class Water(NamedTuple):
    """The arguments of Potential.compute()."""

    coordinates: np.ndarray
    types: np.ndarray
    cell: np.ndarray


def water(seed: int = 0) -> Water:
    sites = np.array(list(product((0.25, 0.75), repeat=3))) @ CELL
    coordinates = (sites[:, np.newaxis] + MOLECULE).reshape(-1, 3)
    coordinates += np.random.default_rng(seed).uniform(-0.2, 0.2, coordinates.shape)
    return Water(coordinates, np.tile([0, 1, 1], 8), CELL.copy())


def waters(count: int) -> Water:
    """Frames that differ in their coordinates and in their cells."""
    scales = 1 + 0.02 * np.arange(count).reshape(-1, 1, 1)
    coordinates = np.array([water(seed).coordinates for seed in range(count)])
    return Water(coordinates * scales, water().types, CELL * scales)
