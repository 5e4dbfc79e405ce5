"""The choice of settings, the comparisons, the table and the chart, on made-up figures."""

import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from mdpeers.cases import ALONE, OPENMM
from mdpeers.chart import svg
from mdpeers.report import read_results, write_report
from mdpeers.results import (
    CODES,
    FAST,
    PINNED,
    Results,
    Trial,
    combine,
    comparisons,
    timed,
    variations,
)
from mdpeers.table import markdown
from mdpeers.work import BenchError

FAILED = Trial(setting={"PME": "fast"}, failure="unknown option | try <help>")


def ran(speed: float, error: float) -> Trial:
    return Trial(setting={"graphs": True}, ns_per_day=speed, force_error=error)


def results_of(pinned: Trial, fast: Trial, gromacs: Trial | None = None) -> Results:
    trials = (pinned, fast, ran(500, 6.0e-4), gromacs or ran(1000, 5e-4))
    rows = {code: {"best": trial} for code, trial in zip(CODES, trials, strict=False)}
    machine = {"card": "A <card> & more", "driver": "1", "cpu": "A CPU", "cores": "2"}
    systems = {"dhfr": {"atoms": 23558, "rows": rows}}
    return Results(schema=1, command="", machine=machine, versions={}, systems=systems)


def test_a_sweep_combines_the_fastest_value_of_each_choice() -> None:
    settings = variations({"grid": ["a", "b", "c"], "nstlist": [200, 100], "graphs": [True, False]})
    figures = [ran(10, 0), ran(12, 0), FAILED, ran(11, 0), ran(9, 0)]
    trials = [{**each, "setting": setting} for each, setting in zip(figures, settings, strict=True)]
    assert combine(trials) == {"grid": "b", "nstlist": 100, "graphs": True}


@pytest.mark.parametrize(
    ("pinned", "fast", "code", "measured"),
    [
        (ran(1200, 4e-4), ran(1300, 5e-4), FAST, True),
        (ran(1200, 4e-4), ran(1300, 6e-4), PINNED, True),
        (ran(1200, 6e-4), ran(1090, 4e-4), FAST, True),
        (ran(1200, 6e-4), FAILED, None, True),
        (FAILED, FAILED, None, False),
    ],
)
def test_only_a_row_as_accurate_as_gromacs_counts(
    pinned: Trial, fast: Trial, code: str | None, measured: bool
) -> None:
    found, _ = comparisons(results_of(pinned, fast))
    assert (found["peer"], found["code"], found["measured"]) == ("GROMACS", code, measured)


def test_the_json_keeps_its_keys_and_a_peer_that_failed_is_not_beaten(tmp_path: Path) -> None:
    write_report(tmp_path, results_of(ran(1200, 6.01e-4), FAILED, gromacs=FAILED))
    gromacs, openmm = json.loads((tmp_path / "results.json").read_text())["targets"]
    assert openmm.keys() >= {"system", "peer", "least", "code", "ratio", "met"}
    assert (gromacs["met"], openmm["met"], openmm["ratio"]) == (None, True, 2.4)


def test_the_table_has_ratios_and_failures() -> None:
    text = markdown(results_of(ran(1200, 6e-4), FAILED))
    assert (
        "| DHFR, 23,558 | Fixed volume, 2 fs | cubridge | 1,200 |  | 6.00e-4 | 2.40 | 1.20 |"
        in text
    )
    assert "| DHFR: fixed volume, 2 fs | GROMACS | none is as accurate |  |" in text
    assert r"unknown option \| try" in text


def test_each_case_is_compared_with_its_own_peers_and_by_its_own_errors() -> None:
    results = results_of(FAILED, FAILED)
    ours = {FAST: {"best": {"setting": {}, **timed(50e-6, 2e-4, 0.004)}}}
    results["systems"] = {
        "dhfr-npt-4fs": {"atoms": 1, "rows": {**ours, OPENMM: {"best": ran(1728, 6e-4)}}},
        "villin-replicas": {"atoms": 1, "rows": {**ours, ALONE: {"best": ran(3456, 3e-4)}}},
    }
    found = [(each["peer"], each["ratio"]) for each in comparisons(results)]
    assert found == [(OPENMM, pytest.approx(4)), (ALONE, pytest.approx(2))]
    assert "| x OpenMM | x one simulation |" in markdown(results)
    assert "1 bar, 4 fs" in svg(results)


def test_the_chart_is_xml_with_bars_to_scale() -> None:
    chart = ElementTree.fromstring(svg(results_of(ran(2000, 6e-4), FAILED)))
    assert "A <card> & more" in "".join(chart.itertext())
    _, *bars = (float(rect.attrib["width"]) for rect in chart.iterfind("{*}rect"))
    assert [bar / bars[0] for bar in bars] == [1, 0, 0.25, 0.5]


def test_results_are_read_back_and_damage_is_refused(tmp_path: Path) -> None:
    results = results_of(ran(1200, 6e-4), FAILED)
    write_report(tmp_path, results)
    assert markdown(read_results(tmp_path)) == markdown(results)
    (tmp_path / "results.json").write_text('{"schema": 1}')
    with pytest.raises(BenchError, match="does not hold"):
        read_results(tmp_path)
