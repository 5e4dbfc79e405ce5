"""GROMACS's other files: run parameters, coordinates, the log and the forces."""

import itertools
import re
import struct
from dataclasses import dataclass
from typing import BinaryIO

from mdpeers.cases import CUTOFF, PRESSURE, SEED, TEMPERATURE, TIME_STEP, Triple
from mdpeers.model import State
from mdpeers.topology import ATOM_NAME, RESIDUE_NAME
from mdpeers.work import BenchError

NEVER_AGAIN = 10**9  # an interval that falls on step 0 alone

COMMON = {
    "integrator": "md",
    "dt": TIME_STEP,
    "nsteps": 0,
    "continuation": "yes",  # or it would constrain the positions before the first forces
    "coulombtype": "PME",
    "rcoulomb": CUTOFF,
    "rvdw": CUTOFF,
    # By default it also widens its lists for the sake of the pressure. Leaving that out is in its
    # favour where there is a barostat, and harmless elsewhere.
    "verlet-buffer-pressure-tolerance": -1,
    "DispCorr": "Ener",
    "tcoupl": "v-rescale",
    "tc-grps": "System",
    "tau-t": 1,
    "ref-t": TEMPERATURE,
    "ld-seed": SEED,
    "nsttcouple": 100,
    "nstcomm": 1000,
    "nstcalcenergy": 1000,
    "nstenergy": 0,
    "nstlog": 0,
    # So each timed run also gives its own force error, from before its clock starts.
    "nstfout": NEVER_AGAIN,
}
# For checking the topology: converged electrostatics, and energies that are unshifted as OpenMM's.
CONVERGED = {
    "coulomb-modifier": "None",
    "vdw-modifier": "None",
    "ewald-rtol": 1e-7,
    "pme-order": 8,
    "fourierspacing": 0.07,
}


@dataclass
class Log:
    seconds_per_step: float
    steps: int  # that were timed
    gpu_resident: bool
    graphs_ran: bool


def barostat(nstpcouple: int) -> dict[str, object]:
    return {
        "pcoupl": "C-rescale",
        "nstpcouple": nstpcouple,
        "tau-p": 25 * nstpcouple * TIME_STEP,  # as in its defaults, 5 ps and 100 steps
        "ref-p": PRESSURE,
        "compressibility": 4.5e-5,
        "DispCorr": "EnerPres",
    }


def run_parameters(grid: Triple | None, nstpcouple: int = 0) -> str:
    """For timing with that PME grid, or without one for the check. 0 means no barostat."""
    pme = (
        dict(zip(("fourier-nx", "fourier-ny", "fourier-nz"), grid, strict=True))
        if grid
        else CONVERGED
    )
    entries = {**COMMON, **pme, **(barostat(nstpcouple) if nstpcouple else {})}
    return "".join(f"{name} = {value}\n" for name, value in entries.items())


def coordinates(state: State, order: list[int]) -> str:
    """A .gro file. GROMACS takes the columns' width from the file, so no digit need be lost."""
    line = f"{1:5}{RESIDUE_NAME:<5}{ATOM_NAME:>5}{1:5}" + "%15.9f" * 6
    rows = [line % (*state.positions[atom], *state.velocities[atom]) for atom in order]
    a, b, c = state.box
    box = (a[0], b[1], c[2], a[1], a[2], b[0], b[2], c[0], c[1])
    return "\n".join(["benchmark", str(len(order)), *rows, " ".join(f"{x:.9f}" for x in box), ""])


def search(pattern: str, log: str, what: str) -> str:
    found = re.findall(pattern, log, re.MULTILINE)
    if not found:
        raise BenchError(f"GROMACS's log does not give {what}")
    return str(found[-1])


def parse_log(log: str, last_step: int) -> Log:
    reset = int(search(r"^step (\d+): resetting all time", log, "a reset of its clock"))
    ns_per_day = float(search(r"^Performance: +([\d.]+)", log, "its speed"))
    return Log(
        seconds_per_step=86.4 * TIME_STEP / ns_per_day,
        steps=last_step - reset,
        gpu_resident="update and constrain coordinates on the GPU" in log,
        graphs_ran=re.search(r"^ *MD Graph ", log, re.MULTILINE) is not None,
    )


def potential_energy(log: str) -> float:
    """The first in the log, where each row of names lies above its values, in columns of 15."""
    for names, values in itertools.pairwise(log.splitlines()):
        for start in range(0, len(names), 15):
            if names[start : start + 15] == "Potential".rjust(15):
                return float(values[start : start + 15])
    raise BenchError("GROMACS's log does not give a potential energy")


def first_forces(trr: BinaryIO) -> tuple[bytes, str]:
    """The forces of a trajectory's first frame, and their type as NumPy names it."""
    header = struct.Struct(">i20x13i")
    magic, *sizes, force_bytes, atoms, _, _ = header.unpack(trr.read(header.size))
    if magic != 1993 or not force_bytes:
        raise BenchError("GROMACS's trajectory does not begin with forces")
    real = force_bytes // (3 * atoms)
    trr.seek(header.size + 2 * real + sum(sizes))  # past the time, lambda and the other arrays
    return trr.read(force_bytes), f">f{real}"
