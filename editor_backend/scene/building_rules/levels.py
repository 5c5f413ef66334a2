"""Keeps a building's Levels stacked."""

from editor_backend.contract.base import Json
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import NEAR
from editor_backend.scene.building_rules.level_index import rankings_of
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import Entity
from editor_backend.scene.transforms import pose_of, tidy


def _levels_under(around: Neighbourhood, building: Entity | None) -> list[Element]:
    scene = around.scene
    keys = scene.child_keys(building) if building else scene.with_trait("Level")
    levels = (around.element(key, "Level") for key in keys)
    return [level for level in levels if level and scene.parent_of(level.entity) is building]


def on_top_of(draft: Draft, building: Entity | None, without: int | None = None) -> Json:
    """The traits of one more Level."""
    number, floor = rankings_of(draft).summit(building, without)
    return {"Level": {"level": number + 1}, "Transform": {"y": tidy(floor)} if floor else {}}


def move_to_top(draft: Draft, level: Element) -> None:
    traits = on_top_of(draft, draft.scene.parent_of(level.entity), level.key)
    entity = draft.set_trait(level.entity, "Level", traits["Level"])
    draft.set_trait(entity, "Transform", {"y": 0} | traits["Transform"])


def restack(draft: Draft, around: Neighbourhood, level: Element, old_height: float) -> None:
    """After its height changed. What hangs from its ceilings moves too."""
    floor, was, top = (level.in_parent((0, y, 0))[1] for y in (0, old_height, level["height"]))
    for other in _levels_under(around, draft.scene.parent_of(level.entity)):
        y = other.pose[7]
        if other.key != level.key and y >= was - NEAR and y > floor:
            draft.set_trait(other.entity, "Transform", {"y": tidy(y + top - was)})
    for key in list(around.index.on_level(level.key, "Ceiling")):
        if (ceiling := around.element(key, "Ceiling")) and "height" not in ceiling.values:
            rise = level["height"] - old_height
            for hung in draft.scene.ordered(draft.scene.child_keys(ceiling.entity)):
                y = pose_of(draft.traits(hung))["y"]
                draft.set_trait(hung, "Transform", {"y": tidy(y + rise)})
