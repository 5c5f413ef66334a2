"""Stores a JSON value as its difference from another, which costs only what changed."""

from typing import Any

import msgspec

from editor_backend.jsontext.values import as_list, as_object, encode


class Whole(msgspec.Struct, tag="whole", array_like=True):
    """A value that is stored in full."""

    value: Any


class Members(msgspec.Struct, tag="members", array_like=True):
    """An object, as the members that differ. `keys` is set if its keys or their order do."""

    changed: "dict[str, Delta]"
    keys: list[str] | None = None


class Splice(msgspec.Struct, tag="splice", array_like=True):
    """A list that has the other's first `head` and last `tail` items around its own."""

    head: int
    tail: int
    items: "list[Delta]"


Delta = Whole | Members | Splice


def delta_of(value: Any, other: Any) -> Delta:
    """How `value` differs from `other`."""
    if type(value) is dict and type(other) is dict:
        changed = {
            key: delta_of(item, other[key]) if key in other else Whole(item)
            for key, item in value.items()
            if key not in other or not _identical(item, other[key])
        }
        return Members(changed, None if list(value) == list(other) else list(value))
    if type(value) is list and type(other) is list:
        head = _common_start(value, other)
        tail = _common_start(value[head:][::-1], other[head:][::-1])
        own, theirs = value[head : len(value) - tail], other[head : len(other) - tail]
        paired = map(delta_of, own, theirs) if len(own) == len(theirs) else map(Whole, own)
        return Splice(head, tail, list(paired))
    return Whole(value)


def value_of(delta: Delta, other: Any) -> Any:
    """Rebuilds a value from its delta. The result shares its unchanged parts with `other`."""
    if isinstance(delta, Whole):
        return delta.value
    if isinstance(delta, Members):
        old = as_object(other)
        both = old | {key: value_of(item, old.get(key)) for key, item in delta.changed.items()}
        return both if delta.keys is None else {k: both[k] for k in delta.keys if k in both}
    items = as_list(other)
    replaced = iter(items[delta.head :])
    own = [value_of(item, next(replaced, None)) for item in delta.items]
    return [*items[: delta.head], *own, *items[len(items) - delta.tail :]]


def _identical(a: Any, b: Any) -> bool:
    """Whether two values are spelled alike.

    `==` ignores the order of keys, and takes true for 1.
    """
    return bool(a == b) and (type(a) is str or encode(a) == encode(b))


def _common_start(a: list[Any], b: list[Any]) -> int:
    differing = (at for at, pair in enumerate(zip(a, b, strict=False)) if not _identical(*pair))
    return next(differing, min(len(a), len(b)))
