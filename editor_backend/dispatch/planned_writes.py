"""Writes the files that a long call has worked out."""

import posixpath
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.dispatch.command import Command, HandlerResult, LogReplyBeforeRename
from editor_backend.errors import Refusal, brief
from editor_backend.store.atomic import FileChanged
from editor_backend.store.catalog import is_skipped
from editor_backend.store.paths import SUFFIXES, Project, ProjectPath, windows_warnings
from editor_backend.store.writer import NewContent
from editor_backend.workspace.disk_sync import merge_from_disk
from editor_backend.workspace.renames import made_by_us
from editor_backend.workspace.saving import SaveResult


class PlannedWrites(NamedTuple):
    """The files that a call has worked out, but not written yet.

    `fields` makes the reply's fields, given the places in the trash of the files that are replaced.
    """

    label: str
    writes: list[NewContent]
    fields: Callable[[list[str]], Json]
    # Files to rename once all is written, and what tells their documents of that.
    moves: Mapping[ProjectPath, ProjectPath] = {}
    follow_moves: Callable[[], Awaitable[None]] | None = None
    # Files that it leaves as they are, but refers to.
    needs: Sequence[ProjectPath] = ()


def exact_path(project: Project, spelling: str) -> ProjectPath:
    """Resolves the path of a file to write. Refuses a link that leads to another kind of file."""
    path = project.resolve(spelling)
    if path.file.suffix.lower() != posixpath.splitext(spelling)[1].lower():
        raise Refusal("wrong_kind", f"{brief(spelling)} leads to {path.key}. Choose another path.")
    return path


def refuse_unless_listed(path: ProjectPath) -> None:
    """Refuses a path in a folder where the catalog never looks, such as `node_modules`."""
    if skipped := next(filter(is_skipped, path.key.split("/")[:-1]), None):
        raise Refusal(
            "invalid_request",
            f"Assets in {brief(skipped)} are never looked for, so none could be used. "
            "Choose another folder.",
        )


async def write_planned(command: Command, planned: PlannedWrites) -> HandlerResult:
    """Writes the planned files, all or none, and updates the catalog and their documents.

    The caller has the turn. Raises `FileChanged` if a file has changed since the plan was made.
    """
    workspace, disk, writes = command.workspace, command.workspace.disk, planned.writes
    if not all(path.file.exists() for path in planned.needs):
        raise FileChanged
    trash = [await disk.writer.keep_in_trash(w.path, w.over) for w in writes if w.over is not None]
    fields, keys = planned.fields(trash), [write.path.key for write in writes]
    if not writes and not planned.moves:
        return HandlerResult(fields, save_result=SaveResult())
    renamed = {source.key: target.key for source, target in planned.moves.items()}
    keys = [renamed.get(key, key) for key in keys]
    command.warnings += (warning for key in keys for warning in windows_warnings(key))
    await disk.writer.write_all(writes, LogReplyBeforeRename(command, fields), planned.moves)
    if planned.follow_moves:
        await planned.follow_moves()
    command.note_write(fields["path"], planned.label, files=len(keys))
    sidecars = {key + SUFFIXES["meta"] for key in keys} & disk.catalog.files.keys()
    await disk.catalog.refresh([*keys, *sidecars])
    for key in keys:
        made_by_us(workspace.session, key)
        # Unsaved edits of such a file merge with it, as with any outside change.
        if document := workspace.session.find(key):
            await merge_from_disk(workspace, document)
    return HandlerResult(fields, save_result=SaveResult())
