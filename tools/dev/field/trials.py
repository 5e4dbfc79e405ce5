"""Compares cuprobe's verdict on real packages with what really happens, and follows its first fix.

The driver is the tests' fake, so this shows what loads, and not whether kernels run.
"""

import argparse
import itertools
import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import elsewhere
from sandbox import Lent, Sandbox
from setups import DRIVERS, SETUPS, Setup

Report = dict[str, Any]

# A fix has prose and commands, each on a line of its own.
COMMAND = re.compile(r"(\S*/)?(uv|pip|python[\d.]*|cuprobe|patchelf|export|unset|env) |[A-Z_]+=")
PROGRAM = re.compile(r"(\S*python[\d.]* )?\.\.\.$")  # stands for the user's own command


class TrialError(Exception):
    pass


def last_words(result: subprocess.CompletedProcess[str]) -> str:
    lines = result.stderr.strip().splitlines()
    return lines[-1] if lines else f"exit {result.returncode}"


def install(box: Sandbox, setup: Setup) -> None:
    commands = [
        ["uv", "venv", "--python", "/usr/bin/python3", str(box.venv)],
        ["uv", "pip", "install", *setup.install.split()],
    ]
    if setup.force:
        commands.append(["uv", "pip", "install", "--no-deps", *setup.force.split()])
    for command in commands:
        if (result := box.run(*command)).returncode:
            raise TrialError(f"cannot install it: {last_words(result)}")


def ask(box: Sandbox, verb: str, *arguments: str) -> Report:
    """A traced command writes to stdout too, before the report."""
    result = box.run("cuprobe", verb, "--json", *arguments)
    starts = [match.start() for match in re.finditer(r'\{\s*"schema"', result.stdout)]
    if not starts:
        raise TrialError(f"{verb} gave no report: {last_words(result)}")
    report: Report = json.loads(result.stdout[starts[-1] :])
    return report


def first(report: Report, severity: str) -> dict[str, str]:
    return next((d for d in report["diagnostics"] if d["severity"] == severity), {})


def summary(report: Report) -> str:
    found = first(report, "error") or first(report, "warning")
    return f"{found['code']}: {found['message']}" if found else "no error or warning"


def first_choice(fix: str) -> list[str]:
    return list(itertools.takewhile(lambda line: not re.match(r"or\b", line), fix.splitlines()))


def upgrade_driver(box: Sandbox, advice: str) -> bool:
    """Installs the oldest driver that the advice allows, if that is what it asks for."""
    asked = re.match(r"upgrade NVIDIA's driver to (\d+)", advice)
    allowed = [d for d in DRIVERS if asked and int(d.release.split(".")[0]) >= int(asked[1])]
    if allowed:
        box.install_driver(allowed[0])
    return bool(allowed)


def follow(box: Sandbox, fix: str, use: list[str]) -> None:
    """Types the fix's commands into one shell, and then starts the program as the fix says."""
    lines = first_choice(fix)
    commands = [line for line in lines if COMMAND.match(line)]
    if not upgrade_driver(box, "\n".join(lines)) and not commands:
        raise TrialError(f"the first fix has nothing to type:\n{fix}")
    # A fix from trace spells the command out.
    if not any(PROGRAM.search(line) or shlex.split(line)[-len(use) :] == use for line in commands):
        commands.append("...")
    script = "\n".join(PROGRAM.sub(lambda _: shlex.join(use), command) for command in commands)
    if (result := box.run("sh", "-ec", script)).returncode:
        raise TrialError(f"the first fix does not work: {last_words(result)}\n{fix}")


