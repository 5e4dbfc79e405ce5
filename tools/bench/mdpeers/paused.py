"""A program that starts up beside others, and is then held until it can run alone."""

import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from mdpeers.work import check_status


class Paused:
    def __init__(self, words: Sequence[str], folder: Path, environment: Mapping[str, str]) -> None:
        self.program, self.output = words[0], ""
        self.process = subprocess.Popen(
            words,
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )

    def stop_at(self, marker: str) -> None:
        """Returns once it has printed that and been stopped, or has ended."""
        for line in self.process.stdout or ():
            self.output += line
            if marker in line:
                self.process.send_signal(signal.SIGSTOP)
                return

    def finish(self) -> float:
        """Returns the seconds that the rest of it took."""
        resumed = time.monotonic()
        self.process.send_signal(signal.SIGCONT)
        self.output += "".join(self.process.stdout or ())
        check_status(self.program, self.process.wait(), self.output)
        return time.monotonic() - resumed

    def close(self) -> None:
        """A stopped process would otherwise hold its GPU memory for good."""
        with self.process:
            self.process.kill()
