"""Finds what each `select` of a batch matches, without reading the whole scene again each time."""

from bisect import bisect_left, bisect_right, insort
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from typing import Any

from editor_backend.contract import ops
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import encode, is_number
from editor_backend.scene.drafting.budget import STEPS_PER_EDIT
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import ATTRIBUTES, Entity
from editor_backend.scene.reading.query import Filters, Matcher, matching_with_members
from editor_backend.scene.reading.where import Where
from editor_backend.scene.view import MemberOf, Target

# An index costs about this many scans to build.
_SCANS_BEFORE_INDEX = 3
_ENTITIES_PER_STEP = 10


class _Follower:
    """Hears of each entity once, and again whenever the batch has changed it."""

    def __init__(self, draft: Draft, first: Iterable[int], note: Callable[[Entity], None]) -> None:
        self._draft, self._note, self._heard = draft, note, len(draft.touched)
        self._hear(first)

    def catch_up(self) -> None:
        news, self._heard = set(self._draft.touched[self._heard :]), len(self._draft.touched)
        self._hear(news)

    def _hear(self, keys: Iterable[int]) -> None:
        entities = list(filter(None, map(self._draft.scene.entities.get, keys)))
        self._draft.spend(3 * len(entities))
        for entity in entities:
            self._note(entity)


class _Index:
    """It only grows, so it gives too many keys rather than too few."""

    def __init__(self, draft: Draft, values_of: Callable[[Entity], Iterable[Hashable]]) -> None:
        self._values_of = values_of
        self.keys: dict[Hashable, set[int]] = {}
        self.numbers: list[Any] = []
        self._is_built = False
        self.follower = _Follower(draft, draft.scene.entities, self._note)
        self.numbers, self._is_built = sorted(filter(is_number, self.keys)), True

    def _note(self, entity: Entity) -> None:
        for value in self._values_of(entity):
            if self._is_built and is_number(value) and value not in self.keys:
                insort(self.numbers, value)
            self.keys.setdefault(value, set()).add(entity.key)

    def compared(self, where: Where) -> Collection[int]:
        if where.sign[0] == "=":
            return self.keys.get(_hashable(where.value), ())
        if where.sign[0] == "<":
            values = self.numbers[: bisect_right(self.numbers, where.value)]
        else:
            values = self.numbers[bisect_left(self.numbers, where.value) :]
        return {key for value in values for key in self.keys[value]}


def _hashable(value: Any) -> Hashable:
    return value if is_number(value) or type(value) is str else None


def _pieces(name: str) -> set[str]:
    name = name.casefold()
    return {name[at : at + 3] for at in range(len(name) - 2)}


class Selector:
    """For one batch. It refuses at once one that is plainly too much work."""

    def __init__(self, draft: Draft, batch: Sequence[Any]) -> None:
        self._draft = draft
        selects = [op["select"] for op in batch if "select" in op]
        scans = sum("where" in select and "parent" not in select for select in selects)
        draft.budget.check_steps(scans * len(draft.scene.entities) // _ENTITIES_PER_STEP)
        self._uses = Counter(map(encode, selects))
        # Where an op leaves its own matches matching, their number tells the cost of its repeats.
        self._steady = Counter(
            encode(op["select"])
            for op in batch
            if op["op"] == "setTrait" and op["trait"] != ATTRIBUTES and "select" in op
            if "where" not in op["select"]
        )
        if any(op["op"] != "setTrait" for op in batch):
            self._steady.clear()
        self._remembered: dict[tuple[bytes, int], tuple[set[int], _Follower]] = {}
        self._scans: Counter[Hashable] = Counter()
        self._indexes: dict[Hashable, _Index] = {}

    def matches(self, select: ops.Select) -> list[Target]:
        filters: dict[str, Any] = {name: v for name, v in select.items() if name != "members"}
        if not any(filters.values()):
            raise Refusal("invalid_op", "select needs a filter: name, trait, parent or where.")
        draft, spelled = self._draft, encode(select)
        if select.get("members"):
            return list(matching_with_members(draft, Filters(**filters)))
        matcher = Matcher(draft, Filters(**filters))
        if isinstance(matcher.parent, MemberOf):
            return [child for child in draft.children(matcher.parent) if matcher.holds(child)]
        asked = spelled, matcher.parent.key if matcher.parent else 0
        found, follower = self._remembered.get(asked) or self._look(matcher)
        if self._uses[spelled] > 1:
            self._remembered[asked] = found, follower
        follower.catch_up()
        found -= {key for key in found if key not in draft.scene.entities}
        draft.budget.check_steps(self._steady.pop(spelled, 0) * len(found) * STEPS_PER_EDIT)
        return list(draft.scene.ordered(found))

    def _look(self, matcher: Matcher) -> tuple[set[int], _Follower]:
        found: set[int] = set()

        def note(entity: Entity) -> None:
            (found.add if matcher.holds(entity) else found.discard)(entity.key)

        keys = self._from_index(matcher)
        return found, _Follower(self._draft, matcher.candidates() if keys is None else keys, note)

    def _from_index(self, matcher: Matcher) -> Collection[int] | None:
        where, pieces = matcher.where, _pieces(matcher.filters.name or "")
        if pieces and (index := self._index("name", lambda entity: _pieces(entity.name))):
            return min((index.keys.get(piece, ()) for piece in pieces), key=len)
        if where and where.sign not in ("!=", "~") and not (pieces or matcher.parent):
            index = self._index(where.pointer, lambda e: [_hashable(where.read(matcher.traits(e)))])
            return index.compared(where) if index else None
        return None

    def _index(
        self, of: Hashable, values_of: Callable[[Entity], Iterable[Hashable]]
    ) -> _Index | None:
        self._scans[of] += 1
        if self._scans[of] <= _SCANS_BEFORE_INDEX:
            return None
        if of not in self._indexes:
            self._indexes[of] = _Index(self._draft, values_of)
        self._indexes[of].follower.catch_up()
        return self._indexes[of]
