"""Decides which entities of two versions of a scene are the same, and gives them one key."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from itertools import count
from typing import NamedTuple

from editor_backend.scene.entity import Entity, canonical, in_file_order, read_entity
from editor_backend.scene.model import Scene


class Alignment(NamedTuple):
    """A new version's entities under their old keys.

    `doubtful` holds the keys that were paired by a guess, such as a name that several entities
    share.
    """

    entities: list[Entity]
    doubtful: frozenset[int]


def read_entities(texts: list[bytes]) -> list[Entity]:
    """Reads the entities of a file for the first time, and gives them keys in order."""
    return clear_of_ids([read_entity(at, at, text) for at, text in enumerate(texts, 1)])


def clear_of_ids(entities: list[Entity]) -> list[Entity]:
    """Moves the keys past the stored ids if only some entities have one.

    A key doubles as the id of an entity that has none, so the two must not collide.
    """
    ids = {entity.stored_id for entity in entities}
    if None not in ids or len(ids) == 1:
        return entities
    top = _top_id(entities)
    return [entity.placed(entity.key + top, entity.rank) for entity in entities]


def _top_id(entities: Iterable[Entity]) -> int:
    return max((n for e in entities if (n := e.stored_id) and 0 < n < 1 << 53), default=0)


def align(texts: list[bytes], earlier: list[Entity], *others: Scene) -> Alignment:
    """Reads a new version's entities, and gives each the key that it had in `earlier`.

    It matches by GUID, else by the file's id, else by content, else by name.

    `others` are scenes that share keys with `earlier`. What they added is matched by GUID alone,
    and their keys are never given to anything else.
    """
    matched: list[Entity | None] = [None] * len(texts)
    # Most of a file is usually untouched, and needs no decoding.
    start, end, earlier_end = 0, len(texts), len(earlier)
    while start < min(end, earlier_end) and texts[start] == earlier[start].text:
        matched[start] = earlier[start]
        start += 1
    while start < min(end, earlier_end) and texts[end - 1] == earlier[earlier_end - 1].text:
        end, earlier_end = end - 1, earlier_end - 1
        matched[end] = earlier[earlier_end]
    free = {entity.key: entity for entity in earlier[start:earlier_end]}
    by_text = {entity.text: entity for entity in free.values()}
    read = {at: by_text.get(texts[at]) or read_entity(0, 0, texts[at]) for at in range(start, end)}
    unmatched = dict(read)

    def pair(identity: Callable[[Entity], Hashable]) -> list[int]:
        waiting: dict[Hashable, list[Entity]] = {}
        for old in reversed(free.values() if unmatched else ()):
            waiting.setdefault(identity(old), []).append(old)
        waiting.pop(None, None)
        paired = []
        for at, new in list(unmatched.items()) if waiting else ():
            candidates = waiting.get(identity(new))
            if candidates and not (
                new.guid and candidates[-1].guid and new.guid != candidates[-1].guid
            ):
                old = candidates.pop()
                matched[at] = old
                del free[old.key], unmatched[at]
                paired.append(old.key)
        return paired

    pair(lambda entity: entity.guid or None)
    pair(lambda entity: None if entity.stored_id is None else (entity.stored_id, entity.name))
    renamed = pair(lambda entity: entity.stored_id)
    pair(lambda entity: None if entity.guid else _content(entity))
    by_name = pair(lambda entity: entity.name)
    doubtful: set[int] = set()
    if by_name or renamed:
        names = Counter(entity.name for entity in earlier)
        new_names = Counter(entity.name for entity in read.values())
        name_of = {entity.key: entity.name for entity in earlier}
        doubtful |= {k for k in by_name if names[name_of[k]] > 1 or new_names[name_of[k]] > 1}
        # The id now has another name while the old name lives on: ids were probably reassigned.
        doubtful |= {key for key in renamed if new_names[name_of[key]]}

    taken = {entity.key for entity in earlier} if unmatched else set()
    for at, new in list(unmatched.items()):
        for other in others:
            if (known := other.linked(new.guid)) and known.key not in taken:
                taken.add(known.key)
                matched[at] = known
                del unmatched[at]
                break

    top = max([_top_id(read.values()), *taken, *(other.next_key - 1 for other in others)])
    new_keys = count(top + 1)
    keys = [old.key if old else next(new_keys) for old in matched]
    ranks = _ranks(matched, max([1.0, *(other.next_rank for other in others)]))
    entities = [
        (read.get(at) or old).placed(keys[at], ranks[at])  # type: ignore[union-attr]
        for at, old in enumerate(matched)
    ]
    return Alignment(entities, frozenset(doubtful))


def _content(entity: Entity) -> bytes:
    """An entity's text without its numeric id, which may change while the entity stays the same."""
    return canonical({name: value for name, value in entity.data.items() if name != "id"})


def _ranks(matched: list[Entity | None], next_rank: float) -> list[float]:
    """Ranks in the new order that move as few entities as possible."""
    kept = _longest_rising([(in_file_order(old), at) for at, old in enumerate(matched) if old])
    ranks = [0.0] * len(matched)
    low, previous = None, -1
    for (rank, _), at in kept:
        if between := at - previous - 1:
            floor = rank - between - 1 if low is None else low
            step = (rank - floor) / (between + 1)
            if step < 1e-6:
                return [float(position) for position in range(1, len(matched) + 1)]
            ranks[previous + 1 : at] = [floor + step * n for n in range(1, between + 1)]
        ranks[at] = low = rank
        previous = at
    tail = next_rank if low is None else max(next_rank, low // 1 + 1)
    ranks[previous + 1 :] = [tail + n for n in range(len(matched) - previous - 1)]
    return ranks


_Placed = tuple[tuple[float, int], int]


def _longest_rising(items: list[_Placed]) -> list[_Placed]:
    """The longest subsequence that is in rising order."""
    if items == sorted(items):
        return items
    tails: list[_Placed] = []
    before: dict[int, _Placed | None] = {}
    for item in items:
        length = bisect_left(tails, item)
        before[item[1]] = tails[length - 1] if length else None
        tails[length : length + 1] = [item]
    run = [tails[-1]]
    while earlier := before[run[-1][1]]:
        run.append(earlier)
    return run[::-1]
