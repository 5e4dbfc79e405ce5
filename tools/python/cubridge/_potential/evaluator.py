"""Owns a native evaluator, and keeps threads, fork() and close() from misusing it."""

from __future__ import annotations

import os
import threading
import weakref
from ctypes import POINTER
from typing import Sequence

from .._libcubridge import Options, diagnostics_in
from .._results import Error, Report
from . import native
from .files import ModelFile

_FORKED = "another thread was using this Potential when the process forked; make a new one"
_alive: weakref.WeakSet[Evaluator] = weakref.WeakSet()


class Evaluator:
    """`provider` and `warnings` tell what came of the opening."""

    def __init__(self, files: Sequence[ModelFile], options: Options, config: native.Config) -> None:
        self._calls = native.evaluator()
        self._handle = self._calls.create()
        if not self._handle:
            raise MemoryError
        self._destroy = weakref.finalize(self, self._calls.destroy, self._handle)
        self._destroy.atexit = False  # A daemon thread may still be using it then.
        self._lock = threading.Lock()
        self._refusal = ""
        _alive.add(self)

        models = (POINTER(native.Model) * len(files))(*(file.model for file in files))
        try:
            self._calls.open(self._handle, options, models, len(files), config)
            self.warnings = self._outcome()
        except BaseException:
            self.close()  # A traceback that is kept must not keep the GPU too.
            raise
        self.provider = os.fsdecode(self._calls.provider(self._handle))

    def run(self, job: native.Job) -> list[str]:
        """Returns the warnings."""
        with self._lock:
            self.require_open()
            self._calls.run(self._handle, job)
            return self._outcome()

    def require_open(self) -> None:
        if self._refusal:
            raise ValueError(self._refusal)

    def close(self) -> None:
        with self._lock:
            self._refusal = "this Potential has been closed"
            self._destroy()

    def after_fork(self) -> None:
        """The child has no thread to finish a call, so what that was changing is left alone."""
        if self._lock.locked():
            self._lock = threading.Lock()
            self._refusal = self._refusal or _FORKED
            self._destroy.detach()

    def _outcome(self) -> list[str]:
        """A call that failed has left an error in its report."""
        report = Report(diagnostics_in(self._calls.diagnostic, self._handle))
        if not report.ok:
            raise Error(report)
        return [str(item) for item in report.diagnostics if item.severity == "warning"]


def _after_fork() -> None:
    for evaluator in _alive:
        evaluator.after_fork()


os.register_at_fork(after_in_child=_after_fork)
