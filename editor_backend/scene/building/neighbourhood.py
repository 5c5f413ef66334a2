"""What an element may ask about its surroundings."""

from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import chain
from typing import TypeVar

from editor_backend.scene.building.element import Element, Scale
from editor_backend.scene.building.index import ElementIndex, index_of, level_order
from editor_backend.scene.building.plane import ALONE, FLAT, Box, PlanFrame, box_of, rectangle
from editor_backend.scene.entity import Entity
from editor_backend.scene.model import Patch
from editor_backend.scene.schema.building import LEVEL_HEIGHT
from editor_backend.scene.transforms import IDENTITY, Matrix, multiply
from editor_backend.scene.view import View

# How many Levels away a stair still counts, so that a tall tower costs no more for each floor.
FARTHEST_STOREY = 4
# Looking at one neighbour, against a call's budget of work.
_STEPS = 2
_MOST_REMEMBERED = 2000

T = TypeVar("T")


class Neighbourhood:
    """Finds a scene's elements. Every answer is about the scene as it is at that moment."""

    def __init__(self, view: View, outer: Matrix = IDENTITY) -> None:
        """`outer` takes the scene's space to the world's."""
        self.view, self.scene, self._outer = view, view.scene, outer
        self._index = index_of(view)

    @property
    def index(self) -> ElementIndex:
        """The scene's index, brought up to date."""
        if self._index.stale:
            self._index = index_of(self.view)
        return self._index

    def before(self, inverse: Patch) -> "Neighbourhood":
        """The neighbourhood before a change. It holds until the scene changes again."""
        earlier = self.scene.layered()
        earlier.apply(inverse)
        return Neighbourhood(View(earlier, self.view.library))

    def elements(self, key: int) -> tuple[Element, ...]:
        if found := self.index.elements.get(key):
            return found
        entity = self.scene.entities.get(key)
        return self.index.place(self.view, entity) if entity and entity.prefab else ()

    def element(self, key: int, trait: str) -> Element | None:
        """An entity's element of one kind, if it has that and it is whole."""
        for element in self.elements(key):
            if element.kind.name == trait and element.kind.is_whole(element, self):
                return element
        return None

    def children(self, entity: Entity) -> list[Element]:
        found = [element for key in self.scene.child_keys(entity) for element in self.elements(key)]
        self.view.spend(_STEPS * len(found))
        return sorted(found, key=lambda element: element.order)

    def host(self, element: Element) -> Element | None:
        """The wall that is its parent."""
        parent = self.scene.parent_of(element.entity)
        return self.element(parent.key, "Wall") if parent else None

    def holes(self, wall: Element) -> list[tuple[Element, Box]]:
        cut = ((child, child.kind.hole(child, wall)) for child in self.children(wall.entity))
        return [(child, hole) for child, hole in cut if hole]

    def storey(self, element: Element) -> float:
        """The height of its Level."""
        return self.storey_at(element.key if element.level == ALONE else element.level)

    def storey_at(self, key: int) -> float:
        """The height of the nearest Level at or above an entity."""
        entity = self.scene.entities.get(key)
        for link in chain([entity], self.scene.ancestors(entity)) if entity else ():
            if level := self.element(link.key, "Level"):
                return float(level["height"])
        return LEVEL_HEIGHT

    def scale(self, element: Element) -> Scale:
        return Scale(multiply(self._outer, self.view.world(element.entity)))

    def within(self, level: int, trait: str, boxes: Iterable[Box]) -> Iterator[Element]:
        seen = set()
        for box in boxes:
            for key in self.index.within(level, trait, box):
                if key not in seen:
                    seen.add(key)
                    self.view.spend(_STEPS)
                    if element := self.element(key, trait):
                        yield element

    def remembered(self, question: Hashable, answer: Callable[[], T]) -> T:
        """Works out an answer once, until any element changes. The answer is shared."""
        known: dict[object, T] = self.index.derived
        if question not in known:
            if len(known) > _MOST_REMEMBERED:
                known = self.index.derived = {}
            known[question] = answer()
        return known[question]

    def on_level(self, level: int, trait: str) -> list[Element]:
        keys = sorted(self.index.on_level(level, trait))
        return [element for key in keys if (element := self.element(key, trait))]

    def has_openings(self, level: int) -> bool:
        return any(self.index.on_level(level, trait) for trait in ("Door", "Window"))

    def near(self, element: Element, trait: str) -> Iterator[Element]:
        """The others on its Level that reach where it does. An instance has no neighbours."""
        if not element.entity.prefab:
            found = self.within(element.level, trait, element.kind.reach(element))
            yield from (other for other in found if other.key != element.key)

    def beside(self, level: Element) -> list[Element]:
        """The Level, and the nearest ones above and below it that have the same parent."""
        stack = self.index.stack(level.level)
        place = bisect_left(stack, level_order(level), key=level_order)
        return stack[max(place - FARTHEST_STOREY, 0) : place + FARTHEST_STOREY + 1]

    def storeys(self, element: Element) -> list[tuple[int, PlanFrame]]:
        """Its Level and those beside it, each with its frame as seen from the element's own."""
        own = self.element(element.level, "Level")
        if not own or own.level == ALONE:
            return [(element.level, FLAT)]
        return [(level.key, level.frame.seen_from(own.frame)) for level in self.beside(own)]

    def near_on_any_level(
        self, element: Element, trait: str
    ) -> Iterator[tuple[Element, PlanFrame]]:
        """The elements above, below or beside it, each with the frame into its own space."""
        for level, frame in self.storeys(element):
            back = frame.inverse()
            boxes = [box_of(map(back.point, rectangle(*b))) for b in element.kind.reach(element)]
            for other in self.within(level, trait, boxes):
                yield other, other.frame.then(frame).seen_from(element.frame)
