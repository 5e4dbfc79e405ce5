"""What a Potential computes, against finite differences, cumd, NumPy and DeePMD-kit's results."""

import os
import subprocess
import sys
from dataclasses import astuple
from itertools import product
from pathlib import Path

import h5py
import numpy as np
import pytest
from cubridge import Potential
from dp_file import write_dp
from numpy.testing import assert_allclose, assert_array_equal
from small_model import RCUT
from water import Water, waters

FROZEN = Path(__file__).resolve().parents[2] / "tools/formats/deepmd/frozen"
STEP = 1e-5
OUTPUTS = ("energy", "force", "virial", "atom_energy", "atom_virial")
PARTLY = [flags for flags in product((False, True), repeat=3) if 0 < sum(flags) < 3]


def test_the_forces_and_the_virial_are_the_energys_slopes(potential: Potential, box: Water) -> None:
    x, types, cell = box
    result = potential.compute(*box)
    moves = STEP * np.eye(x.size).reshape(-1, *x.shape)
    ahead, behind = (potential.compute(x + way * moves, types, cell).energy for way in (1, -1))
    assert np.abs(result.forces).max() > 0.01
    assert_allclose(result.forces.ravel(), (behind - ahead) / (2 * STEP), atol=1e-6)

    strains = (np.eye(3) + way * STEP * np.eye(9).reshape(9, 3, 3) for way in (1, -1))
    ahead, behind = (potential.compute(x @ each, types, cell @ each).energy for each in strains)
    assert_allclose(result.virial.ravel(), (behind - ahead) / (2 * STEP), atol=1e-6)


def test_the_atoms_values_add_up(potential: Potential, box: Water) -> None:
    result = potential.compute(*box, atomic=True)
    assert isinstance(result.energy, float)
    assert (result.atom_energies.shape, result.atom_virials.shape) == ((24,), (24, 3, 3))
    assert_allclose(result.atom_energies.sum(), result.energy)
    assert_allclose(result.atom_virials.sum(axis=0), result.virial, atol=1e-9)
    assert astuple(potential.compute(*box))[3:] == (None,) * 6


def test_a_frame_has_the_same_bits_alone_and_among_others(potential: Potential) -> None:
    x, types, cells = waters(3)
    together = potential.compute(x, types, cells, atomic=True)
    assert len(set(together.energy)) == 3
    for frame in range(3):
        alone = potential.compute(x[frame], types, cells[frame], atomic=True)
        for many, one in zip(astuple(together)[:5], astuple(alone)[:5], strict=True):
            assert_array_equal(many[frame], one)


def test_the_installed_cumd_gives_the_same_bits(models: list[Path], tmp_path: Path) -> None:
    x, types, cells = waters(2)
    np.savetxt(tmp_path / "type.raw", types, fmt="%d")
    np.savetxt(tmp_path / "coord.raw", x.reshape(2, -1))
    np.savetxt(tmp_path / "box.raw", cells.reshape(2, -1))
    cumd = Path(sys.executable).with_name("cumd")
    subprocess.run([cumd, "infer", models[0], tmp_path, "--out", tmp_path / "out"], check=True)

    results = Potential(models[0]).eval(x.reshape(2, -1), cells.reshape(2, 9), types, atomic=True)
    shapes = [(2, 1), (2, 24, 3), (2, 9), (2, 24, 1), (2, 24, 9)]
    assert [result.shape for result in results] == shapes
    for name, result in zip(OUTPUTS, results, strict=True):
        assert_array_equal(result.ravel(), np.load(tmp_path / f"out/{name}.npy").ravel())


def test_eval_takes_each_of_deepmds_shapes(potential: Potential, box: Water) -> None:
    x, types, cell = box
    expected = potential.compute(*box).forces[np.newaxis]
    for coords, cells in product(((-1,), (1, -1), (-1, 3), (1, -1, 3)), repeat=2):
        energy, force, virial = potential.eval(x.reshape(coords), cell.reshape(cells), list(types))
        assert (energy.shape, virial.shape) == ((1, 1), (1, 9))
        assert_array_equal(force, expected)
    assert potential.eval(x, None, types)[0] == potential.compute(x, types).energy


