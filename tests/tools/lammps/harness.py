"""Runs LAMMPS and `cumd infer` on one configuration, and reads back what each found."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

PREFIX, BUILD, LAMMPS, MPI = (
    Path(os.environ[f"TEST_{name}"]) for name in ("PREFIX", "BUILD", "LAMMPS", "MPI")
)
PLUGIN = BUILD / "plugin/cubridgeplugin.so"
BARS_PER_EV_PER_CUBIC_ANGSTROM = 1.6021765e6  # LAMMPS's value

# Per-atom values go to the file `atoms`, and totals to `totals`.
MEASURE = """
compute energy all pe/atom
compute stress all stress/atom NULL pair
compute centroid all centroid/stress/atom NULL pair
compute virial all pressure NULL pair
thermo_style custom pe c_virial[*]
dump atoms all custom 1 atoms fx fy fz c_energy c_stress[*] c_centroid[*]
dump_modify atoms sort id format float %.17g
run 0 post no
print "$(pe) $(c_virial[1]) $(c_virial[2]) $(c_virial[3]) $(c_virial[4]) $(c_virial[5]) &
$(c_virial[6])" file totals
"""


@dataclass
class System:
    positions: np.ndarray
    types: np.ndarray  # from 0
    cell: np.ndarray


@dataclass
class Result:
    """Laid out as by `cumd infer`."""

    energy: float
    force: np.ndarray
    atom_energy: np.ndarray
    virial: np.ndarray
    atom_virial: np.ndarray


def jittered_lattice() -> System:
    """Triclinic, and thinner along z than twice the cutoff."""
    random = np.random.default_rng(2)
    sides = np.array([5, 4, 3])
    sites = np.indices(sides).reshape(3, -1).T
    cell = np.array([[11.0, 0, 0], [1.5, 9.0, 0], [-1.0, 0.8, 6.5]])
    fractions = (sites + 0.5 + random.uniform(-0.25, 0.25, sites.shape)) / sides
    return System(fractions @ cell, random.permutation(np.arange(len(sites)) % 3 > 0) * 1, cell)


def launch(
    folder: Path, arguments: list, ranks: int = 1, **variables: str
) -> subprocess.CompletedProcess:
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("CUBRIDGE_", "OMP_"))}
    settings = {
        "LD_LIBRARY_PATH": str(MPI / "lib"),
        "CUBRIDGE_PROVIDER": "cpu",
        "UCX_TLS": "self,sm",  # all ranks are on this machine
        "MPIR_CVAR_ENABLE_HEAVY_YIELD": "1",  # and may outnumber its cores
    }
    return subprocess.run(
        [MPI / "bin/mpiexec", "-n", str(ranks), *arguments, "-log", "none", "-nonbuf"],
        cwd=folder,
        env=inherited | settings | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=120,
        check=False,
    )


def write_data(path: Path, system: System, bonds: list[tuple[int, int]]) -> None:
    (lx, _, _), (xy, ly, _), (xz, yz, lz) = system.cell
    lines = ["", f"{len(system.types)} atoms", f"{system.types.max() + 1} atom types"]
    lines += [f"{len(bonds)} bonds", "1 bond types"] if bonds else []
    lines += [f"0 {lx} xlo xhi", f"0 {ly} ylo yhi", f"0 {lz} zlo zhi", f"{xy} {xz} {yz} xy xz yz"]
    lines += ["", "Atoms", ""]
    for i, (kind, (x, y, z)) in enumerate(zip(system.types, system.positions, strict=True)):
        lines.append(f"{i + 1} {'1 ' if bonds else ''}{kind + 1} {x} {y} {z}")
    lines += ["", "Bonds", ""] if bonds else []
    lines += [f"{n + 1} 1 {i + 1} {j + 1}" for n, (i, j) in enumerate(bonds)]
    path.write_text("\n".join(lines) + "\n")


def run_lammps(
    folder: Path,
    system: System,
    commands: str,
    ranks: int = 1,
    before: str = "",
    bonds: list[tuple[int, int]] | None = None,
    program: tuple = (LAMMPS / "lmp", "-in", "in"),
    plugin: Path | None = PLUGIN,
    after: str = MEASURE,
    **variables: str,
) -> subprocess.CompletedProcess:
    write_data(folder / "data", system, bonds or [])
    load = f"plugin load {plugin}" if plugin else ""
    script = ["units metal", load, before, "read_data data", "mass * 8", commands, after]
    (folder / "in").write_text("\n".join(script))
    return launch(folder, list(program), ranks, **variables)


def from_lammps_order(values: np.ndarray) -> np.ndarray:
    """From xx yy zz xy xz yz [yx zx zy], displacement first, to matrices with the force first."""
    xy, xz, yz = 3, 4, 5
    yx, zx, zy = (6, 7, 8) if values.shape[-1] == 9 else (xy, xz, yz)
    return values[..., [[0, yx, zx], [xy, 1, zy], [xz, yz, 2]]]


def read_lammps(
    folder: Path, system: System, pressure_unit: float = BARS_PER_EV_PER_CUBIC_ANGSTROM
) -> Result:
    """Also checks that stress/atom is the symmetric part of centroid/stress/atom."""
    totals = np.loadtxt(folder / "totals")
    atoms = np.loadtxt(folder / "atoms", skiprows=9)
    stress = from_lammps_order(atoms[:, 4:10]) / -pressure_unit
    centroid = from_lammps_order(atoms[:, 10:]) / -pressure_unit
    np.testing.assert_allclose(stress, (centroid + centroid.transpose(0, 2, 1)) / 2, atol=1e-9)
    virial = from_lammps_order(totals[1:]) * np.linalg.det(system.cell) / pressure_unit
    return Result(totals[0], atoms[:, :3], atoms[:, 3], virial, centroid)


def run_cumd(folder: Path, system: System, model: Path) -> Result:
    frames = folder / "system/set.000"
    frames.mkdir(parents=True, exist_ok=True)
    np.savetxt(frames.parent / "type.raw", system.types, fmt="%d")
    (frames.parent / "type_map.raw").write_text("O\nH\n")
    np.save(frames / "coord.npy", system.positions.reshape(1, -1))
    np.save(frames / "box.npy", system.cell.reshape(1, 9))
    command = [PREFIX / "bin/cumd", "infer", model, frames.parent, "--out", folder / "out"]
    subprocess.run([*command, "--provider", "cpu", "--precision", "f64"], check=True)
    shapes = {
        "energy": (),
        "force": (-1, 3),
        "atom_energy": (-1,),
        "virial": (3, 3),
        "atom_virial": (-1, 3, 3),
    }
    return Result(**{k: np.load(folder / f"out/{k}.npy").reshape(v) for k, v in shapes.items()})


def assert_same(found: Result, expected: Result, factor: float = 1, error: float = 1e-10) -> None:
    for name, value in vars(expected).items():
        largest = factor * np.abs(value).max()
        assert largest > 0, name
        np.testing.assert_allclose(
            getattr(found, name), factor * value, rtol=0, atol=error * largest, err_msg=name
        )
