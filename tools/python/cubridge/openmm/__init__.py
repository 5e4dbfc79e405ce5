"""cubridge as a platform of OpenMM.

    python -m cubridge.openmm my_script.py

or, within a script:

    import cubridge.openmm

    cubridge.openmm.install()

Importing this module alone changes where no Context runs. It lets a script ask for
`Platform.getPlatformByName("cubridge")`.
"""

from __future__ import annotations

from . import _contexts, _platforms, _plugin, _policy, _steps

__all__ = ["install"]


def install(*, strict: bool = False, seed: int | None = None) -> None:
    """Runs each Context that is made from now on with cubridge, unless it names Reference.

    One that cubridge does not support runs where the script asked, and a line on stderr says why.
    With `strict`, it raises OpenMMException instead. `seed` stands in for the seeds that the script
    leaves open. This raises ImportError if the platform was not built for this release of OpenMM.
    """
    _plugin.platform().setPropertyDefaultValue("Seed", "")  # An earlier call may have left one.
    _policy.adopt(_policy.Policy(strict, seed))


_platforms.wrap()
_contexts.wrap()
_steps.wrap()
