#!/usr/bin/env python3
"""Fits a line to the total energy of a `cumd run --integrator verlet`, and prints its slope.

The unit is kT/ns per degree of freedom, with T = 300 K.
"""

import argparse
import csv
import json
import math
import statistics
import sys
from pathlib import Path

KT = 0.00831446261815324 * 300  # kJ/mol


def read_degrees_of_freedom(folder: Path) -> int:
    run = json.loads((folder / "run.json").read_text())
    settings = run["settings"]
    if settings["integrator"] != "verlet" or settings["barostat_interval"]:
        raise ValueError("only --integrator verlet without a barostat conserves energy")
    return int(run["degrees_of_freedom"])


def read_energies(folder: Path, skip: float) -> tuple[list[float], list[float]]:
    """Times in ns and total energies in kJ/mol, without the first `skip` ps."""
    rows = list(csv.DictReader((folder / "log.csv").read_text().splitlines()))
    rows = [row for row in rows if float(row["time"]) >= float(rows[0]["time"]) + skip]
    if len(rows) < 3:
        raise ValueError(f"a fit needs three rows of log.csv, and there are {len(rows)}")
    return [1e-3 * float(row["time"]) for row in rows], [float(row["total_energy"]) for row in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the run's --out")
    parser.add_argument("--skip", type=float, default=0, metavar="PS", help="leave out the start")
    options = parser.parse_args()
    try:
        freedom = read_degrees_of_freedom(options.folder)
        times, energies = read_energies(options.folder, options.skip)
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")

    slope, intercept = statistics.linear_regression(times, energies)
    misses = [energy - intercept - slope * t for t, energy in zip(times, energies, strict=True)]
    scatter = math.sqrt(sum(miss**2 for miss in misses) / (len(times) - 2))
    print(
        f"drift {slope / KT / freedom:.2e} kT/ns per degree of freedom "
        f"({freedom} of them, {times[-1] - times[0]:.3g} ns, {len(times)} rows, "
        f"{scatter:.3g} kJ/mol rms about the line)"
    )


if __name__ == "__main__":
    main()
