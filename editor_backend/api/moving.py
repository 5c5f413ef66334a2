"""Moves a file, a whole model or a folder. Either all of it moves, or nothing does."""

import asyncio
import contextlib
import os
import posixpath
from collections.abc import Mapping
from typing import TYPE_CHECKING

from editor_backend.api.files import (
    drop_unsaved,
    listed_files,
    named_file,
    path_taken,
    refuse_if_unsaved,
)
from editor_backend.api.renaming import rename_content, users_of_root_name
from editor_backend.api.save_all import refuse_if_in_use, vacate
from editor_backend.contract.exchange import FilesChanged
from editor_backend.contract.params import MoveFile
from editor_backend.dispatch.call import OnFiles, destructive, post
from editor_backend.dispatch.command import Command, HandlerResult, LogReplyBeforeRename
from editor_backend.dispatch.planned_writes import refuse_unless_listed
from editor_backend.errors import Refusal, brief
from editor_backend.exchange.names import url_fault
from editor_backend.exchange.records import PLAIN_COPY
from editor_backend.store import atomic
from editor_backend.store.files import RememberedFiles
from editor_backend.store.paths import SUFFIXES, Project, ProjectPath, windows_warnings
from editor_backend.store.writer import NewContent
from editor_backend.workspace.model_files import (
    ModelFiles,
    files_to_move,
    read_models,
    remove_empty_folders,
    with_sidecars,
)
from editor_backend.workspace.renames import follow_move, made_by_us
from editor_backend.workspace.saving import SaveResult
from editor_backend.workspace.usages import read_usages

if TYPE_CHECKING:
    from editor_backend.exchange.plan import ImportPlan

Moves = Mapping[ProjectPath, ProjectPath]


@post(
    "move-file",
    FilesChanged,
    destructive("The old path stops existing."),
    tool="move_file",
    names_its_subject=True,
)
@OnFiles
async def move_file(command: Command, params: MoveFile) -> HandlerResult:
    """Move or rename a file, a whole model or a folder. References are GUIDs, so they hold."""
    disk = command.workspace.disk
    source = await named_file(command, params.origin)
    target = disk.project.respelled(source, params.to) or _target(disk.project, source, params.to)
    is_folder = source.file.is_dir()
    moves, writes = await _plan_move(command, source, target, params.name)
    target = moves.get(source, target)
    await check_moves(command, moves)
    command.scene_path = target.key if target.kind == "scene" else None
    command.warnings += windows_warnings(target.key)
    fields = {"path": target.key, "from": source.key, "to": target.key}
    fields |= listed_files([path.key for path in moves.values()])
    try:
        await disk.writer.write_all(writes, LogReplyBeforeRename(command, fields), moves)
    except atomic.FileChanged:
        raise path_taken(target) from None
    command.note_write(target.key, f"Move {source.key} to {target.key}")
    await follow_moves(command, moves)
    await disk.catalog.refresh(write.path.key for write in writes)
    if is_folder:
        with contextlib.suppress(OSError):
            await asyncio.to_thread(remove_empty_folders, source)
    return HandlerResult(fields, save_result=SaveResult())


def _target(project: Project, source: ProjectPath, spelling: str) -> ProjectPath:
    """Where the file or folder goes. Refuses a place where references wouldn't find it."""
    target = project.resolve(spelling, source.kind) if source.kind else project.resolve(spelling)
    if source.file.is_dir():
        if os.path.lexists(target.file):
            raise path_taken(target)
        if target.file.is_relative_to(source.file):
            raise Refusal("invalid_request", f"{source.key} can't be moved into itself.")
    elif not source.kind and target.file.suffix.lower() != source.file.suffix.lower():
        raise Refusal("wrong_kind", f"{target.key} must end in {source.file.suffix} too.")
    refuse_unless_listed(target._replace(key=f"{target.key}/") if source.file.is_dir() else target)
    return target


