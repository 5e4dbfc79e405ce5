"""cubridge's part: it equilibrates each system, and is timed in two modes."""

import json
from functools import partial

import numpy as np  # type: ignore[import-not-found, unused-ignore]

from mdpeers.accuracy import force_error
from mdpeers.cases import CONSTRAINT_TOLERANCE
from mdpeers.results import FAST, PINNED, Row, Setting, Trial, attempt, timed
from mdpeers.work import BenchError, Job, read_text, run, write_text

MODES = {PINNED: "pinned", FAST: "fast"}
# Enough to start at once without a blow-up, at about the right density. It is no ensemble.
MINIMISER_ITERATIONS, RELAXING_STEPS, SETTLING_STEPS = 500, 10_000, 2_500


def cumd(job: Job, command: str, *arguments: object) -> str:
    """The provider is named, since by default cumd would fall back to the CPU."""
    provider = "cpu" if job.on_cpu else "cuda"
    return run(job.cumd, command, job.system, *arguments, "--provider", provider)


def equilibrate(job: Job) -> None:
    relaxed, settled = job.scratch("relaxed"), job.scratch("settled")
    common = ("--trajectory-interval", 0, "--overwrite", "--out")
    first = ["--minimise-iterations", MINIMISER_ITERATIONS, "--steps", RELAXING_STEPS]
    # Minimising leaves the system cold, and the default friction would warm it too slowly.
    first += ["--friction", 5]
    if not job.case.keeps_volume:
        first += ["--pressure", 1, "--barostat-interval", 10]
    cumd(job, "run", job.start, *first, *common, relaxed)
    cumd(job, "run", relaxed / "state.xml", "--steps", SETTLING_STEPS, *common, settled)
    write_text(job.state, read_text(settled / "state.xml"))


def time_setting(job: Job, setting: Setting) -> Trial:
    mode = ["--fast-pme"] if setting["PME"] == "fast" else []
    options = ["--json", "--graph", "on", "--constraint-tolerance", CONSTRAINT_TOLERANCE]
    options += ["--tile", ",".join(map(str, job.case.copies))]
    options += ["--seconds", 1.2 * job.seconds]  # which includes its warm-up
    try:
        output = json.loads(cumd(job, "speed", job.state, *options, *mode))
        row = output["rows"][0]
    except (ValueError, LookupError) as failure:
        raise BenchError(f"cumd speed printed no row: {failure}") from failure
    error = None
    if not job.case.tiled:
        folder = job.scratch("forces")
        cumd(job, "forces", job.state, "--out", folder, *mode)
        error = force_error(job, np.load(folder / "forces.npy"))
    return timed(row["us_per_step"] / 1e6, error, **row, provenance=output["provenance"])


def measure(job: Job) -> dict[str, Row]:
    return {
        code: Row(
            best=attempt(f"{job.case.name}, cubridge", {"PME": mode}, partial(time_setting, job))
        )
        for code, mode in MODES.items()
    }
