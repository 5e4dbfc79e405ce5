"""Real CUDA installs, placed as each kind of package places them, and what they must report."""

import re
import subprocess
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

Versions = dict[str, str]

# As NVIDIA's release notes number the packages that tools/matrix/toolkits pins.
PINNED: dict[str, Versions] = {
    "11.8": {"cudart": "11.8", "cublas": "11.11.3", "cufft": "10.9.0", "nvrtc": "11.8"},
    "12.0": {"cudart": "12.0", "cublas": "12.0.1", "cufft": "11.0.0", "nvrtc": "12.0"},
    "12.4": {"cudart": "12.4", "cublas": "12.4.5", "cufft": "11.2.1", "nvrtc": "12.4"},
    "12.9": {"cudart": "12.9", "cublas": "12.9.2", "cufft": "11.4.1", "nvrtc": "12.9"},
    "13.0": {"cudart": "13.0", "cublas": "13.1.0", "cufft": "12.0.0", "nvrtc": "13.0"},
}


@dataclass(frozen=True)
class Install:
    folder: str  # in the container; all of its libraries lie below
    stated: Versions
    mounts: dict[str, Path] = field(default_factory=dict)  # place in the container: source
    links: dict[str, str] = field(default_factory=dict)
    cached: tuple[str, ...] = ()  # folders for ld.so.conf
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def cuda(self) -> int:
        """1000 * major + 10 * minor, as drivers count."""
        major, minor = map(int, self.stated["cudart"].split("."))
        return 1000 * major + 10 * minor

    @property
    def major(self) -> int:
        return self.cuda // 1000

    @property
    def versions(self) -> Versions:
        return self.stated | {"cublasLt": self.stated["cublas"]}


@cache
def root_of(name: str) -> Path:
    toolkits = Path(__file__).with_name("toolkits")
    return Path(subprocess.check_output([toolkits, name], text=True).strip())


def subfolder(root: Path, *names: str) -> Path:
    return next(root / name for name in names if (root / name).is_dir()).resolve()


def libraries_of(root: Path) -> Path:
    return subfolder(root, "targets/x86_64-linux/lib", "lib64")


def versions_in_headers(root: Path) -> Versions:
    """For a toolkit that is the machine's own, and so is not pinned."""
    headers = subfolder(root, "targets/x86_64-linux/include", "include")

    def number(header: str, macro: str) -> str:
        return str(re.findall(rf"#define {macro} +(\d+)", (headers / header).read_text())[0])

    def version(header: str, prefix: str) -> str:
        return ".".join(number(header, prefix + part) for part in ("MAJOR", "MINOR", "PATCH"))

    cuda = int(number("cuda.h", "CUDA_VERSION"))
    release = f"{cuda // 1000}.{cuda % 1000 // 10}"
    return {
        "cudart": release,
        "cublas": version("cublas_api.h", "CUBLAS_VER_"),
        "cufft": version("cufft.h", "CUFFT_VER_"),
        "nvrtc": release,
    }


def toolkit(name: str) -> Install:
    """As NVIDIA's system packages install it."""
    root = root_of(name)
    versions = PINNED.get(name) or versions_in_headers(root)
    home = f"/usr/local/cuda-{versions['cudart']}"
    folder = f"{home}/targets/x86_64-linux/lib"
    links = {f"{home}/lib64": "targets/x86_64-linux/lib"}
    return Install(folder, versions, {folder: libraries_of(root)}, links, cached=(folder,))


def wheels(release: str) -> Install:
    """In an active virtual environment."""
    folder = "/home/user/venv/lib/python3.11/site-packages"
    root = root_of(f"wheels-{release.split('.')[0]}")
    environment = {"VIRTUAL_ENV": "/home/user/venv"}
    return Install(folder, PINNED[release], {folder: root}, environment=environment)


def conda(name: str, release: str) -> Install:
    """An active environment."""
    folder = "/home/user/conda/envs/work"
    environment = {"CONDA_PREFIX": folder}
    return Install(folder, PINNED[release], {folder: root_of(name)}, environment=environment)


def loose_copies(folder: str, release: str, *libraries: str) -> Install:
    """Some of a toolkit's libraries, copied into a folder that nothing points to."""
    source = libraries_of(root_of(release))
    files = [file for library in libraries for file in source.glob(f"lib{library}.so.*")]
    mounts = {f"{folder}/{file.name}": file for file in files if not file.is_symlink()}
    links = {f"{folder}/{file.name}": file.resolve().name for file in files if file.is_symlink()}
    return Install(folder, PINNED[release], mounts, links)


def already_installed(root: Path) -> Install:
    return Install(str(libraries_of(root)), versions_in_headers(root))
