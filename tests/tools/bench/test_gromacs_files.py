"""What GROMACS is given, and what is read back from it."""

import io
import math
import struct

import pytest
from mdpeers.gromacs_files import coordinates, first_forces, parse_log, potential_energy
from mdpeers.model import Model, State, tile_state
from mdpeers.topology import write_topology
from mdpeers.work import BenchError, complaint

LOG = """\
PP task will update and constrain coordinates on the GPU
        LJ (SR)  Disper. corr.      Potential
    8.10393e+04   -1.01512e+04   -1.05760e+06
step 400: resetting all time and cycle counters
 MD Graph                  1   12       1980       0.020          0.500   2.7
Performance:     1728.000        0.014        0.100        235.580
"""
OXYGEN, HYDROGEN, CARBON = (16, -0.8, 0.3, 0.6), (1, 0.4, 1, 0), (12, -0.1, 0.34, 0.4)


def small_model() -> Model:
    """A water, a chain H-C-C-C whose hydrogen is listed last, and another water."""
    water = [OXYGEN, HYDROGEN, HYDROGEN]
    rigid = [
        ((first + i, first + j), (length,))
        for first in (0, 7)
        for i, j, length in ((1, 0, 0.1), (2, 0, 0.1), (1, 2, 0.15))
    ]
    excluded = [(atoms, (0, 1, 0)) for atoms, _ in rigid]
    terms = {
        "constraints": [*rigid, ((6, 3), (0.11,))],
        "bonds": [((3, 4), (0.15, 2000)), ((4, 5), (0.15, 2000))],
        "angles": [((3, 4, 5), (math.pi / 2, 300))],
        "torsions": [((6, 3, 4, 5), (3, math.pi, 0.7))],
        "exceptions": [*excluded, ((3, 4), (0, 1, 0)), ((6, 5), (-0.02, 0.3, 0.1))],
    }
    return Model([*water, CARBON, CARBON, CARBON, HYDROGEN, *water], terms)


def rows(text: str, section: str) -> list[str]:
    return text.split(f"[ {section} ]\n")[-1].split("\n\n")[0].splitlines()


def test_equal_molecules_share_a_type_and_water_settles() -> None:
    text = write_topology(small_model(), copies=3).text
    assert rows(text, "molecules") == ["M0 6", "M1 3"]
    assert rows(text, "settles") == ["1 1 0.1 0.15"]


def test_hydrogens_follow_their_heavy_atoms_in_every_copy() -> None:
    waters, chain = [0, 1, 2, 7, 8, 9], [3, 6, 4, 5]
    expected = [at + atom for atoms in (waters, chain) for at in (0, 10) for atom in atoms]
    assert write_topology(small_model(), copies=2).order == expected


def test_terms_have_gromacs_s_numbering_and_units() -> None:
    text = write_topology(small_model()).text
    assert rows(text, "defaults") == ["1 2 no 1 0.5"]
    assert rows(text, "constraints") == ["1 2 1 0.11"]
    assert rows(text, "angles") == ["1 3 4 1 90 300"]
    assert rows(text, "dihedrals") == ["2 1 3 4 9 180 0.7 3"]
    assert rows(text, "pairs") == ["2 4 1 0.3 0.1"]
    assert rows(text, "exclusions") == ["1 3", "2 4"]


def test_pairs_with_different_charge_scales_are_refused() -> None:
    model = small_model()
    model.terms["exceptions"].append(((3, 5), (0.01, 0.3, 0.1)))
    with pytest.raises(BenchError, match="one factor"):
        write_topology(model)


def test_a_skewed_box_is_tiled_along_its_edges() -> None:
    cell = State([(2, 0, 0), (1, 3, 0), (-1, 0.5, 4)], [(0.1, 0.2, 0.3)], [(7, 8, 9)])
    *_, moved, _, box = coordinates(tile_state(cell, (1, 2, 1)), [1, 0]).splitlines()
    assert [float(x) for x in moved[20:].split()] == [1.1, 3.2, 0.3, 7, 8, 9]
    assert [float(x) for x in box.split()] == [2, 6, 4, 0, 0, 2, 0, -1, 0.5]


def test_the_log_gives_the_time_and_what_ran() -> None:
    log = parse_log(LOG, last_step=2400)
    assert log.seconds_per_step == pytest.approx(100e-6)
    assert (log.steps, log.gpu_resident, log.graphs_ran) == (2000, True, True)
    assert potential_energy(LOG) == -1.0576e6
    other = parse_log(LOG.replace("the GPU", "the CPU").replace("MD Graph", "Force"), 2400)
    assert (other.gpu_resident, other.graphs_ran) == (False, False)


@pytest.mark.parametrize("word", ["Performance", "resetting"])
def test_an_incomplete_log_is_refused(word: str) -> None:
    with pytest.raises(BenchError, match="does not give"):
        parse_log(LOG.replace(word, ""), 2400)


def test_forces_are_found_after_the_box() -> None:
    sizes = (0, 0, 36, 0, 0, 0, 0, 0, 0, 12)
    header = struct.pack(">3i12s13i2f", 1993, 13, 12, b"GMX_trn_file", *sizes, 1, 0, 0, 0, 0)
    forces = struct.pack(">3f", 1, 2, 3)
    assert first_forces(io.BytesIO(header + bytes(36) + forces)) == (forces, ">f4")


def test_a_fatal_error_is_reduced_to_its_cause() -> None:
    output = "Program: gmx\n\nFatal error:\nThe box is\ntoo small\n\nFor more information, see\n---"
    assert complaint(output) == "The box is too small"
