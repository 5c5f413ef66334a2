"""What an element may ask about its surroundings."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import chain

from editor_backend.scene.building.elements.element import LEVEL_HEIGHT, rectangle
from editor_backend.scene.building.layout import layout_of, level_order
from editor_backend.scene.building.piece import ALONE, Piece, Scale
from editor_backend.scene.building.plane import FLAT, Box, Frame, box_of
from editor_backend.scene.entity import Entity
from editor_backend.scene.model import Patch
from editor_backend.scene.transforms import IDENTITY, Matrix, multiply
from editor_backend.scene.view import View

# How many Levels away a stair still counts, so that a tall tower costs no more for each floor.
FARTHEST_STOREY = 4
# Looking at one neighbour, against a call's budget of work.
_STEPS = 2


class Neighbourhood:
    """Every answer is about the scene as it is at that moment."""

    def __init__(self, view: View, outer: Matrix = IDENTITY) -> None:
        """`outer` takes the scene's space to the world's."""
        self.view, self.scene, self._outer = view, view.scene, outer
        self.layout = layout_of(view)

    def before(self, inverse: Patch) -> "Neighbourhood":
        """Of the scene as it was. It holds until the scene changes again."""
        earlier = self.scene.layered()
        earlier.apply(inverse)
        return Neighbourhood(View(earlier, self.view.library))

    def pieces(self, key: int) -> tuple[Piece, ...]:
        if self.layout.stale:
            layout_of(self.view)
        if found := self.layout.pieces.get(key):
            return found
        entity = self.scene.entities.get(key)
        return self.layout.place(self.view, entity) if entity and entity.prefab else ()

    def piece(self, key: int, trait: str) -> Piece | None:
        """Only if it is whole."""
        for piece in self.pieces(key):
            if piece.element.name == trait and piece.element.is_whole(piece, self):
                return piece
        return None

    def children(self, entity: Entity) -> list[Piece]:
        found = [piece for key in self.scene.child_keys(entity) for piece in self.pieces(key)]
        self.view.spend(_STEPS * len(found))
        return sorted(found, key=lambda piece: piece.order)

    def host(self, piece: Piece) -> Piece | None:
        """The wall that is its parent."""
        parent = self.scene.parent_of(piece.entity)
        return self.piece(parent.key, "Wall") if parent else None

    def holes(self, wall: Piece) -> list[tuple[Piece, Box]]:
        cut = ((child, child.element.hole(child, wall)) for child in self.children(wall.entity))
        return [(child, hole) for child, hole in cut if hole]

    def storey(self, piece: Piece) -> float:
        """The height of its Level."""
        return self.storey_at(piece.key if piece.level == ALONE else piece.level)

    def storey_at(self, key: int) -> float:
        """The height of the nearest Level at or above an entity."""
        entity = self.scene.entities.get(key)
        for link in chain([entity], self.scene.ancestors(entity)) if entity else ():
            if level := self.piece(link.key, "Level"):
                return float(level["height"])
        return LEVEL_HEIGHT

    def scale(self, piece: Piece) -> Scale:
        return Scale(multiply(self._outer, self.view.world(piece.entity)))

    def within(self, level: int, trait: str, boxes: Iterable[Box]) -> Iterator[Piece]:
        seen = set()
        if self.layout.stale:
            layout_of(self.view)
        for box in boxes:
            for key in self.layout.within(level, trait, box):
                if key not in seen:
                    seen.add(key)
                    self.view.spend(_STEPS)
                    if piece := self.piece(key, trait):
                        yield piece

    def near(self, piece: Piece, trait: str) -> Iterator[Piece]:
        """The others on its Level that reach where it does. An instance has no neighbours."""
        if not piece.entity.prefab:
            found = self.within(piece.level, trait, piece.element.reach(piece))
            yield from (other for other in found if other.key != piece.key)

    def beside(self, level: Piece) -> list[Piece]:
        """The Level, and the nearest ones above and below it that have the same parent."""
        stack = layout_of(self.view).stack(level.level)
        place = bisect_left(stack, level_order(level), key=level_order)
        return stack[max(place - FARTHEST_STOREY, 0) : place + FARTHEST_STOREY + 1]

    def storeys(self, piece: Piece) -> list[tuple[int, Frame]]:
        """Its Level and those beside it, each with its frame as seen from the piece's own."""
        own = self.piece(piece.level, "Level")
        if not own or own.level == ALONE:
            return [(piece.level, FLAT)]
        return [(level.key, level.frame.seen_from(own.frame)) for level in self.beside(own)]

    def near_on_any_level(self, piece: Piece, trait: str) -> Iterator[tuple[Piece, Frame]]:
        """Each with the frame that takes its space to the piece's."""
        for level, frame in self.storeys(piece):
            back = frame.inverse()
            boxes = [box_of(map(back.point, rectangle(*b))) for b in piece.element.reach(piece)]
            for other in self.within(level, trait, boxes):
                yield other, other.frame.then(frame).seen_from(piece.frame)
