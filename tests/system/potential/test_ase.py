"""The calculator, against ASE's own finite differences, and under its filters and optimisers."""

import copy
from pathlib import Path

import ase.io
import cubridge
import numpy as np
import pytest
import yaml
from ase import Atoms
from ase.build import bulk
from ase.calculators.calculator import PropertyNotImplementedError
from ase.calculators.fd import calculate_numerical_forces, calculate_numerical_stress
from ase.filters import FrechetCellFilter
from ase.optimize import BFGS, LBFGS
from cubridge import Potential
from cubridge.ase import Calculator
from numpy.testing import assert_allclose, assert_array_equal
from water import Water


@pytest.fixture
def atoms(potential: Potential, box: Water) -> Atoms:
    return Atoms(
        "OHH" * 8, box.coordinates, cell=box.cell, pbc=True, calculator=Calculator(potential)
    )


@pytest.mark.parametrize("pbc", [True, False, (True, True, False), (False, True, False)])
def test_forces_and_stress_match_finite_differences(atoms: Atoms, box: Water, pbc: object) -> None:
    atoms.pbc = pbc
    assert atoms.get_potential_energy() == atoms.calc.potential.compute(*box, pbc=pbc).energy
    assert_allclose(atoms.get_forces(), calculate_numerical_forces(atoms, 1e-5), atol=1e-6)
    stress = atoms.get_stress()
    assert np.diff(np.sort(np.abs(stress))).min() > 1e-7  # so another order would show
    assert_allclose(stress, calculate_numerical_stress(atoms, 1e-5), atol=1e-8)


def test_the_atoms_values_add_up(atoms: Atoms) -> None:
    energy = atoms.get_potential_energy()
    assert atoms.get_potential_energy(force_consistent=True) == energy
    assert_allclose(atoms.get_potential_energies().sum(), energy)
    assert_allclose(atoms.get_stresses().sum(axis=0), atoms.get_stress(), atol=1e-11)


@pytest.mark.parametrize("pbc", [(False, False, False), (True, True, False), (False, False, True)])
def test_with_no_volume_there_is_all_but_stress(atoms: Atoms, pbc: tuple[bool, ...]) -> None:
    atoms.pbc = pbc
    expected = atoms.get_forces()
    atoms.cell = atoms.cell.array * np.reshape(pbc, (3, 1))
    assert_array_equal(atoms.get_forces(), expected)
    with pytest.raises(PropertyNotImplementedError, match="volume"):
        atoms.get_stress()


def test_a_crystal_and_its_cell_relax(potential: Potential, tmp_path: Path) -> None:
    """A scan of this model's energy over the lattice constant has its minimum near 3.6."""
    crystal = bulk("OH", "cesiumchloride", a=2.8)
    crystal.rattle(0.02)
    crystal.calc = Calculator(potential)
    path = str(tmp_path / "relax.traj")
    with BFGS(FrechetCellFilter(crystal), logfile=None, trajectory=path) as optimiser:
        assert optimiser.run(fmax=1e-3, steps=100)
    assert_allclose(crystal.cell.lengths(), 3.6, atol=0.1)
    assert ase.io.read(path).get_potential_energy() == crystal.get_potential_energy()


def test_a_molecule_relaxes(atoms: Atoms, models: list[Path]) -> None:
    molecule = Atoms("OHH", atoms.positions[:3], calculator=Calculator(models[0]))
    assert np.abs(molecule.get_forces()).max() > 0.01
    assert LBFGS(molecule, logfile=None).run(fmax=1e-4, steps=200)


def test_a_failure_leaves_no_stale_results(atoms: Atoms) -> None:
    atoms.get_forces()
    atoms.symbols[0] = "C"
    for _ in range(2):
        with pytest.raises(ValueError, match="no type 'C'; it has O, H"):
            atoms.get_forces()
    atoms.symbols[0] = "O"
    atoms.positions[0] = np.nan
    with pytest.raises(cubridge.Error, match="not-finite"):
        atoms.get_forces()


def test_type_dict_maps_symbols(atoms: Atoms, potential: Potential) -> None:
    other = Atoms("SFF" * 8, atoms.positions, cell=atoms.cell, pbc=True)
    for type_dict in ({"S": 0, "F": 1}, {"S": "O", "F": "H"}):
        other.calc = Calculator(potential, type_dict=type_dict)
        assert_array_equal(other.get_forces(), atoms.get_forces())
    with pytest.raises(ValueError, match="no entry for H, O"):
        other.calc.get_forces(atoms)


def test_a_model_with_no_names_needs_numbers(
    atoms: Atoms, models: list[Path], tmp_path: Path
) -> None:
    tree = yaml.safe_load(models[0].read_text())
    del tree["model"]["type_map"]
    (tmp_path / "model.yaml").write_text(yaml.safe_dump(tree))
    nameless = Potential(tmp_path / "model.yaml")
    with pytest.raises(ValueError, match="give a type_dict"):
        Calculator(nameless)
    with pytest.raises(ValueError, match="give their numbers"):
        nameless.compute(atoms.positions, atoms.symbols)
    forces = Calculator(nameless, type_dict={"O": 0, "H": 1}).get_forces(atoms)
    assert_array_equal(forces, atoms.get_forces())


def test_an_ensemble_gives_its_deviation(atoms: Atoms, models: list[Path], box: Water) -> None:
    ensemble = Calculator(*models)
    assert_array_equal(ensemble.get_forces(atoms), atoms.get_forces())
    before = ensemble.get_deviation().max_force
    assert before == Potential(models).compute(*box).deviation.max_force
    atoms.rattle(0.05)
    assert ensemble.get_deviation(atoms).max_force != before
    with pytest.raises(PropertyNotImplementedError, match="several models"):
        atoms.calc.get_deviation(atoms)


def test_options_are_used_or_refused(models: list[Path], potential: Potential) -> None:
    assert Calculator(model=models[0], precision="f32").potential.precision == "f32"
    with pytest.raises(TypeError, match="one was given"):
        Calculator(potential, precision="f32")
    with pytest.raises(TypeError, match="precision cannot be set"):
        Calculator(potential).set(precision="f32")


def test_a_deep_copy_computes_on_its_own(atoms: Atoms) -> None:
    other = copy.deepcopy(atoms)
    assert other.calc.potential is not atoms.calc.potential
    assert_array_equal(other.get_forces(), atoms.get_forces())
