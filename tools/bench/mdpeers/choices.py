"""The option --try, which names the values that a sweep takes for one of a peer's settings."""

import argparse
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mdpeers.cases import CASES, Case

Value = str | int | bool

COUNT, SWITCH = r"[1-9]\d*", "on|off"
PATTERNS = {
    "integrator": "verlet|langevin",
    "deterministic": SWITCH,
    "grid": "x".join([COUNT] * 3),
    "nstlist": COUNT,
    "nstpcouple": COUNT,
    "graphs": SWITCH,
    "threads": COUNT,
}


@dataclass(frozen=True)
class Choice:
    scope: str  # a system or a case; empty for all
    name: str
    values: tuple[Value, ...]

    def covers(self, case: Case) -> bool:
        return self.scope in ("", case.name, case.name.removesuffix(case.protocol.suffix))


def parse_value(name: str, word: str) -> Value:
    if not re.fullmatch(PATTERNS[name], word):
        raise argparse.ArgumentTypeError(f"'{word}' is not a value of {name}")
    return int(word) if word.isdigit() else {"on": True, "off": False}.get(word, word)


def parse_choice(text: str) -> Choice:
    """Reads [SCOPE:]NAME=A,B."""
    target, _, words = text.partition("=")
    scope, _, name = target.rpartition(":")
    if scope and scope not in CASES:
        raise argparse.ArgumentTypeError(f"'{scope}' is not a system or a case")
    if name not in PATTERNS:
        raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(PATTERNS)}")
    values = [parse_value(name, word) for word in words.split(",")]
    return Choice(scope, name, tuple(dict.fromkeys(values)))


def narrow(
    usual: Mapping[str, Sequence[Value]], chosen: Sequence[Choice], case: Case
) -> dict[str, Sequence[Value]]:
    """The last choice that covers the case wins. One that this peer does not have is ignored."""
    given = {choice.name: choice.values for choice in chosen if choice.covers(case)}
    return {name: given.get(name, values) for name, values in usual.items()}
