"""The deviation file, against the one that DeePMD-kit's `pair_style deepmd` wrote.

TEST_DEVIATION names a folder with inputs `in.NAME` for that style, the models and data that they
read, and each one's result in `expected/NAME/model_devi.out`.
"""

import os
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from harness import LAMMPS, PLUGIN, launch

REFERENCE = os.environ.get("TEST_DEVIATION")


def layout(path: Path) -> str:
    return re.sub(r"\d\.\d{6}e[+-]\d\d", "NUMBER", path.read_text())


@pytest.mark.every_release
@pytest.mark.skipif(not REFERENCE, reason="TEST_DEVIATION names no folder of DeePMD-kit's results")
@pytest.mark.parametrize("ranks", [1, 2])
def test_agrees_with_deepmd_kit(tmp_path: Path, ranks: int) -> None:
    for file in filter(Path.is_file, Path(REFERENCE).iterdir()):
        shutil.copyfile(file, tmp_path / file.name)
    results = sorted(Path(REFERENCE).glob("expected/*/model_devi.out"))
    assert results
    for expected in results:
        commands = (tmp_path / f"in.{expected.parent.name}").read_text()
        commands = commands.replace("pair_style deepmd", "pair_style cubridge")
        (tmp_path / "in").write_text(f"plugin load {PLUGIN}\n{commands}")
        run = launch(tmp_path, [LAMMPS / "lmp", "-in", "in"], ranks)
        assert run.returncode == 0, run.stdout
        found = tmp_path / "model_devi.out"
        assert layout(found) == layout(expected)
        np.testing.assert_allclose(np.loadtxt(found), np.loadtxt(expected), rtol=1e-6)
