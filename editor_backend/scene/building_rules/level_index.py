"""Finds the first Level or Building, and the top of a building, so that no op has to search."""

from heapq import heappop, heappush

from editor_backend.scene.building.element import elements_in, pose_matrix
from editor_backend.scene.building.elements import ELEMENT_KINDS
from editor_backend.scene.entity import Entity, Link
from editor_backend.scene.transforms import transform_point
from editor_backend.scene.view import View

# ("first", a trait) ranks by file order. ("number", a parent) and ("top", a parent) rank Levels.
Ranking = tuple[str, Link]
_HOMES = frozenset(kind.home for kind in ELEMENT_KINDS.values() if kind.home)


class LevelIndex:
    """A heap for each ranking, lowest score first. An outdated score is dropped from the top."""

    def __init__(self, keys: set[int]) -> None:
        self._stale = keys
        self._scores: dict[int, dict[Ranking, float]] = {}
        self._heaps: dict[Ranking, list[tuple[float, int]]] = {}

    def note(self, key: int, old: Entity | None, new: Entity | None) -> None:
        if key in self._scores or (new and not _HOMES.isdisjoint(new.trait_names)):
            self._stale.add(key)

    def update(self, view: View) -> None:
        while self._stale:
            was = self._scores.pop(key := self._stale.pop(), {})
            if entity := view.scene.entities.get(key):
                self._scores[key] = _scores_of(view, entity)
                for ranking, score in self._scores[key].items() - was.items():
                    heappush(self._heaps.setdefault(ranking, []), (score, key))

    def first(self, trait: str) -> int | None:
        """The key of the first entity in the file that has this trait."""
        return next((key for _, key in self._best(("first", trait))), None)

    def highest(self, building: Entity | None, without: int | None) -> tuple[float, float]:
        """The highest number and the highest top among its Levels."""
        links = {building.guid, building.stored_id or ""} - {""} if building else {""}
        numbers, tops = (
            [-score for link in links for score, _ in self._best((what, link), without)]
            for what in ("number", "top")
        )
        return max([-1, *numbers]), max([0, *tops])

    def _best(self, ranking: Ranking, without: int | None = None) -> list[tuple[float, int]]:
        """The lowest score of a ranking with its key, in a list that is empty if there is none."""
        if without is not None:
            self._scores.pop(without, None)
            self._stale.add(without)
        heap = self._heaps.get(ranking, [])
        while heap and self._scores.get(heap[0][1], {}).get(ranking) != heap[0][0]:
            heappop(heap)
        return heap[:1]


def _scores_of(view: View, entity: Entity) -> dict[Ranking, float]:
    scores: dict[Ranking, float] = {
        ("first", trait): entity.rank for trait in _HOMES.intersection(entity.trait_names)
    }
    traits = view.traits(entity)
    for kind, values in elements_in(traits):
        if kind.name == "Level":
            top = transform_point(pose_matrix(traits), (0, values["height"], 0))[1]
            scores |= {("number", entity.parent): -values["level"], ("top", entity.parent): -top}
    return scores


def level_index_of(view: View) -> LevelIndex:
    scene = view.scene
    level_index = scene.followers.get(LevelIndex)
    if not isinstance(level_index, LevelIndex):
        keys = {key for trait in _HOMES for key in scene.with_trait(trait)}
        level_index = scene.followers[LevelIndex] = LevelIndex(keys)
    level_index.update(view)
    return level_index
