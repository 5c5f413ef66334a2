"""Aligns, groups and ungroups entities, by their bounds."""

from uuid import uuid4

from editor_backend.contract import space as s
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.geometry.bounds import Bounds, Box, centre_of, enclose
from editor_backend.geometry.measured_edit import (
    MeasuredEdit,
    described,
    outermost,
    ref_of,
    rounded,
    shift_op,
)
from editor_backend.geometry.shapes import Shapes
from editor_backend.jsontext.values import dig, is_number
from editor_backend.scene.entity import ATTRIBUTES, Entity
from editor_backend.scene.refs import locate_entity
from editor_backend.scene.transforms import relative_to, translation
from editor_backend.scene.view import Target, View


def boxes_of(shapes: Shapes, targets: list[Target]) -> list[Box]:
    """What shows nothing counts as the point where it is."""
    bounds = Bounds(shapes)
    return [bounds.of(target) or shapes.view.world(target)[3::4] * 2 for target in targets]


def is_group(view: View, entity: Entity) -> bool:
    """Whether it has children, and is nothing itself."""
    is_bare = view.traits(entity).keys() <= {"Transform", ATTRIBUTES} and not entity.prefab
    return is_bare and any(True for _ in view.scene.child_keys(entity))


def align(params: s.AlignEntities, shapes: Shapes) -> MeasuredEdit:
    targets, axis = outermost(shapes.view, params.guids), "xyz".index(params.axis)

    def side_of(box: Box) -> float:
        return {"min": box[axis], "centre": centre_of(box)[axis], "max": box[axis + 3]}[params.side]

    boxes = boxes_of(shapes, targets)
    line = side_of(enclose(boxes) or boxes[0])
    ops = [
        shift_op(shapes.view, target, axis, by)
        for target, box in zip(targets, boxes, strict=True)
        if abs(by := line - side_of(box)) > 1e-9
    ]
    return MeasuredEdit(ops, f"Align {described(targets)}", {"changed": len(ops)})


def _reparent_op(target: Target, parent: Json | None) -> Json:
    return {"op": "reparentEntity", "entity": ref_of(target), "parent": parent}


def _common_parent(view: View, targets: list[Target]) -> Entity | None:
    def above(target: Target) -> list[Entity]:
        return [one for one in view.lineage(view.parent(target)) if isinstance(one, Entity)]

    shared = set.intersection(*({entity.key for entity in above(one)} for one in targets))
    return next((entity for entity in above(targets[0]) if entity.key in shared), None)


def group(params: s.GroupEntities, shapes: Shapes) -> MeasuredEdit:
    view = shapes.view
    targets = outermost(view, params.guids)
    parent, boxes = _common_parent(view, targets), boxes_of(shapes, targets)
    centre = centre_of(enclose(boxes) or boxes[0])
    pivot = relative_to(view.world(parent), translation(centre))[3::4]
    # The later ops need a name for what the first one makes.
    attributes: Json = {"guid": str(uuid4())}
    if is_number(order := dig(view.traits(targets[0]), (ATTRIBUTES, "sortOrder"))) and order:
        attributes["sortOrder"] = order
    traits = {"Transform": rounded(dict(zip("xyz", pivot, strict=True))), ATTRIBUTES: attributes}
    ops = [{"op": "addEntity", "name": params.name, "traits": traits, "parent": ref_of(parent)}]
    ops += (_reparent_op(target, {"guid": attributes["guid"]}) for target in targets)
    return MeasuredEdit(ops, f"Group {described(targets)}", names_created=True)


def ungroup(params: s.UngroupEntities, shapes: Shapes) -> MeasuredEdit:
    view = shapes.view
    groups = {group.key: group for group in (locate_entity(view, ref) for ref in params.guids)}
    moves = []
    for group in groups.values():
        if not is_group(view, group):
            raise Refusal(
                "invalid_op",
                f"{group.title} is no group: that has children, and no traits of its own.",
            )
        parent = next((one for one in view.scene.ancestors(group) if one.key not in groups), None)
        freed = (child for child in view.children(group) if child.key not in groups)
        moves += [_reparent_op(child, ref_of(parent)) for child in freed]
    tops = outermost(view, map(ref_of, groups.values()))
    removals = [{"op": "removeEntity", "entity": ref_of(group)} for group in tops]
    label = f"Ungroup {described(list(groups.values()))}"
    return MeasuredEdit(moves + removals, label, {"changed": len(moves)})
