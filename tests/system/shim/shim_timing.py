"""Times the builds of our own program in turns, so that a drifting clock touches all alike."""

import contextlib
import itertools
import math
import subprocess
import threading
import time
from collections.abc import Iterator
from pathlib import Path

from shim_trial import Trial

WORKLOADS = ("matmul", "fft", "graph")
STARTS = 4  # since one process of a build can be a few percent slower than the next
SECONDS = 0.75  # after each start

Times = dict[str, float]  # the best seconds per unit of each workload


@contextlib.contextmanager
def started(trial: Trial, prefix: Path) -> Iterator["subprocess.Popen[bytes]"]:
    subject = trial.subject
    with (
        trial.log.open("ab") as log,
        subprocess.Popen(
            [*subject.launcher(prefix), *subject.command, "time"],
            env=subject.environment(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            bufsize=0,
        ) as process,
    ):
        watchdog = threading.Timer(subject.time_limit, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


def ask(process: "subprocess.Popen[bytes]", workload: str) -> float:
    """Infinite if the program has ended."""
    assert process.stdin and process.stdout
    try:
        process.stdin.write(f"{workload}\n".encode())
        return float(process.stdout.readline())
    except (BrokenPipeError, ValueError):
        return math.inf


def take_turns(processes: dict[str, "subprocess.Popen[bytes]"], best: dict[str, Times]) -> None:
    for process, workload in itertools.product(processes.values(), WORKLOADS):
        ask(process, workload)
    orders = itertools.cycle(itertools.permutations(processes))
    end = time.monotonic() + SECONDS
    while time.monotonic() < end:
        for workload, name in itertools.product(WORKLOADS, next(orders)):
            best[name][workload] = min(best[name][workload], ask(processes[name], workload))


def time_builds(trials: list[Trial], prefix: Path) -> dict[str, Times]:
    """Nothing else may be using the GPU."""
    best = {each.subject.name: dict.fromkeys(WORKLOADS, math.inf) for each in trials}
    for _ in range(STARTS):
        with contextlib.ExitStack() as stack:
            processes = {
                each.subject.name: stack.enter_context(started(each, prefix)) for each in trials
            }
            take_turns(processes, best)
    return best
