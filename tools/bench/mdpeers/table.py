"""The results as Markdown."""

from collections.abc import Iterator, Sequence

from mdpeers.cases import CASES, GROMACS, PEERS
from mdpeers.results import (
    CODES,
    FAST,
    PINNED,
    Results,
    Trial,
    comparisons,
    describe,
    speed_ratio,
)


def speed_text(trial: Trial) -> str:
    if "failure" in trial:
        return "failed"
    speed = trial["ns_per_day"]
    return f"{speed:,.0f}" if speed >= 100 else f"{speed:.1f}"


def error_text(trial: Trial) -> str:
    return f"{trial['force_error']:.2e}".replace("e-0", "e-") if "force_error" in trial else ""


def pace_text(trial: Trial) -> str:
    return f"{trial['us_per_step']:,.1f}" if "us_per_step" in trial else ""


def case_title(name: str) -> str:
    return f"{CASES[name].title}: {CASES[name].protocol.title.lower()}"


def peers_in(results: Results) -> list[str]:
    systems = results["systems"].values()
    return [peer for peer in PEERS if any(peer in system["rows"] for system in systems)]


def ratio_text(ratio: float | None) -> str:
    return "" if ratio is None else f"{ratio:.2f}"


def conditions(results: Results) -> list[str]:
    machine = results["machine"]
    host = f"{machine['cores']} cores of {machine['cpu']}"
    return [
        f"{machine['card']}, driver {machine['driver']}, {host}",
        ", ".join(f"{code} {version}" for code, version in results["versions"].items()),
    ]


def table(heading: str, alignment: str, rows: Sequence[Sequence[str]]) -> list[str]:
    """`alignment` has an l or an r for each column."""
    rule = ["---:" if side == "r" else "---" for side in alignment]
    cells = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    lines = [f"| {' | '.join(row)} |" for row in ([heading], rule, *cells)]
    return [*lines, ""] if rows else []


def speed_rows(results: Results) -> Iterator[list[str]]:
    for name, system in results["systems"].items():
        title = [f"{CASES[name].title}, {system['atoms']:,}", CASES[name].protocol.title]
        for code in filter(system["rows"].__contains__, CODES):
            best, ours = system["rows"][code]["best"], code in (PINNED, FAST)
            ratios = [speed_ratio(results, name, code, peer) for peer in peers_in(results)]
            compared = [ratio_text(ratio) if ours else "" for ratio in ratios]
            setting = "" if ours else describe(best["setting"])
            figures = [speed_text(best), pace_text(best), error_text(best)]
            yield [*title, code, *figures, *compared, setting]
            title = ["", ""]


def comparison_rows(results: Results) -> Iterator[list[str]]:
    for each in comparisons(results):
        code = each["code"] or ("none is as accurate" if each["measured"] else "not measured")
        yield [case_title(each["system"]), each["peer"], code, ratio_text(each["ratio"])]


def grid_rows(results: Results) -> Iterator[list[str]]:
    """The first trial of each grid, since those differ in nothing else."""
    for name, system in results["systems"].items():
        firsts: dict[str, Trial] = {}
        for trial in system["rows"].get(GROMACS, {}).get("sweep", []):
            firsts.setdefault(str(trial["setting"]["grid"]), trial)
        for grid, trial in firsts.items():
            yield [case_title(name), grid, speed_text(trial), error_text(trial)]


def failure_rows(results: Results) -> Iterator[list[str]]:
    for name, system in results["systems"].items():
        for code, row in system["rows"].items():
            trials = {
                describe(each["setting"]): each for each in [*row.get("sweep", []), row["best"]]
            }
            for setting, trial in trials.items():
                if "failure" in trial:
                    yield [case_title(name), code, setting, " ".join(trial["failure"].split())]


def markdown(results: Results) -> str:
    ratios = [f"x {peer}" for peer in peers_in(results)]
    speeds = ["System, atoms | Protocol | Code | ns/day | µs a step | Force error", *ratios]
    lines = [". ".join(conditions(results)) + ".", ""]
    lines += table(
        " | ".join([*speeds, "Best setting"]),
        f"lllrrr{'r' * len(ratios)}l",
        list(speed_rows(results)),
    )
    compared = "Case | Peer | Fastest row at like accuracy | Ratio"
    lines += table(compared, "lllr", list(comparison_rows(results)))
    grids = "Case | GROMACS's grid | ns/day in the sweep | Force error"
    lines += table(grids, "llrr", list(grid_rows(results)))
    lines += table("Case | Code | Setting | Failure", "llll", list(failure_rows(results)))
    return "\n".join(lines)
