"""cubridge_add_provider(), in other people's projects. tests/system/outside tries its modules."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from commands import BARE, CHECKOUT, JOBS, files_below, run

OWN = CHECKOUT / "tests/system/packages/own"
EXAMPLE = CHECKOUT / "examples/provider"
KINDS = ["cpu", "cuda11", "cuda12", "cuda13"]

CALL_PLUGINS = """
import ctypes, json, sys
plugins = [ctypes.CDLL(path, ctypes.RTLD_GLOBAL).run for path in sys.argv[2:]]
for plugin in plugins:
    plugin.restype = ctypes.c_char_p
print(json.dumps([plugin(int(sys.argv[1])).decode().splitlines() for plugin in plugins]))
"""


@pytest.fixture(scope="module")
def toolkits() -> list[str]:
    return run(CHECKOUT / "tools/matrix/toolkits").strip().split(";")


def configure(source: Path, folder: Path, prefix: Path, *settings: str, status: int = 0) -> str:
    """Returns all that CMake said, on one line. With no setting for it, there is no toolkit."""
    first = [f"-DCMAKE_PREFIX_PATH={prefix}", "-DCUBRIDGE_TOOLKITS=", "-DCMAKE_INSTALL_LIBDIR=lib"]
    return cmake("-S", source, "-B", folder, *first, *settings, status=status)


def cmake(*arguments: str | Path, status: int = 0) -> str:
    done = subprocess.run(["cmake", *arguments], capture_output=True, text=True, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return " ".join((done.stdout + done.stderr).split())


def build(folder: Path, *options: str) -> str:
    return cmake("--build", folder, "--parallel", JOBS, *options)


def build_plugin(place: Path, prefix: Path, name: str, *settings: str) -> tuple[Path, Path]:
    """Returns the copy of the project, and its build folder."""
    source = shutil.copytree(OWN / "plugin", place / f"{name} source")
    folder = place / f"{name} build"
    configure(source, folder, prefix, f"-DNAME={name}", "-DLOADER=static", *settings)
    build(folder, "--target", "plugin")
    return source, folder


def call(*plugins: Path, fault: int = 0) -> list[list[str]]:
    answer = run(sys.executable, "-c", CALL_PLUGINS, str(fault), *plugins, env=BARE)
    return list(json.loads(answer))


def greeting(name: str) -> str:
    return f"{name}, it's $HOME\\n"


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja"])
def test_a_module_for_each_toolkit(
    tmp_path: Path, prefix: Path, toolkits: list[str], generator: str
) -> None:
    settings = ["-G", generator, f"-DCUBRIDGE_TOOLKITS={';'.join(toolkits)}"]
    source, folder = build_plugin(tmp_path, prefix, "one", *settings, "-DCUBRIDGE_WERROR=ON")
    modules = folder / "cubridge/one-kernels"
    assert files_below(modules) == {f"cubridge-{kind}.so" for kind in KINDS}
    for module in modules.iterdir():
        assert not re.search(r"\[lib(cu|nv)", run("readelf", "--dynamic", module))
        assert run("nm", "-D", "--defined-only", module).split()[2:] == ["cubridge_provider_entry"]
    listing = run(
        Path(toolkits[0], "bin/cuobjdump"), "-lelf", "-lptx", modules / "cubridge-cuda11.so"
    )
    assert set(re.findall(r"sm_\d+\.\w+", listing)) == {"sm_75.ptx", "sm_80.ptx", "sm_80.cubin"}

    assert "kernel.0.o" not in build(folder)
    (source / "headers/note.cuh").write_text('#define KERNEL_NOTE "second edition"\n')
    build(folder)
    for kind in KINDS[1:]:
        note = f"second edition {greeting('one')}\0".encode()
        assert note in (modules / f"cubridge-{kind}.so").read_bytes()

    cmake("-DCUBRIDGE_TOOLKITS=", folder)
    assert files_below(modules) == {"cubridge-cpu.so"}


def test_two_projects_in_one_prefix_and_one_process(tmp_path: Path, prefix: Path) -> None:
    shared = shutil.copytree(prefix, tmp_path / "shared", symlinks=True)
    folders = []
    for name, loader in (("one", "static"), ("two", "cubridge")):
        settings = [f"-DLOADER={loader}", "-DCMAKE_BUILD_TYPE=Debug"]
        source, folder = build_plugin(tmp_path, prefix, name, *settings)
        ((text, module, _),) = call(source / "in-place/libplugin.so")
        assert (text, module) == (
            greeting(name),
            f"{folder}/cubridge/{name}-kernels/cubridge-cpu.so",
        )
        cmake("--install", folder, "--prefix", shared)
        folders.append(folder)

    moved = shared.rename(tmp_path / "moved again")
    plugins = [moved / f"lib/python3/site-packages/{name}/libplugin.so" for name in ("one", "two")]
    one, two = call(*plugins)
    assert one[:2] == [greeting("one"), f"{moved}/lib/cubridge/one-kernels/cubridge-cpu.so"]
    assert two[:2] == [greeting("two"), f"{moved}/lib/cubridge/two-kernels/cubridge-cpu.so"]
    assert two[2] == f"{prefix}/lib/cubridge/cubridge-cpu.so"

    # An install never goes back to its build tree, which is still there.
    shutil.rmtree(moved / "lib/cubridge/one-kernels")
    assert call(plugins[0])[0][0].endswith("the modules of one-kernels were not found")

    # Nor does it take what lies in a folder that everyone shares.
    shutil.copytree(folders[0] / "cubridge", tmp_path / "cubridge")
    assert call(plugins[0])[0][0] == greeting("one")
    tmp_path.chmod(0o1777)
    assert call(plugins[0])[0][0].startswith("error[provider-missing]")


def test_exceptions_become_diagnoses(tmp_path: Path, prefix: Path) -> None:
    source, _ = build_plugin(tmp_path, prefix, "one", "-G", "Ninja Multi-Config")
    said = [call(source / "in-place/libplugin.so", fault=fault)[0][0] for fault in range(1, 5)]
    assert said == [
        "error[out-of-memory]: describe threw an exception: std::bad_alloc",
        "error[invalid-argument]: describe threw an exception: not that",
        "error[provider-failed]: describe threw an exception: too far",
        "error[provider-failed]: describe threw something that is no std::exception",
    ]


def test_add_subdirectory(tmp_path: Path, repository: Path) -> None:
    source, folder = build_plugin(tmp_path, tmp_path, "one", f"-DSOURCE={repository}")
    ((text, module, _),) = call(source / "in-place/libplugin.so")
    assert (text, module) == (greeting("one"), f"{folder}/cubridge/one-kernels/cubridge-cpu.so")


@pytest.mark.parametrize(("linker", "flag"), [("bfd", "-flto"), ("gold", "-flto"), ("lld", "-O2")])
def test_the_example_can_be_shipped_with_its_folder(
    tmp_path: Path, prefix: Path, linker: str, flag: str
) -> None:
    if not shutil.which(f"ld.{linker}"):
        pytest.skip(f"there is no ld.{linker}")
    flags = [f"-DCMAKE_C_FLAGS=-fuse-ld={linker} {flag} -ffunction-sections -fdata-sections"]
    configure(
        EXAMPLE, tmp_path / "build", prefix, *flags, "-DCMAKE_MODULE_LINKER_FLAGS=-Wl,--gc-sections"
    )
    build(tmp_path / "build")
    (tmp_path / "dist").mkdir()
    for name in ("saxpy", "layer", "cubridge"):
        (tmp_path / "build" / name).rename(tmp_path / "dist" / name)
    assert run(tmp_path / "dist/saxpy", env=BARE) == "cpu: 12 24 36\n"
    assert run(tmp_path / "dist/layer", env=BARE) == "cpu, with plain loops\n14 2 6 0\n"


def test_bundling_keeps_the_applications_module(tmp_path: Path, prefix: Path) -> None:
    copy = shutil.copytree(prefix, tmp_path / "prefix", symlinks=True)
    folder, providers = tmp_path / "build", copy / "lib/cubridge"
    shutil.copy(providers / "cubridge-cpu.so", providers / "cubridge-other.so")
    configure(OWN / "bundler", folder, copy)
    build(folder, "--target", "own")
    own = (folder / "cubridge/cubridge-cpu.so").read_bytes()
    assert f"has kept {folder}/cubridge/cubridge-cpu.so" in build(folder)

    # Its own copies still follow their originals.
    (providers / "cubridge-other.so").write_text("a later release")
    build(folder)
    assert (folder / "cubridge/cubridge-other.so").read_text() == "a later release"
    assert (folder / "cubridge/cubridge-cpu.so").read_bytes() == own


def write_project(folder: Path, lines: str) -> Path:
    source = shutil.copytree(EXAMPLE, folder / "source")
    start = (
        "cmake_minimum_required(VERSION 3.10)\nproject(app C)\nfind_package(cubridge REQUIRED)\n"
    )
    (source / "CMakeLists.txt").write_text(start + lines)
    return source


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("k SOURCES saxpy.cu", "no CUDA toolkit that it can use, and no CPU_SOURCES"),
        ("k", "give it SOURCES, CPU_SOURCES or both"),
        ("SOURCES saxpy.cu", "the first argument is a name"),
        ("my-kernels SOURCES saxpy.cu", "the first argument is a name"),
        ("k saxpy.cu", "'saxpy.cu' follows none of SOURCES"),
        ("k CPU_SOURCE saxpy_cpu.c", "'CPU_SOURCE' follows none of SOURCES"),
        ("k SOURCES saxpy.cu ARCHITECTURES 80 volta", "(k): ARCHITECTURES has 'volta'"),
        ("k SOURCES saxpy.cu CPU saxpy_cpu.c", "'CPU', in SOURCES, is not a C, C++ or CUDA file"),
        ("k CPU_SOURCES saxpy.cu", "CPU_SOURCES are C or C++"),
        ("k CPU_SOURCES a.cpp", "a.cpp needs the language CXX"),
        ("k SOURCES absent.cu CPU_SOURCES saxpy_cpu.c", "there is no file absent.cu"),
        ("k SOURCES saxpy.cu DESTINATION", "DESTINATION needs a value"),
        ("k SOURCES saxpy.cu CXX_STANDARD 11", "must be 17 or later"),
        ("k SOURCES saxpy.cu MAJORS 12.4", "MAJORS takes numbers"),
        ("k SOURCES saxpy.cu LINK_LIBRARIES CUDA::nppc", "cannot link CUDA::nppc"),
        ("k SOURCES saxpy.cu LINK_LIBRARIES cubridge::static", "cannot link cubridge::static"),
        ("k CPU_SOURCES saxpy_cpu.c)\ncubridge_add_provider(k", "a target of that name already"),
    ],
)
def test_bad_arguments(tmp_path: Path, prefix: Path, arguments: str, complaint: str) -> None:
    source = write_project(tmp_path, f"cubridge_add_provider({arguments})")
    assert complaint in configure(source, tmp_path / "build", prefix, status=1)


def test_each_toolkit_takes_the_architectures_that_it_knows(
    tmp_path: Path, prefix: Path, toolkits: list[str]
) -> None:
    lines = """
        cubridge_add_provider(k SOURCES saxpy.cu MAJORS 13 14 ARCHITECTURES 70 90a sm_75 80-real)
        cubridge_add_provider(late SOURCES saxpy.cu ARCHITECTURES 120)
    """
    source, folder = write_project(tmp_path, lines), tmp_path / "build"
    said = configure(source, folder, prefix, f"-DCUBRIDGE_TOOLKITS={';'.join(toolkits)}")
    assert "no toolkit in use builds for CUDA 14." in said
    assert "no toolkit in use builds for architecture 70." in said
    assert "late: modules for cuda12, cuda13" in said
    build(folder, "--target", "k_cuda13")
    module = folder / "cubridge/app-k/cubridge-cuda13.so"
    needs = run(prefix / "bin/cuprobe", "needs", module)
    assert "sm_75, sm_80, sm_90a, PTX for sm_80" in needs


def test_the_default_toolkit_is_the_projects_own(
    tmp_path: Path, prefix: Path, toolkits: list[str]
) -> None:
    source = write_project(tmp_path, "cubridge_add_provider(k SOURCES saxpy.cu)")
    settings = ["-DCUBRIDGE_TOOLKITS=auto", f"-DCMAKE_CUDA_COMPILER={toolkits[1]}/bin/nvcc"]
    assert "k: modules for cuda12" in configure(source, tmp_path / "build", prefix, *settings)


def test_a_cuda_library_cannot_come_in_by_its_path(
    tmp_path: Path, prefix: Path, toolkits: list[str]
) -> None:
    library = Path(toolkits[0], "lib64/libcudart.so")
    lines = f'cubridge_add_provider(k CPU_SOURCES uses.c LINK_LIBRARIES "{library}")'
    source = write_project(tmp_path, lines)
    (source / "uses.c").write_text("int cudaFree(void *); int (*const uses)(void *) = cudaFree;")
    configure(source, tmp_path / "build", prefix, "-G", "Ninja")
    assert "would need libcudart.so.11.0" in cmake("--build", tmp_path / "build", status=1)


def test_the_host_compiler_is_one_that_nvcc_accepts(
    tmp_path: Path, prefix: Path, toolkits: list[str]
) -> None:
    """This nvcc is as CUDA 11.8's on a newer system: it works only when it is told of GCC 11."""
    root = tmp_path / "toolkit"
    (root / "bin").mkdir(parents=True)
    for folder in ("include", "lib64"):
        (root / folder).symlink_to(Path(toolkits[0], folder))
    script = f"""#!/bin/bash
        [[ $1 == --* || $* == *-ccbin=g++-11* ]] || {{ echo unsupported GNU version >&2; exit 1; }}
        exec '{toolkits[0]}/bin/nvcc' "${{@/#-ccbin=g++-11/-ccbin={toolkits[0]}/host/g++}}"
    """
    (root / "bin/nvcc").write_text(script)
    (root / "bin/nvcc").chmod(0o755)
    source = write_project(tmp_path, "cubridge_add_provider(k SOURCES saxpy.cu ARCHITECTURES 80)")
    setting = f"-DCUBRIDGE_TOOLKITS={root}"
    assert "using g++-11" in configure(source, tmp_path / "build", prefix, setting)
    build(tmp_path / "build")
    assert files_below(tmp_path / "build/cubridge") == {"app-k/cubridge-cuda11.so"}

    (root / "bin/nvcc").write_text(script.replace("*-ccbin=g++-11*", "never"))
    said = configure(source, tmp_path / "build", prefix, setting, status=1)
    assert "works with no C++ compiler here" in said
    assert "unsupported GNU version" in said


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("standard", ["c11", "c++17", "c++20"])
def test_the_headers_draw_no_warning(prefix: Path, compiler: str, standard: str) -> None:
    if not shutil.which(compiler):
        pytest.skip(f"there is no {compiler}")
    in_c = standard == "c11"
    options = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Wcast-qual"]
    options += ["-xc", "-Wmissing-prototypes"] if in_c else ["-xc++", "-Wold-style-cast"]
    options += [f"-std={standard}", "-Werror", "-fsyntax-only", f"-I{prefix}/include"]
    run(compiler, *options, OWN / "every_macro.c")
