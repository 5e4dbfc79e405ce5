"""Shows that programs built for an older CUDA fail without the shim, and are right with it.

The machine must have a GPU, CUDA 13 with cuDNN 9, and no other CUDA.
"""

import argparse
import dataclasses
import math
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from shim_subjects import NATIVE, SUBJECTS, Subject
from shim_timing import WORKLOADS, Times, time_builds
from shim_trial import Trial, try_subject

SLOWEST = 1.02  # of the native build's time
LOG_LINES = 12


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/system/shim/run", description=__doc__)
    parser.add_argument("folder", type=Path, help="filled by tests/system/shim/prepare")
    parser.add_argument("prefix", type=Path, help="an install or a build tree, with the stand-ins")
    parser.add_argument("subjects", nargs="*", help=f"of {', '.join(SUBJECTS)}; by default all")
    parser.add_argument("--logs", type=Path, help="by default FOLDER/logs")
    parser.add_argument("--time-limit", type=float, metavar="SECONDS", help="for each subject")
    parser.add_argument(
        "--cpu", action="store_true", help="rehearse: load the subjects, but compute on the CPU"
    )
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.subjects if name not in SUBJECTS]:
        parser.error(f"there is no subject {unknown[0]}; the subjects are {', '.join(SUBJECTS)}")
    if not (arguments.prefix / "bin/cuprobe").exists():
        parser.error(f"{arguments.prefix} has no bin/cuprobe")
    if not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is not a folder; tests/system/shim/prepare makes it")
    if sys.version_info[:2] != (3, 12):
        parser.error("the subjects are built for Python 3.12; set PYTHON to one")
    return arguments


def choose_subjects(folder: Path, names: list[str], time_limit: float | None) -> list[Subject]:
    if any(SUBJECTS[name](folder / name).timed for name in names):
        names = [*names, NATIVE]
    subjects = [make(folder / name) for name, make in SUBJECTS.items() if name in names]
    return [
        dataclasses.replace(each, time_limit=time_limit or each.time_limit) for each in subjects
    ]


def judge_speed(trial: Trial, times: Times, native: Times) -> None:
    for workload in WORKLOADS:
        if math.isinf(times[workload]):
            trial.faults.append(f"{workload} could not be timed")
        elif times[workload] > SLOWEST * native[workload]:
            trial.faults.append(f"{workload} is slower than the native build's")


def speed(name: str, workload: str, times: dict[str, Times]) -> str:
    if name not in times or math.isinf(seconds := times[name][workload]):
        return "-"
    native = times[NATIVE][workload]
    compared = name != NATIVE and math.isfinite(native)
    return f"{seconds * 1e6:.1f} us" + (f" {seconds / native - 1:+.1%}" if compared else "")


def row(trial: Trial, times: dict[str, Times]) -> list[str]:
    name = trial.subject.name
    outcome = [trial.missing, ", ".join(trial.stand_ins) or "-", trial.result]
    speeds = [speed(name, workload, times) for workload in WORKLOADS]
    return [name, *outcome, f"{trial.seconds:.1f}", *speeds, "FAILED" if trial.faults else "ok"]


def print_table(trials: list[Trial], times: dict[str, Times]) -> None:
    rows = [["subject", "alone, cannot open", "stand-ins", "result", "s", *WORKLOADS, "verdict"]]
    rows += [row(trial, times) for trial in trials]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print()
    for fields in rows:
        print("  ".join(map(str.ljust, fields, widths)).rstrip())


def print_faults(trial: Trial) -> None:
    print(f"\nFAILED {trial.subject.name}: {'; '.join(trial.faults)}. {trial.log} ends:")
    for line in trial.log.read_text(errors="replace").splitlines()[-LOG_LINES:]:
        print(f"    {line}")


def main() -> int:
    arguments = parse_arguments()
    folder, prefix = arguments.folder.resolve(), arguments.prefix.resolve()
    logs = arguments.logs or folder / "logs"
    logs.mkdir(parents=True, exist_ok=True)
    subjects = choose_subjects(folder, arguments.subjects or list(SUBJECTS), arguments.time_limit)
    where = "cpu" if arguments.cpu else "gpu"
    with ThreadPoolExecutor(len(subjects)) as pool:
        trials = list(pool.map(lambda each: try_subject(each, prefix, logs, where), subjects))

    timed = [each for each in trials if each.subject.timed and each.subject.binary.exists()]
    comparable = not arguments.cpu and any(each.subject.name == NATIVE for each in timed)
    times = time_builds(timed, prefix) if comparable else {}
    for trial in trials:
        if trial.subject.name in times:
            judge_speed(trial, times[trial.subject.name], times[NATIVE])
        if trial.faults:
            print_faults(trial)
    print_table(trials, times)
    return 1 if any(trial.faults for trial in trials) else 0


if __name__ == "__main__":
    sys.exit(main())
