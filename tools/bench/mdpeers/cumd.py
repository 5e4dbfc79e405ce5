"""cubridge's part: it equilibrates each system, and is timed in two modes."""

import json
import tempfile
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np  # type: ignore[import-not-found, unused-ignore]

from mdpeers.accuracy import force_error
from mdpeers.cases import ALONE, BAROSTAT_INTERVAL, CONSTRAINT_TOLERANCE, PRESSURE, Case
from mdpeers.results import FAST, PINNED, Row, Setting, Trial, attempt, timed
from mdpeers.work import BenchError, Job, read_text, run, write_text

MODES = {PINNED: "pinned", FAST: "fast"}
# Enough to start at once without a blow-up, at about the right density. It is no ensemble.
MINIMISER_ITERATIONS, RELAXING_STEPS, SETTLING_STEPS = 500, 10_000, 2_500


def cumd(job: Job, command: str, *arguments: object) -> str:
    """The provider is named, since by default cumd would fall back to the CPU."""
    provider = "cpu" if job.on_cpu else "cuda"
    return run(
        job.cumd, command, job.system, *arguments, "--provider", provider, timeout=job.timeout
    )


def equilibrate(job: Job) -> None:
    relaxed, settled = job.scratch("relaxed"), job.scratch("settled")
    common = ("--trajectory-interval", 0, "--overwrite", "--out")
    first = ["--minimise-iterations", MINIMISER_ITERATIONS, "--steps", RELAXING_STEPS]
    # Minimising leaves the system cold, and the default friction would warm it too slowly.
    first += ["--friction", 5]
    if not job.case.keeps_volume:
        first += ["--pressure", 1, "--barostat-interval", 10]
    second = ["--steps", SETTLING_STEPS, "--barostat-interval", 0]
    cumd(job, "run", job.start, *first, *common, relaxed)
    cumd(job, "run", relaxed / "state.xml", *second, *common, settled)
    write_text(job.state, read_text(settled / "state.xml"))


def mode_options(mode: str) -> list[str]:
    return ["--fast-pme"] if mode == "fast" else []


def protocol_options(case: Case) -> list[object]:
    """A System's own barostat keeps its kind, and an interval of 0 turns it off."""
    protocol = case.protocol
    options: list[object] = ["--dt", protocol.time_step, "--temperature", case.temperature]
    options += ["--barostat-interval", BAROSTAT_INTERVAL if protocol.barostat else 0]
    if protocol.barostat:
        options += ["--pressure", PRESSURE]
    if protocol.replicas > 1:
        options += ["--replicas", protocol.replicas]
    if case.tiled:
        options += ["--tile", ",".join(map(str, case.copies))]
    return options


@cache
def mode_error(cell: Job, mode: str) -> float:
    """Every protocol starts from the cell's State, so they share this."""
    with tempfile.TemporaryDirectory(dir=cell.scratch("forces")) as folder:
        cumd(cell, "forces", cell.state, "--out", folder, *mode_options(mode))
        return force_error(cell, np.load(Path(folder, "forces.npy")))


def time_setting(job: Job, setting: Setting) -> Trial:
    mode, time_step = str(setting["PME"]), job.case.protocol.time_step
    options = ["--json", "--graph", "on", "--constraint-tolerance", CONSTRAINT_TOLERANCE]
    options += ["--seconds", 1.2 * job.seconds]  # which includes its warm-up
    options += [*protocol_options(job.case), *mode_options(mode)]
    try:
        output = json.loads(cumd(job, "speed", job.state, *options))
        row = output["rows"][0]
    except (ValueError, LookupError) as failure:
        raise BenchError(f"cumd speed printed no row: {failure}") from failure
    error = None if job.case.tiled else mode_error(job.cell, mode)
    pace = row["us_per_step"] / 1e6 / job.case.protocol.replicas
    return timed(pace, error, time_step, **row, provenance=output["provenance"])


def measure_one(job: Job, setting: Setting) -> Row:
    return Row(best=attempt(f"{job.case.name}, cubridge", setting, partial(time_setting, job)))


def measure_alone(job: Job) -> Row:
    """One simulation of the replicas' kind, by the baseline if there is one."""
    case = replace(job.case, protocol=replace(job.case.protocol, replicas=1))
    alone = replace(job, case=case, cumd=job.baseline or job.cumd)
    return measure_one(alone, {"PME": MODES[FAST], "baseline": job.baseline is not None})


def measure(job: Job) -> dict[str, Row]:
    rows = {code: measure_one(job, {"PME": mode}) for code, mode in MODES.items()}
    if ALONE in job.case.peers:
        rows[ALONE] = measure_alone(job)
    return rows
