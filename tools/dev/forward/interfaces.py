"""What one release of a library exports, and how its headers declare that."""

import re
import subprocess
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from clang.cindex import Cursor, CursorKind, Diagnostic, Index, LinkageKind, TranslationUnit, conf

PER_THREAD = "#define CUDA_API_PER_THREAD_DEFAULT_STREAM\n"
# Not every toolkit has the profiler's header. Where one does, these two must agree with it.
RUNTIME = """
#include <cuda_runtime_api.h>
#include <cuda_gl_interop.h>
#if __has_include(<cuda_profiler_api.h>)
#include <cuda_profiler_api.h>
#endif
extern "C" cudaError_t cudaProfilerStart(), cudaProfilerStop();
"""

# Code that nvcc generates calls functions that are declared here. Only nvcc can compile the rest.
COMPILER_HEADERS = ("crt/host_runtime.h", "crt/device_functions.h")
COMPILER_CALL = re.compile(
    r'^extern (?:"C" )?([^;{#]*CUDARTAPI __cuda\w+\([^;{#]*\);)', re.MULTILINE
)


def including(*headers: str) -> str:
    return "".join(f"#include <{header}>\n" for header in headers)


DRIVER = including("cuda.h", "cudaGL.h", "cudaEGL.h", "vdpau/vdpau.h", "cudaVDPAU.h")
CUFFT = """
#include <cufftXt.h>
#if CUFFT_VERSION >= 12200
#define CUFFT_ENABLE_EXPERIMENTAL_API
#include <cufft_device.h>
#endif
"""

# Each text is compiled by itself, since some declare other functions under the same names.
SOURCES = {
    "cuda": [DRIVER, PER_THREAD + DRIVER],
    "cudart": [RUNTIME, PER_THREAD + RUNTIME],
    "cublas": [including("cublas_v2.h", "cublasXt.h"), including("cublas.h")],
    "cublasLt": [including("cublasLt.h")],
    "cufft": [CUFFT],
    "curand": [including("curand.h")],
    "cusolver": [including("cusolverDn.h", "cusolverRf.h", "cusolverSp_LOWLEVEL_PREVIEW.h")],
    "cusparse": [including("cusparse.h")],
    "nvrtc": [including("nvrtc.h")],
    "nvml": [including("nvml.h"), "#define NVML_NO_UNVERSIONED_FUNC_DEFS\n" + including("nvml.h")],
    "nccl": [including("nccl.h") + "#if NCCL_MINOR >= 28\n#include <nccl_device.h>\n#endif\n"],
    "cudnn": [including("cudnn.h")],
}

# Most libraries have a header, a file and a prefix of their own name. These are the others.
MAIN_HEADERS = {"cudart": "cuda_runtime_api.h", "cusolver": "cusolverDn.h"}
FILE_NAMES = {"nvml": "nvidia-ml"}
PREFIXES = {"cuda": "cu", "cudart": "cuda", "cublas": "cublas(?!Lt)", "nccl": "p?nccl"}

# All that CUDA's headers take from other projects'.
FOREIGN = {
    "GL/gl.h": "typedef unsigned GLuint, GLenum;",
    "EGL/egl.h": "typedef int EGLint;",
    "EGL/eglext.h": "typedef void *EGLImageKHR, *EGLStreamKHR, *EGLSyncKHR;",
    "vdpau/vdpau.h": "typedef unsigned VdpDevice, VdpVideoSurface, VdpOutputSurface;"
    "typedef int VdpGetProcAddress();",
}


@dataclass(frozen=True)
class Release:
    """`includes` and `libraries` are its own folders, in the order of search. Its headers may
    include those in `borrowed`, which are another release's."""

    name: str
    includes: tuple[Path, ...]
    libraries: tuple[Path, ...]
    borrowed: tuple[Path, ...] = ()

    @property
    def major(self) -> int:
        return int(self.name.partition(".")[0])

    def has(self, library: str) -> bool:
        header = MAIN_HEADERS.get(library, f"{library}.h")
        return any((folder / header).exists() for folder in self.includes)


