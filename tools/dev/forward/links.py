"""Classes each function of a link library, which any release's header may call on any release."""

from collections.abc import Iterator
from itertools import pairwise

from clang.cindex import Cursor
from differences import causes
from interfaces import Interface, Release
from verdicts import Verdict, result_kind, synonym_in

# One library's releases, from the oldest to the newest.
History = dict[Release, Interface]

# These keep one soname, and so one ABI, for good. A link library does with them what ld.so does.
ONE_SONAME = ("cuda", "nvml", "nccl")


def linked_names(library: str, history: History) -> set[str]:
    """A function that is declared is linked even if no release has it."""
    names = set().union(*(each.declared for each in history.values()))
    if library in ONE_SONAME:
        names.update(*(each.exports for each in history.values()))
    return names


def span_of(having: list[Release], history: History) -> str:
    first, last = having[0].name, having[-1].name
    if having[-1] == list(history)[-1]:
        return f"CUDA {first} and later"
    return f"CUDA {first}" if first == last else f"CUDA {first} to {last}"


def detours(name: str, function: Cursor, history: History) -> Iterator[str]:
    """The majors in which it must not go by its own name. An export that the header does not
    declare could take any arguments."""
    for major in sorted({release.major for release in history}):
        found = [each for release, each in history.items() if release.major == major]
        declares = any(name in each.functions for each in found)
        hides = any(name in each.exports and name not in each.functions for each in found)
        if declares and hides:
            raise ValueError(f"CUDA {major} exports {name} both with and without a declaration")
        synonym = None if declares else synonym_in(found[-1], name, function)
        if synonym or hides:
            yield f'{{{major}, "{synonym}"}}' if synonym else f"{{{major}, NULL}}"


def describes_status(name: str, function: Cursor | None) -> bool:
    return result_kind(function) == "text" and name.endswith(("ErrorString", "StatusString"))


def link_verdict(library: str, name: str, history: History, wrapped: frozenset[str]) -> Verdict:
    """It cannot know which header its caller had, so all that declare a function must agree."""
    declarations = [each.declared[name] for each in history.values() if name in each.declared]
    if declarations and describes_status(name, declarations[-1]):
        return Verdict("DESCRIBES")
    plain = Verdict("WRAPPED" if name in wrapped else "IDENTICAL")
    if library in ONE_SONAME:
        return plain
    having = [release for release, each in history.items() if name in each.functions]
    for old, new in pairwise(having):
        if causes(history[old].functions[name].type, history[new].functions[name].type):
            return Verdict("AMBIGUOUS", (f'"CUDA {old.name} and {new.name}"',))
    if len(having) == len(history) or not any(name in each.exports for each in history.values()):
        return plain
    if name in wrapped or not having:
        raise ValueError(f"not every release has {name}, and no row can say which do")
    ways = [*detours(name, declarations[-1], history), "{0}"]
    return Verdict("PARTIAL", (f'"{span_of(having, history)}"', *ways))
