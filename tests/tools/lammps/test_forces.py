"""One evaluation, with every total and per-atom value compared with `cumd infer`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from harness import (
    BUILD,
    Result,
    System,
    assert_same,
    jittered_lattice,
    read_lammps,
    run_cumd,
    run_lammps,
)

LATTICE = jittered_lattice()


def evaluate(folder: Path, system: System, commands: str, **options: object) -> Result:
    run = run_lammps(folder, system, commands, **options)
    assert run.returncode == 0, run.stdout
    return read_lammps(folder, system)


@pytest.mark.every_release
@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_agrees_with_cumd(tmp_path: Path, style: str, expected: Result, ranks: int) -> None:
    assert_same(evaluate(tmp_path, LATTICE, style, ranks=ranks), expected)


def test_pressure_is_the_slope_of_the_energy(tmp_path: Path, style: str, model: Path) -> None:
    def energy(stretch: float) -> float:
        system = System(LATTICE.positions * stretch, LATTICE.types, LATTICE.cell * stretch)
        return run_cumd(tmp_path, system, model).energy

    slope = (energy(1 + 1e-5) - energy(1 - 1e-5)) / 2e-5
    virial = evaluate(tmp_path, LATTICE, style, ranks=2).virial
    assert np.trace(virial) == pytest.approx(-slope, rel=1e-6)


def test_built_in(tmp_path: Path, style: str, expected: Result) -> None:
    found = evaluate(tmp_path, LATTICE, style, program=(BUILD / "built_in",), plugin=None)
    assert_same(found, expected)


def test_type_names_and_deviation_keywords(tmp_path: Path, model: Path, expected: Result) -> None:
    commands = f"""pair_style cubridge {model} out_file md.out out_freq ten atomic relative 1.0
        pair_coeff * * H O"""
    assert_same(evaluate(tmp_path, replace(LATTICE, types=1 - LATTICE.types), commands), expected)
    assert not (tmp_path / "md.out").exists()


def test_single_precision(tmp_path: Path, model: Path, expected: Result) -> None:
    commands = f"pair_style cubridge {model} precision f32 tf32 yes\npair_coeff * *"
    found = evaluate(tmp_path, LATTICE, commands)
    assert_same(found, expected, error=1e-4)
    assert np.abs(found.force - expected.force).max() > 1e-10


def test_nano_units(tmp_path: Path, style: str, expected: Result) -> None:
    system = System(LATTICE.positions / 10, LATTICE.types, LATTICE.cell / 10)
    run = run_lammps(tmp_path, system, style, before="units nano")
    assert run.returncode == 0, run.stdout
    found = read_lammps(tmp_path, system, pressure_unit=1)
    assert_same(replace(found, force=found.force / 10), expected, factor=160.21765, error=1e-6)


def test_fix_adapt(tmp_path: Path, style: str, expected: Result) -> None:
    commands = style + "variable half equal 0.5\nfix 1 all adapt 1 pair cubridge scale * * v_half"
    assert_same(evaluate(tmp_path, LATTICE, commands), expected, factor=0.5)


def test_ranks_without_atoms(tmp_path: Path, style: str, model: Path) -> None:
    slab = replace(LATTICE, cell=LATTICE.cell * [[8], [1], [1]])
    found = evaluate(tmp_path, slab, style, ranks=4, before="processors 4 1 1")
    assert_same(found, run_cumd(tmp_path, slab, model))


def apart(folder: Path, system: System, model: Path, parts: list[np.ndarray]) -> Result:
    """The sum for parts that do not see each other. Atoms in none get zeros."""
    count = len(system.types)
    total = Result(0, *(np.zeros(shape) for shape in [(count, 3), count, (3, 3), (count, 3, 3)]))
    for part in parts:
        one = run_cumd(
            folder, System(system.positions[part], system.types[part], system.cell), model
        )
        total.energy += one.energy
        total.virial += one.virial
        for name in ("force", "atom_energy", "atom_virial"):
            getattr(total, name)[part] = getattr(one, name)
    return total


@pytest.mark.parametrize(
    "commands",
    [
        "pair_style cubridge {}\npair_coeff * * O H NULL",
        "pair_style cubridge {}\npair_coeff * *",
        "pair_style hybrid cubridge {} zero 5\npair_coeff * * cubridge O H NULL\n"
        "pair_coeff 3 3 zero",
    ],
)
def test_unmapped_type(tmp_path: Path, model: Path, commands: str) -> None:
    system = replace(LATTICE, types=np.where(np.arange(60) % 7 == 0, 2, LATTICE.types))
    found = evaluate(tmp_path, system, commands.format(model))
    assert_same(found, apart(tmp_path, system, model, [system.types < 2]))


@pytest.mark.parametrize(
    "commands",
    [
        "pair_style cubridge {}\npair_coeff * *\nrun 0\nneigh_modify exclude type 1 2",
        "pair_style hybrid cubridge {} zero 3\npair_coeff * * cubridge\npair_coeff 1 2 zero",
    ],
)
def test_pairs_that_lammps_leaves_out(tmp_path: Path, model: Path, commands: str) -> None:
    found = evaluate(tmp_path, LATTICE, commands.format(model), ranks=2)
    assert_same(found, apart(tmp_path, LATTICE, model, [LATTICE.types == 0, LATTICE.types == 1]))


@pytest.mark.parametrize(("weight", "parts"), [(0, [[0, 1], [2]]), (0.5, [[0, 1, 2]])])
def test_special_bonds(tmp_path: Path, style: str, model: Path, weight: float, parts: list) -> None:
    positions = np.array([[5, 5, 5], [6, 5.2, 5], [5.3, 6.1, 5.4]])
    system = System(positions, np.array([0, 1, 1]), 20 * np.eye(3))
    commands = style + f"bond_style zero\nbond_coeff *\nspecial_bonds lj/coul {weight} 1 1"
    found = evaluate(tmp_path, system, commands, before="atom_style bond", bonds=[(0, 2), (1, 2)])
    assert_same(found, apart(tmp_path, system, model, parts))


@pytest.mark.every_release
def test_overlay_adds(tmp_path: Path, model: Path, expected: Result) -> None:
    other = evaluate(tmp_path, LATTICE, "pair_style lj/cut 5\npair_coeff * * 0.01 1.5")
    commands = f"""pair_style hybrid/overlay cubridge {model} lj/cut 5
        pair_coeff * * cubridge O H
        pair_coeff * * lj/cut 0.01 1.5"""
    both = Result(**{name: value + getattr(other, name) for name, value in vars(expected).items()})
    assert_same(evaluate(tmp_path, LATTICE, commands, ranks=2), both)


def test_kspace_adds_only_its_own_part(tmp_path: Path, style: str, expected: Result) -> None:
    charges = "set type 1 charge -0.8\nset type 2 charge 0.4\n"
    ewald = "kspace_style ewald 1e-4\nkspace_modify gewald 0.45"
    column = "fix charges all property/atom q ghost yes"
    run = run_lammps(tmp_path, LATTICE, "\n".join([column, style + charges + ewald]))
    assert run.returncode == 0, run.stdout
    found = read_lammps(tmp_path, LATTICE)
    np.testing.assert_allclose(found.virial, expected.virial, atol=1e-9)  # the pair style's alone
    assert abs(found.energy - expected.energy) > 1


def test_gcmc_gets_its_exclusions(tmp_path: Path, style: str) -> None:
    commands = style + "fix 1 all gcmc 1 20 0 2 7 300 -50 0.1 full_energy\nrun 2\nunfix 1"
    run = run_lammps(tmp_path, LATTICE, commands)
    assert run.returncode == 0, run.stdout
    assert len(read_lammps(tmp_path, LATTICE).force) < len(LATTICE.types)
