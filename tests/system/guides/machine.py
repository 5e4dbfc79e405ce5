"""The reader's machine: this one's compiler and Python, with no GPU, no CUDA and no network."""

import re
from pathlib import Path

HOME = "/home/you"
NVIDIAS = re.compile(r"cuda|nvidia|tegra|torch|wsl|lib(cu(bl|d|fft|rand|solver|sparse)|nccl|nv)")
LIBRARY_FOLDERS = ("lib", "lib64", "lib/*-linux-gnu", "lib*/python3*/*-packages")


def without_cuda(folder: Path, view: Path) -> list[str]:
    """Replaces a folder by one that leaves NVIDIA's files out. The rest are reached in /host."""
    view.mkdir()
    mounts = ["--ro-bind", view, folder]
    for entry in folder.iterdir():
        if NVIDIAS.match(entry.name):
            continue
        if entry.is_symlink():
            (view / entry.name).symlink_to(entry.readlink())
        elif entry.is_dir():
            (view / entry.name).mkdir()
            mounts += ["--ro-bind", entry, entry]
        else:
            (view / entry.name).symlink_to(f"/host{entry}")
    return mounts


def container(checkout: Path, prefix: Path, wheels: Path, scratch: Path) -> list[str]:
    """The start of a command line. The checkout is ~/cubridge, and is installed in ~/.local."""
    (scratch / "home").mkdir()
    command = ["bwrap", "--unshare-all", "--die-with-parent", "--uid", "1000", "--gid", "1000"]
    command += ["--proc", "/proc", "--tmpfs", "/proc/driver", "--dev", "/dev", "--tmpfs", "/tmp"]
    command += ["--ro-bind", "/usr", "/usr", "--ro-bind", "/usr", "/host/usr"]
    command += ["--tmpfs", "/usr/local", "--ro-bind-try", "/etc/alternatives", "/etc/alternatives"]
    for name in ("bin", "lib", "lib64"):
        command += ["--symlink", f"usr/{name}", f"/{name}"]
    folders = {each.resolve() for name in LIBRARY_FOLDERS for each in Path("/usr").glob(name)}
    for number, folder in enumerate(sorted(folders)):
        command += without_cuda(folder, scratch / f"view{number}")

    command += ["--bind", scratch / "home", HOME, "--chdir", HOME]
    command += ["--ro-bind", checkout, f"{HOME}/cubridge", "--ro-bind", wheels, "/wheels"]
    for name in ("bin", "include", "lib", "lib64"):
        command += ["--ro-bind-try", prefix / name, f"{HOME}/.local/{name}"]
    command += ["env", "-i", f"HOME={HOME}", "PATH=/usr/bin", "LANG=C.UTF-8", "OMP_NUM_THREADS=2"]
    command += ["PIP_NO_INDEX=1", "PIP_FIND_LINKS=/wheels"]
    return [str(word) for word in command]
