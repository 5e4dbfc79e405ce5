#!/usr/bin/env python3
"""Times DeePMD-kit's PyTorch backend, to set beside `cumd infer --tiles` on the same files.

The model runs as TorchScript, as it does under LAMMPS. A timed call gives energy, force and virial.
Its ghosts and neighbour list are made beforehand, and its inputs and outputs stay on the device.
"""

import argparse
import itertools
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import torch

# Only this benchmark needs these, so they need not be installed for the type check.
np = import_module("numpy")
spatial = import_module("scipy.spatial")

WARM_UPS = 5  # TorchScript profiles and compiles during the first calls at each size
DTYPES = {"f32": "float32", "f64": "float64"}


@dataclass
class Frame:
    coordinates: Any
    types: Any
    cell: Any


@dataclass
class Domain:
    """Atoms and then their ghosts, as DeePMD-kit's lower interface takes them."""

    coordinates: Any
    types: Any
    owners: Any
    neighbours: Any
    shortest_distance: float


def sizes(text: str) -> list[int]:
    tiles = [int(item) for item in text.split(",")]
    if min(tiles) < 1:
        raise ValueError(text)
    return tiles


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help=".dp or .yaml")
    parser.add_argument("system", type=Path, help="a periodic system's folder, with .npy sets")
    parser.add_argument("--tiles", type=sizes, default=[1, 4], help="1,4")
    parser.add_argument("--precision", choices=DTYPES, help="by default, both")
    parser.add_argument("--kind", choices=("plain", "compressed"), help="by default, both")
    parser.add_argument("--eager", action="store_true", help="without TorchScript")
    parser.add_argument("--repeats", type=int, default=15, help="timed calls; 15")
    options = parser.parse_args()
    if options.repeats < 1:
        parser.error("--repeats must be positive")
    return options


def read_frame(folder: Path, model_names: list[str]) -> Frame:
    types = np.loadtxt(folder / "type.raw", ndmin=1).astype(np.int64).ravel()
    if model_names and (folder / "type_map.raw").exists():
        names = (folder / "type_map.raw").read_text().split()
        types = np.array([model_names.index(names[number]) for number in types])
    first = min(folder.glob("set.*"))
    coordinates = np.load(first / "coord.npy").reshape(-1, len(types), 3)[0]
    cell = np.load(first / "box.npy").reshape(-1, 3, 3)[0]
    return Frame(coordinates.astype(np.float64), types, cell.astype(np.float64))


def tiled(frame: Frame, tiles: int) -> Frame:
    shifts = np.array(list(itertools.product(range(tiles), repeat=3))) @ frame.cell
    coordinates = (shifts[:, None] + frame.coordinates).reshape(-1, 3)
    return Frame(coordinates, np.tile(frame.types, tiles**3), frame.cell * tiles)


def with_ghosts(frame: Frame, rcut: float) -> tuple[Any, Any]:
    """The coordinates and owners of the atoms, and then of every image within the cutoff."""
    inverse = np.linalg.inv(frame.cell)
    inside = frame.coordinates @ inverse % 1
    margin = rcut * np.linalg.norm(inverse, axis=0)
    fractions, owners = [inside], [np.arange(len(inside))]
    for shift in itertools.product(*(range(-n, n + 1) for n in np.ceil(margin).astype(int))):
        if any(shift):
            moved = inside + shift
            near = np.flatnonzero(np.all((moved >= -margin) & (moved <= 1 + margin), axis=1))
            fractions.append(moved[near])
            owners.append(near)
    return np.concatenate(fractions) @ frame.cell, np.concatenate(owners)


def make_domain(frame: Frame, rcut: float, sel: list[int]) -> Domain:
    """Its list has the model's layout and no skin, which is the least work for DeePMD-kit."""
    coordinates, owners = with_ghosts(frame, rcut)
    types, atoms = frame.types[owners], len(frame.types)
    sections = []
    for kind, slots in enumerate(sel):
        members = np.flatnonzero(types == kind)
        tree = spatial.KDTree(coordinates[members])
        ranks = list(range(1, slots + 2))
        places = tree.query(coordinates[:atoms], ranks, distance_upper_bound=rcut, workers=-1)[1]
        found = np.append(members, -1)[places]
        # An atom is the nearest of its own type.
        sections.append(np.where((frame.types == kind)[:, None], found[:, 1:], found[:, :-1]))
    nearest = spatial.KDTree(coordinates).query(coordinates[:atoms], [2])[0]
    return Domain(coordinates, types, owners, np.hstack(sections), float(nearest.min()))


