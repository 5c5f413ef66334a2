"""Bakes a scene's buildings, which is what an export to a `.prefab.json` means."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from editor_backend.api.importing import plan_import
from editor_backend.contract.base import Json
from editor_backend.contract.exchange import ExportScene
from editor_backend.dispatch.command import Command
from editor_backend.dispatch.planned_writes import PlannedWrites, refuse_unless_listed
from editor_backend.errors import Refusal
from editor_backend.scene.stand_ins import is_stand_in
from editor_backend.scene.view import View
from editor_backend.store.paths import ProjectPath
from editor_backend.workspace.subjects import Subject

if TYPE_CHECKING:
    from editor_backend.exchange.plan import ImportPlan


async def plan_bake(
    command: Command, params: ExportScene, to: ProjectPath, subject: Subject, views: Sequence[View]
) -> PlannedWrites:
    """`views` are the scene and then its base scenes."""
    if params.only is not None:
        raise Refusal(
            "invalid_request",
            "A bake has all of a scene's buildings. For one part, export a .glb and import that.",
        )
    refuse_unless_listed(to)
    shapes = await command.workspace.measurer.aside(views[:1], lambda scenes: scenes[0])

    def add_to(plan: "ImportPlan") -> Json:
        from editor_backend.exchange.bake import bake

        fields = bake(subject.document.name, shapes, to.key, plan, overwrite=params.overwrite)
        if views[1:]:
            fields["warnings"].append("The base scene is left out. Bake it by itself.")
        view, scene = shapes.view, shapes.view.scene
        instances = scene.ordered(scene.by_prefab[plan.json(fields["path"])["id"]])
        placed = (e.guid for e in instances if is_stand_in(scene, e, view.traits(e)))
        return fields | {"from": subject.document.path, "instance": next(placed, None)}

    def with_trash(fields: Json, trash: list[str]) -> Json:
        return fields | {"trash": trash[0] if trash else None}

    return await plan_import(command, "Bake", add_to, with_trash)
