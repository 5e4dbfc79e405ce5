"""The programs that tests/system/shim/prepare makes, and how each is started."""

import os
import sys
from dataclasses import dataclass, field
from pathlib import Path

SCRIPTS = Path(__file__).resolve().with_name("third_party")
NATIVE = "own-13"


@dataclass(frozen=True)
class Subject:
    """Its command takes 'gpu' or 'cpu', prints a line 'result: ...', and fails if that is wrong."""

    name: str
    command: list[str]
    binary: Path  # the file that needs the old libraries
    time_limit: float
    search_paths: dict[str, list[Path]] = field(default_factory=dict)
    timed: bool = False

    def environment(self) -> dict[str, str]:
        """The old search paths stay, after ours, since the driver may be on one."""
        merged = dict(os.environ)
        for variable, folders in self.search_paths.items():
            old = [merged[variable]] if merged.get(variable) else []
            merged[variable] = os.pathsep.join([*map(str, folders), *old])
        return merged

    def launcher(self, prefix: Path) -> list[str]:
        shim = [str(prefix / "bin/cuprobe"), "run", "--shim", "--for", str(self.binary), "--"]
        return [] if self.name == NATIVE else shim


def python(script: str) -> list[str]:
    """Without site-packages, which may hold another NumPy or ONNX Runtime."""
    return [sys.executable, "-B", "-S", "-u", str(SCRIPTS / script)]


def supported(root: Path, *packages: Path) -> dict[str, list[Path]]:
    support = root.with_name("support")
    return {"PYTHONPATH": [*packages, support], "LD_LIBRARY_PATH": [support / "lib"]}


def openmm(root: Path) -> Subject:
    plugin = root / "lib/plugins/libOpenMMCUDA.so"
    paths = supported(root, root / "lib/python3.12/site-packages")
    return Subject(root.name, [*python("openmm_salt.py"), str(plugin)], plugin, 60, paths)


def faiss(root: Path) -> Subject:
    return Subject(root.name, [str(root / "search")], root / "search", 90, supported(root))


def onnxruntime(root: Path) -> Subject:
    provider = root / "onnxruntime/capi/libonnxruntime_providers_cuda.so"
    return Subject(root.name, python("onnxruntime_conv.py"), provider, 90, supported(root, root))


def own(root: Path) -> Subject:
    return Subject(root.name, [str(root / "program")], root / "program", 30, timed=True)


SUBJECTS = {
    "openmm-11.8": openmm,
    "openmm-12.0": openmm,
    "faiss-11.8": faiss,
    "faiss-12.6": faiss,
    "onnxruntime": onnxruntime,
    "own-11.8": own,
    "own-12.9": own,
    NATIVE: own,
}
