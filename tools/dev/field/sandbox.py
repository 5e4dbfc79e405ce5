"""This machine as a user's would be with only a driver, and one virtual environment."""

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

from setups import Driver

REPOSITORY = Path(__file__).resolve().parents[3]
SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin"
# uv needs these to reach the index that this machine uses.
INHERITED = re.compile(r"UV_.*|SSL_CERT_.*|(HTTPS?|NO|ALL)_PROXY", re.IGNORECASE)

# The tests' driver has only what the loader calls. Real packages look up every function, and get
# "not supported" from the rest.
LOOK_UP = """
#include <dlfcn.h>
#include <string.h>
int cuGetProcAddress_v2(const char *name, void **function, int version, long flags, int *status)
{
    if (version >= 12000 && !strcmp(name, "cuGetProcAddress"))
        name = "cuGetProcAddress_v2";
    *function = dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), name);
    if (status)
        *status = !*function;
    return 0;
}
int cuGetProcAddress(const char *name, void **function, int version, long flags)
{
    return cuGetProcAddress_v2(name, function, version, flags, NULL);
}
"""
NVML = 'int nvmlInit_v2(void) { return 0; } const char *nvmlErrorString(void) { return ""; }'


def compile_library(output: Path, soname: str, source: str, *more: Path) -> None:
    command = [os.environ.get("CC", "cc"), "-shared", "-fPIC", "-D_GNU_SOURCE", "-o", str(output)]
    command += [f"-Wl,-soname,{soname},-Bsymbolic", "-xc", "-", *map(str, more), "-ldl"]
    subprocess.run(command, input=source, text=True, check=True)
    output.with_name(soname).symlink_to(output.name)


def write_driver(folder: Path, driver: Driver, gpus: str) -> None:
    listing = (REPOSITORY / "loader/forward/lists/cuda.inc").read_text()
    names = re.findall(r"^\w+\((cu(?!GetProcAddress)\w+)", listing, re.MULTILINE)
    rest = "".join(f"__attribute__((weak)) int {name}(void) {{ return 801; }}" for name in names)
    cuda = folder / f"libcuda.so.{driver.release}"
    compile_library(
        cuda, "libcuda.so.1", LOOK_UP + rest, REPOSITORY / "tests/support/fake_driver.c"
    )
    Path(f"{cuda}.fake").write_text(f"api={driver.cuda}\ngpus={gpus}\n")
    (folder / "libcuda.so").symlink_to("libcuda.so.1")
    for name, source in (("libnvidia-ml.so", NVML), ("libnvidia-ptxjitcompiler.so", "")):
        compile_library(folder / f"{name}.{driver.release}", f"{name}.1", source)


def glibc_folder() -> Path:
    mapped = Path("/proc/self/maps").read_text().split()
    return next(Path(word).parent for word in mapped if re.search(r"/libc[.-]", word))


@dataclass(frozen=True)
class Lent:
    """What every sandbox gets from outside."""

    prefix: Path
    uv: Path
    work: Path  # the only folder that can be written
    glibc: Path | None


class Sandbox:
    def __init__(self, lent: Lent, folder: Path, driver: Driver, link_mode: str) -> None:
        self.lent = lent
        self.folder = folder
        self.venv = folder / "venv"
        self.environment = {
            name: value for name, value in os.environ.items() if INHERITED.fullmatch(name)
        } | {
            "HOME": str(folder),
            "PATH": f"{self.venv}/bin:/opt/cubridge/bin:/opt/uv:{SYSTEM_PATH}",
            "TMPDIR": str(folder),
            "UV_CACHE_DIR": str(lent.work / "cache"),
            "UV_LINK_MODE": link_mode,
            "UV_SYSTEM_CERTS": "1",
            "VIRTUAL_ENV": str(self.venv),
        }
        self.install_driver(driver)

    def remove_driver(self) -> None:
        for name in ("driver", "proc"):
            shutil.rmtree(self.folder / name, ignore_errors=True)
            (self.folder / name).mkdir()

    def install_driver(self, driver: Driver, gpus: str = "80") -> None:
        self.driver = driver
        self.remove_driver()
        write_driver(self.folder / "driver", driver, gpus)
        (self.folder / "proc/nvidia").mkdir()
        (self.folder / "proc/nvidia/version").write_text(
            f"NVRM version: NVIDIA UNIX x86_64 Kernel Module  {driver.release}\n"
        )
        (self.folder / "ld.so.conf").write_text("/opt/driver\n")
        ldconfig = ["ldconfig", "-X", "-i", "-f", "ld.so.conf", "-C", "ld.so.cache"]
        self.run(*ldconfig).check_returncode()
        cached = self.run("ldconfig", "-p").stdout
        if own := re.search(r"=> (?!/opt/driver)(.*/lib(cuda|cudnn|cublas|nccl).*)", cached):
            raise SystemExit(f"{own[1]} cannot be hidden. Use a machine or a container without it.")

    def mounts(self) -> dict[str, Path]:
        mounts = {
            "/opt/cubridge": self.lent.prefix,
            "/opt/uv/uv": self.lent.uv,
            "/opt/driver": self.folder / "driver",
            "/proc/driver": self.folder / "proc",
        }
        if (self.folder / "ld.so.cache").exists():
            mounts["/etc/ld.so.cache"] = self.folder / "ld.so.cache"
        if self.lent.glibc:
            system = glibc_folder()
            files = self.lent.glibc.glob("l*.so*")
            mounts |= {str(system / f.name): f for f in files if (system / f.name).exists()}
        return mounts

    def run(self, *command: str) -> subprocess.CompletedProcess[str]:
        box = ["bwrap", "--die-with-parent", "--unshare-pid", "--ro-bind", "/", "/"]
        box += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/opt", "--tmpfs", "/usr/local"]
        box += ["--bind", str(self.lent.work), str(self.lent.work), "--chdir", str(self.folder)]
        for node in ("nvidia0", "nvidiactl", "nvidia-uvm"):
            box += ["--dev-bind", "/dev/null", f"/dev/{node}"]
        for place, source in self.mounts().items():
            box += ["--ro-bind", str(source), place]
        return subprocess.run(
            [*box, *command],
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=1800,
            check=False,
        )
