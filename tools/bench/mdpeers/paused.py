"""A program that starts up beside others, and is then held until it can run alone."""

import signal
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from mdpeers.work import check_status, overdue


class Paused:
    def __init__(
        self,
        words: Sequence[str],
        folder: Path,
        environment: Mapping[str, str],
        timeout: float | None = None,
    ) -> None:
        """The timeout is for the start and for the rest, each by itself."""
        self.program, self.output = words[0], ""
        self.timeout, self.expired = timeout, False
        self.process = subprocess.Popen(
            words,
            cwd=folder,
            env=environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )

    def expire(self) -> None:
        self.expired = True
        self.process.kill()

    @contextmanager
    def watched(self) -> Iterator[None]:
        timer = threading.Timer(self.timeout or threading.TIMEOUT_MAX, self.expire)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def stop_at(self, marker: str) -> None:
        """Returns once it has printed that and been stopped, or has ended."""
        with self.watched():
            for line in self.process.stdout or ():
                self.output += line
                if marker in line:
                    self.process.send_signal(signal.SIGSTOP)
                    return

    def finish(self) -> float:
        """Returns the seconds that the rest of it took."""
        resumed = time.monotonic()
        self.process.send_signal(signal.SIGCONT)
        with self.watched():
            self.output += "".join(self.process.stdout or ())
            status = self.process.wait()
        if self.expired and self.timeout:
            raise overdue(self.program, self.timeout)
        check_status(self.program, status, self.output)
        return time.monotonic() - resumed

    def close(self) -> None:
        """A stopped process would otherwise hold its GPU memory for good."""
        with self.process:
            self.process.kill()