@dataclass
class Interface:
    """`functions` are those that are both declared and exported, which alone can be called."""

    soname: str = ""
    exports: set[str] = field(default_factory=set)
    declared: dict[str, Cursor] = field(default_factory=dict)
    functions: dict[str, Cursor] = field(default_factory=dict)
    structs: dict[str, Cursor] = field(default_factory=dict)
    enums: dict[str, Cursor] = field(default_factory=dict)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def is_named_for(library: str, function: str) -> bool:
    return bool(re.match(f"_*{PREFIXES.get(library, library)}", function))


def file_of(release: Release, library: str) -> Path | None:
    """The library, or else its stub, which has the same exports. NVML's wheels have neither."""
    name = FILE_NAMES.get(library, library)
    patterns = (f"lib{name}.so.*", f"stubs/lib{name}.so")
    files = [
        file
        for folder in release.libraries
        for pattern in patterns
        for file in sorted(folder.glob(pattern))
    ]
    if not files and library != "nvml":
        raise FileNotFoundError(f"{release.name} has no lib{name}")
    return files[0] if files else None


def exported_by(file: Path) -> Interface:
    (soname,) = re.findall(r"\(SONAME\).*\[(.*)\]", output_of("readelf", "--dynamic", file))
    rows = [row.split() for row in output_of("nm", "-D", "--defined-only", file).splitlines()]
    return Interface(soname, {name.partition("@")[0] for _, kind, name in rows if kind in "TW"})


def parse(release: Release, text: str) -> TranslationUnit:
    # libclang's wheel comes without stddef.h and its kin.
    builtins = output_of("gcc", "-print-file-name=include").strip()
    flags = ["-xc++", "-std=c++17", "-w", "-isystem", builtins, "-I/foreign"]
    flags += [f"-I{folder}" for folder in release.includes + release.borrowed]
    unit = Index.create().parse(
        "/source.cpp",
        flags,
        [("/source.cpp", text), *((f"/foreign/{name}", each) for name, each in FOREIGN.items())],
        TranslationUnit.PARSE_SKIP_FUNCTION_BODIES,
    )
    for problem in unit.diagnostics:
        if problem.severity >= Diagnostic.Error:
            raise ValueError(f"{release.name}: {problem}")
    return unit


def is_inline(function: Cursor) -> bool:
    """The Python bindings lack this call."""
    call = conf.lib.clang_Cursor_isFunctionInlined
    call.argtypes = [Cursor]
    return bool(call(function))


def collect(parent: Cursor, found: Interface) -> None:
    for child in parent.get_children():
        if child.kind in (CursorKind.LINKAGE_SPEC, CursorKind.UNEXPOSED_DECL):
            collect(child, found)
        elif child.kind == CursorKind.FUNCTION_DECL and is_inline(child):
            found.declared.pop(child.mangled_name, None)
        elif child.kind == CursorKind.FUNCTION_DECL and child.linkage == LinkageKind.EXTERNAL:
            found.declared.setdefault(child.mangled_name, child)
        elif child.kind == CursorKind.STRUCT_DECL and child.is_definition():
            found.structs[child.spelling] = child
        elif child.kind == CursorKind.ENUM_DECL and child.is_definition():
            found.enums[child.spelling] = child


def compiler_calls(release: Release) -> str:
    texts = ((release.includes[-1] / header).read_text() for header in COMPILER_HEADERS)
    return "".join(f'extern "C" {call}\n' for text in texts for call in COMPILER_CALL.findall(text))


@cache
def interface_of(release: Release, library: str) -> Interface:
    file = file_of(release, library)
    found = exported_by(file) if file else Interface()
    for text in SOURCES.get(library, []):
        extra = compiler_calls(release) if library == "cudart" else ""
        collect(parse(release, text + extra).cursor, found)
    found.functions = {name: each for name, each in found.declared.items() if name in found.exports}
    found.declared = {
        name: each for name, each in found.declared.items() if is_named_for(library, name)
    }
    return found
