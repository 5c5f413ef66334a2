"""What an element may ask about its surroundings."""

from collections.abc import Iterable, Iterator

from editor_backend.scene.building.elements.element import LEVEL_HEIGHT, rectangle
from editor_backend.scene.building.layout import layout_of
from editor_backend.scene.building.piece import ALONE, Piece, Scale
from editor_backend.scene.building.plane import FLAT, Box, Frame, box_of
from editor_backend.scene.entity import Entity
from editor_backend.scene.model import Patch
from editor_backend.scene.view import View


class Survey:
    """Every answer is about the scene as it is at that moment."""

    def __init__(self, view: View) -> None:
        self.view, self.scene = view, view.scene
        self.layout = layout_of(view)

    def before(self, inverse: Patch) -> "Survey":
        """Of the scene as it was. It holds until the scene changes again."""
        earlier = self.scene.layered()
        earlier.apply(inverse)
        return Survey(View(earlier, self.view.library))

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
        above = (entity.key for entity in self.scene.ancestors(piece.entity))
        for key in (piece.key, *above) if piece.level == ALONE else (piece.level,):
            if level := self.piece(key, "Level"):
                return float(level["height"])
        return LEVEL_HEIGHT

    def scale(self, piece: Piece) -> Scale:
        return Scale(self.view.world(piece.entity))

    def within(self, level: int, trait: str, boxes: Iterable[Box]) -> Iterator[Piece]:
        seen = set()
        if self.layout.stale:
            layout_of(self.view)
        for box in boxes:
            for key in self.layout.within(level, trait, box):
                if key not in seen:
                    seen.add(key)
                    if piece := self.piece(key, trait):
                        yield piece

    def near(self, piece: Piece, trait: str) -> Iterator[Piece]:
        """The others on its Level that reach where it does. An instance has no neighbours."""
        if not piece.entity.prefab:
            found = self.within(piece.level, trait, piece.element.reach(piece))
            yield from (other for other in found if other.key != piece.key)

    def stack(self, level: Piece) -> list[Piece]:
        """The Levels that have the same parent, itself among them."""
        keys = list(layout_of(self.view).on_level(level.level, "Level"))
        return [found for key in keys if (found := self.piece(key, "Level"))]

    def storeys(self, piece: Piece) -> list[tuple[int, Frame]]:
        """The Levels of its building, each with its frame as seen from the piece's own Level."""
        own = self.piece(piece.level, "Level")
        if not own:
            return [(piece.level, FLAT)]
        return [(level.key, level.frame.seen_from(own.frame)) for level in self.stack(own)]

    def near_on_any_level(self, piece: Piece, trait: str) -> Iterator[tuple[Piece, Frame]]:
        """Each with the frame that takes its space to the piece's."""
        for level, frame in self.storeys(piece):
            back = frame.inverse()
            boxes = [box_of(map(back.point, rectangle(*b))) for b in piece.element.reach(piece)]
            for other in self.within(level, trait, boxes):
                yield other, other.frame.then(frame).seen_from(piece.frame)
