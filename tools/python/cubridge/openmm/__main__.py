"""Runs an OpenMM script, unchanged, with cubridge as its platform."""

from __future__ import annotations

import argparse
import runpy
import sys
import types
from pathlib import Path

from . import install


def _parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m cubridge.openmm", description=__doc__)
    parser.add_argument(
        "--strict",
        action="store_true",
        help="raise an error for a Context that cubridge does not support, in place of running "
        "it on the platform that the script asked for",
    )
    parser.add_argument(
        "--seed", type=int, metavar="N", help="stands in for the seeds that the script leaves open"
    )
    parser.add_argument(
        "-m", dest="is_module", action="store_true", help="SCRIPT is the name of a module"
    )
    parser.add_argument("command", nargs=argparse.REMAINDER, metavar="SCRIPT [ARGUMENT...]")
    options = parser.parse_args()
    if options.command[:1] == ["--"]:
        del options.command[0]
    if not options.command:
        parser.error("give the script to run")
    script = Path(options.command[0])
    if not options.is_module and (script.is_dir() or not script.exists()):
        parser.error(f"there is no script {options.command[0]!r}")
    return options


def _run_script(script: Path) -> None:
    """With runpy, the script would stop being __main__ before its threads and exit handlers ran."""
    # Python puts a script's own folder where `-m` has put the working one.
    if not sys.flags.isolated and not getattr(sys.flags, "safe_path", False):
        sys.path[0] = str(script.resolve().parent)
    module = sys.modules["__main__"] = types.ModuleType("__main__")
    module.__file__ = str(script.absolute())
    exec(compile(script.read_bytes(), module.__file__, "exec", dont_inherit=True), vars(module))


def main() -> None:
    options = _parse_options()
    try:
        install(strict=options.strict, seed=options.seed)
    except ImportError as error:
        sys.exit(f"cubridge: {error}")
    script, sys.argv[:] = options.command[0], options.command
    if options.is_module:
        runpy.run_module(script, run_name="__main__", alter_sys=True)
    else:
        _run_script(Path(script))


if __name__ == "__main__":
    main()
