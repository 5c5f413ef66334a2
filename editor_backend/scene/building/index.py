"""An index of where a scene's elements stand. It follows the scene, at the cost of each change."""

import math
from collections.abc import Collection, Iterator, MutableMapping
from itertools import product
from threading import RLock
from typing import Any, NamedTuple

from editor_backend.scene.building.element import Element, elements_in, pose_matrix
from editor_backend.scene.building.elements import ELEMENT_NAMES
from editor_backend.scene.building.plane import ALONE, FLAT, ROOT, Box, PlanFrame, boxes_touch
from editor_backend.scene.entity import Entity, Link
from editor_backend.scene.indexes import Index, LayeredIndex, LayeredMap
from editor_backend.scene.library import Library, Prefab
from editor_backend.scene.model import Scene
from editor_backend.scene.schema.fields import FARTHEST
from editor_backend.scene.view import View

# A level, a trait, and a square of a grid. Each doubling of size has a grid of its own.
Cell = tuple[int, str, int, int, int]
SMALLEST_CELL = 4
_NO_LIBRARY = Library()


class AncestorFrame(NamedTuple):
    """What the places of an entity's descendants depend on. If it changes, they are placed anew."""

    links: tuple[Link, Link]
    parent: Link
    is_level: bool
    frame: PlanFrame | None


