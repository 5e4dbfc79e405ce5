"""The Python module, in an environment that is not activated, on tiny fakes of NVIDIA's wheels."""

import shutil
import textwrap
import zipfile
from collections.abc import Iterator
from pathlib import Path

import pytest
from commands import BARE, CHECKOUT, run

SUPPORT = CHECKOUT / "tests/support"
RELEASES = {11: (11, 3, 11080), 12: (4, 5, 12040)}  # cuBLAS's minor and patch, and its toolkit

# An extension would do the same. Its version is the sum of two libraries' answers.
SUBJECT_C = """
unsigned long cublasGetCudartVersion(void), cublasLtGetCudartVersion(void);
unsigned long version(void) { return cublasGetCudartVersion() + cublasLtGetCudartVersion(); }
"""
SUBJECT_PY = """
import ctypes, os
version = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "inner/libsubject.so")).version()
"""
PRELUDE = """
import ctypes, os, sys, cubridge

def refusal(kind, call, *arguments, **options):
    try:
        call(*arguments, **options)
    except kind as error:
        return error
    raise AssertionError("it was not refused")

def mapped(part):
    return part in open("/proc/self/maps").read()
"""


def put_cublas(folder: Path, major: int) -> Path:
    minor, patch, cuda = RELEASES[major]
    numbers = [f"-DMAJOR={major}", f"-DMINOR={minor}", f"-DPATCH={patch}", f"-DCUDA={cuda}"]
    folder.mkdir(parents=True, exist_ok=True)
    needs = {"cublasLt": [], "cublas": ["-DNEEDS=cublasLt", f"libcublasLt.so.{major}"]}
    for name, extra in needs.items():
        soname = f"lib{name}.so.{major}"
        source = [SUPPORT / "fake_library.c", f"-DNAME={name}", *numbers]
        linking = [f"-Wl,-soname,{soname},--default-symver", f"-o{soname}"]
        run("cc", "-shared", "-fPIC", *source, *extra, *linking, cwd=folder)
    return folder


class Machine:
    """A driver, and a package `subject` that is built for CUDA 11 and cannot find it."""

    def __init__(self, venv: Path, root: Path) -> None:
        self.python = venv / "bin/python"
        (self.site,) = venv.glob("lib/*/site-packages")
        self.wheels = self.site / "nvidia/cublas/lib"
        self.elsewhere = put_cublas(root / "elsewhere", 11)
        self.driver = root / "driver/libcuda.so.1"
        self.driver.parent.mkdir()
        source = [SUPPORT / "fake_driver.c", "-D_GNU_SOURCE", "-ldl", "-Wl,-soname,libcuda.so.1"]
        run("cc", "-shared", "-fPIC", *source, "-o", self.driver)

        inner = self.site / "subject/inner"
        inner.mkdir(parents=True)
        (inner.parent / "__init__.py").write_text(SUBJECT_PY)
        (root / "subject.c").write_text(SUBJECT_C)
        source = [root / "subject.c", *self.elsewhere.iterdir()]
        run("cc", "-shared", "-fPIC", *source, "-o", inner / "libsubject.so")

    def put_c_library(self) -> None:
        """The stand-ins need it, and cuprobe sees none of the system's folders here."""
        mapped = map(Path, Path("/proc/self/maps").read_text().split())
        folder = next(file.parent for file in mapped if file.name.startswith(("libc.so", "libc-2")))
        for pattern in ("libc.so.*", "libdl.so.*", "libpthread.so.*", "ld-linux*"):
            for file in folder.glob(pattern):
                self.driver.with_name(file.name).symlink_to(file)

    def put_cudart_user(self, root: Path, function: str) -> None:
        """Makes the subject import one function of CUDA 11's cudart, beside CUDA 12's wheel."""
        folder = self.site / "nvidia/cuda_runtime/lib"
        folder.mkdir(parents=True)
        old, new = root / "libcudart.so.11.0", folder / "libcudart.so.12"
        (root / "cudart.c").write_text(f"void {function}(void) {{}}")
        (root / "user.c").write_text(f"void {function}(void); void *kept = {function};")
        compiler = ["cc", "-shared", "-fPIC", "-o"]
        for file in (old, new):
            run(*compiler, file, root / "cudart.c", f"-Wl,-soname,{file.name},--default-symver")
        run(*compiler, self.site / "subject/inner/libsubject.so", root / "user.c", old)
        old.unlink()

    def put_wheel(self, root: Path) -> Path:
        """Packs the subject, with an extra that requires cuBLAS, and the code that loads that."""
        wheel = root / "subject-1.0-py3-none-any.whl"
        metadata = "Name: subject\nRequires-Dist: nvidia-cublas-cu11==11.11.3.6; extra == 'cuda'\n"
        with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(self.site / "subject/inner/libsubject.so", "subject/inner/libsubject.so")
            archive.writestr("subject/__init__.py", "import cubridge\ncubridge.preload(__name__)\n")
            archive.writestr("subject-1.0.dist-info/METADATA", metadata)
            archive.writestr("subject-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\n")
        return wheel

    def execute(self, script: str, *library_path: Path) -> None:
        folders = ":".join(map(str, [self.driver.parent, *library_path]))
        names = f"wheels, elsewhere = {str(self.wheels)!r}, {str(self.elsewhere)!r}\n"
        env = {**BARE, "LD_LIBRARY_PATH": folders, "HOME": str(self.elsewhere.parent)}
        run(self.python, "-Werror", "-c", PRELUDE + names + textwrap.dedent(script), env=env)


