"""Exports a scene. The file is made from a snapshot, with no lock held."""

import os
from typing import TYPE_CHECKING

from editor_backend.api.baking import plan_bake
from editor_backend.contract.base import Json
from editor_backend.contract.exchange import Exported, ExportScene
from editor_backend.dispatch.call import PlansWrites, destructive, post
from editor_backend.dispatch.command import Command
from editor_backend.dispatch.expectations import check_expectations
from editor_backend.dispatch.planned_writes import PlannedWrites, exact_path
from editor_backend.errors import Refusal
from editor_backend.scene.refs import locate
from editor_backend.scene.view import Target
from editor_backend.store import atomic
from editor_backend.store.writer import NewContent
from editor_backend.workspace.references import with_bases
from editor_backend.workspace.subjects import find_subject

if TYPE_CHECKING:
    from editor_backend.geometry.index import Space
    from editor_backend.geometry.shapes import Shapes

# Plans and schedules are for people to read, so they may show a proposal. A game's model may not.
_PAPERS = (".svg", ".dxf", ".csv")


@post(
    "export-scene",
    Exported,
    destructive("With overwrite it replaces a file."),
    tool="export_scene",
    advice="Only a plan or a schedule can show a proposal.",
)
@PlansWrites
async def export_scene(command: Command, params: ExportScene) -> PlannedWrites:
    """Write the scene or one subtree, unsaved edits included: as .glb, for Pascal, as a Level's
    floor plan (.svg, .dxf) or as a schedule of rooms, doors and windows (.csv).
    """
    workspace = command.workspace
    is_paper = params.to.lower().endswith(_PAPERS)
    command.refuse_unless_writing(reads_proposal=is_paper)
    target = exact_path(workspace.disk.project, params.to)
    is_bake = target.kind == "prefab"
    if (exists := os.path.lexists(target.file)) and not (params.overwrite or is_bake):
        raise Refusal(
            "already_exists", f"{target.key} exists. Choose another path, or pass overwrite."
        )
    subject = await find_subject(workspace, params.scenePath, params.proposal)
    warnings: list[str] = []
    views = await with_bases(subject, warnings)
    revisions = [] if subject.revision is None else [subject.revision, subject.document.revision]
    check_expectations(command, subject.document.sha256, revisions)
    if is_bake:
        return await plan_bake(command, params, target, subject, views)

    def planned(content: bytes, fields: Json) -> PlannedWrites:
        fields |= {"path": target.key, "from": subject.document.path, "bytes": len(content)}
        fields["warnings"] = [*warnings, *fields.get("warnings", ())]
        over = atomic.read(target)[0] if exists else None
        return PlannedWrites(
            f"Export {target.key}",
            [] if content == over else [NewContent(target, content, over)],
            lambda trash: fields | {"trash": trash[0] if trash else None},
        )

    def only(shapes: "Shapes") -> Target | None:
        return None if params.only is None else locate(shapes.view, params.only)

    def model(scenes: list["Shapes"]) -> PlannedWrites:
        from editor_backend.exchange.export import export_file

        return planned(*export_file(target.key, scenes, only(scenes[0])))

    def paper(spaces: list["Space"]) -> PlannedWrites:
        from editor_backend.exchange.export_papers import export_paper

        shown = subject.proposal.name if subject.proposal else None
        return planned(*export_paper(target.key, spaces, only(spaces[0].shapes), shown))

    measurer = workspace.measurer
    return await (measurer.search(views, paper) if is_paper else measurer.aside(views, model))
