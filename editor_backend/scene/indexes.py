"""The containers of a scene, plain or as a layer that leaves the one beneath it untouched."""

from collections.abc import Collection, Iterator, MutableMapping, Sequence
from itertools import chain
from typing import Any, Generic, TypeVar

T = TypeVar("T")

# Up to this many keys are kept as a list, which takes a tenth of a set's memory.
_LISTED = 256


class Index(Generic[T]):
    """Leads from a value, such as a name, to the keys of the entities that have it.

    Most values have one key, which is kept without a container.
    """

    def __init__(self, values: Sequence[T] = (), keys: Sequence[int] = ()) -> None:
        self.keys: dict[T, int | list[int] | set[int]]
        self.keys = dict(zip(values, keys, strict=True)) if keys else {}
        if len(self.keys) < len(keys):
            groups: dict[T, list[int]] = {value: [] for value in self.keys}
            for value, key in zip(values, keys, strict=True):
                groups[value].append(key)
            for value, group in groups.items():
                if len(group) > 1:
                    self.keys[value] = group if len(group) <= _LISTED else set(group)

    def copy(self) -> "Index[T]":
        other, keys = Index[T](), self.keys
        containers = {v: held.copy() for v, held in keys.items() if not isinstance(held, int)}
        other.keys = keys | containers
        return other

    def add(self, value: T, key: int) -> None:
        held = self.keys.get(value)
        if held is None:
            self.keys[value] = key
        elif isinstance(held, int):
            self.keys[value] = [held, key]
        elif isinstance(held, set):
            held.add(key)
        elif len(held) < _LISTED:
            held.append(key)
        else:
            self.keys[value] = {*held, key}

    def remove(self, value: T, key: int) -> None:
        held = self.keys[value]
        if isinstance(held, int):
            del self.keys[value]
            return
        held.remove(key)
        if len(held) == 1:
            self.keys[value] = held.pop()

    def __getitem__(self, value: T) -> Collection[int]:
        held = self.keys.get(value, ())
        return (held,) if isinstance(held, int) else held

    def __iter__(self) -> Iterator[T]:
        return iter(self.keys)

    def __contains__(self, value: object) -> bool:
        return value in self.keys

    def __bool__(self) -> bool:
        return any(True for _ in self)

    def shared(self) -> list[T]:
        """The values that several entities have."""
        return [value for value, held in self.keys.items() if not isinstance(held, int)]


class LayeredIndex(Index[T]):
    """An index that keeps only its differences from the one beneath."""

    def __init__(self, beneath: Index[T]) -> None:
        self.beneath = beneath
        self._added: Index[T] = Index()
        self._hidden: Index[T] = Index()

    def add(self, value: T, key: int) -> None:
        if key in self._hidden[value]:
            self._hidden.remove(value, key)
        else:
            self._added.add(value, key)

    def remove(self, value: T, key: int) -> None:
        if key in self._added[value]:
            self._added.remove(value, key)
        else:
            self._hidden.add(value, key)

    def __getitem__(self, value: T) -> Collection[int]:
        if value in self._added.keys or value in self._hidden.keys:
            return _LayeredKeys(self.beneath[value], self._added[value], self._hidden[value])
        return self.beneath[value]

    def __iter__(self) -> Iterator[T]:
        kept = (value for value in self.beneath if value not in self._hidden or self[value])
        return chain(kept, (value for value in self._added if value not in self.beneath))

    def __contains__(self, value: Any) -> bool:
        return bool(self[value])

    def shared(self) -> list[T]:
        suspects = dict.fromkeys(chain(self.beneath.shared(), self._added))
        return [value for value in suspects if len(self[value]) > 1]


class _LayeredKeys(Collection[int]):
    """One value's keys in a layered index.

    It copies none, since one value may have every entity.
    """

    def __init__(
        self, beneath: Collection[int], added: Collection[int], hidden: Collection[int]
    ) -> None:
        self._beneath = beneath
        self._added = added
        self._hidden = hidden

    def __len__(self) -> int:
        return len(self._beneath) + len(self._added) - len(self._hidden)

    def __iter__(self) -> Iterator[int]:
        return chain((key for key in self._beneath if key not in self._hidden), self._added)

    def __contains__(self, key: object) -> bool:
        return key in self._added or (key in self._beneath and key not in self._hidden)


class LayeredMap(MutableMapping[int, T]):
    """A map that keeps only its differences from the one beneath. None marks a removed key."""

    def __init__(self, beneath: MutableMapping[int, T]) -> None:
        self.beneath = beneath
        self._own: dict[int, T | None] = {}
        self._growth = 0

    def own_keys(self) -> Collection[int]:
        return self._own.keys()

    def uncover(self, key: int, *, was_there: bool) -> None:
        """Drops its own value at a key.

        `was_there` says whether that had covered a value beneath.
        """
        if self._own.pop(key) is not None:
            self._growth -= 1
        if was_there:
            self._growth += 1

    def get(self, key: int, default: Any = None) -> Any:
        found = self._own[key] if key in self._own else self.beneath.get(key)
        return default if found is None else found

    def __getitem__(self, key: int) -> T:
        found: T | None = self.get(key)
        if found is None:
            raise KeyError(key)
        return found

    def __setitem__(self, key: int, value: T) -> None:
        if self.get(key) is None:
            self._growth += 1
        self._own[key] = value

    def __delitem__(self, key: int) -> None:
        if self.get(key) is not None:
            self._growth -= 1
        self._own[key] = None

    def __contains__(self, key: Any) -> bool:
        return self.get(key) is not None

    def __iter__(self) -> Iterator[int]:
        own = self._own
        kept = (key for key in self.beneath if key not in own)
        return chain(kept, (key for key, value in own.items() if value is not None))

    def __len__(self) -> int:
        return len(self.beneath) + self._growth
