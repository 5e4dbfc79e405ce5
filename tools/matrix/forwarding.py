"""The cells that try the link libraries and the stand-ins on NVIDIA's real libraries."""

import json
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from assertions import Outcome, Printed, strangers
from cells import Cell, all_together
from expectations import LibrarySet
from hosts import NO_DRIVER, RECENT, Host
from installs import Install, root_of, toolkit
from machines import Machine, container

LINKED = ("cublas", "cublasLt", "cufft")
# CUDA_ERROR_NO_DEVICE, CUBLAS_STATUS_NOT_INITIALIZED and CUFFT_SETUP_FAILED
WHEN_MISSING = {"cuda": 100, "cublas": 1, "cublasLt": 1, "cufft": 7}

SITE_PACKAGES = "/home/user/venv/lib/python3.10/site-packages"
PROVIDER = f"{SITE_PACKAGES}/onnxruntime/capi/libonnxruntime_providers_cuda.so"
STAND_INS = {
    "libcublas.so.11",
    "libcublasLt.so.11",
    "libcudart.so.11.0",
    "libcudnn.so.8",
    "libcufft.so.10",
}
REFUSED = {
    "cudnnGetRNNLinLayerBiasParams",
    "cudnnGetRNNLinLayerMatrixParams",
    "cudnnGetRNNWorkspaceSize",
    "cudnnRNNForwardInference",
    "cudnnRNNForwardInferenceEx",
    "cudnnSetRNNDescriptor_v6",
    "cudnnSetRNNMatrixMathType",
    "cudnnSetRNNPaddingMode",
}


@contextmanager
def machine_with(cell: Cell, host: Host, prefix: Path) -> Iterator[Machine]:
    with tempfile.TemporaryDirectory(prefix="cubridge-matrix-") as scratch:
        yield container(cell, host, prefix, Path(scratch))


def run_linked(machine: Machine, *arguments: str) -> Printed:
    result = machine.run("matrix/matrix_linked", *arguments)
    return Printed(result.returncode, result.stdout.splitlines(), result.stderr)


def check_linked(outcome: Outcome, printed: Printed, host: Host, install: Install | None) -> None:
    missing = ([] if host.driver else ["cuda"]) + ([] if install else [*LINKED])
    statuses = [f"{name} {code if name in missing else 0}" for name, code in WHEN_MISSING.items()]
    early = [path for path in printed.values("at-start") if re.search(r"/libcu[^/]*$", path)]
    outcome.expect("exit status", printed.status, 0)
    outcome.expect("loaded before the first call", early, [])
    outcome.expect("statuses", printed.values("status"), statuses)
    outcome.expect("diagnosed", printed.values("diagnosed"), missing)
    outcome.expect("fixes", printed.explanation.count("\n  fix "), len(missing))
    outcome.expect("driver", printed.values("driver"), [str(host.cuda)] if host.driver else [])
    if install:
        versions = {library: install.versions[library] for library in LINKED}
        foreign = strangers(printed.values("loaded"), LibrarySet(install, install))
        outcome.expect("versions", printed.versions, versions)
        outcome.expect("epilogue", printed.values("epilogue"), ["kept"])
        outcome.expect("from elsewhere", foreign, [])
    if outcome.failures and printed.explanation:
        outcome.failures.append(f"the program said:\n{printed.explanation}")


def linked_on(name: str | None) -> Callable[[Outcome, Path], None]:
    def check(outcome: Outcome, prefix: Path) -> None:
        install = toolkit(name) if name else None
        for host in (RECENT, NO_DRIVER):
            with machine_with(Cell([install] if install else []), host, prefix) as machine:
                check_linked(outcome, run_linked(machine), host, install)

    return check


def linked_beside_real(outcome: Outcome, prefix: Path) -> None:
    """With every major installed, the program must take the one that its neighbour has loaded."""
    majors = all_together().usable
    with machine_with(Cell(majors), RECENT, prefix) as machine:
        for install in majors:
            neighbour = f"{machine.prefix}/matrix/libmatrix_neighbour{install.major}.so"
            printed = run_linked(machine, neighbour)
            real = [f"{install.folder}/lib{name}.so.{install.major}" for name in LINKED[:2]]
            outcome.expect("neighbour", printed.values("neighbour"), [install.versions["cublas"]])
            outcome.expect("neighbour's bindings", printed.values("neighbour-binds"), real)
            check_linked(outcome, printed, RECENT, install)


