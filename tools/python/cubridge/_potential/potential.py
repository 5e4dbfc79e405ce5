"""The class Potential."""

from __future__ import annotations

import importlib.util
import os
import warnings
from contextlib import ExitStack
from ctypes import sizeof
from pathlib import Path
from typing import TYPE_CHECKING, Any, Iterable, Literal, Sequence, TypeVar, Union

from .._libcubridge import Options, c_string
from .evaluator import Evaluator
from .files import open_model
from .native import GRAPHS, TF32, Config
from .results import Prediction

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

ModelPath = Union[str, "os.PathLike[str]"]
_Self = TypeVar("_Self", bound="Potential")
_BITS = {"f32": 32, "f64": 64}


class Potential:
    """A Deep Potential model from one of DeePMD-kit's files, or an ensemble from several.

    The default `precision` is that of the weights, and `tf32` implies "f32". `provider` and
    `device` overrule CUBRIDGE_PROVIDER and CUBRIDGE_DEVICE. What the library refuses raises Error,
    and its warnings become RuntimeWarning. Threads may share a Potential, and then take turns.
    `graphs` speeds up small frames on a GPU, but can fail another thread's wait for the whole GPU.
    """

    def __init__(
        self,
        path: ModelPath | Iterable[ModelPath],
        *more_paths: ModelPath,
        precision: Literal["f32", "f64"] | None = None,
        tf32: bool = False,
        graphs: bool = False,
        provider: str | None = None,
        device: int | str | None = None,
    ) -> None:
        _require_numpy()
        paths = _paths_of(path, more_paths)
        bits = _bits_of(precision, tf32)
        flags = (TF32 if tf32 else 0) | (GRAPHS if graphs else 0)
        options = Options(sizeof(Options), provider=c_string(provider))
        options.device = c_string(None if device is None else str(device))
        with ExitStack() as stack:
            files = [stack.enter_context(open_model(each)) for each in paths]
            bits = bits or max(file.bits for file in files)
            self._evaluator = Evaluator(files, options, Config(sizeof(Config), bits, flags))
        self._paths = tuple(each.absolute() for each in paths)
        self._settings = {"tf32": tf32, "graphs": graphs, "provider": provider, "device": device}
        self._settings["precision"] = f"f{bits}"
        self._digests = [file.digest for file in files]
        self._type_names = max((file.type_names for file in files), key=len)
        self._type_count = files[0].type_count
        self._cutoff = max(file.cutoff for file in files)
        _warn([*(file.warning for file in files if file.warning), *self._evaluator.warnings])

    @property
    def paths(self) -> tuple[Path, ...]:
        return self._paths

    @property
    def precision(self) -> str:
        return str(self._settings["precision"])

    @property
    def provider(self) -> str:
        """The one that was opened, such as "cpu" or "cuda12"."""
        return self._evaluator.provider

    def get_type_map(self) -> list[str]:
        """The names of the types, in their order. It is empty if the model has none."""
        return list(self._type_names)

    def get_ntypes(self) -> int:
        return self._type_count

    def get_rcut(self) -> float:
        return self._cutoff

    def compute(
        self,
        coordinates: ArrayLike,
        types: ArrayLike,
        cell: ArrayLike | None = None,
        *,
        pbc: ArrayLike | None = None,
        atomic: bool = False,
        relative: float | None = None,
        relative_v: float | None = None,
    ) -> Prediction:
        """Evaluates coordinates of the shape (atoms, 3), or (frames, atoms, 3).

        `types` has a name or a number for each atom; a negative number leaves it out. `cell` has a
        vector in each row, for all frames or for each, and `pbc` says which are periodic: by
        default all. `atomic` adds each atom's energy and virial. `relative` and `relative_v` are
        the levels of an ensemble's relative deviations, of the forces and of the virial.
        """
        from .batch import Batch
        from .frames import frames_of, type_numbers

        numbers = type_numbers(types, self._type_names, self._type_count)
        batch = Batch(frames_of(coordinates, numbers, cell, pbc), len(self._paths), atomic)
        batch.set_levels(relative, relative_v)
        _warn(self._evaluator.run(batch.job))
        return batch.prediction()

    def eval(
        self,
        coords: ArrayLike,
        cells: ArrayLike | None,
        atom_types: ArrayLike,
        atomic: bool = False,
    ) -> tuple[NDArray[np.float64], ...]:
        """Takes and gives what DeePMD-kit's DeepPot.eval does, for the first model.

        That is energy (frames, 1), force (frames, atoms, 3) and virial (frames, 9), and with
        `atomic` also the atoms' energies (frames, atoms, 1) and virials (frames, atoms, 9).
        """
        from .batch import Batch
        from .frames import deepmd_frames, type_numbers

        numbers = type_numbers(atom_types, self._type_names, self._type_count)
        batch = Batch(deepmd_frames(coords, numbers, cells), 1, atomic)
        _warn(self._evaluator.run(batch.job))
        return batch.as_deepmd()

    def close(self) -> None:
        """Frees the provider's memory now, rather than when the object is collected."""
        self._evaluator.close()

    def __enter__(self: _Self) -> _Self:
        self._evaluator.require_open()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        paths = ", ".join(repr(str(path)) for path in self._paths)
        return f"Potential({paths}, precision={self.precision!r}, provider={self.provider!r})"

    def __getstate__(self) -> dict[str, Any]:
        """A copy or a pickle holds the paths, and reads the files again."""
        self._evaluator.require_open()
        return {name: value for name, value in vars(self).items() if name != "_evaluator"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Potential.__init__(self, state["_paths"], **state["_settings"])
        for path, now, before in zip(self._paths, self._digests, state["_digests"]):
            if now != before:
                self.close()
                raise ValueError(f"{path} has changed since the original Potential read it")
        vars(self).update(state)


def _require_numpy() -> None:
    if importlib.util.find_spec("numpy") is None:
        raise ModuleNotFoundError(
            "cubridge.Potential needs NumPy.\nfix: pip install numpy", name="numpy"
        )


def _paths_of(first: ModelPath | Iterable[ModelPath], more: Sequence[ModelPath]) -> list[Path]:
    given = [first] if isinstance(first, (str, bytes, os.PathLike)) else first
    paths = [Path(os.fsdecode(path)) for path in (*given, *more)]
    if not paths:
        raise ValueError("a Potential needs at least one model file, and was given none")
    return paths


def _bits_of(precision: str | None, tf32: bool) -> int | None:
    if precision is not None and precision not in _BITS:
        raise ValueError(f"the precision is 'f32' or 'f64', and not {precision!r}")
    if tf32 and precision == "f64":
        raise ValueError("tf32 is a form of the precision 'f32', and 'f64' was asked for")
    return 32 if tf32 else _BITS.get(precision or "")


def _warn(texts: Iterable[str]) -> None:
    for text in texts:
        warnings.warn(text, RuntimeWarning, stacklevel=3)
