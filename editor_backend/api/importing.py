"""Imports a file. The plan is made with no lock held, and then written all or not at all."""

import asyncio
import os
import posixpath
from collections.abc import Callable
from typing import TYPE_CHECKING

from editor_backend.contract import exchange as x
from editor_backend.contract.base import Json
from editor_backend.dispatch.call import (
    PlansWrites,
    additive,
    destructive,
    post,
)
from editor_backend.dispatch.command import Command
from editor_backend.dispatch.expectations import check_expectations
from editor_backend.dispatch.planned_writes import PlannedWrites, exact_path, refuse_unless_listed
from editor_backend.errors import Refusal, brief
from editor_backend.store.files import RememberedFiles
from editor_backend.store.paths import ProjectPath
from editor_backend.store.writer import NewContent

if TYPE_CHECKING:
    from editor_backend.exchange.plan import Plan


@post(
    "import-asset",
    x.Imported,
    additive("It changes only the files that an earlier import of it made."),
    tool="import_asset",
    names_its_subject=True,
    advice="It writes files at once, even while you are in a proposal.",
)
@PlansWrites
async def import_asset(command: Command, params: x.ImportAsset) -> PlannedWrites:
    """Make a model into a prefab to instantiate, or give an image or .hdr a GUID. Importing again
    keeps GUIDs and edits. A Pascal file becomes a new scene.
    """
    return await _prepare(command, command.workspace.disk.project.resolve(params.path))


@post(
    "upload-asset",
    x.Imported,
    destructive("With overwrite it replaces a file."),
    tool="upload_asset",
    names_its_subject=True,
    takes_file=True,
)
@PlansWrites
async def upload_asset(command: Command, params: x.UploadAsset) -> PlannedWrites:
    """Store the body as a file in the project and import it. Parameters go in the query."""
    project, name, content = command.workspace.disk.project, params.name, command.content
    if name.startswith(".") or "/" in name or "\\" in name:
        raise Refusal(
            "invalid_request",
            f"name is {brief(name)}: give a plain file name, and its folder as folder.",
        )
    if not content:
        raise Refusal("invalid_request", "The body is empty. Send the file's bytes as the body.")
    folder = params.folder
    if folder is None and name.lower().endswith(".json"):
        folder = ""
    elif folder is None:
        folder = "assets/" if os.path.isdir(project.root / "assets") else ""
        folder += "models" if name.lower().endswith((".glb", ".gltf")) else "textures"
    path = exact_path(project, posixpath.join(folder, name))

    def add_to(plan: "Plan") -> None:
        if plan.exists(path.key) and plan.read(path.key) != content and not params.overwrite:
            raise Refusal(
                "already_exists",
                f"{path.key} exists, with other content. Give another name, or pass overwrite "
                "to import this as its new version.",
                path=path.key,
            )
        plan.put(path.key, content)

    return await _prepare(command, path, add_to)


async def _prepare(
    command: Command, path: ProjectPath, add_to: Callable[["Plan"], None] = lambda plan: None
) -> PlannedWrites:
    workspace, project = command.workspace, command.workspace.disk.project
    command.refuse_unless_writing()
    refuse_unless_listed(path)
    check_expectations(command, lambda: None, [workspace.session.revision])
    await workspace.disk.catalog.rescan()
    library, files = workspace.libraries.contents().library, RememberedFiles(project)

    def work() -> PlannedWrites:
        from editor_backend.exchange.asset_import import import_file
        from editor_backend.exchange.plan import Plan

        plan = Plan(library, files)
        add_to(plan)
        given = list(plan.listed)
        fields: Json = {"path": path.key, **import_file(path.key, plan)}
        fields |= {"files": list(dict.fromkeys(given + fields["files"])), "written": [*plan.writes]}
        writes = [
            NewContent(exact_path(project, key), content, files.seen.get(key))
            for key, content in plan.writes.items()
        ]
        return PlannedWrites(f"Import {path.key}", writes, lambda trash: fields | {"trash": trash})

    return await asyncio.to_thread(work)
