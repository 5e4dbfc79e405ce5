"""What one release of a library exports, and how its headers declare that."""

import re
import subprocess
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from clang.cindex import Cursor, CursorKind, Diagnostic, Index, TranslationUnit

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

# Each text is compiled by itself, since some declare other functions under the same names.
SOURCES = {
    "cudart": [RUNTIME, PER_THREAD + RUNTIME],
    "cublas": ["#include <cublas_v2.h>\n#include <cublasXt.h>\n", "#include <cublas.h>\n"],
    "cublasLt": ["#include <cublasLt.h>\n"],
    "cufft": ["#include <cufftXt.h>\n"],
    "nvrtc": ["#include <nvrtc.h>\n"],
    "cudnn": ["#include <cudnn.h>\n"],
}

# All that CUDA's header takes from OpenGL's.
OPENGL = ("/opengl/GL/gl.h", "typedef unsigned GLuint;\ntypedef unsigned GLenum;\n")


@dataclass(frozen=True)
class Release:
    """`includes` are searched in order. `libraries` holds the shared objects."""

    name: str
    includes: tuple[Path, ...]
    libraries: Path


@dataclass
class Interface:
    exports: set[str] = field(default_factory=set)
    functions: dict[str, Cursor] = field(default_factory=dict)
    structs: dict[str, Cursor] = field(default_factory=dict)
    enums: dict[str, Cursor] = field(default_factory=dict)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def exports_of(release: Release, library: str) -> set[str]:
    pattern = "stubs/libcuda.so" if library == "cuda" else f"lib{library}.so.*"
    files = sorted(release.libraries.glob(pattern))
    if not files:
        raise FileNotFoundError(f"{release.libraries} has no lib{library}")
    rows = [row.split() for row in output_of("nm", "-D", "--defined-only", files[0]).splitlines()]
    return {name.partition("@")[0] for _, kind, name in rows if kind in "TW"}


def parse(release: Release, text: str) -> TranslationUnit:
    # libclang's wheel comes without stddef.h and its kin.
    builtins = output_of("gcc", "-print-file-name=include").strip()
    flags = ["-xc++", "-std=c++14", "-w", "-isystem", builtins, "-I/opengl"]
    flags += [f"-I{folder}" for folder in release.includes]
    unit = Index.create().parse(
        "/source.cpp",
        flags,
        [("/source.cpp", text), OPENGL],
        TranslationUnit.PARSE_SKIP_FUNCTION_BODIES,
    )
    for problem in unit.diagnostics:
        if problem.severity >= Diagnostic.Error:
            raise ValueError(f"{release.name}: {problem}")
    return unit


def collect(parent: Cursor, found: Interface) -> None:
    for child in parent.get_children():
        if child.kind in (CursorKind.LINKAGE_SPEC, CursorKind.UNEXPOSED_DECL):
            collect(child, found)
        elif child.kind == CursorKind.FUNCTION_DECL and child.mangled_name in found.exports:
            found.functions.setdefault(child.mangled_name, child)
        elif child.kind == CursorKind.STRUCT_DECL and child.is_definition():
            found.structs[child.spelling] = child
        elif child.kind == CursorKind.ENUM_DECL and child.is_definition():
            found.enums[child.spelling] = child


def compiler_calls(release: Release) -> str:
    texts = ((release.includes[0] / header).read_text() for header in COMPILER_HEADERS)
    return "".join(f'extern "C" {call}\n' for text in texts for call in COMPILER_CALL.findall(text))


@cache
def interface_of(release: Release, library: str) -> Interface:
    found = Interface(exports_of(release, library))
    # The driver keeps every version of a function for good, so its names are all that matter.
    for text in SOURCES.get(library, []):
        extra = compiler_calls(release) if library == "cudart" else ""
        collect(parse(release, text + extra).cursor, found)
    return found
