"""What install() was told. It holds in this process, and in those that multiprocessing starts."""

from __future__ import annotations

import importlib
import multiprocessing.spawn
import os
import random
from typing import Any


class Policy:
    def __init__(self, strict: bool, seed: int | None) -> None:
        self.strict = strict
        self._seeds = None if seed is None else random.Random(seed)
        self._childs_seed: int | None = None

    def next_seed(self) -> int | None:
        """Each Context and each child gets its own, or replicas would share their noise."""
        return None if self._seeds is None else self._seeds.randrange(1, 2**31)

    def before_fork(self) -> None:
        self._childs_seed = self.next_seed()

    def in_forked_child(self) -> None:
        if self._seeds is not None:
            self._seeds.seed(self._childs_seed)

    def __reduce__(self) -> tuple[Any, ...]:
        """A spawned child unpickles this before it imports the script."""
        return _install_in_child, (self.strict, self.next_seed())


current: Policy | None = None


def _install_in_child(strict: bool, seed: int | None) -> None:
    importlib.import_module("cubridge.openmm").install(strict=strict, seed=seed)


def _reach_children() -> None:
    prepare = multiprocessing.spawn.get_preparation_data

    def prepare_with_policy(name: str) -> dict[str, Any]:
        return {**prepare(name), "cubridge": current}

    multiprocessing.spawn.get_preparation_data = prepare_with_policy
    os.register_at_fork(
        before=lambda: current.before_fork() if current else None,
        after_in_child=lambda: current.in_forked_child() if current else None,
    )


def adopt(policy: Policy) -> None:
    global current
    if current is None:
        _reach_children()
    current = policy
