"""The ops that edit a floor plan, from their parameters to `building_rules.plan_ops`."""

from collections.abc import Callable

from editor_backend.contract import ops
from editor_backend.errors import Refusal
from editor_backend.scene.building.plane import Line, Point
from editor_backend.scene.building_rules import plan_ops
from editor_backend.scene.building_rules.change import BuildingChange
from editor_backend.scene.building_rules.rules import keeping_laws, rearrange
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing.member_laws import Interior
from editor_backend.scene.entity import Entity
from editor_backend.scene.refs import locate
from editor_backend.scene.schema.fields import FARTHEST
from editor_backend.scene.transforms import relative_to
from editor_backend.scene.view import MemberOf, Target

# Given the entities that an op names, it returns the key of the one that the reply is about.
PlanEdit = Callable[[BuildingChange, list[Entity]], int]


def move_wall(draft: Draft, op: ops.MoveWall) -> list[Target]:
    wall, by = locate(draft, op["entity"]), point_of("by", op["by"])
    if instance := _instance_of(wall):
        by = _shift_inside(draft, instance, wall, by)
    return _perform(draft, [wall], lambda change, walls: plan_ops.move_wall(change, walls[0], by))


def split_room(draft: Draft, op: ops.SplitRoom) -> list[Target]:
    name, thickness = op.get("name"), op.get("thickness")
    line = Line(point_of("start", op["start"]), point_of("end", op["end"]))
    return _perform(
        draft,
        [locate(draft, op["entity"])],
        lambda change, rooms: plan_ops.split_room(change, rooms[0], line, name, thickness),
    )


def merge_rooms(draft: Draft, op: ops.MergeRooms) -> list[Target]:
    return _perform(draft, [locate(draft, ref) for ref in op["entities"]], plan_ops.merge_rooms)


def point_of(name: str, numbers: list[float]) -> Point:
    if len(numbers) != 2 or not all(abs(number) <= FARTHEST for number in numbers):
        raise Refusal("invalid_op", f"{name} takes [x,z], in metres.")
    return numbers[0], numbers[1]


def _perform(draft: Draft, targets: list[Target], edit: PlanEdit) -> list[Target]:
    instance = next(filter(None, map(_instance_of, targets)), None)
    if not instance:
        entities = [draft.scene.entities[target.key] for target in targets]
        return [draft.scene.entities[rearrange(draft, lambda change: edit(change, entities))]]
    if outsider := next((target for target in targets if target.key != instance.key), None):
        raise Refusal(
            "invalid_op",
            f"{outsider.title} is not in {instance.title}, whose walls meet none outside it. "
            "Detach that instance first.",
        )
    interior = Interior(draft, instance)
    inside = Draft(interior.scene, draft.library, draft.new_guid)
    entities = list(map(interior.entity_for, targets))
    with inside.scene.transaction() as inverse, keeping_laws(inside):
        key = rearrange(inside, lambda change: edit(change, entities))
    interior.write_back(inverse)
    return [interior.target_for(inside.scene.entities[key].guid)]


def _instance_of(target: Target) -> Entity | None:
    if isinstance(target, MemberOf):
        return target.instance
    return target if target.prefab else None


def _shift_inside(draft: Draft, instance: Entity, wall: Target, by: Point) -> Point:
    """`by` is in the space of the wall's Level. If that is outside, it goes to the instance's."""
    above = draft.lineage(draft.parent(wall))
    level = next((one for one in above if "Level" in draft.traits(one)), None)
    if level and level.key == instance.key:
        return by
    m = relative_to(draft.world(instance), draft.world(level))
    return m[0] * by[0] + m[2] * by[1], m[8] * by[0] + m[10] * by[1]
