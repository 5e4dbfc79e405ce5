"""Importing, closing, threads, fork() and copies."""

import copy
import multiprocessing
import os
import pickle
import re
import shutil
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cubridge import Potential
from numpy.testing import assert_array_equal
from water import Water, water

forks = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")


def in_a_forked_child(work: Callable[[], None]) -> None:
    child = multiprocessing.get_context("fork").Process(target=work)
    child.start()
    child.join()
    assert child.exitcode == 0


def test_the_import_loads_nothing_that_only_a_potential_needs() -> None:
    script = "import cubridge; print(open('/proc/self/maps').read())"
    mapped = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "libcubridge.so" in mapped
    assert not re.search(r"/numpy/|_hashlib|libcubridge_(model|python)", mapped)


def test_a_closed_potential_refuses(models: list[Path], box: Water) -> None:
    with Potential(models[0]) as potential:
        result = potential.compute(*box)
    potential.close()
    assert_array_equal(result.forces, Potential(models[0]).compute(*box).forces)
    for use in (lambda: potential.compute(*box), potential.__enter__, lambda: copy.copy(potential)):
        with pytest.raises(ValueError, match="has been closed"):
            use()


def test_an_unused_potential_is_freed_at_once(models: list[Path]) -> None:
    potential = Potential(models[0])
    evaluator, destroy = weakref.ref(potential._evaluator), potential._evaluator._destroy
    del potential
    assert (evaluator(), destroy.alive) == (None, False)


def test_threads_share_one(potential: Potential) -> None:
    boxes = [water(seed) for seed in range(4)] * 50
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda box: potential.compute(*box), boxes))
    for box, result in zip(boxes, results, strict=True):
        assert_array_equal(result.forces, potential.compute(*box).forces)


def test_closing_waits_for_other_threads(models: list[Path], box: Water) -> None:
    potential = Potential(models[0])
    expected = potential.compute(*box).energy
    started = threading.Barrier(3)

    def compute_until_closed() -> None:
        started.wait()
        while True:
            assert potential.compute(*box).energy == expected

    with ThreadPoolExecutor(2) as pool:
        workers = [pool.submit(compute_until_closed) for _ in range(2)]
        started.wait()
        potential.compute(*box)
        potential.close()
    assert [str(each.exception()) for each in workers] == ["this Potential has been closed"] * 2


@forks
def test_the_cpu_works_on_both_sides_of_a_fork(models: list[Path], box: Water) -> None:
    potential = Potential(models[0], provider="cpu")
    expected = potential.compute(*box).forces

    def compute_and_close() -> None:
        assert_array_equal(potential.compute(*box).forces, expected)
        potential.close()

    in_a_forked_child(compute_and_close)
    compute_and_close()


@forks
def test_a_fork_during_a_call_is_refused_in_the_child(potential: Potential, box: Water) -> None:
    def refused() -> None:
        with pytest.raises(ValueError, match="when the process forked"):
            potential.compute(*box)
        potential.close()

    with potential._evaluator._lock:  # as another thread's call holds it
        in_a_forked_child(refused)
    assert potential.compute(*box).energy < 0


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda item: pickle.loads(pickle.dumps(item))]
)
def test_a_copy_is_independent(
    models: list[Path], box: Water, duplicate: Callable, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.chdir(models[0].parent)
    with Potential([model.name for model in models], precision="f32") as original:
        expected = original.compute(*box).model_forces
        os.chdir("/")
        other = duplicate(original)
    assert_array_equal(other.compute(*box).model_forces, expected)


def test_a_spawned_worker_takes_one(potential: Potential, box: Water) -> None:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(potential.compute, box).energy == potential.compute(*box).energy


def test_a_copy_refuses_a_file_that_has_changed(models: list[Path], tmp_path: Path) -> None:
    path = shutil.copy(models[0], tmp_path)
    pickled = pickle.dumps(Potential(path))
    shutil.copy(models[1], path)
    with pytest.raises(ValueError, match=r"m0\.yaml has changed"):
        pickle.loads(pickled)
