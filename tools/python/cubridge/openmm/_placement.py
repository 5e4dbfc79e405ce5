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
    inherited = ["Precision", "DeviceIndex"]
    if "CUBRIDGE_THREADS" not in os.environ:
        inherited.append("Threads")
    for name in inherited:
        value = request.setting(name)
        if value:
            properties[name] = value
    return {**properties, **request.properties}


def offer_seed() -> None:
    """As a Context's own property, it would bring back the same noise at reinitialize()."""
    seed = _policy.current and _policy.current.next_seed()
    if seed:
        _plugin.platform().setPropertyDefaultValue("Seed", str(seed))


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


def _may_go_anywhere(request: Request, cause: str) -> bool:
    """OpenMM's own choice of a platform takes no properties, so none may matter."""
    return (
        str(request.setting("Precision")).lower() != "double"
        and request.setting("DeviceIndex") in (None, "", "0")
        and not cause.startswith("Illegal property")
    )


def fall_back(
    context: Context, system: System, integrator: Integrator, request: Request, cause: str
) -> None:
    """Constructs the Context where the script asked for it, if that is allowed."""
    is_absent = isinstance(request.platform, _platforms.AbsentCuda)
    has_place = not is_absent and request.name not in ("", _plugin.NAME)
    may_move = _policy.current and not _policy.current.strict
    if not may_move or not (has_place or _may_go_anywhere(request, cause)):
        raise openmm.OpenMMException(f"cubridge: {cause}")
    place = (request.platform, request.properties) if has_place else ()
    construct(context, system, integrator, *place)
    name = context.getPlatform().getName() + (", as OpenMM has no CUDA here" if is_absent else "")
    say(f"{cause.splitlines()[0]}. This Context runs on {name}.")
