"""Makes step() return only once its steps have been taken.

The platform cannot tell a call's last step from any other, so some would wait in its queue. A
script that times step(), or catches its errors, would be misled.
"""

from __future__ import annotations

import importlib
import weakref
from typing import Any

from ._api import openmm, replace

# Simulation takes its steps this many at a time, and a wait after each lot would cost too much.
_LOT = 10


def watch(context: Any) -> None:  # noqa: ANN401
    context.getIntegrator()._cubridge = weakref.ref(context)


def _finish(integrator: object) -> None:
    context = getattr(integrator, "_cubridge", lambda: None)()
    if context is not None:
        context.getState()


def _wrap_integrator(kind: Any) -> None:  # noqa: ANN401
    original = kind.step

    def step(self: object, steps: int) -> None:
        original(self, steps)
        if steps > _LOT:
            _finish(self)

    replace(kind, "step", step)


def wrap() -> None:
    for kind in ("Verlet", "LangevinMiddle", "Compound"):
        _wrap_integrator(getattr(openmm, f"{kind}Integrator"))
    simulation = importlib.import_module("openmm.app").Simulation
    original = simulation.step

    def step(self: Any, steps: int) -> None:  # noqa: ANN401
        original(self, steps)
        _finish(self.integrator)

    replace(simulation, "step", step)
