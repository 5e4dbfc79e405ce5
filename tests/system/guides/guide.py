"""Reads the fenced blocks of a guide, and follows them. A block's first line says what it is:

```console       Commands after "$ ", each followed by its output.
```LANGUAGE NAME A file that the reader saves as NAME, in the current folder.
```sh not-run    Commands that cannot be run here, as they need a GPU or a long build.

In output, "..." stands for any part of a line, and alone on a line for any number of lines. A
command must succeed, unless the output shown has the word "error".
"""

import re
import shlex
import subprocess
from dataclasses import dataclass

BLOCK = re.compile(r"^( *)```(.*)\n((?:.*\n)*?)\1```$", re.MULTILINE)
COMMAND = re.compile(r"\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)")


@dataclass
class Step:
    place: str
    command: str
    output: str = ""


def read_steps(text: str, page: str) -> list[Step]:
    steps = []
    for block in BLOCK.finditer(text):
        line = text.count("\n", 0, block.start()) + 1
        body = block[3]
        match block[2].split():
            case ["console"] if body.startswith("$ "):
                for found in COMMAND.finditer(body):
                    within = 1 + body.count("\n", 0, found.start())
                    steps.append(Step(f"{page}:{line + within}", *found.groups()))
            case ["sh", "not-run"]:
                pass
            case [_, name]:
                save = f"printf %s {shlex.quote(body)} >{shlex.quote(name)}\n"
                steps.append(Step(f"{page}:{line}", save))
            case _:
                raise ValueError(f"{page}:{line}: this block is neither commands nor a named file")
    return steps


def matches(shown: str, real: str) -> bool:
    pattern = "".join(
        r"(?:.*\n)*" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in shown.splitlines()
    )
    return bool(re.fullmatch(pattern, real))


def follow(steps: list[Step], launcher: list[str]) -> list[str]:
    """Runs every step in one shell, and returns an account of each that went otherwise."""
    script = "".join(f"{step.command}printf '\\0%d\\0' $?\n" for step in steps)
    parts = subprocess.run(
        [*launcher, "bash", "-o", "pipefail", "-c", script],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=900,
    ).stdout.split("\0")
    faults = [
        f"{step.place}: $ {step.command}"
        f"-- the guide shows:\n{step.output}-- it exited with {status}, and printed:\n{real}"
        for step, real, status in zip(steps, parts[::2], parts[1::2], strict=False)
        if not matches(step.output, real)
        or (status != "0" and not re.search(r"\berror\b", step.output))
    ]
    if unfinished := steps[len(parts) // 2 :]:
        faults.append(f"{unfinished[0].place}: the shell ended, after:\n{parts[-1]}")
    return faults
