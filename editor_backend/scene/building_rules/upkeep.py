"""Holds the laws of `building.laws` on a change, at a cost that depends on the change alone."""

from collections.abc import Callable, Collection, Iterator

from editor_backend.scene.building.elements.kind import Breach
from editor_backend.scene.building.laws import new_breaches
from editor_backend.scene.building_rules import covers, enclosing, levels, openings, rooms, walls
from editor_backend.scene.building_rules.change import BuildingChange, differ

# Each rule reads what has changed so far, and writes what must follow from that.
RULES: tuple[Callable[[BuildingChange], None], ...] = (
    levels.stack_levels,
    levels.follow_storeys,
    openings.stay_in_place,
    rooms.follow_walls,
    rooms.move_neighbours,
    enclosing.enclose_rooms,
    walls.keep_joints,
    covers.follow_rooms,
    openings.find_walls,
)
# Changing these can't break a law.
COSMETIC_FIELDS = frozenset(
    ("color", "material", "leaf", "hinge", "swing", *openings.SIDE_FINISHES)
)


def bring_along(change: BuildingChange) -> None:
    for rule in RULES:
        rule(change)


def affected(change: BuildingChange) -> dict[int, None]:
    """The keys of all that the change, with what followed it, may have put at fault."""
    keys: dict[int, None] = {}
    for key in change.touched():
        sides = [{e.kind.name: e for e in a.elements(key)} for a in (change.then, change.now)]
        for trait in sides[0] | sides[1]:
            old, new = (side.get(trait) for side in sides)
            fields = tuple(next(filter(None, (old, new))).kind.fields.keys() - COSMETIC_FIELDS)
            has_its_parent = old and new and old.entity.parent == new.entity.parent
            if has_its_parent and not differ(old, new, fields):
                continue
            for element, around in ((old, change.then), (new, change.now)):
                keys[key] = None
                if element and element.is_complete:
                    keys |= dict.fromkeys(element.kind.dependants(element, around))
    return keys


def newly_broken(change: BuildingChange, keys: Collection[int]) -> Iterator[Breach]:
    """What the change breaks at these keys, even with all that followed it."""
    yield from change.obstacles
    yield from openings.taken_out(change, keys)
    theirs = change.merging and change.merging.theirs
    for breach in new_breaches(
        change.now, keys, [change.then, theirs] if theirs else [change.then]
    ):
        if not rooms.is_being_walled(change, breach.key):
            yield breach


def spell(change: BuildingChange, breach: Breach) -> str:
    entity = change.now.scene.entities.get(breach.key) or change.given.scene.entities[breach.key]
    return f"{entity.title}: " + breach.words + "."
