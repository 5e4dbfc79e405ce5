"""What a protocol and the option --try mean for each code."""

import argparse

import pytest
from mdpeers.cases import ALONE, CASES, DEFAULT_CASES, GROMACS, OPENMM
from mdpeers.choices import narrow, parse_choice
from mdpeers.gromacs_files import run_parameters


def parameters(nstpcouple: int) -> dict[str, str]:
    lines = run_parameters((56, 56, 56), nstpcouple).splitlines()
    pairs = dict(line.split(" = ") for line in lines)
    assert len(pairs) == len(lines)  # grompp refuses a name that is given twice
    return pairs


def test_a_protocol_shares_its_system_s_files_and_is_not_a_tiling() -> None:
    case = CASES["dhfr-npt-4fs"]
    assert (case.cell, case.tiled, case.protocol.time_step) == ("dhfr", False, 0.004)
    assert (CASES["million-npt"].cell, CASES["million-npt"].tiled) == ("apoa1", True)
    assert set(DEFAULT_CASES) <= CASES.keys()


def test_a_case_has_only_the_peers_that_can_run_it() -> None:
    assert CASES["dhfr-npt"].peers == [OPENMM, GROMACS]
    assert CASES["dhfr-npt-4fs"].peers == CASES["popc-npt"].peers == [OPENMM]
    assert CASES["villin-replicas"].peers == [ALONE]


def test_gromacs_has_a_barostat_only_when_it_is_given_an_interval() -> None:
    assert "pcoupl" not in parameters(0)
    wanted = {"pcoupl": "C-rescale", "nstpcouple": "100", "tau-p": "5.0", "DispCorr": "EnerPres"}
    assert parameters(100).items() >= wanted.items()


def test_the_last_choice_that_covers_a_case_wins() -> None:
    usual = {"nstlist": [100], "graphs": [True, False]}
    texts = ("graphs=off", "dhfr:nstlist=200,300", "dhfr-npt:nstlist=400", "integrator=verlet")
    chosen = [parse_choice(text) for text in texts]
    assert narrow(usual, chosen, CASES["apoa1"]) == {"nstlist": [100], "graphs": (False,)}
    assert narrow(usual, chosen, CASES["dhfr-npt-4fs"])["nstlist"] == (200, 300)
    assert narrow(usual, chosen, CASES["dhfr-npt"])["nstlist"] == (400,)


@pytest.mark.parametrize(
    "text", ["nstlist", "nstlist=0", "graphs=yes", "grid=56", "colour=on", "dfhr:graphs=on"]
)
def test_a_mistaken_choice_is_refused(text: str) -> None:
    with pytest.raises(argparse.ArgumentTypeError):
        parse_choice(text)
