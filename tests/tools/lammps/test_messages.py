"""What is refused, what is said once, and what each rank is given."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from harness import BUILD, LAMMPS, jittered_lattice, run_lammps
from small_model import write_doubtful_conversion, write_model

LATTICE = jittered_lattice()


@pytest.mark.parametrize(
    ("before", "words", "names", "message"),
    [
        ("", "", "", "name a model"),
        ("", "absent.dp", "", "absent.dp"),
        ("", "{} absent.pb", "", "absent.pb"),
        ("", "{} atomic other.dp", "", "'other.dp' looks like a model"),
        ("", "{} out_frq 10", "", "'out_frq' is neither a file nor a keyword"),
        ("", "{0} {0} out_freq -1", "", "'out_freq' takes a whole number that is not negative"),
        ("", "{0} {0} out_freq 2.5", "", "not '2.5'"),
        ("", "{0} {0} relative atomic", "", "'relative' takes a number"),
        ("", "{0} {0} relative_v nan", "", "'relative_v' takes a number"),
        ("", "{} fparam 1.2", "", "'fparam' is not supported"),
        ("", "{} precision f16", "", "takes f32 or f64"),
        ("", "{} provider", "", "'provider' needs a value"),
        ("", "{} provider absent", "", 'no provider "absent"'),
        ("", "{} graphs on", "", "'graphs' takes yes or no, not 'on'"),
        ("", "{} tf32 yes", "", "needs 'precision f32'"),
        ("", "{}", "O C", "no type 'C'; it has O H"),
        ("units lj", "{}", "", "'units lj' is not supported"),
        ("newton off", "{}", "", "needs 'newton on'"),
    ],
)
def test_refusals(
    tmp_path: Path, model: Path, before: str, words: str, names: str, message: str
) -> None:
    commands = f"pair_style cubridge {words.format(model)}\npair_coeff * * {names}"
    run = run_lammps(tmp_path, LATTICE, commands, before=before)
    assert run.returncode == 1
    assert message in run.stdout.partition("ERROR: Pair style cubridge: ")[2]


@pytest.mark.every_release
def test_one_ranks_failure_stops_all(tmp_path: Path, style: str) -> None:
    system = replace(LATTICE, positions=LATTICE.positions.copy())
    system.positions[-1] = system.positions[-2]
    run = run_lammps(tmp_path, system, style, ranks=2, before="processors 2 1 1")
    assert run.returncode == 1
    assert run.stdout.count("ERROR: Pair style cubridge: on rank 1: error[not-finite]") == 1
    assert "MPI_Abort" not in run.stdout


def test_truncation_is_reported_once(tmp_path: Path) -> None:
    model = write_model(tmp_path / "tight.yaml", sel=(2, 4))
    commands = f"pair_style cubridge {model}\npair_coeff * *\nrun 3"
    run = run_lammps(tmp_path, LATTICE, commands, ranks=2)
    assert run.returncode == 0, run.stdout
    (warning,) = run.stdout.split("WARNING: Pair style cubridge")[1:]
    assert "sel" in warning.splitlines()[0]


def test_a_model_files_warning_is_given_once(tmp_path: Path, model: Path) -> None:
    write_doubtful_conversion(tmp_path / "converted.yaml", model)
    commands = f"pair_style cubridge {model} converted.yaml converted.yaml\npair_coeff * *\nrun 3"
    run = run_lammps(tmp_path, LATTICE, commands, ranks=2)
    assert run.returncode == 0, run.stdout
    (warning,) = run.stdout.split("WARNING: Pair style cubridge: ")[1:]
    assert warning.startswith("the model converted.yaml: it was converted")


@pytest.mark.parametrize("ranks", [1, 2])
def test_ranks_share_the_cores(tmp_path: Path, style: str, ranks: int) -> None:
    threads = max(1, len(os.sched_getaffinity(0)) // ranks)
    run = run_lammps(tmp_path, LATTICE, style, ranks=ranks)
    assert f"provider cpu, threads {threads}\n" in run.stdout


def with_driver(folder: Path, behaviour: str) -> dict[str, str]:
    driver = shutil.copy(BUILD / "libcuda.so.1", folder)
    Path(f"{driver}.fake").write_text(behaviour)
    return {"CUBRIDGE_PROVIDER": "auto", "CUBRIDGE_DRIVER": str(driver)}


def test_falling_back_is_reported_once(tmp_path: Path, style: str) -> None:
    run = run_lammps(tmp_path, LATTICE, style, ranks=2, **with_driver(tmp_path, "init=100"))
    assert run.returncode == 0, run.stdout
    assert run.stdout.count("falling back to the CPU") == 1


@pytest.mark.parametrize(("pinned", "gpus"), [("", [0, 1, 2, 0]), ("2", [2, 2, 2, 2])])
def test_ranks_take_gpus_in_turn(tmp_path: Path, style: str, pinned: str, gpus: list) -> None:
    settings = with_driver(tmp_path, "gpus=90,90,90")
    settings |= {"CUBRIDGE_PROVIDER_PATH": str(BUILD), "CUBRIDGE_DEVICE": pinned}
    commands = style + "compute gpu all pe/atom\ndump gpus all custom 1 gpus proc c_gpu"
    run = run_lammps(tmp_path, LATTICE, commands, ranks=4, **settings)
    assert run.returncode == 0, run.stdout
    assert dict(np.loadtxt(tmp_path / "gpus", skiprows=9)) == dict(enumerate(gpus))


def test_an_older_provider_does_without_graphs(tmp_path: Path, model: Path) -> None:
    settings = with_driver(tmp_path, "gpus=90") | {"CUBRIDGE_PROVIDER_PATH": str(BUILD)}
    commands = f"pair_style cubridge {model} provider cuda13 graphs yes\npair_coeff * *"
    run = run_lammps(tmp_path, LATTICE, commands, **settings)
    assert run.returncode == 0, run.stdout
    assert "provider cuda13" in run.stdout


def test_an_older_provider_refuses_several_models(tmp_path: Path, model: Path) -> None:
    settings = with_driver(tmp_path, "gpus=90") | {"CUBRIDGE_PROVIDER_PATH": str(BUILD)}
    commands = f"pair_style cubridge {model} {model} provider cuda13"
    run = run_lammps(tmp_path, LATTICE, commands, **settings)
    assert run.returncode == 1
    assert "error[capability-missing]" in run.stdout


def test_partitions_take_gpus_in_turn(tmp_path: Path, style: str) -> None:
    settings = with_driver(tmp_path, "gpus=90,90") | {"CUBRIDGE_PROVIDER_PATH": str(BUILD)}
    program = (LAMMPS / "lmp", "-in", "in", "-partition", "2x1")
    run_lammps(tmp_path, LATTICE, style, ranks=2, program=program, **settings)
    for partition in range(2):
        assert f"GPU {partition} (" in (tmp_path / f"screen.{partition}").read_text()
