"""Opens model files, with libcubridge_model."""

from __future__ import annotations

import os
from contextlib import contextmanager
from ctypes import byref, c_void_p
from pathlib import Path
from typing import Iterator

from .._libcubridge import status_name
from .._results import Error
from . import native


class ModelFile:
    """What an open file says. `model` is valid only until the file is closed."""

    def __init__(self, path: Path, file: c_void_p) -> None:
        reader = native.reader()
        self.model = reader.model(file)
        self.type_count: int = self.model.contents.type_count
        self.cutoff: float = self.model.contents.rcut
        self.bits: int = reader.precision(file)
        self.warning = os.fsdecode(reader.warning(file) or b"")
        names = (reader.type_name(file, index) for index in range(self.type_count))
        self.type_names = tuple(os.fsdecode(name) for name in names if name is not None)
        self.digest = _digest(path)


@contextmanager
def open_model(path: Path) -> Iterator[ModelFile]:
    name = os.fsencode(path)
    if b"\0" in name:
        raise ValueError("embedded null byte")
    reader = native.reader()
    file = c_void_p()
    try:
        status = reader.open(name, byref(file))
        if status:
            raise _refusal(path, status, os.fsdecode(reader.error(file)))
        yield ModelFile(path, file)
    finally:
        reader.close(file)


def _refusal(path: Path, status: int, text: str) -> Error:
    """The reader has laid out its text for a terminal, and a Diagnostic does that for itself."""
    parts = text.partition("\n  fix  ")[::2]
    message, fix = ("\n".join(map(str.strip, part.split("\n"))) for part in parts)
    return native.failure(status_name(status), message, fix, str(path))


def _digest(path: Path) -> bytes:
    import hashlib  # It loads OpenSSL, which `import cubridge` must not.

    digest = hashlib.sha256()
    with path.open("rb") as file:
        for block in iter(lambda: file.read(1 << 20), b""):
            digest.update(block)
    return digest.digest()
