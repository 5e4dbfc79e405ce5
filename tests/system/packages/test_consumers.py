"""Each way to build against cubridge, from C and from C++."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest
from commands import BARE, CHECKOUT, JOBS, files_below, run

LANGUAGES = ["C", "CXX"]


@pytest.fixture
def project(tmp_path: Path) -> Path:
    return shutil.copytree(CHECKOUT / "tests/system/packages/consumer", tmp_path / "project")


def build(project: Path, language: str, *settings: str) -> Path:
    folder = project.parent / "build"
    run("cmake", "-S", project, "-B", folder, f"-DLANGUAGE={language}", *settings)
    run("cmake", "--build", folder, "--parallel", JOBS)
    return folder


def assert_computes(program: Path, language: str, providers: Path) -> None:
    compiled_as, module, force, refusal = run(program, env=BARE).splitlines()
    assert (compiled_as, force, refusal) == (language, "0.5 1 1.5", "not-finite")
    assert Path(module) == providers / "cubridge-cpu.so"


def assert_starts_without_cuda(program: Path) -> None:
    assert "libcu" not in run("readelf", "--dynamic", program)
    answer = run(program, env={**BARE, "CUBRIDGE_SYSROOT": str(program.parent / "nowhere")})
    assert answer.startswith("1\nerror[library-missing]")


def assert_nothing_leaks(folder: Path) -> None:
    commands = json.loads((folder / "compile_commands.json").read_text())
    own = [entry["command"] for entry in commands if entry["file"].endswith("consumer.c")]
    assert len(own) == 3
    for command in own:
        words = shlex.split(command)
        options = {word for word in words if word.startswith("-") and not word.endswith("/include")}
        assert options <= {"-ffast-math", "-o", "-c", "-x"}
    assert "CMAKE_BUILD_TYPE:STRING=\n" in (folder / "CMakeCache.txt").read_text()
    assert "Total Tests: 0" in run("ctest", "-N", cwd=folder)
    assert not [entry for entry in commands if "/tools/" in entry["file"]]
    assert not (folder / "CPackConfig.cmake").exists()


@pytest.mark.parametrize("language", LANGUAGES)
def test_find_package(project: Path, prefix: Path, language: str) -> None:
    folder = build(project, language, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert_computes(folder / "with_shared", language, prefix / "lib/cubridge")
    assert_computes(folder / "with_static", language, folder / "cubridge")
    assert "libcubridge" not in run("readelf", "--dynamic", folder / "with_static")
    assert_starts_without_cuda(folder / "with_link_library")


@pytest.mark.parametrize("language", LANGUAGES)
def test_pkg_config(project: Path, prefix: Path, language: str) -> None:
    def ask(*options: str) -> list[str]:
        env = {**os.environ, "PKG_CONFIG_PATH": str(prefix / "lib/pkgconfig")}
        return shlex.split(run("pkg-config", *options, "cubridge", env=env))

    compiler = ["cc", "-std=c11"] if language == "C" else ["c++", "-std=c++11", "-xc++"]
    compiler += ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "consumer.c", *ask("--cflags")]
    run(*compiler, *ask("--libs"), f"-Wl,-rpath,{prefix}/lib", "-oshared", cwd=project)
    assert_computes(project / "shared", language, prefix / "lib/cubridge")

    libraries = [
        word.replace("-lcubridge", "-l:libcubridge.a") for word in ask("--static", "--libs")
    ]
    run(*compiler, *libraries, "-ostatic", cwd=project)
    shutil.copytree(" ".join(ask("--variable=providerdir")), project / "cubridge")
    assert_computes(project / "static", language, project / "cubridge")


def build_as_parent(project: Path, setting: str, binary_dir: str) -> Path:
    """Both languages share a build folder, so that cubridge is compiled once."""
    for language in LANGUAGES:
        folder = build(
            project, language, setting, "-DCUBRIDGE_TOOLKITS=", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"
        )
        assert_computes(folder / "with_shared", language, folder / binary_dir / "lib/cubridge")
        assert_computes(folder / "with_static", language, folder / "cubridge")
        assert_starts_without_cuda(folder / "with_link_library")
        assert_nothing_leaks(folder)
    return folder


def test_add_subdirectory(project: Path, repository: Path) -> None:
    build_as_parent(project, f"-DSOURCE={repository}", "external")


def test_fetch_content_and_the_parents_install(project: Path, repository: Path) -> None:
    folder = build_as_parent(project, f"-DGIT_URL={repository.as_uri()}", "_deps/cubridge-build")
    installed = project.parent / "installed"
    run("cmake", "-DCMAKE_INSTALL_LIBDIR=lib", folder)
    run("cmake", "--build", folder, "--parallel", JOBS)
    run("cmake", "--install", folder, "--prefix", installed)
    shutil.rmtree(folder)

    assert {name for name in files_below(installed) if "libcubridge.so." not in name} == {
        "bin/with_shared",
        "bin/with_static",
        "lib/cubridge/cubridge-cpu.so",
        "share/doc/cubridge/LICENSE",
    }
    for program in (installed / "bin").iterdir():
        assert_computes(program, "CXX", installed / "lib/cubridge")