@pytest.mark.parametrize("pbc", PARTLY)
def test_slabs_and_wires_match_copies_in_open_space(
    potential: Potential, box: Water, pbc: tuple[bool, ...]
) -> None:
    """The middle copy sees all that it would in the endless system. The cell is tilted in space."""
    turn = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0]
    x, types, cell = box.coordinates @ turn - 40, box.types, box.cell @ turn
    shifts = np.array(list(product(*([0, -2, -1, 1, 2] if flag else [0] for flag in pbc)))) @ cell
    copies = (shifts[:, np.newaxis] + x).reshape(-1, 3)
    expected = potential.compute(copies, np.tile(types, len(shifts)), atomic=True)

    for vectors in (cell, cell * np.reshape(pbc, (3, 1))):
        result = potential.compute(x, types, vectors, pbc=pbc, atomic=True)
        assert_allclose(result.atom_energies, expected.atom_energies[:24], atol=1e-10)
        assert_allclose(result.forces, expected.forces[:24], atol=1e-9)
        assert_allclose(result.virial, expected.atom_virials[:24].sum(axis=0), atol=1e-9)
    assert abs(result.energy - potential.compute(x, types, cell).energy) > 1e-3


def test_each_frame_of_a_slab_gets_its_own_vacuum(potential: Potential, box: Water) -> None:
    x, types, cell = box
    frames = np.array([x, x])
    frames[1, 0, 2] += np.ptp(x[:, 2]) + 2 * RCUT  # the first frame's vacuum would wrap it back
    result = potential.compute(frames, types, cell, pbc=(True, True, False))
    assert_array_equal(cell, box.cell)
    assert np.abs(result.forces[0, 0]).max() > 1e-3
    assert_array_equal(result.forces[1, 0], 0)


def test_a_cell_that_is_not_periodic_is_ignored(potential: Potential, box: Water) -> None:
    energy = potential.compute(*box, pbc=False).energy
    assert energy == potential.compute(*box[:2]).energy != potential.compute(*box).energy


def test_an_atom_of_a_negative_type_is_left_out(potential: Potential, box: Water) -> None:
    x, types, cell = box
    types[0], x[0] = -(2**32), np.nan
    result = potential.compute(x, types, cell, pbc=(True, False, False))
    rest = potential.compute(x[1:], types[1:], cell, pbc=(True, False, False))
    assert_array_equal(result.forces[0], 0)
    assert_allclose(result.forces[1:], rest.forces, atol=1e-12)


def test_no_atoms_and_no_frames(models: list[Path], box: Water) -> None:
    ensemble = Potential(models)
    result = ensemble.compute(np.empty((0, 3)), [], box.cell, pbc=(True, False, True))
    assert (result.energy, result.forces.shape, result.deviation.max_force) == (0, (0, 3), 0)
    result = ensemble.compute(np.empty((0, 24, 3)), box.types, box.cell)
    assert (result.forces.shape, result.deviation.max_force.shape) == ((0, 24, 3), (0,))


@pytest.mark.parametrize(("relative", "relative_v"), [(None, None), (0.1, None), (0, 0.05)])
def test_an_ensembles_deviation(
    models: list[Path], relative: float | None, relative_v: float | None
) -> None:
    frames = waters(2)
    result = Potential(*models).compute(*frames, relative=relative, relative_v=relative_v)
    alone = [astuple(Potential(model).compute(*frames))[:3] for model in models]
    energies, forces, virials = (np.stack(each, axis=1) for each in zip(*alone, strict=True))
    for found, expected in zip(astuple(result)[5:8], (energies, forces, virials), strict=True):
        assert_array_equal(found, expected)
    assert_array_equal(result.forces, forces[:, 0])

    of_atoms = np.linalg.norm(forces.std(axis=1), axis=-1)
    if relative is not None:
        of_atoms /= np.linalg.norm(forces.mean(axis=1), axis=-1) + relative
    virials = virials.reshape(2, 3, 9) / 24
    of_virial = virials.std(axis=1)
    if relative_v is not None:
        of_virial /= np.abs(virials.mean(axis=1)) + relative_v
    expected = [of_virial.max(1), of_virial.min(1), np.sqrt((of_virial**2).mean(1))]
    expected += [of_atoms.max(1), of_atoms.min(1), of_atoms.mean(1), energies.std(1) / 24, of_atoms]
    for found, wanted in zip(astuple(result.deviation), expected, strict=True):
        assert_allclose(found, wanted, rtol=1e-10)


