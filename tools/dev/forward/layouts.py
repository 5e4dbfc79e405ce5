"""How to copy a struct between its old layout and its new one, member by member."""

from collections.abc import Iterator

from clang.cindex import Cursor
from differences import causes, fields_of


def macros_for(struct: str, old: Cursor, new: Cursor) -> Iterator[str]:
    """A run is the old offset, the new one, and the bytes to copy."""
    before, after = fields_of(old.type), fields_of(new.type)
    yield f"#define OLD_SIZE_{struct} {old.type.get_size()}"
    yield f"#define NEW_SIZE_{struct} {new.type.get_size()}"
    runs: list[list[int]] = []
    for name, member in before.items():
        start, size = member.get_field_offsetof() // 8, member.type.get_size()
        if name not in after:
            yield f"#define LOST_{struct}_{name} {start}"
            continue
        if not is_copyable(member, after[name]):
            raise ValueError(f"{old.spelling}.{name} has changed its type")
        target = after[name].get_field_offsetof() // 8
        if runs and [start, target] == [runs[-1][0] + runs[-1][2], runs[-1][1] + runs[-1][2]]:
            runs[-1][2] += size
        else:
            runs.append([start, target, size])
    yield f"#define RUNS_{struct}" + "".join(" {{{}, {}, {}}},".format(*run) for run in runs)


def is_copyable(old: Cursor, new: Cursor) -> bool:
    """A union may have gained reserved room at its end."""
    if not causes(old.type, new.type):
        return True
    before, after = fields_of(old.type.get_canonical()), fields_of(new.type.get_canonical())
    return (
        bool(before)
        and old.type.get_size() <= new.type.get_size()
        and all(
            name in after
            and member.get_field_offsetof() == after[name].get_field_offsetof()
            and not causes(member.type, after[name].type)
            for name, member in before.items()
        )
    )
