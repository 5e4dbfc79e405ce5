"""What a Potential returns."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Deviation:
    """How far the models of an ensemble disagree, as DeePMD-kit defines it.

    The first seven are the columns of its model_devi.out. Those of the virial and of the energy are
    for one atom. For many frames, each field has a first axis of frames.
    """

    max_virial: NDArray[np.float64]
    min_virial: NDArray[np.float64]
    rms_virial: NDArray[np.float64]
    max_force: NDArray[np.float64]
    min_force: NDArray[np.float64]
    mean_force: NDArray[np.float64]
    energy: NDArray[np.float64]
    atom_force: NDArray[np.float64]  # [atoms]


@dataclass(frozen=True, eq=False)
class Prediction:
    """A frame's results in the model's units. For many frames, each has a first axis of frames.

    The virial is minus the derivative of the energy by strain. The first five fields are the first
    model's, and the rest are None unless there are several models.
    """

    energy: NDArray[np.float64]
    forces: NDArray[np.float64]  # [atoms, 3]
    virial: NDArray[np.float64]  # [3, 3]
    atom_energies: NDArray[np.float64] | None = None  # [atoms]
    atom_virials: NDArray[np.float64] | None = None  # [atoms, 3, 3]
    model_energies: NDArray[np.float64] | None = None  # [models]
    model_forces: NDArray[np.float64] | None = None  # [models, atoms, 3]
    model_virials: NDArray[np.float64] | None = None  # [models, 3, 3]
    deviation: Deviation | None = None
