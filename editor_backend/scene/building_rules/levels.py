"""Keeps a building's Levels stacked, and its stairs as high as the storeys that they climb."""

from itertools import pairwise

from editor_backend.contract.base import Json
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements.areas import top_of_level
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import ALONE, NEAR, SLACK
from editor_backend.scene.building_rules.change import BuildingChange, Versions, rounded
from editor_backend.scene.building_rules.level_index import level_index_of
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import Entity
from editor_backend.scene.transforms import pose_of, tidy


def on_top_of(draft: Draft, building: Entity | None, without: int | None = None) -> Json:
    """The traits of one more Level."""
    number, floor = level_index_of(draft).highest(building, without)
    return {"Level": {"level": number + 1}, "Transform": {"y": tidy(floor)} if floor else {}}


def move_to_top(draft: Draft, level: Element) -> None:
    traits = on_top_of(draft, draft.scene.parent_of(level.entity), level.key)
    entity = draft.set_trait(level.entity, "Level", traits["Level"])
    draft.set_trait(entity, "Transform", {"y": 0} | traits["Transform"])


def stack_levels(change: BuildingChange) -> None:
    for building in _changed_buildings(change):
        _restack(change, building)


def _changed_buildings(change: BuildingChange) -> list[int]:
    changed = [one for one in change.changed("Level", "height") if not _is_new_top(change, one)]
    return sorted({level.level for both in changed for level in both if level} - {ALONE})


def _is_new_top(change: BuildingChange, level: Versions) -> bool:
    """Whether it is a new Level right on top, which needs no sorting of a tall stack."""
    if level.old or not level.new or change.merging:
        return False
    view = change.given.view
    building = view.scene.parent_of(level.new.entity)
    number, top = level_index_of(view).highest(building, level.new.key)
    return number >= 0 and top > 0 and abs(top - level.new.frame.floor) < NEAR


def _restack(change: BuildingChange, building: int) -> None:
    before, order = change.then.index.stack(building), change.now.index.stack(building)
    # A gap that a file has is kept.
    gaps = {b.key: b.frame.floor - top_of_level(a) for a, b in pairwise(before)}
    misses = (b.frame.floor - top_of_level(a) - gaps.get(b.key, 0) for a, b in pairwise(order))
    is_stacked = all(abs(miss) < NEAR for miss in misses)
    if not order or any(map(change.is_their_fault, order)):
        return
    if change.merging and not is_stacked:
        order = _merged_order(before, order)
    was_below = {b.key: a.key for a, b in pairwise(before)}
    lowest = order[0]
    if lowest.key in was_below and not change.has_set(lowest) and before[0].frame.floor > -NEAR:
        _set_floor(change, lowest, before[0].frame.floor)  # what it stood on is gone
    for under, level in pairwise(order):
        below = change.current(under) or under
        room = level.frame.floor - gaps.get(level.key, 0) - below.frame.floor
        if abs(room - (top_of_level(below) - below.frame.floor)) < NEAR:
            continue
        if room > NEAR and _changes_height(change, under, level, under is lowest, was_below):
            change.set(below, {"height": rounded(room / below.frame.stretch)})
        else:
            _set_floor(change, level, top_of_level(below) + gaps.get(level.key, 0))


def _changes_height(
    change: BuildingChange,
    below: Element,
    level: Element,
    is_lowest: bool,
    was_below: dict[int, int],
) -> bool:
    """Whether the lower Level gets another height, so that the upper can stay where it was put."""
    if change.has_set(below, "height"):
        return is_lowest and not change.then.element(below.key, "Level")  # a new basement
    if not change.then.element(level.key, "Level"):
        return not change.merging
    return change.has_set(level) and was_below.get(level.key) == below.key


def _merged_order(before: list[Element], stack: list[Element]) -> list[Element]:
    """The order of merged Levels. Old ones keep theirs, and new ones go in by their numbers.

    Their floors can't decide it, since those come from two versions.
    """
    places = {level.key: at for at, level in enumerate(before)}
    order = sorted((level for level in stack if level.key in places), key=lambda e: places[e.key])
    for new in (level for level in stack if level.key not in places):
        lower = (at for at, other in enumerate(order, 1) if other["level"] <= new["level"])
        order.insert(max(lower, default=0), new)
    return order


def _set_floor(change: BuildingChange, level: Element, y: float) -> None:
    change.set(level, {"y": rounded(y)}, "Transform")


def follow_storeys(change: BuildingChange) -> None:
    """Stairs that reached the next Level still do, and what hangs from a ceiling moves with it."""
    for building in _changed_buildings(change):
        rises = _rises(change.then.index.stack(building))
        for key, rise in _rises(change.now.index.stack(building)).items():
            if abs(rise - rises.get(key, rise)) > NEAR:
                for stair in change.now.on_level(key, "Stair"):
                    if change.has_overlooked(stair, "height"):
                        _refit_stair(change, stair, rises[key], rise)
    for old, new in list(change.changed("Stair")):
        if new and not old and change.as_made:
            was, now = (_rise_from(around, new.level) for around in (change.as_made, change.now))
            if was and now and abs(now - was) > NEAR:
                _refit_stair(change, new, was, now)
    for old, new in change.changed("Level", "height"):
        if old and new and old["height"] != new["height"]:
            _lift_hung(change, new, new["height"] - old["height"])


def _rises(stack: list[Element]) -> dict[int, float]:
    """The height from each floor to the next, in the lower Level's own space."""
    tops = [*(level.frame.floor for level in stack[1:]), *map(top_of_level, stack[-1:])]
    return {e.key: e.frame.inverse().height(top) for e, top in zip(stack, tops, strict=True)}


def _rise_from(around: Neighbourhood, key: int) -> float | None:
    level = around.element(key, "Level")
    return _rises(around.beside(level)).get(key) if level else None


def _refit_stair(change: BuildingChange, stair: Element, was: float, rise: float) -> None:
    """Gives a stair the storey's new rise, if its own height was the old one."""
    if "height" in stair.values:
        height = stair.frame.inverse().height(rise)
        if abs(stair.frame.height(stair["height"]) - was) < SLACK and height > 0:
            change.set(stair, {"height": rounded(height)})


def _lift_hung(change: BuildingChange, level: Element, rise: float) -> None:
    """Lifts the children of each ceiling that is at the top of the Level."""
    draft, earlier = change.draft, change.then.scene.entities
    for ceiling in change.now.on_level(level.key, "Ceiling"):
        if "height" in ceiling.values:
            continue
        for hung in draft.scene.ordered(draft.scene.child_keys(ceiling.entity)):
            y, old = pose_of(draft.traits(hung))["y"], earlier.get(hung.key)
            is_unseen = not change.merging or change.merging.is_unseen(hung.key)
            if old and is_unseen and pose_of(change.then.view.traits(old))["y"] == y:
                draft.set_trait(hung, "Transform", {"y": rounded(y + rise)})
