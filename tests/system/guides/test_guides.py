"""Follows each guide in docs/guides to the letter, on a fresh machine."""

import os
import tempfile
from pathlib import Path

import pytest
from guide import follow, read_steps
from machine import container

CHECKOUT = Path(__file__).resolve().parents[3]
SETUP = CHECKOUT / "docs/guides/README.md"
GUIDES = sorted(set(SETUP.parent.glob("*.md")) - {SETUP})


def test_the_index_lists_every_guide() -> None:
    assert GUIDES
    assert [guide.name for guide in GUIDES if f"({guide.name})" not in SETUP.read_text()] == []


@pytest.mark.parametrize("guide", GUIDES, ids=lambda guide: guide.stem)
def test_the_guide_shows_what_happens(guide: Path) -> None:
    setup, steps = (
        read_steps(SETUP.read_text(), SETUP.name),
        read_steps(guide.read_text(), guide.name),
    )
    assert steps
    prefix, wheels = Path(os.environ["TEST_PREFIX"]), Path(os.environ["TEST_WHEELS"])
    with tempfile.TemporaryDirectory() as scratch:  # not tmp_path, which would keep the wheels
        faults = follow(setup + steps, container(CHECKOUT, prefix, wheels, Path(scratch)))
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)
