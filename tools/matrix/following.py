"""The cells that follow cuprobe's first fix to the letter, with the real installers and packages.

cuprobe and the program run in a container. The installers need the network, so they run outside it,
on a home folder that both see at the same path.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from assertions import Outcome
from cells import Cell
from hosts import OK, RECENT, Host
from installs import Install, root_of
from machines import container

DRIVER_535 = Host("535.54.03", 12020, 80, {11: OK, 12: OK})
PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"
RUN_LEAD = "then start your program with:"

# The second prints the release of its NVRTC, and compiles, which takes the builtins too.
WITH_CUDART = """
#include <stdio.h>
const char *cudaGetErrorName(int);
int main(void) { return puts(cudaGetErrorName(0)) < 0; }
"""
WITH_NVRTC = """
#include <stddef.h>
#include <stdio.h>
int nvrtcVersion(int *, int *), nvrtcCompileProgram(void *, int, void *);
int nvrtcCreateProgram(void **, const char *, const char *, int, void *, void *);
int nvrtcGetPTXSize(void *, size_t *), nvrtcGetPTX(void *, char *);
int main(void) {
    static char ptx[1 << 16];
    int major, minor;
    void *program;
    if (nvrtcVersion(&major, &minor) || printf("%d.%d\\n", major, minor) < 0) return 1;
    return nvrtcCreateProgram(&program, "__global__ void k() {}", "k.cu", 0, NULL, NULL) ||
           nvrtcCompileProgram(program, 0, NULL) || nvrtcGetPTX(program, ptx);
}
"""


@dataclass
class User:
    """Someone with a home folder, a shell, and a program that fails."""

    home: Path
    host: Host = DRIVER_535
    variables: dict[str, str] = field(default_factory=dict)
    program: Path = Path()

    @property
    def site(self) -> Path:
        return self.home / "env/lib" / PYTHON / "site-packages"

    def shell(self, line: str) -> subprocess.CompletedProcess[str]:
        cache = root_of("uv").parents[1] / "fixes"
        activations = ("VIRTUAL_ENV", "CONDA_PREFIX")
        inherited = {name: value for name, value in os.environ.items() if name not in activations}
        active = [f"{self.home}/env/bin"] if self.variables else []
        tools = [str(Path(sys.executable).parent), f"{root_of('uv')}/bin"]
        settings = {
            "HOME": str(self.home),
            "XDG_CONFIG_HOME": os.environ.get("XDG_CONFIG_HOME", str(Path.home() / ".config")),
            "PATH": ":".join([*active, *tools, os.environ["PATH"]]),
            "PIP_CACHE_DIR": f"{cache}/pip",
            "UV_CACHE_DIR": f"{cache}/uv",
            "UV_LINK_MODE": "copy",
            "CONDA_PKGS_DIRS": f"{cache}/conda",
            "MAMBA_ALWAYS_YES": "true",
        }
        return subprocess.run(
            ["sh", "-ec", line],
            env=inherited | settings | self.variables,
            cwd=self.home,
            capture_output=True,
            text=True,
            check=False,
        )

    def prepare(self, line: str) -> None:
        if (result := self.shell(line)).returncode:
            raise RuntimeError(f"{line}:\n{result.stderr}")

    def activate(self, variable: str = "VIRTUAL_ENV") -> None:
        self.variables[variable] = str(self.home / "env")

    def build(self, program: Path, wheels: str, soname: str, rpath: str = "") -> None:
        """Links it to a wheel's library, which the container lacks."""
        library = next(root_of(wheels).glob(f"nvidia/*/lib/{soname}"))
        flags = [f"-Wl,--disable-new-dtags,-rpath,$ORIGIN/{rpath}"] if rpath else []
        source = WITH_NVRTC if "nvrtc" in soname else WITH_CUDART
        program.parent.mkdir(parents=True, exist_ok=True)
        compile_c(source, program, str(library), *flags)
        self.program = program

    def build_package(self, wheels: str, soname: str, folder: str) -> None:
        self.build(self.site / "engine/worker", wheels, soname, f"../nvidia/{folder}/lib")


def compile_c(source: str, output: Path, *flags: str) -> None:
    command = ["cc", "-xc", "-", "-xnone", "-o", str(output), *flags]
    subprocess.run(command, input=source, text=True, check=True)


def in_active_venv(user: User) -> str:
    user.prepare("python3 -m venv env")
    user.activate()
    user.build_package("wheels-12", "libnvrtc.so.12", "cuda_nvrtc")
    return "12.2"


