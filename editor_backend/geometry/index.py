"""Finds entities by place, and follows a scene's changes at the cost of what changed."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from editor_backend.geometry.assembly import Figure
from editor_backend.geometry.bounds import Box, enclose
from editor_backend.geometry.boxtree import BoxTree, Ray, meet
from editor_backend.geometry.limits import FARTHEST
from editor_backend.geometry.shapes import Shapes
from editor_backend.jsontext.values import collect_strings
from editor_backend.mesh import Array
from editor_backend.scene.building.elements.kind import ElementShape
from editor_backend.scene.building.shapes import reshaped
from editor_backend.scene.library import SIDECAR, Asset, Library, Prefab
from editor_backend.scene.model import Patch, Scene

# Entities that changed are searched one by one, until there are this many.
_MAX_LOOSE = 1024
_REMEMBERED_FIGURES = 2048


def _rows(boxes: Iterable[Box]) -> Array:
    return np.array(list(boxes), float).reshape(-1, 6)


def _subtrees(scene: Scene, keys: Iterable[int]) -> set[int]:
    found = set(keys)
    pending = [key for key in found if key in scene.entities]
    for key in pending:
        children = [child for child in scene.child_keys(scene.entities[key]) if child not in found]
        found.update(children)
        pending += children
    return found


def _changed_files(old: Library, new: Library, sidecars: set[str]) -> set[str]:
    """The GUIDs of the files that may now give another shape, and of those that use them."""
    before, now = (_shaping_files(library) for library in (old, new))
    changed = {guid for guid in before.keys() | now if before.get(guid) != now.get(guid)}
    changed |= {guid for guid, file in now.items() if file.path in sidecars}
    users: dict[str, list[str]] = {}
    for guid, file in now.items() if changed else ():
        collect_strings(file.data, mentions := set[str]())
        for mention in mentions:
            users.setdefault(mention, []).append(guid)
    pending = list(changed)
    for guid in pending:
        pending += (found := set(users.get(guid, ())) - changed)
        changed |= found
    return changed


def _shaping_files(library: Library) -> dict[str, Asset | Prefab]:
    meshes = {guid: file for guid, file in library.assets.items() if file.kind in ("mesh", "meta")}
    return {**meshes, **library.prefabs}


class SpatialIndex:
    """A box for each entity that shows something."""

    def __init__(self) -> None:
        self.faults: dict[int, str] = {}
        self.measured = 0
        # Laying out a wall or a room is slow, and plans and checks need all of them.
        self._element_shapes: dict[int, dict[str, ElementShape]] = {}
        # Any edit may move these, since it may move a member's parent.
        self._with_moved_members: set[int] = set()
        self._library: Library | None = None
        self._stamps: dict[str, Hashable] = {}
        self._keys, self._boxes = np.zeros(0, np.int64), _rows(())
        self._tree = BoxTree(self._boxes)
        self._loose: dict[int, Box] = {}
        self._loose_keys, self._loose_boxes = self._keys, self._boxes

    def follow(self, shapes: Shapes, inverse: Patch) -> None:
        """`inverse` leads from the scene back to what it was at the last call."""
        stale = self._stale_by_files(shapes) | self._stale_by_edits(shapes, inverse)
        if stale:
            stale |= self._with_moved_members
        for key in stale:
            self._element_shapes.pop(key, None)
        shapes.known_element_shapes = self._element_shapes
        if stale:
            self._measure(shapes, stale)
        self._library, self._stamps = shapes.view.library, dict(shapes.reader.stamps)

    def _measure(self, shapes: Shapes, stale: set[int]) -> None:
        entities = shapes.view.scene.entities
        shapes.expect(filter(None, map(entities.get, stale)))
        for key in stale:
            self._loose.pop(key, None)
            self.faults.pop(key, None)
            entity = entities.get(key)
            if not entity or not (box := enclose(shapes.figure(entity).boxes())):
                continue
            if all(abs(value) < FARTHEST for value in box):
                self._loose[key] = box
            else:
                self.faults[key] = f"{entity.title} is left out: it reaches past {FARTHEST:g} m."
        self.measured += len(stale)
        self.faults |= shapes.faults
        self._with_moved_members = set(shapes.with_moved_members)
        if len(self._keys):
            keys = np.fromiter(stale, np.int64)
            places = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
            self._boxes[places[self._keys[places] == keys]] = np.nan
        self._list_loose()
        if len(self._loose) > _MAX_LOOSE:
            self._pack()

    def _stale_by_files(self, shapes: Shapes) -> set[int]:
        scene, library, known = shapes.view.scene, shapes.view.library, self._library
        if known is None or (known is not library and known.traits != library.traits):
            return set(scene.entities)
        stamps = shapes.reader.stamps
        stamps |= {path: shapes.models.files.stamp(path) for path in self._stamps}
        sidecars = {path + SIDECAR for path, _ in self._stamps.items() - stamps.items()}
        if known is library and not sidecars:
            return set()
        changed = _changed_files(known, library, sidecars)
        return _subtrees(scene, (key for guid in changed for key in scene.by_mention[guid]))

    def _stale_by_edits(self, shapes: Shapes, inverse: Patch) -> set[int]:
        if not inverse.entities:
            return set()
        scene, moved, rigs = shapes.view.scene, set(inverse.entities), set[int]()
        for key, old in inverse.entities.items():
            new = scene.entities.get(key)
            for link in (old.guid, old.stored_id) if old else ():
                moved.update(scene.by_parent[link] if link else ())
            # A skinned model's children say which of its pieces show.
            for entity in (old, new):
                if entity and "SkinnedMeshRenderer" in entity.trait_names:
                    rigs.update(parent.key for parent in [scene.parent_of(entity)] if parent)
        return _subtrees(scene, moved) | rigs | reshaped(shapes.view, inverse)

    def _list_loose(self) -> None:
        self._loose_keys = np.fromiter(self._loose, np.int64)
        self._loose_boxes = _rows(self._loose.values())

    def _pack(self) -> None:
        kept = ~np.isnan(self._boxes[:, 0])
        keys = np.concatenate([self._keys[kept], self._loose_keys])
        order = keys.argsort()
        self._keys = keys[order]
        self._boxes = np.concatenate([self._boxes[kept], self._loose_boxes])[order]
        self._tree = BoxTree(self._boxes)
        self._loose = {}
        self._list_loose()

    def _with_loose(self, places: Array) -> tuple[Array, Array]:
        keys = np.concatenate([self._keys[places], self._loose_keys])
        return keys, np.concatenate([self._boxes[places], self._loose_boxes])

    def along(self, origin: Array, direction: Array) -> list[tuple[float, int]]:
        """The distance at which a ray enters an entity's box, and its key, nearest first."""
        places, distances = self._tree.along(ray := Ray(origin, direction))
        current = ~np.isnan(self._boxes[places, 0])
        keys = np.concatenate([self._keys[places[current]], self._loose_keys])
        distances = np.concatenate([distances[current], ray.entries(self._loose_boxes.T)])
        hit = distances >= 0
        return sorted(zip(distances[hit].tolist(), keys[hit].tolist(), strict=True))

    def meeting(self, box: Box) -> list[int]:
        return sorted(self._meeting(box)[0].tolist())

    def boxes_meeting(self, box: Box) -> dict[int, list[float]]:
        keys, boxes = self._meeting(box)
        return dict(zip(keys.tolist(), boxes.tolist(), strict=True))

    def _meeting(self, box: Box) -> tuple[Array, Array]:
        places = np.concatenate([found for _, found in self._tree.meeting(_rows([box]))])
        keys, boxes = self._with_loose(places)
        met = meet(boxes, np.array(box))
        return keys[met], boxes[met]

    def wider_than(self, width: float) -> list[int]:
        """The keys of the boxes that are that wide in both x and z, the widest first."""
        keys, boxes = self._all()
        widths = np.minimum(boxes[:, 3] - boxes[:, 0], boxes[:, 5] - boxes[:, 2])
        (wide,) = (widths >= width).nonzero()
        return list(keys[wide[np.argsort(-widths[wide])]].tolist())

    def _all(self) -> tuple[Array, Array]:
        return self._with_loose(np.arange(len(self._keys)))

    def pairs(
        self, keys: set[int] | None, margin: float, other: "SpatialIndex"
    ) -> Iterator[tuple[int, int]]:
        """Pairs of keys, one of its own and one of `other`, whose boxes overlap by `margin`.

        With `keys`, only pairs that start with one of those.
        """
        (own, boxes), (others, other_boxes) = self._all(), other._all()
        chosen = np.ones(len(own), bool) if keys is None else np.isin(own, [*keys])
        places = np.flatnonzero(chosen)
        shrunk = boxes[places] + np.repeat((margin, -margin), 3)
        for tree, start in ((other._tree, 0), (BoxTree(other._loose_boxes), len(other._keys))):
            for queries, found in tree.meeting(shrunk):
                firsts, seconds = places[queries], found + start
                wanted = ~np.isnan(other_boxes[seconds, 0])
                if other is self:
                    wanted &= (firsts < seconds) | ~chosen[seconds]
                yield from zip(
                    own[firsts[wanted]].tolist(), others[seconds[wanted]].tolist(), strict=True
                )


@dataclass(frozen=True, eq=False)
class Space:
    """A scene that can be searched. A list of them is a scene and then its base scenes."""

    shapes: Shapes
    index: SpatialIndex
    _figures: dict[int, Figure] = field(default_factory=dict)

    def figure(self, key: int) -> Figure:
        if key not in self._figures:
            if len(self._figures) >= _REMEMBERED_FIGURES:
                self._figures.clear()
            self._figures[key] = self.shapes.figure(self.shapes.view.scene.entities[key])
        return self._figures[key]
