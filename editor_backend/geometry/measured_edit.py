"""An edit that was worked out from shapes, and the ops that such edits are made of."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from editor_backend.contract.base import Json
from editor_backend.scene import poses
from editor_backend.scene.refs import lasting_ref, locate
from editor_backend.scene.transforms import Matrix, pose_of, tidy
from editor_backend.scene.view import Target, View, identity


@dataclass
class MeasuredEdit:
    """`fields` go into the reply. With `names_created`, so does the entity that it makes."""

    ops: list[Json]
    label: str
    fields: Json = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    names_created: bool = False


def ref_of(target: Target | None) -> Json | None:
    return lasting_ref(target) if target else None


def described(targets: list[Target]) -> str:
    return targets[0].name if len(targets) == 1 else f"{len(targets):,} entities"


def outermost(view: View, refs: Iterable[Any]) -> list[Target]:
    """What the references name, less what is below another of them and so moves with that."""
    chosen = {identity(target): target for target in (locate(view, ref) for ref in refs)}
    return [
        target
        for target in chosen.values()
        if chosen.keys().isdisjoint(map(identity, view.lineage(view.parent(target))))
    ]


def parent_or_root(view: View, parent: Target | None) -> Target | None:
    """In a prefab, what is given no parent goes under the root."""
    root = view.scene.header.get("rootLocalId")
    return parent or (view.scene.linked(root) if type(root) is int else None)


def rounded(pose: dict[str, float]) -> Json:
    return {name: tidy(round(value, 9)) for name, value in pose.items()}


def set_trait(target: Target, trait: str, fields: Json) -> Json:
    return {"op": "setTrait", "entity": ref_of(target), "trait": trait, "fields": fields}


def shift_op(view: View, target: Target, axis: int, by: float) -> Json:
    """Moves it along one of the world's axes."""
    fields = rounded({"xyz"[axis]: view.world(target)[4 * axis + 3] + by})
    return set_trait(target, "Transform", fields) | {"space": "world"}


def pose_ops(view: View, target: Target, world: Matrix) -> list[Json]:
    """What gives it that world matrix, which is nothing if it has it already."""
    now = pose_of(view.traits(target))
    pose = poses.local_at(view.world(view.parent(target)), now, world)
    changed = rounded(poses.changed_fields(now, pose))
    return [set_trait(target, "Transform", changed)] if changed else []
