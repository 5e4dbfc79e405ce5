#!/usr/bin/env python3
"""Times MD and inference on one cube of water, with more or less empty space round it.

On a GPU it prints the microseconds of a step or a call. On the CPU it prints the CPU seconds of a
whole short command on one thread, which other jobs disturb less. Each CUMD gets a column.
"""

import argparse
import json
import os
import resource
import subprocess
import tempfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from random import Random

SPACING = 0.31  # nm, between molecules
FAR = 9e5  # nm, nearly the largest coordinate of MD
WATER = [(0.0, 0.0, 0.0), (0.09572, 0.0, 0.0), (-0.024, 0.09266, 0.0)]
BONDS = [(0, 1, 0.09572), (0, 2, 0.09572), (1, 2, 0.15139)]
CASES = ["full", "open", "gas", "distant", "far", "two", "large-cell", "vapour"]


@dataclass
class Water:
    positions: list[list[float]]
    edge: float | None  # of the cubic cell, if there is one


def make_water(case: str, side: int) -> Water:
    random = Random(1)
    spacing = 3.4 if case == "gas" else SPACING
    centres = [
        [spacing * (i - side / 2 + random.uniform(-0.05, 0.05)) for i in point]
        for point in product(range(side), repeat=3)
    ]
    if case in ("distant", "far"):
        centres[-1] = [1e3 if case == "distant" else FAR] * 3
    if case == "two":
        half = len(centres) // 2
        centres[:half] = [[x + 1e3 for x in centre] for centre in centres[:half]]
    if case == "vapour":
        centres[::50] = [[random.uniform(20, 980) for _ in range(3)] for _ in centres[::50]]
    edges = {"full": side * spacing, "gas": side * spacing, "large-cell": 1e3, "vapour": 1e3}
    positions = [[x + y for x, y in zip(c, a, strict=True)] for c in centres for a in WATER]
    return Water(positions, edges.get(case))


def write_md(water: Water, folder: Path) -> None:
    """Rigid TIP3P with a reaction field, since PME's grid would follow the box."""
    edge, firsts = water.edge or 2, range(0, len(water.positions), 3)
    box = (
        f'<PeriodicBoxVectors><A x="{edge}" y="0" z="0"/><B x="0" y="{edge}" z="0"/>'
        f'<C x="0" y="0" z="{edge}"/></PeriodicBoxVectors>'
    )
    masses = '<Particle mass="16"/>' + 2 * '<Particle mass="1"/>'
    charges = '<Particle q="-0.834" sig="0.315" eps="0.636"/>'
    charges += 2 * '<Particle q="0.417" sig="1" eps="0"/>'
    pairs = [(f'p1="{at + a}" p2="{at + b}"', d) for at in firsts for a, b, d in BONDS]
    constraints = "".join(f'<Constraint {atoms} d="{d}"/>' for atoms, d in pairs)
    exceptions = "".join(f'<Exception {atoms} q="0" sig="1" eps="0"/>' for atoms, _ in pairs)
    (folder / "system.xml").write_text(
        f'<System type="System" version="1">{box}<Particles>{masses * len(firsts)}</Particles>'
        f'<Constraints>{constraints}</Constraints><Forces><Force type="NonbondedForce" version="4" '
        f'method="{2 if water.edge else 1}" cutoff="0.9" ewaldTolerance="0.0005" alpha="0" nx="0" '
        'ny="0" nz="0" useSwitchingFunction="0" switchingDistance="0" dispersionCorrection="0" '
        'rfDielectric="78.3" exceptionsUsePeriodic="0" includeDirectSpace="1">'
        f"<Particles>{charges * len(firsts)}</Particles><Exceptions>{exceptions}</Exceptions>"
        "</Force></Forces></System>"
    )
    rows = "".join(f'<Position x="{x}" y="{y}" z="{z}"/>' for x, y, z in water.positions)
    (folder / "state.xml").write_text(
        f'<State type="State" version="1" time="0">{box}<Positions>{rows}</Positions></State>'
    )


def write_frame(water: Water, folder: Path) -> None:
    """A system of DeePMD-kit's, in angstroms."""
    (folder / "type.raw").write_text("0 1 1\n" * (len(water.positions) // 3))
    (folder / "coord.raw").write_text(" ".join(str(10 * x) for r in water.positions for x in r))
    if water.edge:
        (folder / "box.raw").write_text(" 0 0 0 ".join([str(10 * water.edge)] * 3))
    else:
        (folder / "nopbc").touch()


def run(*command: object) -> str:
    environment = os.environ | {"CUBRIDGE_THREADS": "1"}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment)
    if done.returncode:
        raise SystemExit(done.stderr)
    return done.stdout


def cpu_seconds(*command: object) -> str:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*command, "--provider", "cpu")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return f"{after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime:.2f}"


def time_md(cumd: Path, folder: Path, provider: str) -> str:
    command = [cumd, "speed", folder / "system.xml", folder / "state.xml", "--seed", 1, "--json"]
    if provider == "cpu":
        return cpu_seconds(*command, "--steps", 10, "--blocks", 1)
    options = ["--provider", provider, "--graph", "on", "--steps", 96, "--blocks", 3]
    return f"{json.loads(run(*command, *options))['rows'][0]['us_per_step']:.1f}"


def time_inference(cumd: Path, folder: Path, provider: str, model: Path) -> str:
    command = [cumd, "infer", model, folder, "--precision", "f32"]
    if provider == "cpu":
        return cpu_seconds(*command, "--out", folder / "out")
    if (folder / "nopbc").exists():
        return ""  # cumd times calls only for a periodic frame
    table = run(*command, "--provider", provider, "--tiles", 1, "--repeats", 15)
    return table.splitlines()[-1].split("|")[3].strip()


def time_case(options: argparse.Namespace, water: Water) -> list[str]:
    with tempfile.TemporaryDirectory() as name:
        folder, provider = Path(name), options.provider
        if options.model:
            write_frame(water, folder)
            return [time_inference(cumd, folder, provider, options.model) for cumd in options.cumd]
        write_md(water, folder)
        return [time_md(cumd, folder, provider) for cumd in options.cumd]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cumd", nargs="+", type=Path, metavar="CUMD")
    parser.add_argument("--provider", default="cuda")
    parser.add_argument("--model", type=Path, help="time inference with this model, and not MD")
    parser.add_argument("--sides", nargs="+", type=int, default=[20, 43], help="in molecules")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    options = parser.parse_args()
    for side, case in product(options.sides, options.cases):
        times = time_case(options, make_water(case, side))
        print(f"| {case} | {3 * side**3} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()
