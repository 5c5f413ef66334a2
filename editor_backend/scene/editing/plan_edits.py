"""The ops that edit a floor plan, from their parameters to `building_rules.plan_ops`."""

from functools import partial

from editor_backend.contract import ops
from editor_backend.contract.base import Ref
from editor_backend.errors import Refusal
from editor_backend.scene.building.plane import Line, Point
from editor_backend.scene.building_rules import plan_ops
from editor_backend.scene.building_rules.rules import rearrange
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import Entity
from editor_backend.scene.refs import locate
from editor_backend.scene.schema.fields import FARTHEST
from editor_backend.scene.view import Target


def move_wall(draft: Draft, op: ops.MoveWall) -> list[Target]:
    wall = _entity(draft, op["entity"])
    rearrange(draft, partial(plan_ops.move_wall, entity=wall, by=point_of("by", op["by"])))
    return [draft.current(wall)]


def split_room(draft: Draft, op: ops.SplitRoom) -> list[Target]:
    room, name, thickness = _entity(draft, op["entity"]), op.get("name"), op.get("thickness")
    line = Line(point_of("start", op["start"]), point_of("end", op["end"]))
    made = rearrange(draft, lambda change: plan_ops.split_room(change, room, line, name, thickness))
    return [draft.scene.entities[made]]


def merge_rooms(draft: Draft, op: ops.MergeRooms) -> list[Target]:
    rooms = [_entity(draft, ref) for ref in op["entities"]]
    rearrange(draft, partial(plan_ops.merge_rooms, entities=rooms))
    return [draft.current(rooms[0])]


def point_of(name: str, numbers: list[float]) -> Point:
    if len(numbers) != 2 or not all(abs(number) <= FARTHEST for number in numbers):
        raise Refusal("invalid_op", f"{name} takes [x,z], in metres.")
    return numbers[0], numbers[1]


def _entity(draft: Draft, ref: Ref) -> Entity:
    if isinstance(target := locate(draft, ref), Entity) and not target.prefab:
        return target
    raise Refusal(
        "invalid_op",
        f"{target.title} comes from a prefab. Use this op in the prefab, detach the instance, "
        "or set its start, end or polygon.",
    )
