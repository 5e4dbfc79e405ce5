"""Runs the bundled cuprobe on behalf of this process, and reads its JSON."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any, Iterable

from ._libcubridge import NATIVE_FOLDER
from ._results import Diagnostic, Library, Report
from ._subjects import Subject, locate

BAD_USAGE = 2


class UsageError(ValueError, RuntimeError):
    """It is also a RuntimeError, because programs for release 0.2.0 catch that."""


def run(*arguments: str) -> subprocess.CompletedProcess[bytes]:
    """A diagnosis is an answer. What cuprobe refuses as an argument raises ValueError."""
    done = subprocess.run(
        [str(NATIVE_FOLDER / "cuprobe"), *arguments],
        env=_environment(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=False,
    )
    if done.returncode == BAD_USAGE:
        raise UsageError(os.fsdecode(done.stderr).strip())
    if done.returncode not in (0, 1) or not done.stdout:
        raise RuntimeError(f"cuprobe ended with {done.returncode}: {os.fsdecode(done.stderr)}")
    return done


def operands(subjects: Iterable[Subject]) -> list[str]:
    return [str(path) for subject in subjects for path in locate(subject)]


def ask(command: str, subjects: Iterable[Subject], gpu: bool, shim: bool = False) -> dict[str, Any]:
    options = ["--json"] if gpu else ["--json", "--no-gpu"]
    if shim:
        options.append("--shim")
    answer: dict[str, Any] = json.loads(run(command, *options, *operands(subjects)).stdout)
    return answer


def diagnostics_of(answer: dict[str, Any]) -> tuple[Diagnostic, ...]:
    return tuple(Diagnostic(*values(Diagnostic, item)) for item in answer["diagnostics"])


def report_of(answer: dict[str, Any]) -> Report:
    libraries = [{**item, "path": Path(item["path"])} for item in answer["libraries"]]
    return Report(
        diagnostics_of(answer), tuple(Library(*values(Library, item)) for item in libraries)
    )


def values(result: type[Any], item: dict[str, Any]) -> list[Any]:
    """Those of a JSON object's values that a dataclass has fields for, in its order."""
    return [item[field.name] for field in fields(result)]


def _environment() -> dict[str, str]:
    """Describes this interpreter to cuprobe, whether or not its environment was activated."""
    environment = dict(os.environ)
    sites = [entry for entry in map(str, sys.path) if entry.endswith("-packages")]
    # The pieces of a path with a colon would name other folders, so its prefix stands for it.
    if any(":" in site and site.startswith(sys.prefix) for site in sites):
        environment["VIRTUAL_ENV"] = sys.prefix
    sites = [site for site in sites if ":" not in site]
    inherited = environment.get("PYTHONPATH")
    environment["PYTHONPATH"] = ":".join([inherited, *sites] if inherited else sites)
    if Path(sys.prefix, "conda-meta").is_dir():
        environment["CONDA_PREFIX"] = sys.prefix

    environment.pop("LD_LIBRARY_PATH", None)
    library_path = _library_path_at_start()
    if library_path:
        environment["LD_LIBRARY_PATH"] = library_path
    return environment


def _library_path_at_start() -> str | None:
    """ld.so reads LD_LIBRARY_PATH once. A later change would convince cuprobe, but not ld.so."""
    try:
        entries = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
    except OSError:
        return os.environ.get("LD_LIBRARY_PATH")
    return dict(entry.partition("=")[::2] for entry in entries).get("LD_LIBRARY_PATH")
