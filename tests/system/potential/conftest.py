"""Small models of random weights, and a box of water. A stray warning of ours fails a test."""

import os
from pathlib import Path

import cubridge
import pytest
from small_model import write_model
from water import Water, water

os.environ.setdefault("CUBRIDGE_PROVIDER", "cpu")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("filterwarnings", r"error:warning\[:RuntimeWarning")


@pytest.fixture(scope="session")
def models(tmp_path_factory: pytest.TempPathFactory) -> list[Path]:
    folder = tmp_path_factory.mktemp("models")
    return [write_model(folder / f"m{seed}.yaml", seed=seed) for seed in range(3)]


@pytest.fixture(scope="session")
def potential(models: list[Path]) -> cubridge.Potential:
    return cubridge.Potential(models[0])


@pytest.fixture
def box() -> Water:
    return water()
