"""Imports a file or a folder. It is planned with no lock held, then written all or not at all."""

import asyncio
import os
import posixpath
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from editor_backend.api.moving import check_moves, follow_moves
from editor_backend.contract import exchange as x
from editor_backend.contract.base import Json
from editor_backend.dispatch.call import PlansWrites, additive, destructive, post
from editor_backend.dispatch.command import Command
from editor_backend.dispatch.expectations import check_expectations
from editor_backend.dispatch.planned_writes import PlannedWrites, exact_path, refuse_unless_listed
from editor_backend.errors import Refusal, brief, coded
from editor_backend.exchange.names import fetchable_name
from editor_backend.gltf.links import MODELS
from editor_backend.scene.library import Library
from editor_backend.store.catalog import files_below, is_skipped
from editor_backend.store.files import RememberedFiles
from editor_backend.store.writer import NewContent
from editor_backend.workspace.scene_choice import version_for_new_scene

if TYPE_CHECKING:
    from editor_backend.exchange.plan import ImportPlan

_MAX_TRASH_LISTED = 20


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
    """Make a model, or all in a folder, into prefabs, or give an image or .hdr a GUID. Importing
    again keeps GUIDs and edits. A Pascal file becomes a new scene.
    """
    path = command.workspace.disk.project.resolve(params.path)
    is_folder = os.path.isdir(path.file)
    refuse_unless_listed(path._replace(key=f"{path.key}/") if is_folder else path)

    def add_to(plan: "ImportPlan") -> Json:
        from editor_backend.exchange.folder_import import import_folder

        if not is_folder:
            return _import_file(path.key, plan)
        return {"path": path.key, **import_folder(path.key, files_below(path), plan)}

    return await _prepare(command, params, path.key, add_to)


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
    """Store the body as a file (a .zip as a folder) and import it. Parameters go in the query."""
    project, name, content = command.workspace.disk.project, params.name, command.content
    if name.startswith(".") or "/" in name or "\\" in name:
        raise Refusal(
            "invalid_request",
            coded(
                "odd_file_name",
                f"name is {brief(name)}: give a plain file name, and its folder as folder.",
                name=name,
            ),
        )
    if not content:
        raise Refusal(
            "invalid_request",
            coded("empty_file", "The body is empty. Send the file's bytes as the body."),
        )

    def store(plan: "ImportPlan", spelling: str, data: bytes) -> str:
        given = exact_path(project, spelling)
        refuse_unless_listed(path := exact_path(project, plan.spelled(given.key)))
        if plan.exists(path.key) and plan.read(path.key) != data and not params.overwrite:
            raise Refusal(
                "already_exists",
                coded(
                    "file_exists",
                    f"{path.key} exists, with other content. Give another name, or pass overwrite "
                    "to import this as its new version.",
                    path=path.key,
                ),
                path=path.key,
            )
        plan.put(path.key, data)
        return path.key

    def add_file(plan: "ImportPlan") -> Json:
        path = store(plan, posixpath.join(_folder_for([name], params, plan), name), content)
        fields = _import_file(path, plan)
        return fields | {"files": list(dict.fromkeys([path, *fields["files"]]))}

    def add_archive(plan: "ImportPlan") -> Json:
        from editor_backend.exchange.archives import import_unpacked, unpack

        unpacked = unpack(name, content, is_skipped)
        files, stem = unpacked.files, fetchable_name(posixpath.splitext(name)[0])
        given = posixpath.join(_folder_for(files, params, plan), stem)
        folder = plan.spelled(project.resolve(given).key)
        paths = [store(plan, f"{folder}/{path}", files[path]) for path in sorted(files)]
        return {"path": folder, **import_unpacked(folder, paths, unpacked, plan)}

    is_archive = name.lower().endswith(".zip")
    return await _prepare(command, params, name, add_archive if is_archive else add_file)


def _folder_for(names: Iterable[str], params: x.UploadAsset, plan: "ImportPlan") -> str:
    if params.folder is not None:
        return params.folder
    names = [name.lower() for name in names]
    if any(name.endswith(".json") for name in names):
        return ""
    inside = "assets/" if plan.has_folder("assets") else ""
    return inside + ("models" if any(name.endswith(MODELS) for name in names) else "textures")


def _import_file(path: str, plan: "ImportPlan") -> Json:
    from editor_backend.exchange import asset_import

    return {"path": path, **asset_import.import_file(path, plan), "written": [*plan.writes]}


async def _prepare(
    command: Command, params: x.Importing, name: str, add_to: Callable[["ImportPlan"], Json]
) -> PlannedWrites:
    """`add_to` puts the import into a plan, and returns the reply's fields."""
    workspace = command.workspace
    command.refuse_unless_writing()
    check_expectations(command, lambda: None, [workspace.session.revision])
    may_make_a_scene = name.lower().endswith((".json", ".zip"))
    version = await version_for_new_scene(workspace.disk) if may_make_a_scene else None

    def add_as_asked(plan: "ImportPlan") -> Json:
        plan.scene_version, plan.colliders = version or plan.scene_version, params.colliders
        return add_to(plan)

    return await plan_import(command, "Import", add_as_asked, _with_trash)


async def plan_import(
    command: Command,
    verb: str,
    add_to: Callable[["ImportPlan"], Json],
    with_trash: Callable[[Json, list[str]], Json],
) -> PlannedWrites:
    """Runs `add_to` in a thread. `with_trash` completes the fields that it returns."""
    workspace, disk, loop = command.workspace, command.workspace.disk, asyncio.get_running_loop()

    async def current_library() -> Library:
        await disk.catalog.rescan()
        return workspace.libraries.contents().library

    def library() -> Library:
        return asyncio.run_coroutine_threadsafe(current_library(), loop).result()

    def work() -> PlannedWrites:
        from editor_backend.exchange.plan import ImportPlan

        files = RememberedFiles(disk.project)
        plan = ImportPlan(library, files, disk.catalog.made)
        fields = add_to(plan)
        # A file that gets a new name is written under its old one first.
        stored = {plan.renamed_from.get(key, key): new for key, new in plan.writes.items()}
        writes = [
            NewContent(exact_path(disk.project, key), content, files.seen.get(key))
            for key, content in stored.items()
        ]
        resolve = disk.project.resolve
        moves = {resolve(old): resolve(new) for new, old in plan.renamed_from.items()}
        return PlannedWrites(
            f"{verb} {fields['path']}",
            writes,
            lambda trash: with_trash(fields, trash),
            moves,
            lambda: follow_moves(command, moves),
            needs=[resolve(key) for key in plan.borrowed] if writes else (),
        )

    planned = await asyncio.to_thread(work)
    await check_moves(command, planned.moves)
    return planned


def _with_trash(fields: Json, trash: list[str]) -> Json:
    """A folder's reply stays short."""
    if fields["type"] != "folder" or len(trash) <= _MAX_TRASH_LISTED:
        return fields | {"trash": trash}
    note = f"Of {len(trash):,} replaced files in the trash, {_MAX_TRASH_LISTED} are listed."
    return fields | {"trash": trash[:_MAX_TRASH_LISTED], "warnings": [*fields["warnings"], note]}
