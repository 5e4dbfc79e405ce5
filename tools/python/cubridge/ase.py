"""A calculator for ASE.

    from cubridge.ase import Calculator

    atoms.calc = Calculator("model.pb")

It serves open, periodic and partly periodic Atoms.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Iterable, Mapping, Sequence

try:
    from ase.calculators import calculator as _ase
    from ase.stress import full_3x3_to_voigt_6_stress
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"cubridge.ase needs ASE: {error}.\nfix: pip install ase", name=error.name
    ) from None

from ._potential import Deviation, Potential, Prediction
from ._potential.potential import ModelPath

if TYPE_CHECKING:
    from ase import Atoms

__all__ = ["Calculator"]


class Calculator(_ase.Calculator):  # type: ignore[misc]
    """Takes a Potential, or what one is made from. The model's units must be angstrom and eV.

    An atom's symbol is the name of its type, unless `type_dict` maps symbols to the model's names
    or numbers. An ensemble gives its first model's results, and also get_deviation().
    """

    name = "cubridge"
    implemented_properties = ("energy", "free_energy", "energies", "forces", "stress", "stresses")

    def __init__(
        self,
        model: Potential | ModelPath | Iterable[ModelPath],
        *more_paths: ModelPath,
        type_dict: Mapping[str, int] | Mapping[str, str] | None = None,
        **options: Any,  # noqa: ANN401
    ) -> None:
        if not isinstance(model, Potential):
            model = Potential(model, *more_paths, **options)
        elif more_paths or options:
            raise TypeError("paths and options are for making a Potential, and one was given")
        if type_dict is None and not model.get_type_map():
            raise ValueError("the model has no names for its types, so give a type_dict")
        super().__init__()
        self.potential = model
        self._type_dict: dict[str, Any] | None = None if type_dict is None else dict(type_dict)
        self._deviation: Deviation | None = None

    def set(self, **parameters: object) -> dict[str, object]:
        """ASE's own would accept any parameter, and change nothing."""
        if parameters:
            raise TypeError(f"{', '.join(parameters)} cannot be set; make a new Calculator")
        return {}

    def get_deviation(self, atoms: Atoms | None = None) -> Deviation:
        """How far the models disagree on these atoms, or else on the last ones."""
        self.get_potential_energy(atoms)
        if self._deviation is None:
            raise _ase.PropertyNotImplementedError("a deviation needs several models")
        return self._deviation

    def calculate(
        self,
        atoms: Atoms | None = None,
        properties: Sequence[str] = ("energy",),
        system_changes: Sequence[str] = _ase.all_changes,
    ) -> None:
        super().calculate(atoms, properties, system_changes)
        self.results: dict[str, Any] = {}  # A failure must not leave the last atoms' results.
        atoms = self.atoms
        if atoms is None:
            raise ValueError("the calculator has no atoms yet, so pass some")
        has_volume = atoms.cell.rank == 3 and atoms.cell.volume > 0
        if not has_volume and {"stress", "stresses"} & set(properties):
            raise _ase.PropertyNotImplementedError("stress needs a cell that has a volume")
        atomic = bool({"energies", "stresses"} & set(properties))
        prediction = self.potential.compute(
            atoms.positions, self._types(atoms), atoms.cell.array, pbc=atoms.pbc, atomic=atomic
        )
        self.results = _results_of(prediction, atoms.cell.volume if has_volume else None)
        self._deviation = prediction.deviation

    def _types(self, atoms: Atoms) -> list[Any]:
        symbols: list[str] = atoms.get_chemical_symbols()
        if self._type_dict is None:
            return symbols
        missing = sorted(set(symbols) - set(self._type_dict))
        if missing:
            raise ValueError(f"type_dict has no entry for {', '.join(missing)}")
        return [self._type_dict[symbol] for symbol in symbols]


def _results_of(prediction: Prediction, volume: float | None) -> dict[str, Any]:
    results: dict[str, Any] = {
        "energy": float(prediction.energy),
        "free_energy": float(prediction.energy),
        "forces": prediction.forces,
        "energies": prediction.atom_energies,
    }
    for name, virial in (("stress", prediction.virial), ("stresses", prediction.atom_virials)):
        if volume and virial is not None:
            results[name] = full_3x3_to_voigt_6_stress(-virial / volume)
    return {name: value for name, value in results.items() if value is not None}
