#!/usr/bin/env python3
"""Compares water's density and diffusion under the usual PME and the fast mode.

Each runs as replicas at 300 K and 1 bar, whose spread gives the standard errors. The thermostat is
weak, so that it hardly slows the diffusion.
"""

import argparse
import csv
import math
import statistics
import subprocess
import tempfile
from pathlib import Path

import numpy as np  # type: ignore[import-not-found, unused-ignore]

TIME_STEP, SETTLING_STEPS, LOG_INTERVAL = 0.002, 10000, 500
WATER_DALTONS = 18.0154
GRAMS_A_ML = 1.66054e-3  # of a dalton in a cubic nm


def run(command: list[str], steps: int, *options: str) -> None:
    subprocess.run([*command, "--steps", str(steps), *options], check=True, capture_output=True)


def oxygens(replica: Path) -> np.ndarray:
    return np.asarray(np.load(replica / "positions.npy")[::3])


def density(replica: Path, molecules: int) -> float:
    with (replica / "log.csv").open() as log:
        rows = list(csv.DictReader(log))[SETTLING_STEPS // LOG_INTERVAL + 1 :]
    volume = statistics.fmean(float(row["volume"]) for row in rows)
    return molecules * WATER_DALTONS * GRAMS_A_ML / volume


def summary(values: list[float]) -> str:
    error = statistics.stdev(values) / math.sqrt(len(values))
    return f"{statistics.fmean(values):.4f} ± {error:.4f}"


def measure(command: list[str], out: Path, picoseconds: float) -> str:
    """Positions are never wrapped, so two frames give the mean square displacement."""
    command = [*command, "--out", str(out)]
    run(command, SETTLING_STEPS)
    before = {replica: oxygens(replica) for replica in out.glob("replica-*")}
    run(command, SETTLING_STEPS + round(picoseconds / TIME_STEP), "--resume")
    densities = [density(replica, len(start)) for replica, start in before.items()]
    squares = [float(np.var(oxygens(r) - start, axis=0).sum()) for r, start in before.items()]
    diffusions = [1000 * square / (6 * picoseconds) for square in squares]
    return f"{summary(densities)} | {summary(diffusions)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cumd")
    parser.add_argument("system", help="of three-site water alone, with each oxygen first")
    parser.add_argument("state")
    parser.add_argument("--replicas", type=int, default=32)
    parser.add_argument("--picoseconds", type=float, default=100)
    options = parser.parse_args()
    command = [options.cumd, "run", options.system, options.state, "--pressure", "1"]
    command += ["--friction", "0.5", "--replicas", str(options.replicas)]
    command += ["--log-interval", str(LOG_INTERVAL), "--trajectory-interval", "0"]
    print("| Method | Density, g/mL | Diffusion, 1e-5 cm^2/s |")
    with tempfile.TemporaryDirectory() as folder:
        for name, flags in (("usual", []), ("fast", ["--fast-pme", "--seed", "2"])):
            means = measure([*command, *flags], Path(folder) / name, options.picoseconds)
            print(f"| {name} | {means} |", flush=True)


if __name__ == "__main__":
    main()
