"""Random text in OpenMM's expression language, whose value and slopes are finite.

Each piece knows the bounds of its value, so an argument can be scaled into its function's domain.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from itertools import product
from random import Random

import numpy as np
import openmm as mm

SUM, PRODUCT, NEGATION, POWER, ATOM = range(5)
WIDE, POSITIVE = (-6, 6), (0.2, 6)

# Each function of one argument has its domain, and then bounds on its value there.
SMOOTH = {
    "sqrt": (POSITIVE, (0.4, 2.5)),
    "exp": ((-4, 2), (0.01, 7.4)),
    "log": (POSITIVE, (-1.7, 1.8)),
    "sin": (WIDE, (-1, 1)),
    "cos": (WIDE, (-1, 1)),
    "tan": ((-1.3, 1.3), (-3.7, 3.7)),
    "sec": ((-1.3, 1.3), (1, 3.8)),
    "csc": ((0.3, 2.8), (1, 3.4)),
    "cot": ((0.3, 2.8), (-2.9, 3.3)),
    "asin": ((-0.95, 0.95), (-1.3, 1.3)),
    "acos": ((-0.95, 0.95), (0.3, 2.9)),
    "atan": (WIDE, (-1.5, 1.5)),
    "sinh": ((-2, 2), (-3.7, 3.7)),
    "cosh": ((-2, 2), (1, 3.8)),
    "tanh": ((-3, 3), (-1, 1)),
    "erf": ((-2, 2), (-1, 1)),
    "erfc": ((-2, 2), (0, 2)),
    "square": ((-2.4, 2.4), (0, 5.8)),
    "cube": ((-1.8, 1.8), (-5.9, 5.9)),
    "recip": (POSITIVE, (0.16, 5)),
}
ROUGH = {
    "abs": (WIDE, (0, 6)),
    "floor": (WIDE, (-6, 6)),
    "ceil": (WIDE, (-6, 6)),
    "step": (WIDE, (0, 1)),
    "delta": (WIDE, (0, 1)),
}
NAMES = ("d", "e", "E", "tmp_", "sin", "λ", "r", "x_", "step")


@dataclass(frozen=True)
class Piece:
    text: str
    low: float
    high: float
    binding: int = ATOM


class Writer:
    """Writes one expression of `leaves`, and keeps the tabulated functions that it calls."""

    def __init__(self, random: Random, leaves: list[Piece], smooth: bool = False) -> None:
        self.random, self.leaves, self.smooth = random, list(leaves), smooth
        self.variables = leaves
        self.definitions: list[str] = []
        self.tables: dict[str, mm.TabulatedFunction] = {}
        self.makers = [self.arithmetic] * 5 + [self.function] * 4 + [self.power] * 2
        self.makers += [self.negation, self.arctangent, self.definition]
        if not smooth:
            self.makers += [self.extreme, self.selection, self.guarded, self.table, self.table]

    def whole(self, piece: Piece) -> str:
        parts = [piece.text, *reversed(self.definitions)]
        return self.joined(";", parts) + self.random.choice(["", "", ";", " ; "])

    def joined(self, sign: str, texts: list[str]) -> str:
        before, after = self.random.choices(["", " ", "  ", "\t", "\n"], [12, 6, 1, 1, 1], k=2)
        return f"{before}{sign}{after}".join(texts)

    def bound(self, piece: Piece, binding: int) -> str:
        """Brackets are mostly left out where they can be, so that precedence decides."""
        needless = self.random.random() < 0.05
        return f"({piece.text})" if needless or piece.binding < binding else piece.text

    def call(self, name: str, arguments: list[Piece], low: float, high: float) -> Piece:
        return Piece(f"{name}({self.joined(',', [each.text for each in arguments])})", low, high)

    def number(self, value: float) -> Piece:
        text = format(abs(value), self.random.choice([".5g", ".5g", ".4e", ".4E", "#.5g"]))
        if self.random.random() < 0.3:
            text = text[1:] if text.startswith("0.") else text.replace("e+", "e")
        text = "-" + text if value < 0 else text
        return Piece(text, float(text), float(text), NEGATION if value < 0 else ATOM)

    def binary(self, left: Piece, sign: str, right: Piece) -> Piece:
        binding = SUM if sign in "+-" else PRODUCT
        ends = [
            {"+": a + b, "-": a - b, "*": a * b, "/": a / (b or 1)}[sign]
            for a, b in product((left.low, left.high), (right.low, right.high))
        ]
        text = self.joined(sign, [self.bound(left, binding), self.bound(right, binding + 1)])
        return Piece(text, min(ends), max(ends), binding)

    def fitted(self, piece: Piece, low: float, high: float) -> Piece:
        if low <= piece.low and piece.high <= high:
            return piece
        room = self.random.uniform(0.8, 0.95) * (high - low)
        if piece.high - piece.low > room:
            piece = self.binary(self.number(room / (piece.high - piece.low)), "*", piece)
        shift = (low + high - piece.low - piece.high) / 2 + self.random.uniform(0.002, 0.02) * room
        return self.binary(piece, "-" if shift < 0 else "+", self.number(abs(shift)))

    def piece(self, depth: int, domain: tuple[float, float] = (-20, 20)) -> Piece:
        if depth > 0:
            made = self.random.choice(self.makers)(depth - self.random.choice([1, 1, 2]))
        elif self.random.random() < 0.15:
            made = self.number(self.random.choice([0, 1, -1, 2, self.random.uniform(-3, 3)]))
        else:
            made = self.random.choice(self.leaves)
        return self.fitted(made, *domain)

    def arithmetic(self, depth: int) -> Piece:
        sign = self.random.choice("+-*/")
        right = self.piece(depth, POSITIVE if sign == "/" else WIDE)
        return self.binary(self.piece(depth), sign, right)

    def negated(self, piece: Piece) -> Piece:
        text = self.joined("-", ["", self.bound(piece, NEGATION)])
        return Piece(text, -piece.high, -piece.low, NEGATION)

    def negation(self, depth: int) -> Piece:
        return self.negated(self.piece(depth))

    def power(self, depth: int) -> Piece:
        if self.random.random() < 0.3:
            whole = self.random.choice([0, 1, 2, 2, 3, 4, 7])
            base, exponent = self.piece(depth, (-1.5, 1.5)), self.number(whole)
            ends = [-(1.5**whole), 1.5**whole]
        else:
            base = self.piece(depth, (0.4, 2.5))
            fixed = self.number(self.random.choice([0.5, -0.5, -1, -2, -3, 1.5]))
            exponent = self.random.choice([fixed, self.piece(depth, (-2.5, 2.5))])
            ends = [a**b for a in (base.low, base.high) for b in (exponent.low, exponent.high)]
        text = self.joined("^", [self.bound(base, ATOM), self.bound(exponent, NEGATION)])
        return Piece(text, min(ends), max(ends), POWER)

    def function(self, depth: int) -> Piece:
        functions = SMOOTH if self.smooth else SMOOTH | ROUGH
        name = self.random.choice(list(functions))
        domain, bounds = functions[name]
        argument = self.off_the_edge(depth) if name in ROUGH else self.piece(depth, domain)
        if name == "delta":
            argument = self.call("floor", [argument], *WIDE)
        return self.call(name, [argument], *bounds)

    def off_the_edge(self, depth: int) -> Piece:
        """It may have either sign, but is not so near a whole number that rounding matters."""
        piece = self.piece(depth, (-2.5, 2.5))
        middle = (piece.low + piece.high) / 2 + self.random.uniform(0.01, 0.1)
        return self.binary(piece, "-", self.number(middle))

    def arctangent(self, depth: int) -> Piece:
        sine = self.piece(depth, POSITIVE) if self.smooth else self.off_the_edge(depth)
        return self.call("atan2", [sine, self.piece(depth)], -math.pi, math.pi)

    def extreme(self, depth: int) -> Piece:
        a, b, pick = self.piece(depth), self.piece(depth), self.random.choice([min, max])
        return self.call(pick.__name__, [a, b], pick(a.low, b.low), pick(a.high, b.high))

    def selection(self, depth: int) -> Piece:
        condition = self.call(
            self.random.choice(["step", "ceil"]), [self.off_the_edge(depth)], 0, 1
        )
        a, b = self.piece(depth), self.piece(depth)
        return self.call("select", [condition, a, b], min(a.low, b.low), max(a.high, b.high))

    def guarded(self, depth: int) -> Piece:
        """Where its branch is not taken, that divides by zero or by the root of a negative."""
        # OpenMM never finishes simplifying a constant that is NaN, so the flag must vary.
        wave = Piece(f"sin(9*{self.random.choice(self.variables).text})", -1, 1)
        flag = self.named(self.call("step", [self.binary(wave, "-", self.number(0.1))], 0, 1))
        one = Piece(self.random.choice(["{}", "sqrt(2*{}-1)"]).format(flag.text), 1, 1)
        a, b = self.binary(self.piece(depth), "/", one), self.piece(depth)
        return self.call("select", [flag, a, b], min(a.low, b.low), max(a.high, b.high))

    def named(self, piece: Piece) -> Piece:
        name = f"{self.random.choice(NAMES)}{len(self.definitions)}"
        self.definitions.append(self.joined("=", [name, piece.text]))
        return replace(piece, text=name, binding=ATOM)

    def definition(self, depth: int) -> Piece:
        self.leaves.append(self.named(self.piece(depth)))
        return self.leaves[-1]

    def table(self, depth: int) -> Piece:
        sizes = [self.random.randint(4, 7) for _ in range(self.random.randint(1, 3))]
        values = np.array([self.random.uniform(-1, 1) for _ in range(math.prod(sizes))])
        shape = sizes if len(sizes) > 1 else []
        kind = self.random.choice(["discrete", "natural", "periodic"])
        if kind == "discrete":
            table = getattr(mm, f"Discrete{len(sizes)}DFunction")(*shape, values)
            domains = [(-0.4, size - 0.6) for size in sizes]
        else:
            if kind == "periodic":
                inner = values.reshape(sizes[::-1])[(slice(-1),) * len(sizes)]
                values = np.pad(inner, (0, 1), "wrap").ravel()
            limits = [side * self.random.uniform(2, 3) for _ in sizes for side in (-1, 1)]
            spline = getattr(mm, f"Continuous{len(sizes)}DFunction")
            table = spline(*shape, values, *limits, kind == "periodic")
            domains = [(-9, 9) if kind == "periodic" else (-3.5, 3.5)] * len(sizes)
        arguments = [self.piece(depth - 1, domain) for domain in domains]
        name = f"table{len(self.tables)}"
        self.tables[name] = table
        return self.call(name, arguments, -3, 3)