async def _plan_move(
    command: Command, source: ProjectPath, target: ProjectPath, name: str | None
) -> tuple[Moves, list[NewContent]]:
    """All that moves along, and the files to write so that every model stays whole."""
    if source.kind == "scene":
        return {source: target}, []
    workspace, catalog = command.workspace, command.workspace.disk.catalog
    await catalog.rescan()
    project, model = catalog.project, (await read_models(catalog)).get(source.key)
    if (model or not source.kind) and (fault := url_fault(target.key)):
        message = f"The engine couldn't fetch {target.key}, because of the {brief(fault)}."
        raise Refusal("invalid_request", f"{message} Choose another path.")
    unshared = set[str]()
    if model:
        unshared = (await read_usages(workspace)).unshared(model.all, {*model.names, *model.meshes})
    uris, library = await catalog.model_uris(), workspace.libraries.contents().library
    sidecars = [(key, listing.data or {}) for key, listing in catalog.of_kind("meta")]
    named = project.resolve((model and model.prefab) or source.key)
    root_name_users = await users_of_root_name(workspace, named) if name else []

    def work() -> tuple[Moves, list[NewContent]]:
        from editor_backend.exchange.model_moves import keep_links, keep_records
        from editor_backend.exchange.plan import ImportPlan

        files = RememberedFiles(project)
        plan = ImportPlan(lambda: library, files, catalog.made)
        if model:
            keys = _model_moves(plan, model, source.key, target.key, unshared)
        elif source.file.is_dir():
            keys = {key: target.key + key.removeprefix(source.key) for key in files_to_move(source)}
        else:
            keys = {source.key: target.key}
        keys = {old: new for old, new in keys.items() if old != new or old == source.key}
        keep_links(plan, keys, uris, unshared)
        keep_records(plan, keys, sidecars)
        if name:
            command.warnings += rename_content(plan, named, name, root_name_users)
        moves = {}
        for old, new in keys.items():
            for key in with_sidecars(project, old):
                path, to = project.resolve(key), new + key.removeprefix(old)
                moves[path] = project.respelled(path, to) or project.resolve(to)
        new_files = plan.writes.items()
        return moves, [
            NewContent(project.resolve(k), new, files.seen.get(k)) for k, new in new_files
        ]

    return await asyncio.to_thread(work)


def _model_moves(
    plan: "ImportPlan", model: ModelFiles, named: str, target: str, unshared: set[str]
) -> dict[str, str]:
    """The model's own files take the new name. The rest keep theirs, in the new folder."""
    endings = {model.loaded: PLAIN_COPY, model.source: posixpath.splitext(model.source)[1]}
    if model.prefab:
        endings[model.prefab] = SUFFIXES["prefab"]
    is_so_named = target.lower().endswith(endings[named].lower())
    stem = target[: -len(endings[named])] if is_so_named else posixpath.splitext(target)[0]
    folder = target.rpartition("/")[0]
    moves = {path: stem + ending for path, ending in endings.items()}
    if folder != model.source.rpartition("/")[0]:
        for path in sorted(unshared.intersection((*model.meshes, *model.made))):
            inside = f"{folder}/{posixpath.basename(posixpath.dirname(path))}".rstrip("/")
            if posixpath.dirname(path) not in (folder, inside):
                moves[path] = plan.claim_like(path, inside)
    return moves


async def check_moves(command: Command, moves: Moves) -> None:
    """Refuses moves that would lose unsaved work, or take the place of a file."""
    workspace, session = command.workspace, command.workspace.session
    for source, target in moves.items():
        await refuse_if_unsaved(command, source)
        if workspace.disk.project.respelled(source, target.key):
            continue  # only the case of its name changes
        holder = session.live_at(target.key)
        if os.path.lexists(target.file) or (holder and not holder.is_asset):
            raise path_taken(target)
        if (waiting := session.find(target.key)) and waiting.dirty:
            await refuse_if_unsaved(command, target)
            await drop_unsaved(command, target)
        refuse_if_in_use(workspace, target)


async def follow_moves(command: Command, moves: Moves) -> None:
    """Brings documents, checkpoints and the catalog up to date with files that have moved."""
    workspace, disk, session = command.workspace, command.workspace.disk, command.workspace.session
    for source, target in moves.items():
        made_by_us(session, target.key)
        vacate(workspace, target)
        await drop_unsaved(command, source, moved=True)
        if document := session.find(source.key):
            await follow_move(workspace, document, target.key)
        elif source.kind in ("scene", "prefab"):
            with contextlib.suppress(Refusal):
                await asyncio.to_thread(disk.checkpoints.follow_move, source.key, target.key)
    await disk.catalog.follow_moves({source.key: target.key for source, target in moves.items()})