def system_library(recipe: str, name: str) -> Install:
    """A wheel's libraries, where ld.so.cache lists them."""
    folder = f"/usr/lib/{name}"
    return Install(folder, {}, {folder: root_of(recipe) / f"nvidia/{name}/lib"}, cached=(folder,))


def onnxruntime_on_12() -> Cell:
    package = Install(SITE_PACKAGES, {}, {SITE_PACKAGES: root_of("onnxruntime")})
    others = [system_library("cudnn-9", "cudnn"), system_library("curand-12", "curand"), package]
    return Cell([toolkit("12.9")], others)


def preloaded_sonames() -> list[str]:
    """The provider has no DT_NEEDED for them: the package loads them when it is imported."""
    source = (root_of("onnxruntime") / "onnxruntime/capi/_ld_preload.py").read_text()
    return re.findall(r'CDLL\("([^"]+)"', source.partition("ORT_CUDA_UNAVAILABLE")[0])


def check_unaided(outcome: Outcome, machine: Machine) -> None:
    result = machine.run("matrix/matrix_relocate", PROVIDER, *preloaded_sonames())
    missed = set(re.findall(r"(\S+): cannot open shared object file", result.stderr))
    outcome.expect("alone: exit status", result.returncode, 1)
    outcome.expect("alone: cannot open", missed, STAND_INS)


def check_diagnosis(outcome: Outcome, machine: Machine) -> None:
    """cuDNN 9 dropped its older RNN functions. The shim must serve every other import."""
    report = json.loads(machine.run("bin/cuprobe", "check", "--json", "--no-gpu", PROVIDER).stdout)
    errors = [each for each in report["diagnostics"] if each["severity"] == "error"]
    outcome.expect("check: first error", [each["code"] for each in errors[:1]], ["wrong-major"])
    notes = [each["message"] for each in report["diagnostics"] if each["code"] == "unsupported"]
    refused = re.findall(r"\b_*cu[a-z]*[A-Z]\w+", "".join(notes).partition("support for")[2])
    outcome.expect("check: refused", set(refused), REFUSED)


def check_shimmed(outcome: Outcome, machine: Machine) -> None:
    command = [f"{machine.prefix}/matrix/matrix_relocate", PROVIDER, *preloaded_sonames()]
    result = machine.run("bin/cuprobe", "run", "--shim", "--for", PROVIDER, "--", *command)
    said = result.stdout + result.stderr
    loaded = set(re.findall(r"(\S+) => /", result.stdout))
    newer = {"libcublas.so.12", "libcublasLt.so.12", "libcudart.so.12", "libcufft.so.11"}
    outcome.expect("shim: exit status", result.returncode, 0)
    outcome.expect("shim: not loaded", (STAND_INS | newer | {"libcudnn.so.9"}) - loaded, set())
    outcome.expect("shim: not found", re.findall(r".*not found.*", said), [])
    # ONNX Runtime itself supplies this one, and its absence shows that ld.so did look.
    undefined = re.findall(r"undefined symbol: (\w+)", said)
    outcome.expect("shim: undefined", undefined, ["Provider_GetHost"])
    if outcome.failures:
        outcome.failures.append(f"under the shim:\n{said}")


def onnxruntime_through_shim(outcome: Outcome, prefix: Path) -> None:
    with machine_with(onnxruntime_on_12(), RECENT, prefix) as machine:
        check_unaided(outcome, machine)
        check_shimmed(outcome, machine)
        check_diagnosis(outcome, machine)


FORWARDING_CELLS: dict[str, Callable[[Outcome, Path], None]] = {
    "link-11.8": linked_on("11.8"),
    "link-12.0": linked_on("12.0"),
    "link-12.9": linked_on("12.9"),
    "link-13": linked_on("13"),
    "link-no-cuda": linked_on(None),
    "link-beside": linked_beside_real,
    "shim-onnxruntime": onnxruntime_through_shim,
}