@pytest.fixture
def machine(venv: Path, tmp_path: Path) -> Iterator[Machine]:
    machine = Machine(venv, tmp_path)
    yield machine
    for package in ("subject", "nvidia"):
        shutil.rmtree(machine.site / package, ignore_errors=True)


def test_find_sees_the_interpreters_wheels(machine: Machine) -> None:
    put_cublas(machine.wheels, 11)
    put_cublas(machine.wheels, 12)
    machine.execute("""
        found = cubridge.find("CUBLASLT")
        assert str(found.path) == wheels + "/libcublasLt.so.12" and found.cuda_major == 12, found
        assert (found.name, found.soname) == ("cublasLt", "libcublasLt.so.12"), found
        assert cubridge.find("cublasLt", cuda_major=11).cuda_major == 11
        assert cubridge.find("cublasLt", max_version="11").cuda_major == 11
        assert cubridge.find("cublasLt", architectures=[35]).cuda_major == 11
        both = cubridge.find_set("cublas", "cublasLt")
        assert both.selected("cublas").path.parent == both.selected("cublasLt").path.parent
        assert not mapped("libcublas")
    """)


def test_find_takes_the_names_that_people_know(machine: Machine) -> None:
    machine.wheels.mkdir(parents=True, exist_ok=True)
    for soname in (
        "libnvidia-ml.so.1",
        "libnppc.so.12",
        "libnvshmem_host.so.3",
        "libnvinfer.so.10",
    ):
        flags = ["-shared", "-x", "c", "/dev/null", f"-Wl,-soname,{soname}"]
        run("cc", *flags, "-o", machine.wheels / soname)
    machine.execute("""
        ctypes.CDLL(wheels + "/libnvidia-ml.so.1")
        names = [cubridge.find(name).name for name in ("NVML", "npp", "nvshmem", "TensorRT")]
        assert names == ["nvidia-ml", "nppc", "nvshmem_host", "nvinfer"], names
    """)


def test_find_prefers_what_is_loaded(machine: Machine) -> None:
    put_cublas(machine.wheels, 12)
    machine.execute("""
        ctypes.CDLL(elsewhere + "/libcublasLt.so.11")
        assert str(cubridge.find("cublasLt").path.parent) == elsewhere
    """)


def test_a_diagnostic_is_safe_to_print(machine: Machine) -> None:
    machine.execute(r"""
        said = cubridge.Diagnostic("excluded", "note", "", "", "a\x1b[2J\rb\nfound  c", "d\x85e")
        assert str(said) == "note[excluded]: a\\x1b[2J\\rb\n  found  c\n  fix    d\\x85e", said
    """)


def test_find_raises_the_diagnosis(machine: Machine) -> None:
    put_cublas(machine.wheels, 12)
    machine.execute("""
        import pickle
        error = refusal(cubridge.Error, cubridge.find, "cublasLt", cuda_major=11)
        assert error.code == "wrong-major" and error.diagnostic.library == "cublasLt", error
        assert str(error).startswith("error[wrong-major]: ") and "\\n  fix " in str(error), error
        assert pickle.loads(pickle.dumps(error)).report == error.report
        assert refusal(cubridge.Error, cubridge.find, "nonsense").code == "invalid-argument"
        refusal(ValueError, cubridge.find, "cublas\\0Lt")
    """)


