"""Reads the functions' names from what the preprocessor makes of a header.

It shares nothing with tools/dev/forward, so that it does not share that program's oversights.
"""

import re
from collections import Counter
from pathlib import Path

LINE_MARKER = re.compile(r'^# \d+ "([^"]*)".*$', re.MULTILINE)
ARGUMENTS = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
ATTRIBUTE = re.compile(rf"\b(__attribute__|alignas)\s*{ARGUMENTS}|\[\[.*?\]\]", re.DOTALL)
INLINE = re.compile(r"\b(static|_*inline_*|constexpr)\b")


def text_from(preprocessed: str, headers: re.Pattern[str]) -> str:
    """Only the lines of files whose paths match, without their pragmas, strings and attributes."""
    _, *parts = LINE_MARKER.split(preprocessed)
    pairs = zip(parts[::2], parts[1::2], strict=True)
    text = "".join(lines for file, lines in pairs if headers.search(Path(file).as_posix()))
    text = re.sub(r'extern\s+"C"\s*\{', "", re.sub(r"(?m)^\s*#.*$", "", text))
    return ATTRIBUTE.sub("", re.sub(r'"(?:[^"\\\n]|\\.)*"', "", text))


def statements_of(text: str) -> list[str]:
    """Those at the top level. Whatever lies between braces is left out, and ends a statement."""
    count = 1
    while count:
        text, count = re.subn(r"\{[^{}]*\}", ";", text)
    return text.split(";")


def address_taker(preprocessed: str, headers: re.Pattern[str]) -> tuple[str, int]:
    """C++ that takes the address of each function, and how many those are."""
    external: set[str] = set()
    inline: Counter[str] = Counter()
    for statement in statements_of(text_from(preprocessed, headers)):
        function = re.match(r"[^(=]*?\b(\w+)\s*\((?!\s*\*)", statement)
        if not function or re.search(r"\b(typedef|template|operator|static_assert)\b", statement):
            continue
        if INLINE.search(statement):
            inline[function[1]] += 1
        else:
            external.add(function[1])
    # A name that is overloaded has no one address in C++. The assembler knows only the C function.
    overloaded = external & set(inline)
    plain = (external | {name for name, count in inline.items() if count == 1}) - overloaded
    lines = [f"void *address_of_{name} = (void *)&{name};" for name in sorted(plain)]
    lines += [f'asm(".pushsection .data; .quad {name}; .popsection");' for name in overloaded]
    return "\n".join(lines), len(lines)