class ElementIndex:
    """A scene's elements by key, by Level and by place.

    Instances are left out, since their traits change with their prefabs. The index of a layer holds
    only its differences from the index `beneath`.
    """

    def __init__(self, beneath: "ElementIndex | None") -> None:
        # Layers of one scene may be read in several threads, and each updates the index beneath.
        self.updating = RLock()
        self.stale: set[int] = set()
        self._updates: int = 0
        self._beneath, self._updates_beneath = beneath, beneath._updates if beneath else 0
        self.replaced: set[int] = set()
        self.elements: MutableMapping[int, tuple[Element, ...]] = {}
        self.ancestor_frames: MutableMapping[int, AncestorFrame] = {}
        self._boxes: MutableMapping[int, dict[str, list[Box]]] = {}
        self._by_cell, self._by_level = Index[Cell](), Index[tuple[int, str]]()
        self._sizes: frozenset[tuple[str, int]] = frozenset()
        self._missing_parents: frozenset[Link] = frozenset()
        self._prefabs: dict[str, Prefab | None] = {}
        self._stacks: dict[int, list[Element]] = {}
        self.library = _NO_LIBRARY
        # For what is worked out from the elements' places. It is emptied when any of them changes.
        self.derived: dict[object, Any] = {}
        if beneath:
            self.elements, self.ancestor_frames = (
                LayeredMap(beneath.elements),
                LayeredMap(beneath.ancestor_frames),
            )
            self._boxes, self._sizes = LayeredMap(beneath._boxes), beneath._sizes
            self._by_cell = LayeredIndex(beneath._by_cell)
            self._by_level = LayeredIndex(beneath._by_level)
            self._stacks = dict(beneath._stacks)
            self._missing_parents, self._prefabs = beneath._missing_parents, dict(beneath._prefabs)

    @property
    def is_outdated(self) -> bool:
        """Whether the index beneath has changed, so that this one's differences no longer fit."""
        beneath = self._beneath
        return bool(beneath and (beneath.stale or beneath._updates != self._updates_beneath))

    def note(self, key: int, old: Entity | None, new: Entity | None) -> None:
        may_adopt = new and not self._missing_parents.isdisjoint(_links(new))
        if (
            key in self.elements
            or key in self.ancestor_frames
            or may_adopt
            or (new and is_indexed(new))
        ):
            self.stale.add(key)

    def on_level(self, level: int, trait: str) -> Collection[int]:
        return self._by_level[level, trait]

    def stack(self, parent: int) -> list[Element]:
        """The Levels under it, lowest first."""
        if parent not in self._stacks:
            elements = (
                element for key in self.on_level(parent, "Level") for element in self.elements[key]
            )
            self._stacks[parent] = sorted(
                (e for e in elements if e.kind.name == "Level"), key=level_order
            )
        return self._stacks[parent]

    def within(self, level: int, trait: str, box: Box) -> Iterator[int]:
        """The keys of the elements that reach into the box."""
        everyone = self._by_level[level, trait]
        if not everyone or not all(abs(value) <= FARTHEST for value in box):
            return
        grids = [(size, *_squares(box, size)) for name, size in self._sizes if name == trait]
        keys = everyone
        if sum(len(xs) * len(zs) for _, xs, zs in grids) < len(everyone):
            cells = ((level, trait, size, *at) for size, xs, zs in grids for at in product(xs, zs))
            keys = dict.fromkeys(key for cell in cells for key in self._by_cell[cell])
        for key in keys:
            for own in self._boxes[key][trait]:
                if boxes_touch(box, own):
                    yield key
                    break

    def update(self, view: View) -> None:
        """Catches up with the scene. Afterwards `replaced` has the keys that were placed anew."""
        scene, prefabs, self.library = view.scene, view.library.prefabs, view.library
        for guid in [g for g, seen in self._prefabs.items() if prefabs.get(g) is not seen]:
            del self._prefabs[guid]
            self.stale.update(scene.by_prefab[guid])
        if not self.stale:
            return
        self._updates += 1
        stale, self.stale = self.stale, set()
        due, moved = set(), set[Link]()
        for key in stale:
            entity = scene.entities.get(key)
            if key in self.elements or (entity and is_indexed(entity)):
                due.add(key)
            known = self.ancestor_frames.get(key)
            if known and known != (entity and self._ancestor_frame_of(view, entity)):
                moved.update(self.ancestor_frames.pop(key).links)
            if entity:
                moved |= self._missing_parents.intersection(_links(entity))
        self._missing_parents -= moved
        roots = (scene.entities[key] for link in moved if link for key in scene.by_parent[link])
        due.update(e.key for root in roots for e in scene.subtree(root) if is_indexed(e))
        placed: dict[Link, tuple[int, PlanFrame]] = {}
        for key in due:
            self._put(view, key, placed)
        self.replaced, self.derived = due, {}

    def _ancestor_frame_of(self, view: View, entity: Entity) -> AncestorFrame:
        if entity.prefab:
            self._prefabs[entity.prefab] = view.library.prefabs.get(entity.prefab)
        traits = view.traits(entity)
        if "Level" in traits:
            return AncestorFrame(_links(entity), "", True, FLAT)
        return AncestorFrame(
            _links(entity), entity.parent, False, PlanFrame.of(pose_matrix(traits))
        )

    def _level_and_frame(
        self, view: View, entity: Entity, *, remember: bool
    ) -> tuple[int, PlanFrame]:
        """The entity's Level, and the frame of its parent there."""
        frame, last = FLAT, entity
        for last in view.scene.ancestors(entity):
            ancestor_frame = self.ancestor_frames.get(last.key) or self._ancestor_frame_of(
                view, last
            )
            if remember:
                self.ancestor_frames[last.key] = ancestor_frame
            if ancestor_frame.is_level or ancestor_frame.frame is None:
                return (last.key, frame) if ancestor_frame.is_level else (ALONE, FLAT)
            frame = frame.then(ancestor_frame.frame)
        if remember and last.parent and last.parent not in self._missing_parents:
            self._missing_parents |= {last.parent}
        return ROOT, frame

    def place(
        self,
        view: View,
        entity: Entity,
        placed: dict[Link, tuple[int, PlanFrame]] | None = None,
    ) -> tuple[Element, ...]:
        """An entity's elements, each with its Level and its frame there.

        An update gives `placed`, which has the Level and frame of each parent seen so far. Only
        then does the index remember which ancestors the result depends on.
        """
        traits = view.traits(entity)
        if ELEMENT_NAMES.isdisjoint(traits):
            return ()
        if placed is None:
            level, above = self._level_and_frame(view, entity, remember=False)
        else:
            if entity.parent not in placed:
                placed[entity.parent] = self._level_and_frame(view, entity, remember=True)
            level, above = placed[entity.parent]
        entity, pose = entity.detached(), pose_matrix(traits)
        own = PlanFrame.of(pose)
        home = (level, own.then(above)) if own else (ALONE, FLAT)
        if "Level" not in traits:
            return tuple(Element(entity, *found, pose, *home) for found in elements_in(traits))
        parent = view.scene.parent_of(entity)
        as_level = (parent.key if parent else ROOT, own) if own else (ALONE, FLAT)
        # A Level stands in its parent. Its entity's other elements stand on the Level itself.
        homes = {"Level": as_level}
        return tuple(
            Element(entity, kind, values, pose, *homes.get(kind.name, (entity.key, FLAT)))
            for kind, values in elements_in(traits)
        )

    def _unstack(self, element: Element) -> None:
        if element.kind.name == "Level":
            self._stacks.pop(element.level, None)

    def _put(self, view: View, key: int, placed: dict[Link, tuple[int, PlanFrame]]) -> None:
        boxes = self._boxes.pop(key, {})
        for element in self.elements.pop(key, ()):
            self._unstack(element)
            if (name := element.kind.name) in boxes:
                self._by_level.remove((element.level, name), key)
                for cell in _cells(element, boxes[name]):
                    self._by_cell.remove(cell, key)
        entity = view.scene.entities.get(key)
        if entity is None or not is_indexed(entity):
            return
        self.elements[key], self._boxes[key] = self.place(view, entity, placed), {}
        for element in self.elements[key]:
            self._unstack(element)
            if element.level == ALONE or not element.is_complete:
                continue
            name, reach = element.kind.name, list(element.kind.reach(element))
            if all(abs(value) <= FARTHEST for box in reach for value in box):
                self._boxes[key][name] = reach
                self._by_level.add((element.level, name), key)
                for cell in _cells(element, reach):
                    self._by_cell.add(cell, key)
                    if cell[1:3] not in self._sizes:
                        self._sizes |= {cell[1:3]}


