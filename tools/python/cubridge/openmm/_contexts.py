"""The methods of Context that must know of more than one platform."""

from __future__ import annotations

import re
from typing import Any

from . import _platforms, _plugin, _policy, _steps
from ._api import openmm, replace
from ._placement import (
    Context,
    Request,
    announce,
    construct,
    fall_back,
    offer_seed,
    our_properties,
    say,
    try_ours,
)

_reinitialize, _load_checkpoint = Context.reinitialize, Context.loadCheckpoint
_draw_velocities = Context.setVelocitiesToTemperature
_ON_THE_HOST = {"Provider": "cpu", "Threads": "1"}


def _request_of(context: Context) -> Request | None:
    """What a Context was asked for, if it runs on our platform."""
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
        offer_seed()
        cause = try_ours(self, args[0], args[1], our_properties(request))
        if cause:
            fall_back(self, args[0], args[1], request, cause)
            return
        self._cubridge = request
        _steps.watch(self)
        if request.name != _plugin.NAME:
            announce(self)


def _copy_state(source: Context, target: Context) -> None:
    target.setState(source.getState(positions=True, velocities=True))
    for name, value in source.getParameters().items():
        if name in target.getParameters():
            target.setParameter(name, value)


def _reinitialize_safely(self: Context, preserveState: bool = False) -> None:  # noqa: N803
    """OpenMM destroys a Context's insides before it asks the platform for new ones, so a refusal
    would lose the state. Another Context is therefore tried first, which needs no GPU."""
    request = _request_of(self)
    if request is None:
        _reinitialize(self, preserveState)
        return
    integrator = self.getIntegrator()
    other, twin = Context.__new__(Context), openmm.XmlSerializer.clone(integrator)
    cause = try_ours(other, self._system, twin, _ON_THE_HOST)
    if cause is None:
        del other
        offer_seed()
        _reinitialize(self, preserveState)
        return
    if isinstance(integrator, openmm.CompoundIntegrator):  # The script holds its members.
        raise openmm.OpenMMException(f"cubridge: {cause}")
    fall_back(other, self._system, twin, request, cause)
    if preserveState:
        _copy_state(self, other)
    # An integrator serves one Context for life, so the script's objects take over both new ones.
    self.this, other.this = other.this, self.this
    integrator.this, twin.this = twin.this, integrator.this
    del self._cubridge


def _reader_of_ours(context: Context) -> Context:
    """Our checkpoints open in any System of the right size, and this one cannot be refused."""
    system, reader = openmm.System(), Context.__new__(Context)
    for _ in range(context.getSystem().getNumParticles()):
        system.addParticle(1)
    construct(reader, system, openmm.VerletIntegrator(0), _plugin.platform(), _ON_THE_HOST)
    return reader


def _reader_of_theirs(context: Context, name: str, request: Request) -> Context:
    platform = _platforms.find(name)
    if isinstance(platform, _platforms.AbsentCuda):
        raise openmm.OpenMMException(
            "cubridge: only OpenMM's CUDA platform can read this checkpoint, and it is not here.\n"
            "fix: install it, or load a file from saveState() instead"
        )
    reader, twin = Context.__new__(Context), openmm.XmlSerializer.clone(context.getIntegrator())
    properties = request.properties if request.name == name else {}
    construct(reader, context.getSystem(), twin, platform, properties)
    return reader


def _load_any_checkpoint(self: Context, checkpoint: bytes) -> None:
    """A run may begin on our platform and go on elsewhere, or the reverse."""
    try:
        _load_checkpoint(self, checkpoint)
        return
    except openmm.OpenMMException as error:
        request, saver = _request_of(self), re.search(r"different Platform: (\w+)$", str(error))
        if not saver or not (request or saver[1] == _plugin.NAME):
            raise
    reader = _reader_of_theirs(self, saver[1], request) if request else _reader_of_ours(self)
    _load_checkpoint(reader, checkpoint)
    _copy_state(reader, self)
    say(f"the checkpoint is from the platform {saver[1]}. Its random numbers do not carry over.")


def _draw_seeded_velocities(self: Context, *args: Any) -> None:  # noqa: ANN401
    seed = _policy.current and len(args) == 1 and _policy.current.next_seed()
    _draw_velocities(self, *args, *([seed] if seed else []))


def wrap() -> None:
    replace(Context, "__init__", _init)
    replace(Context, "reinitialize", _reinitialize_safely)
    replace(Context, "loadCheckpoint", _load_any_checkpoint)
    replace(Context, "setVelocitiesToTemperature", _draw_seeded_velocities)
