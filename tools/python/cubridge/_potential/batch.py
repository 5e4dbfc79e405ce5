"""The arrays of one call: a job for C to fill, and then a Prediction."""

from __future__ import annotations

import math
from ctypes import c_double, pointer
from typing import TYPE_CHECKING, Any

import numpy as np

from . import native
from .frames import Frames
from .results import Deviation, Prediction

if TYPE_CHECKING:
    from numpy.typing import NDArray

_DEVIATION_FIELDS = 7  # of cubridge_deviation, which Deviation begins with


class Batch:
    """It keeps alive the arrays that `job` points to. With one model there is no deviation."""

    def __init__(self, frames: Frames, models: int, atomic: bool) -> None:
        count, atoms, _ = frames.coordinates.shape
        shapes: dict[str, tuple[int, ...]] = {"energy": (), "forces": (atoms, 3), "virial": (3, 3)}
        if atomic:
            shapes.update(atom_energies=(atoms,), atom_virials=(atoms, 3, 3))
        if models > 1:
            shapes.update(model_energies=(models,), model_forces=(models, atoms, 3))
            shapes.update(model_virials=(models, 3, 3))
            shapes.update(deviations=(_DEVIATION_FIELDS,), atom_deviations=(atoms,))
        self._frames = frames
        self.outputs = {name: np.zeros((count, *shape)) for name, shape in shapes.items()}

        arrays: dict[str, NDArray[Any] | None] = dict(self.outputs)
        arrays.update(coordinates=frames.coordinates, types=frames.types, cells=frames.cells)
        places = {name: array.ctypes.data for name, array in arrays.items() if array is not None}
        self.job = native.Job(frames=count, atoms=atoms, periodic=frames.periodic, **places)

    def set_levels(self, force: float | None, virial: float | None) -> None:
        """The job keeps alive what a pointer of ctypes leads to."""
        for field, level in (("force_level", force), ("virial_level", virial)):
            if level is None:
                continue
            if "deviations" not in self.outputs:
                raise ValueError("a relative deviation needs several models, and there is one")
            if not 0 <= level < math.inf:
                raise ValueError(f"the level of a relative deviation is {level}; give 0 or more")
            setattr(self.job, field, pointer(c_double(level)))

    def prediction(self) -> Prediction:
        is_single = self._frames.is_single
        fields = {name: array[0] if is_single else array for name, array in self.outputs.items()}
        deviation = None
        if "deviations" in fields:
            columns = fields.pop("deviations").T.copy()
            deviation = Deviation(*(*columns, fields.pop("atom_deviations")))
        return Prediction(**fields, deviation=deviation)

    def as_deepmd(self) -> tuple[NDArray[np.float64], ...]:
        count, atoms, _ = self._frames.coordinates.shape
        shapes = {"energy": (1,), "forces": (atoms, 3), "virial": (9,)}
        if "atom_energies" in self.outputs:
            shapes.update(atom_energies=(atoms, 1), atom_virials=(atoms, 9))
        return tuple(self.outputs[name].reshape(count, *shape) for name, shape in shapes.items())