def index_of(view: View) -> ElementIndex:
    index = view.scene.followers.get(ElementIndex)
    if not isinstance(index, ElementIndex) or index.is_outdated:
        index = view.scene.followers[ElementIndex] = _new_index(view)
    with index.updating:
        index.update(view)
    return index


def last_library(scene: Scene) -> Library:
    """The library with which a scene's elements were last placed, for a caller that has none."""
    index = scene.bottom.followers.get(ElementIndex)
    return index.library if isinstance(index, ElementIndex) else _NO_LIBRARY


def _new_index(view: View) -> ElementIndex:
    scene = view.scene
    if scene.beneath:
        index = ElementIndex(index_of(View(scene.beneath, view.library)))
        index.stale.update(scene.own_keys())
    else:
        index = ElementIndex(None)
        index.stale.update(element_keys(scene))
    return index


def element_keys(scene: Scene) -> Iterator[int]:
    shapes = (shape for shape in scene.by_shape if not ELEMENT_NAMES.isdisjoint(shape))
    return (key for shape in shapes for key in scene.by_shape[shape])


def is_indexed(entity: Entity) -> bool:
    return not ELEMENT_NAMES.isdisjoint(entity.trait_names) and not entity.prefab


def level_order(level: Element) -> tuple[float, int]:
    return level.frame.floor, level.key


def _links(entity: Entity) -> tuple[Link, Link]:
    return entity.guid, entity.stored_id or ""


def _squares(box: Box, size: int) -> tuple[range, range]:
    x0, z0, x1, z1 = (math.floor(value / size) for value in box)
    return range(x0, x1 + 1), range(z0, z1 + 1)


def _cells(element: Element, boxes: list[Box]) -> set[Cell]:
    cells = set()
    for box in boxes:
        size = 1 << math.ceil(math.log2(max(box[2] - box[0], box[3] - box[1], SMALLEST_CELL)))
        cells |= {
            (element.level, element.kind.name, size, *at) for at in product(*_squares(box, size))
        }
    return cells
