"""What the stages share: the options, the work folder's files, and running other programs."""

import gzip
import hashlib
import lzma
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mdpeers.cases import CASES, Case
from mdpeers.choices import Choice

STARTED = time.monotonic()


class BenchError(Exception):
    """Its message is complete, so no traceback is shown."""


@dataclass(frozen=True)
class Job:
    """One case, with all that a stage needs to work on it in a process of its own."""

    case: Case
    work: Path
    examples: Path | None
    cumd: Path
    seconds: float
    cores: int
    on_cpu: bool
    chosen: tuple[Choice, ...] = ()  # in place of the peers' own lists of settings
    baseline: Path | None = None  # another cumd, for the simulation beside the replicas
    timeout: float | None = None  # seconds, for each program that is run

    @property
    def cell(self) -> "Job":
        return replace(self, case=CASES[self.case.cell])

    @property
    def cell_folder(self) -> Path:
        return self.work / self.case.cell

    @property
    def system(self) -> Path:
        return self.cell_folder / "system.xml.xz"

    @property
    def model(self) -> Path:
        return self.cell_folder / "model.json.xz"

    @property
    def start(self) -> Path:
        return self.cell_folder / "start.xml.xz"

    @property
    def state(self) -> Path:
        return self.cell_folder / "state.xml.xz"

    @property
    def reference(self) -> Path:
        return self.cell_folder / "reference.npz"

    def scratch(self, name: str) -> Path:
        """A folder for what is large and quick to make again."""
        folder = self.work / "scratch" / self.case.name / name
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def say(message: str) -> None:
    print(f"{time.monotonic() - STARTED:6.1f} s  {message}", file=sys.stderr, flush=True)


def read_text(path: Path) -> str:
    content = path.read_bytes()
    if path.suffix == ".xz":
        return lzma.decompress(content).decode()
    return (gzip.decompress(content) if path.suffix == ".gz" else content).decode()


def write_text(path: Path, text: str) -> None:
    """The file gets its name only when whole, since a stage is skipped if its file exists."""
    content = text.encode()
    partial = path.with_name(path.name + ".partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial.write_bytes(lzma.compress(content, preset=1) if path.suffix == ".xz" else content)
    partial.replace(path)


def make_if_stale(target: Path, inputs: Sequence[Path | str], make: Callable[[], object]) -> None:
    """Judges by content and not by date, so that a work folder can move between machines."""
    digest = hashlib.sha256()
    for each in inputs:
        digest.update(each.read_bytes() if isinstance(each, Path) else each.encode())
    stamp = target.with_name(target.name + ".inputs")
    if target.exists() and stamp.exists() and stamp.read_text() == digest.hexdigest():
        return
    stamp.unlink(missing_ok=True)
    make()
    stamp.write_text(digest.hexdigest())


def complaint(output: str) -> str:
    """GROMACS puts its cause under a heading. Other programs end with theirs."""
    for heading in ("Fatal error:", "Inconsistency in user input:", "Error in user input:"):
        if heading in output:
            return " ".join(output.split(heading)[1].split("For more information")[0].split())
    return " ".join(" ".join(output.strip().splitlines()[-4:]).split())


def check_status(program: str, status: int, output: str) -> None:
    if status != 0:
        raise BenchError(f"{Path(program).name} ended with status {status}: {complaint(output)}")


def overdue(program: str, timeout: float) -> BenchError:
    return BenchError(f"{Path(program).name} was ended after {timeout:g} s, by --timeout")


def run(
    *command: object,
    folder: Path | None = None,
    environment: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> str:
    """Returns the standard output."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(
            words,
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
        )
    except subprocess.TimeoutExpired as error:
        raise overdue(words[0], error.timeout) from error
    except OSError as error:
        raise BenchError(f"cannot run {words[0]}: {error.strerror}") from error
    check_status(words[0], done.returncode, done.stderr or done.stdout)
    return done.stdout
