"""Decides where a Context runs, and says so."""

from __future__ import annotations

import functools
import os
import sys
from dataclasses import dataclass
from typing import Any

from . import _platforms, _plugin, _policy
from ._api import openmm

Context: Any = openmm.Context
System: Any = openmm.System
Integrator: Any = openmm.Integrator
construct = Context.__init__


@functools.lru_cache(maxsize=None)
def say(line: str) -> None:
    """Each line is said once. It may quote a force's name, which must not steer the terminal."""
    safe = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)
    print(f"cubridge: {safe}", file=sys.stderr, flush=True)


@dataclass
class Request:
    """What a script has asked of a Context."""

    platform: Any = None
    properties: Any = None

    def __post_init__(self) -> None:
        if self.platform is None and "OPENMM_DEFAULT_PLATFORM" in os.environ:
            self.platform = _platforms.find(os.environ["OPENMM_DEFAULT_PLATFORM"])
        self.properties = dict(self.properties or {})

    @property
    def name(self) -> str:
        return "" if self.platform is None else str(self.platform.getName())

    def setting(self, name: str) -> str | None:
        """A property's value, under this name or an older one, or else the platform's default."""
        given = [value for key, value in self.properties.items() if key.endswith(name)]
        if given:
            return str(given[-1])
        has_it = self.platform is not None and name in self.platform.getPropertyNames()
        return str(self.platform.getPropertyDefaultValue(name)) if has_it else None


def our_properties(request: Request) -> dict[str, str]:
    properties = {"Provider": "cpu"} if request.name == "CPU" else {}
    seed = _policy.current and _policy.current.next_seed()
    if seed:
        properties["Seed"] = str(seed)
    for name in ("Precision", "DeviceIndex"):
        value = request.setting(name)
        if value:
            properties[name] = value
    return {**properties, **request.properties}


def try_ours(
    context: Context, system: System, integrator: Integrator, properties: dict[str, str]
) -> str | None:
    """Constructs the Context, or returns why not."""
    try:
        construct(context, system, integrator, _plugin.platform(), properties)
    except openmm.OpenMMException as refusal:
        return _plugin.unsupported_type(system, integrator) or str(refusal)
    return None


def announce(context: Context) -> None:
    provider, device = (
        _plugin.platform().getPropertyValue(context, name) for name in ("Provider", "DeviceName")
    )
    say(f"running on the provider {provider}" + (f", with {device}" if provider != "cpu" else ""))


def fall_back(
    context: Context, system: System, integrator: Integrator, request: Request, cause: str
) -> None:
    """Constructs the Context where the script asked for it, if that is allowed."""
    if request.name == _plugin.NAME or not _policy.current or _policy.current.strict:
        raise openmm.OpenMMException(f"cubridge: {cause}")
    cause = cause.partition("\n")[0]
    is_absent = isinstance(request.platform, _platforms.AbsentCuda)
    if is_absent and request.setting("Precision") == "double":
        raise openmm.OpenMMException(f"cubridge: {cause}. OpenMM has no CUDA platform here.")
    if request.platform is None or is_absent:
        construct(context, system, integrator)
    else:
        construct(context, system, integrator, request.platform, request.properties)
    place = context.getPlatform().getName() + (", as OpenMM has no CUDA here" if is_absent else "")
    say(f"{cause}. This Context runs on {place}.")
