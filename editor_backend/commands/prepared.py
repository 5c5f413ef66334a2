"""Writes the files that a long call has worked out."""

import posixpath
from collections.abc import Callable
from typing import NamedTuple

from editor_backend.commands.command import Command, Done, ReceiptWitness
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief
from editor_backend.store.catalog import is_skipped
from editor_backend.store.paths import SUFFIXES, Project, ProjectPath, windows_warnings
from editor_backend.store.writer import NewContent
from editor_backend.workspace.outside import made_by_us, take_in
from editor_backend.workspace.saving import Stored


class Prepared(NamedTuple):
    """`fields` gives the reply's, from where the files that are replaced were kept."""

    label: str
    writes: list[NewContent]
    fields: Callable[[list[str]], Json]


def exact_path(project: Project, spelling: str) -> ProjectPath:
    """For a file to write: a link must not lead the write to a file of another kind."""
    path = project.resolve(spelling)
    if path.file.suffix.lower() != posixpath.splitext(spelling)[1].lower():
        raise Refusal("wrong_kind", f"{brief(spelling)} leads to {path.key}. Choose another path.")
    return path


def refuse_unless_listed(path: ProjectPath) -> None:
    if skipped := next(filter(is_skipped, path.key.split("/")[:-1]), None):
        raise Refusal(
            "invalid_request",
            f"Assets in {brief(skipped)} are never looked for, so none could be used. "
            "Choose another folder.",
        )


async def write_prepared(command: Command, prepared: Prepared) -> Done:
    """It needs both locks. Raises `FileChanged` if the files aren't what it was worked out on."""
    workspace, disk, writes = command.workspace, command.workspace.disk, prepared.writes
    trash = [await disk.writer.keep_in_trash(w.path, w.over) for w in writes if w.over is not None]
    fields, keys = prepared.fields(trash), [write.path.key for write in writes]
    if not writes:
        return Done(fields, stored=Stored())
    command.warnings += (warning for key in keys for warning in windows_warnings(key))
    await disk.writer.write_all(writes, ReceiptWitness(command, fields))
    command.note_write(fields["path"], prepared.label, files=len(keys))
    sidecars = {key + SUFFIXES["meta"] for key in keys} & disk.catalog.files.keys()
    await disk.catalog.refresh([*keys, *sidecars])
    for key in keys:
        made_by_us(workspace.session, key)
        # Unsaved edits of such a file merge with it, as with any outside change.
        if document := workspace.session.find(key):
            await take_in(workspace, document)
    return Done(fields, stored=Stored())
