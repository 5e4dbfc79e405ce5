"""gpu-checks, on build trees whose programs are scripts that answer as the real ones do."""

import subprocess
from pathlib import Path

import pytest

GPU_CHECKS = Path(__file__).resolve().parents[3] / "tools/bench/gpu-checks"

PASSES = "echo '[       OK ] a_case'"
FAILS = f"{PASSES}; echo '[  FAILED  ] another'; exit 1"
SKIPS = "echo 'skipped: library-missing'; exit 77"
SKIPS_A_CASE = f"{PASSES}; echo '[  SKIPPED ] another' >&2"
RUNS_NO_CASE = "echo '[  PASSED  ] 0 test(s).' >&2"
SANITIZER = 'shift 4; exec "$@"'

every_step = pytest.mark.parametrize("step", ["tests", "memcheck", "racecheck"])
both_capabilities = pytest.mark.parametrize("capability", ["md", "infer"])


def write_script(path: Path, body: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def make_tree(build: Path, sanitizer: str = SANITIZER, **changes: str | None) -> None:
    """By default, as on a machine with CUDA 12's libraries alone. None leaves a test out."""
    tests = {
        f"{capability}_cuda{major}": PASSES if major == 12 else SKIPS
        for capability in ("assemble", "md", "infer")
        for major in (11, 12, 13)
    } | changes
    listing = ""
    for name, body in tests.items():
        if body:
            write_script(build / f"tests/test_{name}", body)
            listing += f'set_tests_properties([=[{name}]=] PROPERTIES  LABELS "gpu" TIMEOUT "9")\n'
    (build / "tests/CTestTestfile.cmake").write_text(listing)
    write_script(build / "bin/cumd", "true")
    write_script(build / "bin/cuprobe", "true")
    write_script(build / "bin/compute-sanitizer", sanitizer)


def gpu_checks(build: Path, step: str) -> subprocess.CompletedProcess[str]:
    environment = {"PATH": f"{build}/bin:/usr/bin:/bin", "CUDA_HOME": str(build)}
    return subprocess.run(
        [GPU_CHECKS, build, step], env=environment, capture_output=True, text=True
    )


def assert_fails(build: Path, step: str, subject: str) -> None:
    done = gpu_checks(build, step)
    failures = [line for line in done.stdout.splitlines() if line.startswith("FAILED")]
    assert done.returncode == 1, done.stdout
    assert failures
    assert all(subject in line for line in failures), done.stdout


@every_step
def test_one_major_is_enough(tmp_path: Path, step: str) -> None:
    make_tree(tmp_path)
    done = gpu_checks(tmp_path, step)
    passed = "\n".join(line for line in done.stdout.splitlines() if line.startswith("passed"))
    assert done.returncode == 0, done.stdout
    assert "test_md_cuda12" in passed
    assert "test_infer_cuda12" in passed


def test_the_other_majors_show_as_skipped(tmp_path: Path) -> None:
    make_tree(tmp_path)
    output = gpu_checks(tmp_path, "tests").stdout
    assert "SKIPPED test_md_cuda13: library-missing" in output
    assert output.endswith("3 passed, 0 failed, 6 skipped\n")


@every_step
@both_capabilities
@pytest.mark.parametrize(
    "body",
    [SKIPS, SKIPS_A_CASE, RUNS_NO_CASE, FAILS, None],
    ids=["skips", "skips a case", "runs no case", "fails", "absent"],
)
def test_a_capability_that_did_not_pass_whole_fails(
    tmp_path: Path, step: str, capability: str, body: str | None
) -> None:
    make_tree(tmp_path, **{f"{capability}_cuda12": body})
    assert_fails(tmp_path, step, f"test_{capability}_cuda")


@every_step
@both_capabilities
def test_a_tree_without_the_programs_fails(tmp_path: Path, step: str, capability: str) -> None:
    make_tree(tmp_path)
    for program in tmp_path.glob(f"tests/test_{capability}_*"):
        program.unlink()
    assert_fails(tmp_path, step, f"test_{capability}_cuda")


def test_a_tree_that_names_no_tests_fails(tmp_path: Path) -> None:
    make_tree(tmp_path)
    (tmp_path / "tests/CTestTestfile.cmake").unlink()
    assert_fails(tmp_path, "tests", "ran")


def test_a_pattern_that_matches_no_case_fails(tmp_path: Path) -> None:
    make_tree(tmp_path, md_cuda12=f"""[ "$1" = 'a_steep*' ] || {PASSES}""")
    assert_fails(tmp_path, "memcheck", "a_steep*")


def test_a_skip_under_the_sanitizer_alone_fails(tmp_path: Path) -> None:
    make_tree(tmp_path, sanitizer=f"case $5 in *test_md_*) {SKIPS};; esac; {SANITIZER}")
    assert_fails(tmp_path, "memcheck", "test_md_cuda12")


def test_a_missing_sanitizer_fails(tmp_path: Path) -> None:
    if Path("/usr/bin/compute-sanitizer").exists():
        pytest.skip("the system's own compute-sanitizer cannot be taken off PATH")
    make_tree(tmp_path)
    (tmp_path / "bin/compute-sanitizer").unlink()
    assert_fails(tmp_path, "memcheck", "compute-sanitizer")
