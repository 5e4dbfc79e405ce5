"""Checks a caller's arrays, and copies them into the layout that C reads.

They are always copied, since another thread could change the caller's after C has checked them.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Sequence

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

_MOST = 2**31 - 1


@dataclass(frozen=True)
class Frames:
    coordinates: NDArray[np.float64]  # [frames, atoms, 3]
    types: NDArray[np.int32]  # [atoms]
    cells: NDArray[np.float64] | None  # [frames, 3, 3]
    periodic: tuple[bool, ...]
    is_single: bool  # The caller's coordinates had no axis of frames.


def frames_of(
    coordinates: ArrayLike, types: NDArray[np.int32], cell: ArrayLike | None, pbc: ArrayLike | None
) -> Frames:
    positions, atoms = _reals("coordinates", coordinates), len(types)
    if positions.ndim not in (2, 3) or positions.shape[-2:] != (atoms, 3):
        raise ValueError(
            f"the coordinates have the shape {positions.shape}, and the types of {atoms} atoms "
            f"need ({atoms}, 3) or (frames, {atoms}, 3)"
        )
    is_single = positions.ndim == 2
    positions = positions[np.newaxis] if is_single else positions
    if max(positions.shape) > _MOST:
        raise ValueError(f"the coordinates have more than {_MOST} frames or atoms")
    periodic = _periodic(pbc, cell is not None)
    cells = None if cell is None else _cells(cell, len(positions), periodic)
    return Frames(positions, types, cells if any(periodic) else None, periodic, is_single)


def deepmd_frames(
    coordinates: ArrayLike, types: NDArray[np.int32], cells: ArrayLike | None
) -> Frames:
    """DeePMD-kit also takes a frame's coordinates, and its cell, as one row."""
    positions = _unflatten(_reals("coordinates", coordinates), len(types))
    return frames_of(
        positions, types, None if cells is None else _unflatten(_reals("cells", cells), 3), None
    )


def type_numbers(types: ArrayLike, names: Sequence[str], count: int) -> NDArray[np.int32]:
    given = _array("types", types)
    if given.ndim != 1:
        raise ValueError(
            f"the types have the shape {given.shape}; give one for each atom, for all frames"
        )
    if given.dtype.kind in "OT" and all(isinstance(item, str) for item in given):
        given = np.array(given.tolist(), dtype=str)
    if given.dtype.kind in "US":
        return _numbers_of_names(given.astype(str), names)
    if given.dtype.kind not in "iuf":
        raise TypeError(f"the types must be whole numbers or names, and not {given.dtype}")
    wrong = np.flatnonzero((given >= count) | (given != np.floor(given)))
    if wrong.size:
        listed = f", which are {', '.join(names)}" if names else ""
        raise ValueError(
            f"atom {wrong[0]} has the type {given[wrong[0]]}, "
            f"and the model has the types 0 to {count - 1}{listed}"
        )
    return np.maximum(given.astype(np.float64), -1).astype(np.int32)


def _numbers_of_names(given: NDArray[np.str_], names: Sequence[str]) -> NDArray[np.int32]:
    if given.size and not names:
        raise ValueError("the model has no names for its types, so give their numbers")
    distinct, places = np.unique(given, return_inverse=True)
    for name in distinct.tolist():
        if name not in names:
            raise ValueError(f"the model has no type {name!r}; it has {', '.join(names)}")
        if names.count(name) > 1:
            raise ValueError(f"several of the model's types are named {name!r}, so give numbers")
    return np.array([names.index(name) for name in distinct.tolist()], dtype=np.int32)[places]


def _array(what: str, value: ArrayLike) -> NDArray[Any]:
    if np.ma.is_masked(value):
        raise ValueError(f"some of the {what} are masked; an atom of a negative type is left out")
    try:
        return np.asarray(value)
    except ValueError as error:
        raise ValueError(f"the {what} are not an array: {error}") from None


def _reals(what: str, value: ArrayLike) -> NDArray[np.float64]:
    given = _array(what, value)
    if given.dtype.kind not in "iuf":
        raise TypeError(f"the {what} must be real numbers, and not {given.dtype}")
    return np.array(given, dtype=np.float64, order="C")


def _unflatten(values: NDArray[np.float64], rows: int) -> NDArray[np.float64]:
    is_flat = values.ndim in (1, 2) and values.shape[-1] == 3 * rows
    return values.reshape(*values.shape[:-1], rows, 3) if is_flat else values


def _periodic(pbc: ArrayLike | None, has_cell: bool) -> tuple[bool, ...]:
    flags = np.asarray(has_cell if pbc is None else pbc)
    if flags.shape not in ((), (3,)) or not np.isin(flags, (0, 1)).all():
        raise ValueError(f"pbc must be one bool, or one for each vector of the cell: {pbc!r}")
    if flags.any() and not has_cell:
        raise ValueError("pbc says that the system is periodic, but there is no cell")
    return tuple(map(bool, np.broadcast_to(flags, 3)))


def _cells(cell: ArrayLike, frames: int, periodic: tuple[bool, ...]) -> NDArray[np.float64]:
    given = _reals("cell's vectors", cell)
    if given.shape not in ((3, 3), (frames, 3, 3)):
        raise ValueError(
            f"the cell has the shape {given.shape}, and needs (3, 3) or ({frames}, 3, 3), "
            "with a vector in each row"
        )
    cells = np.broadcast_to(given, (frames, 3, 3)).copy()
    zeros = np.argwhere(np.logical_and(periodic, ~cells.any(axis=2)))
    if zeros.size:
        frame, axis = zeros[0]
        raise ValueError(f"frame {frame} is periodic along its cell's vector {axis}, which is zero")
    return cells
