"""Finds a free place for what was duplicated or pasted."""

from editor_backend.scene import transforms
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements.openings import Opening
from editor_backend.scene.building.enclosure import floor_of, is_room, on_one_floor, outline_of
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import SLACK, box_of
from editor_backend.scene.building_rules.change import rounded
from editor_backend.scene.building_rules.levels import move_to_top
from editor_backend.scene.building_rules.openings import slide_clear
from editor_backend.scene.drafting.draft import Draft

# How far a copied room stands from other rooms, in metres.
_CLEARANCE = 1


def set_apart(draft: Draft, around: Neighbourhood, roots: list[int]) -> None:
    """A Level goes on top, an opening to the nearest free place, and rooms beside the others."""
    for key in roots:
        if level := around.element(key, "Level"):
            move_to_top(draft, level)
        for copy in around.elements(key):
            if isinstance(copy.kind, Opening) and (wall := around.host(copy)):
                slide_clear(draft, around, copy, wall)
    scene = draft.scene
    copied = {key: {e.key for e in scene.subtree(scene.entities[key])} for key in roots}
    zones = ((root, around.element(key, "Zone")) for root in roots for key in copied[root])
    rooms = [z for root, z in zones if z and z.level not in copied[root] and is_room(z, around)]
    if rooms and (distance := _distance_to_clear(around, rooms)):
        axes = draft.world(scene.entities.get(rooms[0].level))
        x, y, z = (rounded(axis * distance) for axis in axes[0::4])
        shift = (1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z)
        for root in (scene.entities[key] for key in roots):
            draft.set_world(root, transforms.multiply(shift, draft.world(root)))


def _distance_to_clear(around: Neighbourhood, rooms: list[Element]) -> float:
    """How far along x the copied rooms must go, if they have landed on other rooms."""
    from editor_backend.scene.building import regions

    own, (x0, z0, x1, z1) = {r.key for r in rooms}, box_of(p for r in rooms for p in outline_of(r))

    def in_the_way(shift: float, margin: float) -> list[Element]:
        box = box_of([(x0 + shift, z0), (x1 + shift, z1)], margin)
        found = (z for z in around.within(rooms[0].level, "Zone", [box]) if z.key not in own)
        return [
            z
            for z in found
            if on_one_floor(z, rooms[0]) and not z["outdoor"] and is_room(z, around)
        ]

    floor = regions.union(floor_of(room) for room in rooms)
    taken = regions.union(floor_of(room) for room in in_the_way(0, 0))
    shift = 0.0
    if not regions.common(floor, taken).is_empty:
        while others := in_the_way(shift, _CLEARANCE - SLACK):
            shift = max(x for room in others for x, _ in outline_of(room)) + _CLEARANCE - x0
    return shift
