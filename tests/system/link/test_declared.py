"""A program that takes the address of every function in a library's real headers must link."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from declarations import address_taker

PREFIX = Path(os.environ["TEST_PREFIX"])


@dataclass(frozen=True)
class Library:
    headers: str  # a pattern, so that a new header is tried without being named here
    fewest: int  # functions in any release, which shows that they were read


# cufftw and cusolverMg are other libraries. curand_*.h are for device code, cusparse_fortran*.h for
# source that the user compiles, and nccl_net.h for plugins.
LIBRARIES = {
    "cuda": Library(r"cuda(GL|EGL|VDPAU|Profiler)?", 380),
    "cublas": Library(r"cublas(?!Lt)\w*", 340),
    "cublasLt": Library(r"cublasLt\w*", 44),
    "cufft": Library(r"cufft(?!w)\w*", 50),
    "curand": Library(r"curand", 29),
    "cusolver": Library(r"cusolver(?!Mg)\w*", 570),
    "cusparse": Library(r"cusparse(?!_fortran)\w*", 450),
    "nvrtc": Library(r"nvrtc\w*", 17),
    "nvml": Library(r"nvml\w*", 270),
    "nccl": Library(r"nccl(_device(/.*)?)?", 60),
}

# These rename functions, or declare more of them.
OPTIONS = [
    "-DCUDA_API_PER_THREAD_DEFAULT_STREAM",
    "-DCUDA_ENABLE_DEPRECATED",
    "-DNVML_NO_UNVERSIONED_FUNC_DEFS",
    "-DCUFFT_NO_INLINE",
]

# All that the driver's headers take from other projects'.
FOREIGN = {
    "GL/gl.h": "typedef unsigned GLuint, GLenum;",
    "EGL/egl.h": "typedef int EGLint;",
    "EGL/eglext.h": "typedef void *EGLImageKHR, *EGLStreamKHR, *EGLSyncKHR;",
    "vdpau/vdpau.h": "typedef unsigned VdpDevice, VdpVideoSurface, VdpOutputSurface;"
    "typedef int VdpGetProcAddress();",
}


def includes_of(root: Path) -> list[Path]:
    return [*root.glob("targets/*/include"), *root.glob("nvidia/*/include"), *root.glob("include")]


def release_of(toolkit: Path) -> str:
    header = (includes_of(toolkit)[0] / "cuda.h").read_text()
    version = int(re.findall(r"#define CUDA_VERSION (\d+)", header)[0])
    return f"{version // 1000}.{version % 1000 // 10}"


TOOLKITS = [Path(root) for root in os.environ["TEST_TOOLKITS"].split(";")]
ROOTS = {f"toolkit-{release_of(root)}": root for root in TOOLKITS}
ROOTS |= {Path(root).name: Path(root) for root in os.environ["TEST_HEADERS"].split(";")}


def search_path(name: str) -> list[Path]:
    """What a folder of headers lacks comes from the toolkit of its major."""
    major = name.partition("-")[2].partition(".")[0]
    toolkit = next(root for each, root in ROOTS.items() if each.startswith(f"toolkit-{major}."))
    return includes_of(ROOTS[name]) + includes_of(toolkit)


def headers_in(name: str, library: str) -> list[str]:
    files = [file for folder in includes_of(ROOTS[name]) for file in folder.glob("*.h")]
    return sorted(
        {each.name for each in files if re.fullmatch(LIBRARIES[library].headers, each.stem)}
    )


def sources_for(headers: list[str]) -> list[str]:
    """cuBLAS's two interfaces exclude each other, and each includes cublas_api.h."""
    together = [each for each in headers if each not in ("cublas.h", "cublas_api.h")]
    groups = [together, ["cublas.h"]] if "cublas.h" in headers else [together]
    return ["".join(f"#include <{each}>\n" for each in group) for group in groups]


def compile_cxx(*arguments: str | Path, source: str) -> subprocess.CompletedProcess[str]:
    command = [os.environ.get("CXX", "g++"), "-std=c++17", "-w", *arguments]
    return subprocess.run(command, input=source, capture_output=True, text=True, check=False)


def link(program: str, library: str, output: Path) -> subprocess.CompletedProcess[str]:
    archives = [f"-l:libcubridge{end}.a" for end in (f"_{library}", "_link", "")]
    folders = [f"-L{PREFIX / folder}" for folder in ("lib", "lib64")]
    flags = ["-xc++-cpp-output", "-", "-o", output, *folders, *archives, "-pthread", "-ldl"]
    return compile_cxx(*flags, source=f"{program}\nint main() {{}}\n")


CASES = [(name, library) for name in ROOTS for library in LIBRARIES if headers_in(name, library)]


@pytest.mark.parametrize(("name", "library"), CASES)
def test_every_declared_function_links(name: str, library: str, tmp_path: Path) -> None:
    for header, text in FOREIGN.items():
        (tmp_path / header).parent.mkdir(exist_ok=True)
        (tmp_path / header).write_text(f"#pragma once\n{text}\n")
    flags = [f"-I{folder}" for folder in (tmp_path, *search_path(name))]
    flags += ["-include", "vdpau/vdpau.h", "-DCUFFT_ENABLE_EXPERIMENTAL_API", "-E", "-xc++", "-"]
    texts = set()
    for source in sources_for(headers_in(name, library)):
        for options in ([], OPTIONS):
            result = compile_cxx(*flags, *options, source=source)
            assert result.returncode == 0, result.stderr
            texts.add(result.stdout)

    own = re.compile(rf"/include/(?:{LIBRARIES[library].headers})\.h$")
    for text in texts:
        addresses, count = address_taker(text, own)
        assert count >= LIBRARIES[library].fewest
        result = link(text + addresses, library, tmp_path / "program")
        assert result.returncode == 0, result.stderr


def test_every_link_library_is_tried_with_every_major() -> None:
    built = {file.name for file in PREFIX.glob("lib*/libcubridge_*.a")}
    assert built >= {f"libcubridge_{library}.a" for library in LIBRARIES}
    majors = {release_of(root).partition(".")[0] for root in TOOLKITS}
    for library in LIBRARIES.keys() - {"nccl"}:  # whose releases are not CUDA's
        assert {re.findall(r"\d+", name)[0] for name, each in CASES if each == library} == majors


def test_a_function_that_is_missing_would_be_noticed(tmp_path: Path) -> None:
    header = """# 1 "/include/cufftXt.h"
        extern "C" {
        typedef int (*cufftCallback)(int);
        int __attribute__((deprecated("(old)"))) cufftCreate(int *plan);
        int cufftNovel(void);
        int __cufftHidden_14_0(void);
        static inline int cufftHidden(void) { return __cufftHidden_14_0(); }
        int cufftOverloaded(int);
        }
        static inline int cufftOverloaded(float) { return 0; }
    """
    addresses, _ = address_taker(header, re.compile("cufft"))
    errors = link(header + addresses, "cufft", tmp_path / "program").stderr
    missing = set(re.findall(r"undefined reference to .(\w+)", errors))
    assert missing == {"cufftNovel", "__cufftHidden_14_0", "cufftOverloaded"}
