"""Builds small systems with OpenMM, and computes them on its Reference platform.

Each case is a folder with system.xml.xz, state.xml.xz, forces.npy, reference.json and, after ten
Verlet steps of 2 fs, verlet10.positions.npy. With --cumd, each is then compared with that program.
Needs OpenMM 7.7 or later and NumPy. The OPLS-AA cases are skipped without GROMACS's gmx.
"""

import argparse
import json
import lzma
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import openmm as mm
from cases import CASES, MissingProgramError, plain
from reference import write

LIMITS = {"forces": 2e-5, "energy": 2e-6, "worst part": 2e-6, "steps": 1e-4}


def read_xml(path: Path) -> mm.System | mm.State:
    return mm.XmlSerializer.deserialize(lzma.decompress(path.read_bytes()).decode())


def run(cumd: Path, folder: Path, out: Path, command: str, *options: str) -> None:
    files = [folder / "system.xml.xz", folder / "state.xml.xz"]
    arguments = [cumd, command, *files, "--out", out, *options]
    subprocess.run(arguments, capture_output=True, text=True, check=True)


def relative_error(found: np.ndarray, expected: np.ndarray) -> float:
    return float(np.linalg.norm(found - expected) / np.linalg.norm(expected))


def force_errors(cumd: Path, folder: Path, out: Path) -> dict[str, float]:
    """Of the forces, of the total energy, and of the worst force's energy."""
    run(cumd, folder, out, "forces")
    system = read_xml(folder / "system.xml.xz")
    real = [not system.isVirtualSite(index) for index in range(system.getNumParticles())]
    forces = [np.load(each / "forces.npy")[real] for each in (out, folder)]
    found = json.loads((out / "energies.json").read_text())
    reference = json.loads((folder / "reference.json").read_text())
    scale = max(map(abs, [reference["potential_energy"], *reference["energy"].values()]))
    parts = [found["energy"][name] - energy for name, energy in reference["energy"].items()]
    return {
        "forces": relative_error(*forces),
        "energy": abs(found["potential_energy"] - reference["potential_energy"]) / scale,
        "worst part": np.abs(parts).max() / scale,
    }


def step_errors(cumd: Path, folder: Path, out: Path) -> dict[str, float]:
    """Of how far the atoms and the virtual sites move, if the State has velocities."""
    expected = folder / "verlet10.positions.npy"
    if not expected.exists():
        return {}
    run(cumd, folder, out, "run", "--integrator", "verlet", "--dt", "0.002", "--steps", "10")
    start = plain(read_xml(folder / "state.xml.xz").getPositions(asNumpy=True))
    moves = [np.load(path) - start for path in (out / "positions.npy", expected)]
    return {"steps": relative_error(*moves)}


def try_case(folder: Path, cumd: Path | None) -> tuple[str, str]:
    """Returns the outcome and its details."""
    try:
        if not (folder / "reference.json").exists():
            write(CASES[folder.name](), folder)
    except MissingProgramError as error:
        return "skipped", str(error)
    if not cumd:
        return "written", str(folder)
    try:
        with tempfile.TemporaryDirectory() as out:
            errors = force_errors(cumd, folder, Path(out)) | step_errors(cumd, folder, Path(out))
    except subprocess.CalledProcessError as error:
        return "FAILED", f"exit status {error.returncode}: {error.stderr.strip()}"
    details = "  ".join(f"{name} {error:.1e}" for name, error in errors.items())
    if over := [name for name, error in errors.items() if not error <= LIMITS[name]]:
        return "FAILED", f"{details}  over the limit: {', '.join(over)}"
    return "passed", details


def main() -> int:
    parser = argparse.ArgumentParser("tools/bench/openmm_cases.py", description=__doc__)
    parser.add_argument("out", type=Path, help="gets a folder for each case that it lacks")
    parser.add_argument("cases", nargs="*", help=f"by default, all of: {', '.join(CASES)}")
    parser.add_argument("--cumd", type=Path, help="the program to compare")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"there is no case {', '.join(sorted(unknown))}")
    outcomes = Counter()
    for name in options.cases or CASES:
        outcome, details = try_case(options.out / name, options.cumd)
        print(f"{outcome:8}{name:24}{details}", flush=True)
        outcomes[outcome] += 1
    print(", ".join(f"{count} {outcome}" for outcome, count in outcomes.items()))
    return 1 if outcomes["FAILED"] or set(outcomes) == {"skipped"} else 0


if __name__ == "__main__":
    sys.exit(main())
