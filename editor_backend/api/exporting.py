"""Exports a scene. The file is made from a snapshot, with no lock held."""

import os
from typing import TYPE_CHECKING

from editor_backend.contract.exchange import Exported, ExportScene
from editor_backend.dispatch.call import (
    PlansWrites,
    destructive,
    post,
)
from editor_backend.dispatch.command import Command
from editor_backend.dispatch.expectations import check_expectations
from editor_backend.dispatch.planned_writes import PlannedWrites, exact_path
from editor_backend.errors import Refusal
from editor_backend.scene.refs import locate
from editor_backend.store import atomic
from editor_backend.store.writer import NewContent
from editor_backend.workspace.references import with_bases
from editor_backend.workspace.subjects import find_subject

if TYPE_CHECKING:
    from editor_backend.geometry.shapes import Shapes


@post(
    "export-scene",
    Exported,
    destructive("With overwrite it replaces a file."),
    tool="export_scene",
    advice="A proposal must be accepted first.",
)
@PlansWrites
async def export_scene(command: Command, params: ExportScene) -> PlannedWrites:
    """Write the scene or one subtree as .glb or for Pascal, unsaved edits included."""
    workspace = command.workspace
    command.refuse_unless_writing()
    target = exact_path(workspace.disk.project, params.to)
    if (exists := os.path.lexists(target.file)) and not params.overwrite:
        raise Refusal(
            "already_exists", f"{target.key} exists. Choose another path, or pass overwrite."
        )
    subject = await find_subject(workspace, params.scenePath)
    warnings: list[str] = []
    views = await with_bases(subject, warnings)
    revisions = [] if subject.revision is None else [subject.revision, subject.document.revision]
    check_expectations(command, subject.document.sha256, revisions)

    def work(scenes: list["Shapes"]) -> PlannedWrites:
        from editor_backend.exchange.export import export_file

        only = None if params.only is None else locate(scenes[0].view, params.only)
        content, fields = export_file(target.key, scenes, only)
        fields |= {"path": target.key, "from": subject.document.path, "bytes": len(content)}
        fields["warnings"] = [*warnings, *fields.get("warnings", ())]
        over = atomic.read(target)[0] if exists else None
        return PlannedWrites(
            f"Export {target.key}",
            [] if content == over else [NewContent(target, content, over)],
            lambda trash: fields | {"trash": trash[0] if trash else None},
        )

    return await workspace.measurer.aside(views, work)
