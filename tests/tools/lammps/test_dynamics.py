"""The water example, as it is shipped."""

import re
from pathlib import Path

import numpy as np
import pytest
from harness import LAMMPS, PLUGIN, launch

EXAMPLE = Path(__file__).parents[3] / "tools/lammps/example/water.in"


def simulate(folder: Path, model: Path, ranks: int, threads: str) -> tuple[str, np.ndarray]:
    """The trajectory, and rows of step, temperature, potential and total energy, and pressure."""
    values = {"model": model, "plugin": PLUGIN, "provider": "cpu", "side": "3", "steps": "100"}
    variables = [word for pair in values.items() for word in ("-var", *pair)]
    arguments = [LAMMPS / "lmp", "-in", EXAMPLE, *variables]
    run = launch(folder, arguments, ranks, CUBRIDGE_THREADS=threads)
    assert run.returncode == 0, run.stdout
    table = re.search(r"Press *\n(.*)\nLoop time", run.stdout, re.DOTALL)
    assert table, run.stdout
    return (folder / "water.dump").read_text(), np.loadtxt(table[1].splitlines())


@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_conserves_energy_and_repeats(tmp_path: Path, model: Path, ranks: int) -> None:
    trajectory, table = simulate(tmp_path, model, ranks, "1")
    assert trajectory.count("TIMESTEP") == 2
    exchanged = np.ptp(table[:, 2])
    assert exchanged > 0.1
    assert np.ptp(table[:, 3]) < 1e-3 * exchanged

    again, table_again = simulate(tmp_path, model, ranks, "2" if ranks == 1 else "1")
    assert again == trajectory
    assert np.array_equal(table_again, table)
