"""Where the binaries run: a container that holds one cell and one host, or this machine."""

import re
import shutil
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from cells import Cell
from hosts import Host

INTERPRETER = "/lib64/ld-linux-x86-64.so.2"
SYSTEM_LIBRARIES = r"ld-linux-x86-64|libc|libdl|libgcc_s|libm|libpthread|librt|libstdc\+\+|libz"
DRIVER_FOLDER = "/usr/lib/nvidia"


@dataclass(frozen=True)
class Machine:
    launcher: list[str]
    prefix: str

    def run(self, program: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [*self.launcher, f"{self.prefix}/{program}", *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=300, check=False)


def write_driver(folder: Path, host: Host, prefix: Path) -> None:
    folder.mkdir()
    if host.driver:
        name = f"libcuda.so.{host.driver}"
        shutil.copy(prefix / "matrix/libcuda.so.1", folder / name)
        (folder / f"{name}.fake").write_text(f"api={host.cuda}\ngpus={host.sm}\n")
        (folder / "libcuda.so.1").symlink_to(name)


def ldconfig() -> str:
    """Ubuntu's is a script, and the container has no shell."""
    return next(path for path in ("/sbin/ldconfig.real", "/sbin/ldconfig") if Path(path).exists())


@cache
def system_files() -> dict[str, Path]:
    """Only these are lent, so that no CUDA library or driver of this machine can show through."""
    listing = subprocess.check_output([ldconfig(), "-p"], text=True)
    found = re.findall(rf"\t(?:{SYSTEM_LIBRARIES})\.so\.\d+ \(.*x86-64.*\) => (.*)", listing)
    return {path: Path(path) for path in [*found, INTERPRETER, ldconfig()]}


def bubblewrap(mounts: dict[str, Path], links: dict[str, str], etc: Path) -> list[str]:
    command = ["bwrap", "--unshare-all", "--die-with-parent", "--clearenv", "--chdir", "/"]
    command += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--bind", str(etc), "/etc"]
    for place, source in mounts.items():
        command += ["--ro-bind", str(source), place]
    for place, target in links.items():
        command += ["--symlink", target, place]
    return command


def container(cell: Cell, host: Host, prefix: Path, scratch: Path) -> Machine:
    write_driver(scratch / "driver", host, prefix)
    mounts = system_files() | {"/opt/cubridge": prefix, DRIVER_FOLDER: scratch / "driver"}
    links: dict[str, str] = {}
    cached = [DRIVER_FOLDER]
    environment = {"HOME": "/home/user"}
    if cell.library_path:
        environment["LD_LIBRARY_PATH"] = cell.library_path
    for install in cell.usable + cell.others:
        mounts |= install.mounts
        links |= install.links
        cached += install.cached
        environment |= install.environment

    (scratch / "etc").mkdir()
    (scratch / "etc/ld.so.conf").write_text("\n".join(cached) + "\n")
    launcher = bubblewrap(mounts, links, scratch / "etc")
    for name, value in environment.items():
        launcher += ["--setenv", name, value]
    subprocess.run([*launcher, ldconfig(), "-X"], check=True)
    return Machine(launcher, "/opt/cubridge")


def this_machine(_cell: Cell, host: Host, prefix: Path, scratch: Path) -> Machine:
    """For a machine that is a cell already, such as one of NVIDIA's images with no GPU."""
    write_driver(scratch / "driver", host, prefix)
    return Machine(["env", "-i", f"LD_LIBRARY_PATH={scratch / 'driver'}"], str(prefix))