def in_precision(tree: Any, dtype: str, key: str = "") -> Any:  # noqa: ANN401
    """A copy of a model's tree, with its nets in another precision."""
    if isinstance(tree, dict):
        return {name: in_precision(item, dtype, name) for name, item in tree.items()}
    if isinstance(tree, list):
        return [in_precision(item, dtype) for item in tree]
    if key in ("w", "b", "idt") and tree is not None:
        return tree.astype(dtype)
    return dtype if key == "precision" else tree


def build_model(stored: dict[str, Any], dtype: str, kind: str, shortest: float) -> Any:  # noqa: ANN401
    """Does what `dp convert-backend` and `dp --pt compress` do, with their defaults."""
    models = import_module("deepmd.pt.model.model")
    model = models.BaseModel.deserialize(in_precision(stored["model"], dtype)).to(device())
    if kind == "compressed":
        if not import_module("deepmd.pt.cxx_op").ENABLE_CUSTOMIZED_OP:
            raise RuntimeError("this DeePMD-kit has no custom operators for PyTorch")
        distance = float(stored.get("@variables", {}).get("min_nbor_dist", shortest))
        model.min_nbor_dist = torch.tensor(distance, dtype=torch.float64, device=device())
        model.enable_compression()
    return model.eval()


def device() -> str:
    return str(import_module("deepmd.pt.utils.env").DEVICE)


def seconds_of(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    if device() != "cpu":
        torch.cuda.synchronize()
    return time.perf_counter() - start


def measure(model: Any, domain: Domain, repeats: int) -> str:  # noqa: ANN401
    arrays = (domain.coordinates, domain.types, domain.neighbours)
    inputs = [torch.tensor(array[None], device=device()) for array in arrays]
    times = [seconds_of(lambda: model.forward_lower(*inputs)) for _ in range(WARM_UPS + repeats)]
    seconds, atoms = statistics.median(times[WARM_UPS:]), len(domain.neighbours)

    # These two show that both programs did the same sum.
    results = model.forward_lower(*inputs)
    force = np.zeros((atoms, 3))
    np.add.at(force, domain.owners, results["extended_force"].detach().cpu().numpy()[0])
    energy, rms = results["energy"].item() / atoms, np.sqrt(np.mean(force**2))
    return f"{seconds * 1e6:.1f} | {seconds * 1e9 / atoms:.1f} | {energy:.6f} | {rms:.6f}"


def print_rows(
    stored: dict[str, Any],
    kind: str,
    precision: str,
    domains: list[Domain],
    options: argparse.Namespace,
) -> int:
    """Returns the number of rows that failed."""
    model, failures = None, 0
    for domain in domains:
        try:
            if model is None:
                built = build_model(stored, DTYPES[precision], kind, domain.shortest_distance)
                model = built if options.eager else torch.jit.script(built)
            cells = measure(model, domain, options.repeats)
        except Exception as error:  # whatever it is, the other rows are still wanted
            print(f"{kind} {precision}: {type(error).__name__}: {error}"[-2000:], file=sys.stderr)
            cells, failures = "failed | | |", failures + 1
        print(f"| {kind} | {precision} | {len(domain.neighbours)} | {cells} |", flush=True)
    return failures


def main() -> int:
    options = parse_options()
    warnings.simplefilter("ignore", DeprecationWarning)
    stored = import_module("deepmd.dpmodel.utils.serialization").load_dp_model(str(options.model))
    descriptor = stored["model"]["descriptor"]
    frame = read_frame(options.system, stored["model"].get("type_map"))
    rcut, sel = descriptor["rcut"], descriptor["sel"]
    domains = [make_domain(tiled(frame, tiles), rcut, sel) for tiles in options.tiles]

    where = "the CPU" if device() == "cpu" else torch.cuda.get_device_name(device())
    version = import_module("deepmd").__version__
    mode = "eager" if options.eager else "TorchScript"
    print(f"DeePMD-kit {version}, PyTorch {torch.__version__} ({mode}), on {where}. Medians.\n")
    print("| model | type | atoms | microseconds | ns an atom | energy an atom | RMS force |")
    print("| --- | --- | --- | --- | --- | --- | --- |")
    kinds = [options.kind] if options.kind else ["plain", "compressed"]
    precisions = [options.precision] if options.precision else list(DTYPES)
    rows = itertools.product(kinds, precisions)
    return int(sum(print_rows(stored, *row, domains, options) for row in rows) > 0)


if __name__ == "__main__":
    sys.exit(main())
