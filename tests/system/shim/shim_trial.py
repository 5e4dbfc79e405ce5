"""Runs one subject without the shim and with it, and judges both runs."""

import re
import shlex
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from shim_subjects import NATIVE, Subject

# Not libcuda: a missing driver is another matter.
NOT_FOUND = re.compile(
    r"(lib(?:cublas|cublasLt|cudart|cudnn|cufft|nvrtc)\.so[.\d]+): cannot open shared object file"
)


@dataclass
class Trial:
    subject: Subject
    log: Path
    missing: str = "-"
    stand_ins: list[str] = field(default_factory=list)
    result: str = "-"
    seconds: float = 0
    faults: list[str] = field(default_factory=list)

    def execute(self, command: list[str]) -> tuple[str, str]:
        """Returns how it failed, if it did, and its output, which goes to the log as it comes."""
        with self.log.open("a+b", buffering=0) as log:
            log.write(f"$ {shlex.join(command)}\n".encode())
            start = log.tell()
            try:
                status = subprocess.call(
                    command,
                    env=self.subject.environment(),
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    timeout=self.subject.time_limit,
                )
                failure = f"exit status {status}" if status else ""
            except subprocess.TimeoutExpired:
                failure = f"stopped after {self.subject.time_limit:g} s"
            except OSError as error:
                failure = str(error)
            log.seek(start)
            return failure, log.read().decode(errors="replace")


def run_bare(trial: Trial) -> None:
    failure, output = trial.execute([*trial.subject.command, "gpu"])
    if failure and (missing := NOT_FOUND.search(output)):
        trial.missing = missing[1]
    else:
        trial.faults.append(f"without the shim, no library was missed ({failure or 'it ran'})")


def initialised_libraries(traces: Path) -> list[Path]:
    text = "".join(trace.read_text(errors="replace") for trace in traces.iterdir())
    return [Path(path).resolve() for path in re.findall(r"calling init: (.*)", text)]


def run_for_result(trial: Trial, prefix: Path, where: str) -> None:
    """ld.so's trace tells whether the stand-ins served, since a real library would win."""
    with tempfile.TemporaryDirectory(prefix="cubridge-shim-") as traces:
        tracer = ["env", "LD_DEBUG=libs", f"LD_DEBUG_OUTPUT={traces}/process"]
        command = [*trial.subject.launcher(prefix), *tracer, *trial.subject.command, where]
        start = time.monotonic()
        failure, output = trial.execute(command)
        trial.seconds = time.monotonic() - start
        libraries = initialised_libraries(Path(traces))
    sets = {path.parent.name for path in libraries if path.match("cubridge/shim/*/*")}
    trial.stand_ins = sorted(sets)
    results = re.findall(r"^result: (.*)", output, re.MULTILINE)
    trial.result = results[-1] if results else "-"
    if failure or not results:
        trial.faults.append(failure or "it printed no result")
    elif where == "gpu" and trial.subject.name != NATIVE and not sets:
        trial.faults.append("it loaded no stand-in")


def try_subject(subject: Subject, prefix: Path, logs: Path, where: str) -> Trial:
    trial = Trial(subject, logs / f"{subject.name}.log")
    trial.log.write_text("")
    if subject.name != NATIVE:
        run_bare(trial)
    run_for_result(trial, prefix, where)
    print(f"{subject.name}: {'; '.join(trial.faults) or trial.result}", flush=True)
    return trial
