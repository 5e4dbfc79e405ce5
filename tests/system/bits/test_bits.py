"""The CPU provider's results, bit for bit, against the digests in digests.txt.

glibc's exp, log, sin and others round differently with and without the processor's fused
multiply-add, and may change in any release. So cumd runs here on a pinned OpenLibm, which has one
version of each function, and the digests depend on neither the processor nor glibc.
"""

import csv
import hashlib
import json
import os
import re
import struct
import subprocess
from collections.abc import Iterable
from pathlib import Path
from xml.etree import ElementTree

import pytest
from inputs import write_liquid, write_model

DIGESTS = Path(__file__).with_name("digests.txt")
CHANGED = """The CPU provider's bits have changed, in: {}.
If you did not mean to change a result, this is a bug. If you did, record the new digests with
    RECORD_BITS=1 tests/system/bits/run {}
and commit digests.txt with the change, saying why the bits differ."""

LIQUID = "system.xml state.xml"
RUN = f"run {LIQUID} --minimise-iterations 30 --steps 200 --log-interval 20 --seed 7"
CASES = {
    "forces": f"forces {LIQUID}",
    "langevin-barostat": f"{RUN} --friction 5 --pressure 1 --barostat-interval 10",
    "verlet-fast-pme": f"{RUN} --integrator verlet --fast-pme",
    "infer-f32": "infer model.yaml frame --precision f32",
    "infer-f64": "infer model.yaml frame --precision f64",
}
# Where the processor lacks an instruction set, the provider takes the next one down.
MACHINES = {
    "baseline": {"CUBRIDGE_CPU_ISA": "baseline", "CUBRIDGE_THREADS": "1"},
    "up-to-avx2": {"CUBRIDGE_CPU_ISA": "avx2", "CUBRIDGE_THREADS": "3"},
    "best": {"CUBRIDGE_THREADS": "2"},
}


@pytest.fixture(scope="session")
def inputs(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("inputs")
    write_liquid(folder)
    write_model(folder)
    return folder


def cumd(case: str, inputs: Path, out: Path, settings: dict[str, str]) -> str:
    program = Path(os.environ["TEST_PREFIX"], "bin/cumd")
    command = [program, *CASES[case].split(), "--provider", "cpu", "--out", out]
    environment = {"LD_PRELOAD": os.environ["TEST_LIBM"], **settings}
    done = subprocess.run(command, cwd=inputs, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stderr


def packed(numbers: Iterable[str | float]) -> bytes:
    return b"".join(struct.pack("<d", float(number)) for number in numbers)


def results(out: Path) -> dict[str, bytes]:
    """The numbers alone, without the files' headers, layout or provenance."""
    found = {path.stem: path.read_bytes().partition(b"\n")[2] for path in sorted(out.glob("*.npy"))}
    if (out / "energies.json").exists():
        energies = json.loads((out / "energies.json").read_text())
        found["energies"] = packed([energies["potential_energy"], *energies["energy"].values()])
    if (out / "state.xml").exists():
        state = ElementTree.parse(out / "state.xml")
        for name, part in (("velocities", "Velocities"), ("box", "PeriodicBoxVectors")):
            found[name] = packed(row.get(axis) for row in state.find(part) for axis in "xyz")
        log = list(csv.DictReader((out / "log.csv").read_text().splitlines()))
        found["log"] = packed(row[key] for row in log for key in ("total_energy", "volume"))
    return found


def read_digests() -> dict[str, dict[str, str]]:
    digests = {case: {} for case in CASES}
    for case, result, digest in map(str.split, DIGESTS.read_text().splitlines()):
        digests.get(case, {})[result] = digest
    return digests


def write_digests(digests: dict[str, dict[str, str]]) -> None:
    rows = [(case, *pair) for case, pairs in digests.items() for pair in pairs.items()]
    DIGESTS.write_text("".join(f"{case:18} {name:12} {digest}\n" for case, name, digest in rows))


@pytest.mark.parametrize("machine", MACHINES)
@pytest.mark.parametrize("case", CASES)
def test_the_bits_are_as_recorded(case: str, machine: str, inputs: Path, tmp_path: Path) -> None:
    cumd(case, inputs, tmp_path, MACHINES[machine])
    found = {
        name: hashlib.sha256(data).hexdigest()[:32] for name, data in results(tmp_path).items()
    }
    assert found, "cumd wrote no results"
    if os.environ.get("RECORD_BITS") == "1" and machine == "baseline":  # the others must agree
        write_digests(read_digests() | {case: found})
    recorded = read_digests()[case]
    changed = [name for name in recorded | found if recorded.get(name) != found.get(name)]
    if changed:
        pytest.fail(CHANGED.format(", ".join(changed), os.environ["TEST_PREFIX"]), pytrace=False)


def test_no_arithmetic_comes_from_this_machines_libm(inputs: Path, tmp_path: Path) -> None:
    trace = cumd("infer-f64", inputs, tmp_path, {"LD_DEBUG": "bindings", "LD_BIND_NOW": "1"})
    ours = r"binding file \S*/(?:cumd|cubridge-cpu\.so|libcubridge[^/ ]*) "
    bindings = re.findall(ours + r"\[0\] to \S*/(\S+) \[0\]: \w+ symbol `(\w+)'", trace)
    assert (Path(os.environ["TEST_LIBM"]).name, "erf") in bindings
    assert {name for library, name in bindings if library == "libm.so.6"} <= {"fesetenv"}