def try_setup(box: Sandbox, setup: Setup) -> str:
    install(box, setup)
    use = ["python", "-c", setup.use]
    truth = box.run(*use)
    if bool(truth.returncode) != bool(setup.cause):
        raise TrialError(f"the table is wrong about it: {last_words(truth)}")

    report = ask(box, "check", setup.module)
    verdict = report.get("verdict")
    if not setup.cause:
        if verdict != "loads":
            raise TrialError(f"it loads, but the verdict is {verdict}\n{summary(report)}")
        if any(d["code"] == "cpu-only-build" for d in report["diagnostics"]):
            raise TrialError("it loads CUDA, but check says that nothing in it uses CUDA")
        return "loads"
    if verdict == "cannot-tell":
        report = ask(box, "trace", "--", *use)
    elif verdict != "will-not-load":
        raise TrialError(f"the verdict is {verdict}, but: {last_words(truth)}")

    error = first(report, "error")
    if not any(word.lower() in error.get("message", "").lower() for word in setup.cause):
        raise TrialError(f"{verdict}, but the cause is not named first\n{summary(report)}")
    follow(box, error.get("fix") or "", use)
    teller = "trace" if verdict == "cannot-tell" else "check"
    return f"{verdict}; {teller} says {error['code']}, and the first fix works"


def try_elsewhere(box: Sandbox, setup: Setup) -> str:
    install(box, setup)
    agree, lines = elsewhere.compare(box, setup.module)
    if not agree:
        raise TrialError(lines)
    return lines


def glibc_of(box: Sandbox) -> tuple[int, ...]:
    version = box.run("getconf", "GNU_LIBC_VERSION").stdout.split()[1]
    return tuple(int(part) for part in version.split("."))


def outcome(lent: Lent, setup: Setup, trial: Callable[[Sandbox, Setup], str]) -> tuple[str, str]:
    # A fix may edit a file in place, and through a hard link that would spoil uv's cache. The large
    # set-ups are too slow to copy, and their fixes only install packages.
    link_mode = "hardlink" if setup.large else "copy"
    with tempfile.TemporaryDirectory(dir=lent.work) as folder:
        box = Sandbox(lent, Path(folder), setup.driver, link_mode)
        if glibc_of(box) < setup.glibc:
            return "skipped", "it needs glibc {}.{}; see --glibc".format(*setup.glibc)
        try:
            return "passed", trial(box, setup)
        except (TrialError, subprocess.TimeoutExpired) as error:
            return "FAILED", str(error)


def parse_arguments() -> argparse.Namespace:
    names = [setup.name for setup in SETUPS]
    parser = argparse.ArgumentParser(prog="tools/dev/field/run", description=__doc__)
    parser.add_argument("prefix", type=Path, help="where cubridge is installed")
    parser.add_argument("names", nargs="*", metavar="set-up", help=", ".join(names))
    parser.add_argument("--large", action="store_true", help="also PyTorch and the like: 20 GB")
    parser.add_argument("--elsewhere", action="store_true", help="try --driver and --on instead")
    parser.add_argument("--glibc", type=Path, help="a folder with a newer glibc's libraries")
    parser.add_argument("--work", type=Path, required=True, help="where downloads are kept")
    options = parser.parse_intermixed_args()
    if unknown := set(options.names) - set(names):
        parser.error(f"no such set-up: {', '.join(sorted(unknown))}")
    if not (options.prefix / "bin/cuprobe").exists():
        parser.error(f"{options.prefix} has no bin/cuprobe")
    return options


def main() -> int:
    options = parse_arguments()
    options.work.mkdir(parents=True, exist_ok=True)
    lent = Lent(
        prefix=options.prefix.resolve(),
        uv=Path(shutil.which("uv") or sys.exit("uv is not on PATH")),
        work=options.work.resolve(),
        glibc=options.glibc and options.glibc.resolve(),
    )
    counts = {"passed": 0, "FAILED": 0, "skipped": 0}
    for setup in SETUPS:
        if setup.name in options.names or (
            not options.names and (options.large or not setup.large)
        ):
            status, text = outcome(lent, setup, try_elsewhere if options.elsewhere else try_setup)
            counts[status] += 1
            print(f"{status:8}{setup.name}: {text}".replace("\n", "\n" + " " * 10), flush=True)
    print(", ".join(f"{count} {status.lower()}" for status, count in counts.items()))
    return int(counts["FAILED"] > 0)


if __name__ == "__main__":
    sys.exit(main())
