"""Compares cumd on the CPU with OpenMM's Reference platform, on Systems made from seeds."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

import openmm as mm
from expressions import pairs, terms
from lennard_jones import offsets, spellings
from trial import Trial

# Each family of trials, and how many seeds it has in a round.
FAMILIES = {"terms": (terms, 20), "pairs": (pairs, 20), "spellings": (spellings, 50),
            "offsets": (offsets, 10)}  # fmt: skip


def text_of(force: mm.Force) -> str:
    energy = force.getEnergyFunction() if hasattr(force, "getEnergyFunction") else ""
    return f"{type(force).__name__} {energy!r}"


def try_seed(family: str, seed: int, cumd: Path, keep: Path | None) -> tuple[list[float], bool]:
    """Returns the errors and whether all is well, and prints what is not."""
    trial = Trial(Random(f"{family} {seed}"))
    FAMILIES[family][0](trial)
    with tempfile.TemporaryDirectory() as folder:
        try:
            errors = trial.errors(cumd, Path(folder))
            faults = [
                f"{part.force.getName()} is off by {error:.1e}: {text_of(part.force)}"
                for part, error in zip(trial.parts, errors, strict=True)
                if not error <= part.tolerance
            ]
        except subprocess.CalledProcessError as error:
            message = error.stderr[max(error.stderr.find("error"), 0) :].strip()
            errors, faults = [], [f"exit status {error.returncode}: {message}"]
        if faults and keep:
            shutil.copytree(folder, keep / f"{family}-{seed}", dirs_exist_ok=True)
    for fault in faults:
        print(f"FAILED  {family}, seed {seed}: {fault}", flush=True)
    return errors, not faults


def main() -> int:
    parser = argparse.ArgumentParser("tests/system/openmm/properties", description=__doc__)
    parser.add_argument("cumd", type=Path, help="the program to compare")
    parser.add_argument("--family", choices=FAMILIES, help="by default, all")
    parser.add_argument("--rounds", type=int, default=1, help="multiplies the number of seeds")
    parser.add_argument("--seed", type=int, help="try only this one")
    parser.add_argument("--keep", type=Path, help="gets the files of each trial that fails")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("there must be at least one round")
    failed = False
    for family in [options.family] if options.family else FAMILIES:
        count = options.rounds * FAMILIES[family][1]
        seeds = range(count) if options.seed is None else [options.seed]
        outcomes = [try_seed(family, seed, options.cumd, options.keep) for seed in seeds]
        errors = [error for found, _ in outcomes for error in found]
        passed = all(is_well for _, is_well in outcomes)
        details = f"{len(errors)} forces, worst error {max(errors, default=0):.1e}"
        print(f"{'passed' if passed else 'FAILED':8}{'random ' + family:24}{details}", flush=True)
        failed |= not passed
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
