"""Sets a code's forces beside the converged ones."""

import math

import numpy as np  # type: ignore[import-not-found, unused-ignore]

from mdpeers.work import BenchError, Job


def force_error(job: Job, forces: np.ndarray) -> float:
    """The relative 2-norm. In a tiled system, every copy of an atom has the cell's force."""
    with np.load(job.reference) as reference:
        converged = np.tile(reference["forces"], (math.prod(job.case.copies), 1))
    error = float(np.linalg.norm(forces - converged) / np.linalg.norm(converged))
    if not math.isfinite(error):
        raise BenchError("its forces are not finite")
    return error


def energy_error(job: Job, energy: float) -> float:
    with np.load(job.reference) as reference:
        return abs(energy / float(reference["energy"]) - 1)
