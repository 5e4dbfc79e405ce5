from pathlib import Path

import pytest
from harness import Result, jittered_lattice, run_cumd
from small_model import write_model


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "every_release: runs on the older releases of LAMMPS too")


@pytest.fixture(scope="session")
def model(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return write_model(tmp_path_factory.mktemp("model") / "small.yaml")


@pytest.fixture(scope="session")
def models(model: Path) -> list[Path]:
    return [model, *(write_model(model.with_name(f"{seed}.yaml"), seed=seed) for seed in (2, 3, 4))]


@pytest.fixture(scope="session")
def style(model: Path) -> str:
    return f"pair_style cubridge {model}\npair_coeff * *\n"


@pytest.fixture(scope="session")
def expected(model: Path) -> Result:
    return run_cumd(model.parent, jittered_lattice(), model)
