"""The records of results.json, the search for a code's best setting, and the comparisons."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypedDict

from mdpeers.cases import ALONE, CASES, GROMACS, OPENMM, PEERS, TIME_STEP
from mdpeers.work import BenchError, say

SCHEMA = 1
# The winner of a sweep owes something to luck, so its figure is from a second run. That lets the
# sweep's own runs be this much shorter.
SWEEP_SHARE = 0.5
PINNED, FAST = "cubridge", "cubridge fast PME"
CODES = (PINNED, FAST, *PEERS)

Setting = dict[str, str | int | bool]


class Trial(TypedDict, total=False):
    """A setting, with either its `failure` or its figures."""

    setting: Setting
    failure: str
    us_per_step: float
    ns_per_day: float
    force_error: float
    details: dict[str, object]


class Row(TypedDict, total=False):
    best: Trial
    sweep: list[Trial]
    topology_check: dict[str, float]


class System(TypedDict):
    atoms: int
    rows: dict[str, Row]  # by code


class Results(TypedDict):
    schema: int
    command: str
    machine: dict[str, str]
    versions: dict[str, str]
    systems: dict[str, System]  # by case


class Comparison(TypedDict):
    system: str
    peer: str
    code: str | None  # the row of cubridge that was compared; None if none is as accurate
    ratio: float | None
    measured: bool  # false if a figure is missing


def timed(
    seconds_per_step: float,
    force_error: float | None,
    time_step: float = TIME_STEP,
    /,
    **details: object,
) -> Trial:
    trial = Trial(
        us_per_step=1e6 * seconds_per_step, ns_per_day=86.4 * time_step / seconds_per_step
    )
    if force_error is not None:
        trial["force_error"] = force_error
    trial["details"] = details
    return trial


def describe(setting: Setting) -> str:
    words = {"True": "on", "False": "off"}
    return ", ".join(f"{name} {words.get(str(value), value)}" for name, value in setting.items())


def attempt(label: str, setting: Setting, measure: Callable[[Setting], Trial]) -> Trial:
    """One setting's failure is a result, and must not cost the rest of the run."""
    trial = Trial(setting=setting)
    try:
        trial.update(measure(setting))
        error = f", force error {trial['force_error']:.2e}" if "force_error" in trial else ""
        say(f"{label}, {describe(setting)}: {trial['ns_per_day']:.1f} ns/day{error}")
    except (BenchError, OSError) as failure:
        trial["failure"] = str(failure)
        say(f"{label}, {describe(setting)}: FAILED: {failure}")
    return trial


def fastest(trials: Sequence[Trial]) -> Trial:
    return max(trials, key=lambda trial: trial.get("ns_per_day", 0))


def variations(choices: Mapping[str, Sequence[str | int | bool]]) -> list[Setting]:
    """The first of each choice, and then each setting that differs from that in one."""
    first = {name: values[0] for name, values in choices.items()}
    others = [{**first, name: value} for name, values in choices.items() for value in values[1:]]
    return [first, *others]


def combine(trials: Sequence[Trial]) -> Setting:
    """The fastest value of each choice, from trials of `variations`."""
    first = trials[0]["setting"]

    def best(name: str) -> str | int | bool:
        rivals = [trial for trial in trials if trial["setting"][name] != first[name]]
        return fastest([trials[0], *rivals])["setting"][name]

    return {name: best(name) for name in first}


def best_of(results: Results, system: str, code: str) -> Trial:
    """Empty if that was not run."""
    rows = results["systems"][system]["rows"] if system in results["systems"] else {}
    return rows.get(code, Row()).get("best", Trial())


def force_error(results: Results, system: str, code: str) -> float | None:
    """`cumd forces` does not tile, so for a tiled system cubridge has the error of its cell."""
    case = CASES[system]
    source = case.cell if case.tiled and code in (PINNED, FAST) else system
    return best_of(results, source, code).get("force_error")


def speed_ratio(results: Results, system: str, code: str, peer: str) -> float | None:
    ours, theirs = (best_of(results, system, each).get("ns_per_day") for each in (code, peer))
    return ours / theirs if ours and theirs else None


def as_accurate(results: Results, system: str, code: str, peer: str) -> bool | None:
    if (code, peer) == (PINNED, OPENMM):
        return True  # they compute the same sum, so only rounding separates their errors
    ours, theirs = (force_error(results, system, each) for each in (code, peer))
    return None if ours is None or theirs is None else ours <= theirs


def compare(results: Results, system: str, peer: str) -> Comparison:
    """Takes cubridge's fastest row among those that are as accurate as the peer."""
    best = Comparison(system=system, peer=peer, code=None, ratio=None, measured=False)
    for code in (PINNED, FAST):
        ratio = speed_ratio(results, system, code, peer)
        accurate = as_accurate(results, system, code, peer)
        if ratio is None or accurate is None:
            continue
        best["measured"] = True
        if accurate and ratio > (best["ratio"] or 0):
            best.update({"code": code, "ratio": ratio})
    return best


def comparisons(results: Results) -> list[Comparison]:
    return [
        compare(results, name, peer)
        for peer in (GROMACS, OPENMM, ALONE)
        for name in results["systems"]
        if peer in CASES[name].peers
    ]