def test_check_takes_names_and_paths_and_imports_nothing(machine: Machine) -> None:
    put_cublas(machine.wheels, 12)
    machine.execute("""
        import pathlib
        folder = pathlib.Path(wheels).parents[2] / "subject"
        for subject in ("subject", "subject.inner", folder, str(folder / "inner/libsubject.so")):
            report = cubridge.check(subject, gpu=False)
            assert not report and report.error.code == "wrong-major", report
            assert report.verdict == "will-not-load"
        assert "subject" not in sys.modules
        for name in ("absent", "subject.absent", ""):
            refusal(ModuleNotFoundError, cubridge.check, name)
        refusal(FileNotFoundError, cubridge.check, "./absent")
        refusal(ValueError, cubridge.check, "sys")
    """)


def test_a_wheel_is_checked_for_a_stated_machine(machine: Machine, tmp_path: Path) -> None:
    machine.put_wheel(tmp_path)
    machine.execute("""
        os.chdir(os.environ["HOME"])
        name = "subject-1.0-py3-none-any.whl"
        assert cubridge.check(name, driver=535, arch=80).verdict == "will-not-load"
        wheel = name + "[cuda]"
        for arch in (80, "70,80", [70, "sm_80"]):
            report = cubridge.check(wheel, driver=535, arch=arch, strict=True)
            assert report.ok and report.selected("cublas").version == "11.11.3", report
        assert cubridge.check(wheel, driver="418.74").error.code == "driver-too-old"
        assert "--arch" in str(refusal(ValueError, cubridge.check, wheel, arch="volta?"))
        refusal(ValueError, cubridge.check, wheel, driver=535, gpu=False)
        refusal(RuntimeError, cubridge.check, wheel, driver=535, gpu=False)
        refusal(FileNotFoundError, cubridge.check, "absent.whl[cuda]")
        assert refusal(cubridge.Error, cubridge.preload, wheel).code == "invalid-argument"

        needs = cubridge.needs(wheel)
        assert (needs.cuda_major, needs.driver) == (11, "450.80.02"), needs
        assert 80 in needs.architectures and needs.gpus[0].sm == needs.architectures[0]
        assert cubridge.LibraryNeed("libcublas.so.11", True, True, True) in needs.libraries
        os.truncate(name, 100)
        assert refusal(cubridge.Error, cubridge.needs, name).code == "damaged-file"
    """)


def test_strict_accepts_neither_a_doubt_nor_a_subject_without_cuda(machine: Machine) -> None:
    machine.execute("""
        script = os.environ["HOME"] + "/start.sh"
        with open(script, "w") as file:
            file.write("#!/bin/sh")
        cases = [(script, "cannot-tell", "cannot tell"), ("json", "loads", "no CUDA")]
        for subject, verdict, why in cases:
            assert cubridge.check(subject).ok
            report = cubridge.check(subject, strict=True)
            assert not report and report.verdict == verdict and why in str(report), report
    """)


def test_profiles_are_taken_and_checked_on(machine: Machine, tmp_path: Path) -> None:
    machine.put_wheel(tmp_path)
    machine.execute("""
        os.chdir(os.environ["HOME"])
        wheel = "subject-1.0-py3-none-any.whl[cuda]"
        here = cubridge.profile("here.json")
        assert [gpu["sm"] for gpu in here["gpus"]] == [90], here["gpus"]
        assert cubridge.check(wheel, on="here.json").ok

        old = {**here, "name": "old", "gpus": [{**here["gpus"][0], "sm": 30}]}
        report = cubridge.check(wheel, on=["here.json", old])
        first, second = report.machines
        assert (first.verdict, first.gpus, first.profile.name) == ("loads", (90,), "here.json")
        assert (second.name, second.profile) == ("old", None)
        assert second.report.error.code == report.error.code == "gpu-unsupported"
        assert "old: will-not-load" in str(report)
        refusal(ValueError, cubridge.check, wheel, on={"schema": 1})
        refusal(ValueError, cubridge.check, wheel, on=[])
    """)


