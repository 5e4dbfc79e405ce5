"""The methods of Context that must know of more than one platform."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from . import _platforms, _plugin, _policy
from ._api import openmm, replace
from ._placement import (
    Context,
    Request,
    announce,
    construct,
    fall_back,
    our_properties,
    say,
    try_ours,
)

_reinitialize, _load_checkpoint = Context.reinitialize, Context.loadCheckpoint
_draw_velocities = Context.setVelocitiesToTemperature


@dataclass
class _Origin:
    """How a Context that runs on our platform was made."""

    request: Request
    properties: dict[str, str]


def _origin_of(context: Context) -> _Origin | None:
    return getattr(context, "_cubridge", None)


def _init(self: Context, *args: Any) -> None:  # noqa: ANN401
    is_known = 2 <= len(args) <= 4 and all(isinstance(a, openmm.Platform) for a in args[2:3])
    request = Request(*args[2:]) if is_known else None
    if request is None or not (_policy.current or request.name == _plugin.NAME):
        construct(self, *args)
    elif request.name == "Reference":
        construct(self, *args)
        say("a Context that names Reference stays there, since that is for checking the others.")
    else:
        properties = our_properties(request)
        cause = try_ours(self, args[0], args[1], properties)
        if cause:
            fall_back(self, args[0], args[1], request, cause)
            return
        self._cubridge = _Origin(request, properties)
        if request.name != _plugin.NAME:
            announce(self)


def _copy_state(source: Context, target: Context) -> None:
    target.setState(source.getState(positions=True, velocities=True))
    for name, value in source.getParameters().items():
        if name in target.getParameters():
            target.setParameter(name, value)


def _reinitialize_safely(self: Context, preserveState: bool = False) -> None:  # noqa: N803
    """OpenMM destroys a Context's insides before it asks the platform for new ones, so a refusal
    would lose the state. Another one is therefore tried first."""
    origin = _origin_of(self)
    if origin is None:
        _reinitialize(self, preserveState)
        return
    integrator = self.getIntegrator()
    other, twin = Context.__new__(Context), openmm.XmlSerializer.clone(integrator)
    cause = try_ours(other, self._system, twin, origin.properties)
    if cause is None:
        del other
        _reinitialize(self, preserveState)
        return
    if isinstance(integrator, openmm.CompoundIntegrator):  # The script holds its members.
        raise openmm.OpenMMException(f"cubridge: {cause}")
    fall_back(other, self._system, twin, origin.request, cause)
    if preserveState:
        _copy_state(self, other)
    # An integrator serves one Context for life, so the script's objects take over both new ones.
    self.this, other.this = other.this, self.this
    integrator.this, twin.this = twin.this, integrator.this
    del self._cubridge


def _load_any_checkpoint(self: Context, checkpoint: bytes) -> None:
    """A run that began without cubridge goes on with it, through the platform that saved it."""
    try:
        _load_checkpoint(self, checkpoint)
        return
    except openmm.OpenMMException as error:
        origin, saver = _origin_of(self), re.search(r"different Platform: (\w+)$", str(error))
        if not origin or not saver:
            raise
    name, platform = saver[1], _platforms.find(saver[1])
    if isinstance(platform, _platforms.AbsentCuda):
        raise openmm.OpenMMException(
            "cubridge: only OpenMM's CUDA platform can read this checkpoint, and it is not here.\n"
            "fix: install it, or load a file from saveState() instead"
        )
    other, twin = Context.__new__(Context), openmm.XmlSerializer.clone(self.getIntegrator())
    properties = origin.request.properties if origin.request.name == name else {}
    construct(other, self._system, twin, platform, properties)
    _load_checkpoint(other, checkpoint)
    _copy_state(other, self)
    say(f"the checkpoint is from the platform {name}. Its random numbers do not carry over.")


def _draw_seeded_velocities(self: Context, *args: Any) -> None:  # noqa: ANN401
    seed = _policy.current and len(args) == 1 and _policy.current.next_seed()
    _draw_velocities(self, *args, *([seed] if seed else []))


def wrap() -> None:
    replace(Context, "__init__", _init)
    replace(Context, "reinitialize", _reinitialize_safely)
    replace(Context, "loadCheckpoint", _load_any_checkpoint)
    replace(Context, "setVelocitiesToTemperature", _draw_seeded_velocities)
