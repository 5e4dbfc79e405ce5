"""Classes each function of an old release against a new one. docs/shim.md explains the classes."""

import re
from dataclasses import dataclass

from clang.cindex import Cursor, TypeKind
from differences import causes, values_of
from interfaces import Interface

# cudart's documentation calls each of these identical to its successor.
SUCCESSORS = {
    "cudaThreadExit": "cudaDeviceReset",
    "cudaThreadGetCacheConfig": "cudaDeviceGetCacheConfig",
    "cudaThreadGetLimit": "cudaDeviceGetLimit",
    "cudaThreadSetCacheConfig": "cudaDeviceSetCacheConfig",
    "cudaThreadSetLimit": "cudaDeviceSetLimit",
    "cudaThreadSynchronize": "cudaDeviceSynchronize",
}

# Patterns of names, and what another major calls the same function.
SYNONYMS = (
    # CUDA 13's cudart gave the plain names to the latest versions, and dropped their suffixes.
    (r"(cuda\w+)_v\d(_pt\w+)?", r"\1\2"),
    # CUDA 12 added these for descriptors of constant arrays.
    (r"(cusparse(?:Create)?)Const([A-Z]\w+)", r"\1\2"),
    # CUDA 12's header hides the second behind an inline function with the first name.
    ("cufftXtSetJITCallback", "__cufftXtSetJITCallback_12_7"),
    ("__cufftXtSetJITCallback_12_7", "cufftXtSetJITCallback"),
    *SUCCESSORS.items(),
)

FLOATING_TYPES = {TypeKind.DOUBLE: "double", TypeKind.FLOAT: "float"}


@dataclass(frozen=True)
class Adapters:
    """`always` are for functions whose meaning differs although their prototype may not."""

    if_changed: frozenset[str]
    always: frozenset[str]


@dataclass(frozen=True)
class Verdict:
    """`kind` is the macro of stand_in.h or link_functions.c that serves a function. `detail` is
    the reasons if it is ADAPTED or REFUSED, the arguments' types if it is TRANSLATED, and
    otherwise the macro's further arguments."""

    kind: str
    detail: tuple[str, ...] = ()


def result_kind(function: Cursor | None) -> str:
    """What a call that cannot be made returns."""
    if function is None:
        return "status"
    result = function.result_type.get_canonical()
    values = values_of(result.get_declaration()) if result.kind == TypeKind.ENUM else {}
    if any(name.lower().endswith("success") for name in values):
        return "status"
    return "text" if result.spelling == "const char *" else "zero"


def successor_of(name: str, new: Interface) -> str:
    if name in new.functions:
        return name
    others = (
        match.expand(to) for pattern, to in SYNONYMS if (match := re.fullmatch(pattern, name))
    )
    return next(others, name)


def synonym_in(other: Interface, name: str, function: Cursor) -> str | None:
    target = successor_of(name, other)
    serves = target in other.functions and not causes(function.type, other.functions[target].type)
    return target if serves else None


def status_signature(old: Cursor, new: Cursor) -> tuple[str, ...] | None:
    """A type for each argument, if only the numbers of the returned status have changed."""
    before, after = list(old.type.argument_types()), list(new.type.argument_types())
    if result_kind(old) != "status" or result_kind(new) != "status" or len(before) != len(after):
        return None
    if any(causes(ours, theirs) for ours, theirs in zip(before, after, strict=True)):
        return None
    kinds = [each.get_canonical().kind for each in before]
    if TypeKind.RECORD in kinds:
        return None
    return tuple(FLOATING_TYPES.get(kind, "word") for kind in kinds)


def verdict(name: str, old: Interface, new: Interface, adapters: Adapters) -> Verdict | None:
    if name not in old.exports:
        return None
    if name not in old.functions:
        return Verdict("REFUSED", ("undeclared",))
    target = successor_of(name, new)
    if name in adapters.always:
        return Verdict("ADAPTED", ("meaning",))
    if target not in new.functions:
        changes = ["undeclared" if target in new.exports else "removed"]
    else:
        changes = causes(old.functions[name].type, new.functions[target].type)
        if not changes:
            return Verdict("IDENTICAL") if target == name else Verdict("RENAMED", (target,))
        signature = status_signature(old.functions[name], new.functions[target])
        if signature is not None and target == name:
            return Verdict("TRANSLATED", signature)
    return Verdict("ADAPTED" if name in adapters.if_changed else "REFUSED", tuple(changes))


def row_of(name: str, result: str, found: Verdict) -> str:
    """The verdict as a line of C."""
    if found.kind == "TRANSLATED":
        parameters = ", ".join(f"{kind} a{index}" for index, kind in enumerate(found.detail))
        arguments = ", ".join(f"a{index}" for index in range(len(found.detail)))
        return f"TRANSLATED({name}, ({parameters or 'void'}), ({arguments}))"
    if found.kind == "RENAMED":
        return f"RENAMED({name}, {found.detail[0]}, {result})"
    if found.kind in ("PARTIAL", "AMBIGUOUS"):
        return f"{found.kind}({name}, {result}, {', '.join(found.detail)})"
    reasons = f" /* {', '.join(found.detail)} */" if found.detail else ""
    return f"{found.kind}({name}, {result}){reasons}"
