"""Whether a caller compiled for one type is served by code that was compiled for another."""

import re
from collections.abc import Iterator

from clang.cindex import Cursor, Type, TypeKind

RESERVED = re.compile(r"^_*(reserved|pad|unused)\d*_*$")

# These mark the end of an enum, or a gap in it, and are never passed.
MARKER = re.compile(r"(_END|_MAX|AttrMax|MAX_[A-Z_]*ERROR|_TYPE_COUNT|TypeCount|Reserved\d*)$")


def name_of(type_: Type) -> str:
    return str(type_.get_declaration().spelling)


def values_of(enum: Cursor) -> dict[str, int]:
    values = {item.spelling: item.enum_value for item in enum.get_children() if item.spelling}
    return {name: value for name, value in values.items() if not MARKER.search(name)}


def changed_values(old: Cursor, new: Cursor) -> list[str]:
    """Names whose number has another meaning now. One that has none is refused by the library."""
    before, after = values_of(old), values_of(new)
    kept = {value for name, value in before.items() if after.get(name) == value}
    return [
        name
        for name, value in before.items()
        if value not in kept and (name in after or value in after.values())
    ]


def fields_of(record: Type) -> dict[str, Cursor]:
    """Without the reserved ones. A member that has no name goes by its place."""
    return {
        f"@{item.get_field_offsetof()}" if "(anonymous" in item.spelling else item.spelling: item
        for item in record.get_fields()
        if not RESERVED.match(item.spelling)
    }


def record_differences(old: Type, new: Type, seen: set[str]) -> Iterator[str]:
    name = name_of(old)
    if name in seen:
        return
    seen.add(name)
    if old.get_size() < 0 or name.endswith("Opaque_t"):
        return  # only the library knows what is in it
    before, after = fields_of(old), fields_of(new)
    moved = any(
        key not in after or item.get_field_offsetof() != after[key].get_field_offsetof()
        for key, item in before.items()
    )
    if moved or old.get_size() != new.get_size():
        yield name
        return
    for key, item in before.items():
        if list(differences(item.type, after[key].type, seen)):
            yield name


def function_differences(old: Type, new: Type, seen: set[str]) -> Iterator[str]:
    before, after = list(old.argument_types()), list(new.argument_types())
    if len(before) != len(after):
        yield "prototype"
        return
    for ours, theirs in zip([old.get_result(), *before], [new.get_result(), *after], strict=True):
        yield from differences(ours, theirs, seen)


def differences(old: Type, new: Type, seen: set[str]) -> Iterator[str]:
    """The names of the structs and enums that have changed, and "prototype" for anything else."""
    old, new = old.get_canonical(), new.get_canonical()
    if old.kind != new.kind:
        yield "prototype"
    elif old.kind == TypeKind.POINTER:
        yield from differences(old.get_pointee(), new.get_pointee(), seen)
    elif old.kind == TypeKind.CONSTANTARRAY:
        yield from differences(old.element_type, new.element_type, seen)
        if old.element_count != new.element_count:
            yield "prototype"
    elif old.kind == TypeKind.FUNCTIONPROTO:
        yield from function_differences(old, new, seen)
    elif old.kind == TypeKind.RECORD:
        if name_of(old) != name_of(new) and "(" not in name_of(old):
            yield "prototype"
        else:
            yield from record_differences(old, new, seen)
    elif old.kind == TypeKind.ENUM and changed_values(old.get_declaration(), new.get_declaration()):
        yield name_of(old)


def causes(old: Type, new: Type) -> list[str]:
    return sorted(set(differences(old, new, set())))
