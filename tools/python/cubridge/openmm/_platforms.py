"""What a script sees when it looks for platforms.

Ours is found by its name, but is not listed: openmmtools, for one, raises at a name that it does
not know. After install(), "CUDA" is there even without OpenMM's CUDA packages.
"""

from __future__ import annotations

import re
from typing import Any, ClassVar

from . import _plugin, _policy
from ._api import openmm, replace

Platform: Any = openmm.Platform
_count, _at, _by_name = Platform.getNumPlatforms, Platform.getPlatform, Platform.getPlatformByName
_property_value = Platform.getPropertyValue


class AbsentCuda(Platform):  # type: ignore[misc]
    """Our platform under CUDA's name. A Context that is made with it still tells the truth."""

    _defaults: ClassVar[dict[str, str]] = {}

    def __init__(self) -> None:
        self.this = _plugin.platform().this

    def getName(self) -> str:  # noqa: N802
        return "CUDA"

    def getSpeed(self) -> float:  # noqa: N802
        return 100.0

    def getPropertyDefaultValue(self, property: str) -> str:  # noqa: N802
        ours: str = super().getPropertyDefaultValue(property)  # It raises at an unknown name.
        return self._defaults.get(re.sub("^Cuda", "", property), ours)

    def setPropertyDefaultValue(self, property: str, value: str) -> None:  # noqa: N802
        self.getPropertyDefaultValue(property)
        self._defaults[re.sub("^Cuda", "", property)] = value


def _listed() -> list[Platform]:
    platforms = [each for each in map(_at, range(_count())) if each.getName() != _plugin.NAME]
    if _policy.current and all(each.getName() != "CUDA" for each in platforms):
        platforms.append(AbsentCuda())
    return platforms


def find(name: str) -> Platform:
    if name == _plugin.NAME:
        return _plugin.platform()
    return next((each for each in _listed() if each.getName() == name), None) or _by_name(name)


def _get_platform(which: int | str) -> Platform:
    if isinstance(which, str):
        return find(which)
    platforms = _listed()
    return platforms[which] if 0 <= which < len(platforms) else _at(-1)


def _get_property_value(self: Platform, context: Any, property: str) -> Any:  # noqa: ANN401
    """A platform takes any Context for one of its own, and would read ours as if it were."""
    actual = context.getPlatform()
    if actual.getName() == _plugin.NAME:
        return _property_value(actual, context, property)
    if isinstance(self, AbsentCuda):
        return self.getPropertyDefaultValue(property)
    return _property_value(self, context, property)


def wrap() -> None:
    replace(Platform, "getNumPlatforms", lambda: len(_listed()))
    replace(Platform, "getPlatform", _get_platform)
    replace(Platform, "getPlatformByName", find)
    replace(Platform, "getPropertyValue", _get_property_value)