def in_inactive_venv_without_pip(user: User) -> str:
    """The container must see that the environment has an interpreter."""
    user.prepare("python3 -m venv --copies --without-pip env")
    user.host = RECENT
    user.build_package("wheels-13", "libcudart.so.13", "cu13")
    return "cudaSuccess"


def apart(user: User) -> str:
    user.build(user.home / "app/app", "wheels-11", "libcudart.so.11.0")
    return "cudaSuccess"


def uv_with_frameworks_pin(user: User) -> str:
    user.prepare("uv venv env")
    metadata = user.site / "framework-1.0.dist-info"
    metadata.mkdir()
    (metadata / "RECORD").write_text("framework/__init__.py,,\n")
    (metadata / "METADATA").write_text(
        "Metadata-Version: 2.1\nName: framework\nVersion: 1.0\n"
        "Requires-Dist: nvidia-cuda-nvrtc-cu12==12.1.105\n"
    )
    user.build_package("wheels-12", "libnvrtc.so.12", "cuda_nvrtc")
    return "12.1"


def uv_with_too_new_a_wheel(user: User) -> str:
    user.activate()
    user.prepare("uv venv env; uv pip install nvidia-cuda-nvrtc-cu12==12.4.127")
    user.build_package("wheels-12", "libnvrtc.so.12", "cuda_nvrtc")
    return "12.2"


def uv_beside_another_major(user: User) -> str:
    user.activate()
    user.prepare("uv venv env; uv pip install nvidia-cuda-runtime-cu12==12.4.127")
    return apart(user)


def in_conda(user: User) -> str:
    user.prepare(f"micromamba create -p {user.home}/env")
    user.activate("CONDA_PREFIX")
    user.variables["MAMBA_EXE"] = "micromamba"
    user.build(user.home / "env/bin/app", "wheels-12", "libnvrtc.so.12", "../lib")
    return "12.2"


def launcher_for(user: User, prefix: Path, scratch: Path) -> list[str]:
    compiler = scratch / "compiler/libnvidia-ptxjitcompiler.so.1"
    compiler.parent.mkdir()
    compile_c("", compiler, "-shared", f"-Wl,-soname,{compiler.name}")
    variables = user.variables | {"HOME": str(user.home), "PATH": "/opt/cubridge/bin"}
    mounts = {str(user.home): user.home, "/usr/lib/compiler": compiler.parent}
    files = Install("", {}, mounts, cached=("/usr/lib/compiler",), environment=variables)
    return container(Cell([files]), user.host, prefix, scratch).launcher


def follow(outcome: Outcome, user: User, launcher: list[str], printed: str) -> None:
    def inside(*command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([*launcher, *command], capture_output=True, text=True, check=False)

    def errors(*starter: str) -> list[dict[str, Any]]:
        checked = inside(*starter, "cuprobe", "check", "--json", str(user.program))
        report = json.loads(checked.stdout)
        return [each for each in report["diagnostics"] if each["severity"] == "error"]

    before = errors()
    outcome.expect("diagnosed", bool(before), True)
    first_fix = before[0]["fix"].split("\nor ")[0] if before else ""
    commands, _, run_line = first_fix.partition(f"\n{RUN_LEAD}\n")
    installed = user.shell(commands)
    outcome.expect(f"{commands}\n{installed.stderr}", installed.returncode, 0)
    command = run_line.split() or [str(user.program)]
    result = inside(*command)
    outcome.expect(f"after {first_fix}", (result.returncode, result.stdout.strip()), (0, printed))
    outcome.expect("errors that remain", errors(*command[:-1]), [])


def cell_of(arrange: Callable[[User], str]) -> Callable[[Outcome, Path], None]:
    def run(outcome: Outcome, prefix: Path) -> None:
        with tempfile.TemporaryDirectory(prefix="cubridge-matrix-") as scratch:
            user = User(Path(scratch, "home").resolve())
            user.home.mkdir()
            printed = arrange(user)
            follow(outcome, user, launcher_for(user, prefix, Path(scratch)), printed)

    return run


FOLLOWING_CELLS = {
    "fix-pip": cell_of(in_active_venv),
    "fix-pip-inactive": cell_of(in_inactive_venv_without_pip),
    "fix-pip-apart": cell_of(apart),
    "fix-uv-pin": cell_of(uv_with_frameworks_pin),
    "fix-uv-replace": cell_of(uv_with_too_new_a_wheel),
    "fix-uv-apart": cell_of(uv_beside_another_major),
    "fix-conda": cell_of(in_conda),
}
