"""Finds which of a model's parts, materials or images are those of its last import."""

from collections.abc import Iterable, Mapping, Sequence

from editor_backend.contract.base import Json
from editor_backend.scene.entity import canonical


def match(
    new: Mapping[str, Json], old: Mapping[str, Json], rounds: Iterable[Sequence[str]]
) -> dict[str, str]:
    """For each key of `new` that has a counterpart, that key of `old`.

    The values are clues, such as a name or the hash of a shape. Each round names some clues, and
    pairs off what is left that agrees in them. Several that agree are paired in order, but only if
    both sides have equally many: otherwise it can't be told which of them came or went.
    """
    pairs: dict[str, str] = {}
    for names in rounds:
        earlier = _grouped(old, names, set(pairs.values()))
        for clues, keys in _grouped(new, names, set(pairs)).items():
            if len(keys) == len(earlier.get(clues, ())):
                pairs.update(zip(keys, earlier[clues], strict=True))
    return pairs


def _grouped(
    items: Mapping[str, Json], names: Sequence[str], paired: set[str]
) -> dict[bytes, list[str]]:
    groups: dict[bytes, list[str]] = {}
    for key, clues in items.items():
        values = [clues.get(name) for name in names]
        if key not in paired and None not in values:
            groups.setdefault(canonical(values), []).append(key)
    return groups


def numbered(names: Iterable[str]) -> list[str]:
    """Makes keys of names that may repeat: Wood#1, Metal#1, Wood#2."""
    seen: dict[str, int] = {}
    keys = []
    for name in names:
        seen[name] = seen.get(name, 0) + 1
        keys.append(f"{name}#{seen[name]}")
    return keys


def clues_of(key: str, /, **others: object) -> Json:
    """The clues of something that has a `numbered` key."""
    return others | {"key": key, "name": name_in(key)}


def name_in(key: str) -> str:
    return key.rpartition("#")[0]