def test_preload_makes_an_import_work(machine: Machine) -> None:
    put_cublas(machine.wheels, 11)
    put_cublas(machine.wheels, 12)
    machine.execute("""
        assert "cannot open shared object" in str(refusal(OSError, __import__, "subject"))
        assert cubridge.check("subject").error.code == "not-on-path"
        before = dict(os.environ)
        loaded = cubridge.preload("subject").loaded
        assert [file.name for file in loaded] == ["libcublasLt.so.11", "libcublas.so.11"], loaded
        import subject
        assert subject.version == 2 * 11080
        assert mapped(wheels + "/libcublas.so.11") and not mapped("libcublas.so.12")
        assert cubridge.preload("subject").ok and os.environ == before
        assert not ctypes.CDLL("libcuda.so.1").fake_driver_started()
    """)


def test_preload_is_not_misled_by_a_late_library_path(machine: Machine) -> None:
    put_cublas(machine.wheels, 11)
    machine.execute("""
        os.environ["LD_LIBRARY_PATH"] += ":" + wheels
        assert cubridge.preload("subject").loaded
        import subject
    """)


def test_preload_leaves_a_healthy_process_alone(machine: Machine) -> None:
    script = """
        assert cubridge.check("subject").ok and cubridge.check("subject").verdict == "loads"
        assert cubridge.preload("subject").loaded == () and not mapped("libcublas")
        import subject
    """
    machine.execute(script, machine.elsewhere)


def test_preload_raises_what_it_cannot_repair(machine: Machine) -> None:
    put_cublas(machine.wheels, 12)
    machine.execute("""
        error = refusal(cubridge.Error, cubridge.preload, "subject")
        assert error.code == "wrong-major" and "nvidia-cublas-cu11" in error.diagnostic.fix, error
        assert not mapped("libcublas")
    """)


def test_preload_needs_a_driver_unless_told_otherwise(machine: Machine) -> None:
    put_cublas(machine.wheels, 11)
    machine.driver.unlink()
    machine.execute("""
        assert refusal(cubridge.Error, cubridge.preload, "subject").code == "driver-missing"
        cubridge.preload("subject", gpu=False)
        import subject
    """)


@pytest.mark.parametrize("file_name", ["libcublasLt.so.11", "libcublasLt.so.11.11.3"])
def test_preload_refuses_a_soname_that_is_taken(machine: Machine, file_name: str) -> None:
    (put_cublas(machine.wheels, 11) / "libcublasLt.so.11").rename(machine.wheels / file_name)
    machine.execute("""
        ctypes.CDLL(elsewhere + "/libcublasLt.so.11")
        error = refusal(cubridge.Error, cubridge.preload, "subject")
        assert error.code == "mixed-installs", error
        assert elsewhere in str(error) and wheels in str(error), error
        assert not mapped(wheels)
    """)


def test_preload_takes_stand_ins_only_on_request(machine: Machine) -> None:
    machine.put_c_library()
    put_cublas(machine.wheels, 12)
    machine.execute("""
        assert "cuprobe run --shim" in cubridge.check("subject").error.fix
        assert refusal(cubridge.Error, cubridge.preload, "subject").code == "wrong-major"
        loaded = cubridge.preload("subject", shim=True).loaded
        assert [file.name[-2:] for file in loaded] == ["12", "12", "11", "11"], loaded
        import subject
        assert subject.version == 2 * 11080
        assert mapped("/shim/11-on-12/libcublas.so.11") and mapped(wheels + "/libcublas.so.12")
        assert cubridge.find("cublasLt").cuda_major == 12
    """)


def test_preload_prefers_real_libraries_to_stand_ins(machine: Machine) -> None:
    put_cublas(machine.wheels, 11)
    put_cublas(machine.wheels, 12)
    machine.execute("""
        cubridge.preload("subject", shim=True)
        assert mapped(wheels + "/libcublas.so.11") and not mapped("/shim/")
    """)


def test_preload_warns_of_refused_functions(machine: Machine, tmp_path: Path) -> None:
    machine.put_c_library()
    machine.put_cudart_user(tmp_path, "cudaBindTexture")
    machine.execute("""
        warning = refusal(RuntimeWarning, cubridge.preload, "subject", shim=True)
        assert "cudaBindTexture" in str(warning), warning
    """)


def test_the_command_finds_its_stand_ins(machine: Machine) -> None:
    machine.put_c_library()
    put_cublas(machine.wheels, 12)
    home = str(machine.elsewhere.parent)
    command = [machine.python.with_name("cuprobe"), "run", "--shim", "--", machine.python]
    env = {**BARE, "LD_LIBRARY_PATH": str(machine.driver.parent), "HOME": home}
    printed = run(*command, "-c", "import subject; print(subject.version)", env=env)
    assert int(printed) == 2 * 11080