def test_precisions(models: list[Path], potential: Potential, box: Water) -> None:
    single = Potential(models[0], precision="f32")
    assert (potential.precision, single.precision) == ("f64", "f32")
    assert Potential(models[0], tf32=True).precision == "f32"
    error = np.abs(single.compute(*box).forces - potential.compute(*box).forces).max()
    assert 1e-9 < error < 1e-3


def test_graphs_keep_the_bits(models: list[Path], potential: Potential, box: Water) -> None:
    replaying, expected = Potential(models[0], graphs=True), potential.compute(*box).forces
    for _ in range(5):
        assert_array_equal(replaying.compute(*box).forces, expected)


@pytest.mark.parametrize("compression", [None, "gzip"])
def test_a_dp_file_is_read_while_h5py_has_it_open(
    models: list[Path], potential: Potential, box: Water, tmp_path: Path, compression: str
) -> None:
    path = write_dp(models[0], tmp_path / "model.dp", compression)
    with h5py.File(path) as file:
        assert_array_equal(Potential(path).compute(*box).forces, potential.compute(*box).forces)
        assert file["variable_0000"][...].size > 0


@pytest.mark.parametrize(
    ("name", "types", "energy", "force"),
    [
        ("two_sides", "OHHOOH", -263.5420646182507, -2067.424077431),
        ("compressed", "OHHCOC", -433.32837748538026, -3.177343437098e-4),
    ],
)
def test_a_frozen_model_is_read(name: str, types: str, energy: float, force: float) -> None:
    """The numbers are DeePMD-kit's own, as in the reader's test."""
    x = [[0, 0, 0], [1, 0.25, 0], [0, 1, 0.5], [3.5, 2, 1], [3.75, 2.125, 1.125], [2, 3.5, 4]]
    cell = [[5, 0, 0], [1, 5, 0], [0, 0, 6]]
    result = Potential(FROZEN / f"{name}.pb").compute(x, list(types), cell)
    assert_allclose([result.energy, result.forces[3, 0]], [energy, force], rtol=1e-8)


def test_frozen_models_match_deepmd_kit() -> None:
    """The folder has frozen/{models/NAME.pb, expected/NAME/SYSTEM} and deep-potential/systems."""
    if "CUBRIDGE_TEST_DATA" not in os.environ:
        pytest.skip("CUBRIDGE_TEST_DATA names no folder of DeePMD-kit's results")
    data = Path(os.environ["CUBRIDGE_TEST_DATA"])
    cases = sorted(data.glob("frozen/expected/*/*"))
    assert cases
    for case in cases:
        model = Potential(data / f"frozen/models/{case.parent.name}.pb")
        system = data / "deep-potential/systems" / case.name
        names = np.loadtxt(system / "type_map.raw", dtype=str)
        types = names[np.loadtxt(system / "type.raw", dtype=int)]
        cells = None if (system / "nopbc").exists() else np.load(system / "set.000/box.npy")
        results = model.eval(np.load(system / "set.000/coord.npy"), cells, types, atomic=True)
        limit = 1e-8 if model.precision == "f64" else 1e-4
        for name, found in zip(OUTPUTS, results, strict=True):
            expected = np.load(case / f"{name}.npy").ravel()
            error = np.linalg.norm(found.ravel() - expected) / np.linalg.norm(expected)
            assert error <= limit, case
