"""Classes each function of an old release against a new one. docs/shim.md explains the classes."""

import re
from dataclasses import dataclass

from clang.cindex import Cursor, TypeKind
from differences import causes, name_of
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

STATUS_TYPE = re.compile(r"^(cudaError|.*Status_t|cufftResult_t|nvrtcResult)$")
ARGUMENT_LETTERS = {TypeKind.DOUBLE: "d", TypeKind.FLOAT: "f", TypeKind.RECORD: "?"}


@dataclass(frozen=True)
class Adapters:
    """`always` are for functions whose meaning differs although their prototype may not."""

    if_changed: frozenset[str]
    always: frozenset[str]


def result_kind(function: Cursor | None) -> str:
    """What a call that cannot be made returns."""
    if function is None:
        return "status"
    result = function.result_type.get_canonical()
    if result.kind == TypeKind.ENUM and STATUS_TYPE.match(name_of(result)):
        return "status"
    return "text" if result.spelling == "const char *" else "zero"


def successor_of(name: str, new: Interface) -> str:
    """CUDA 13's cudart gave the plain names to the latest versions, and dropped their suffixes."""
    if name in new.functions:
        return name
    return SUCCESSORS.get(name, re.sub(r"^(cuda\w+)_v\d", r"\1", name))


def status_signature(old: Cursor, new: Cursor) -> str | None:
    """A letter for each argument, if only the numbers of the returned status have changed."""
    before, after = list(old.type.argument_types()), list(new.type.argument_types())
    if result_kind(old) != "status" or result_kind(new) != "status" or len(before) != len(after):
        return None
    if any(causes(ours, theirs) for ours, theirs in zip(before, after, strict=True)):
        return None
    letters = "".join(ARGUMENT_LETTERS.get(each.get_canonical().kind, "i") for each in before)
    return None if "?" in letters else letters


def verdict(name: str, old: Interface, new: Interface, adapters: Adapters) -> str:
    if name not in old.exports:
        return "-"
    if name not in old.functions:
        return "refused:undeclared"
    target = successor_of(name, new)
    if name in adapters.always:
        return "adapted:meaning"
    if target not in new.functions:
        changes = ["undeclared" if target in new.exports else "removed"]
    else:
        changes = causes(old.functions[name].type, new.functions[target].type)
        if not changes:
            return "same" if target == name else f"as:{target}"
        signature = status_signature(old.functions[name], new.functions[target])
        if signature is not None and target == name:
            return f"status:{signature}"
    return f"{'adapted' if name in adapters.if_changed else 'refused'}:{','.join(changes)}"
