"""Writes documents to their files: all of their unsaved work, or only some callers' own."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from editor_backend import memory
from editor_backend.errors import Refusal, coded
from editor_backend.formats.codecs import StoredFile
from editor_backend.formats.no_file import NoFile
from editor_backend.scene.merging.conflicts import HEADER
from editor_backend.session.document import LOOK_AGAIN, Document
from editor_backend.session.needs import names_file
from editor_backend.session.own_work import OwnPart, OwnWork, holds_only, own_part
from editor_backend.session.unsaved import keys_of
from editor_backend.session.wipes import wipe_refusal
from editor_backend.store import atomic
from editor_backend.store.writer import NOTHING_TO_LOG, BeforeRename, NewContent
from editor_backend.workspace.disk_sync import merge_from_disk
from editor_backend.workspace.new_files import unwritten_files
from editor_backend.workspace.workspace import Workspace

UNTITLED = coded(
    "untitled", "The scene is untitled. To write it, give save-all a path such as house.scene.json."
)
_WORTH_TRIMMING = 20_000
ATTEMPTS = 5


@dataclass(frozen=True)
class SaveResult:
    """How a save ended. Without a `version` it had no need to write.

    `checkpoint` and `trash` name the copies of what it replaced beyond undo.
    """

    saved: bool = True
    version: int | None = None
    sha256: str | None = None
    warning: str | None = None
    checkpoint: str | None = None
    trash: str | None = None
    # Set if the save left other people's work unsaved. It says, for each caller whose own work
    # couldn't be written without that, why not.
    left_out: Mapping[OwnWork, str] | None = None


def keeps_changing(path: str | None) -> Refusal:
    """The refusal for a file that changed under every one of the `ATTEMPTS` to write it."""
    return Refusal("merge_conflict", f"Another program keeps changing {path}. Try again.")


async def write_files(
    workspace: Workspace,
    files: Mapping[Document, StoredFile],
    *,
    over: bytes | None = None,
    unlock: bool = False,
    before_rename: BeforeRename = NOTHING_TO_LOG,
) -> dict[Document, SaveResult]:
    """Writes the documents' new files, all or none. The caller then marks them as saved.

    Raises `FileChanged` unless each file holds what was last seen there, or else `over`.
    """
    disk = workspace.disk
    paths = {document: disk.project.resolve(document.name, document.kind) for document in files}
    trashed = [paths[document] for document, file in files.items() if isinstance(file, NoFile)]
    if len(files) == 1 and not trashed:
        ((document, file),) = files.items()
        is_new = document.missing or document.is_unwritten
        replaced = None if is_new else document.file if over is None else over
        written = await disk.writer.write(
            paths[document], file, replaced, unlock=unlock, before_rename=before_rename
        )
        document.disk_signature = written.signature or LOOK_AGAIN
    else:
        contents = [
            NewContent(paths[d], file.text(), None if d.is_unwritten else d.file.text())
            for d, file in files.items()
            if paths[d] not in trashed
        ]
        await disk.writer.write_all(contents, before_rename, trashed=trashed)
    if any(len(file.rewritten) > _WORTH_TRIMMING for file in files.values()):
        asyncio.get_running_loop().call_soon(memory.trim)  # by then the old version is freed
    return {
        document: SaveResult(version=workspace.count_write(document.name), sha256=file.sha256())
        for document, file in files.items()
    }


async def save(
    workspace: Workspace,
    document: Document,
    *,
    only: Sequence[OwnWork] | None = None,
    create: bool = False,
    overwrite: bool = False,
) -> dict[Document, SaveResult]:
    """Saves a document, merging outside changes first, and with it those that it is tied to.

    `only` leaves out other people's unsaved work. `create` writes a scene whose file was deleted.
    """
    for attempt in range(ATTEMPTS):
        group = [document, *_tied_to(workspace, document)]
        for member in group:
            await merge_from_disk(workspace, member, thorough=attempt > 0)
        if document.path is None:
            return {document: SaveResult(saved=False, warning=UNTITLED)}
        if document.missing and not (create or document.is_asset):
            words = f"{document.path} was deleted, so only save-all will write it."
            warning = coded("file_deleted", words, path=document.path)
            return {document: SaveResult(saved=False, warning=warning)}
        if workspace.relay.is_ahead(document):
            return {document: SaveResult(saved=False)}
        try:
            results = await _write_new_files_in_use(workspace, group, only)
            results |= await _save_group(workspace, group, only, overwrite)
        except atomic.FileChanged:
            continue
        for member in group:
            member.forget_edits_already_on_disk(
                None if only is None else [work.author for work in only]
            )
        if written := [member.name for member in results if member.kind != "scene"]:
            await workspace.disk.catalog.refresh(written)
        return {document: SaveResult()} | results
    raise keeps_changing(document.path)


def _tied_to(workspace: Workspace, document: Document) -> list[Document]:
    """The documents that hold the other parts of its unsaved edits.

    Saving one part alone could leave a value in neither file, as when an override has moved from
    a scene into its prefab.
    """
    session, group = workspace.session, [document]

    def can_be_saved(other: Document) -> bool:
        return bool(other.unsaved and other.has_file and (other.is_asset or session.is_live(other)))

    for member in group if can_be_saved(document) else ():
        for other in filter(None, map(session.documents.get, sorted(member.work.tied_to))):
            if other not in group and member.id in other.work.tied_to and can_be_saved(other):
                group.append(other)
    return group[1:]


async def _write_new_files_in_use(
    workspace: Workspace, group: list[Document], only: Sequence[OwnWork] | None
) -> dict[Document, SaveResult]:
    """First writes the accepted but unwritten files that the edits being saved use."""
    unwritten = unwritten_files(workspace, None)
    left = [d for d in unwritten if d not in group or not (only is None or holds_only(d, only))]
    authors, needed = [work.author for work in only or ()], list[Document]()
    for user in chain(group, needed) if left else ():
        edits = user.edits()
        keys = [
            k for k in keys_of(edits) if not only or user in needed or user.work.is_by(k, authors)
        ]
        header = edits.header if HEADER in keys else None
        entities = [edits.entities.get(key) for key in keys]
        others = [d for d in left if d is not user and d not in needed]
        needed += [d for d in others if names_file(header, entities, unwritten[d]["id"])]
    for document in needed:
        await merge_from_disk(workspace, document)
    return await _save_group(workspace, needed, None, overwrite=False)


async def _save_group(
    workspace: Workspace, group: list[Document], only: Sequence[OwnWork] | None, overwrite: bool
) -> dict[Document, SaveResult]:
    """Saves documents that must be written together. The arguments are as for `save`."""
    due = [d for d in group if d.unsaved or (not d.is_asset and (d.missing or d.disk_error))]
    for document in due:
        if obstacle := _obstacle(document, overwrite):
            raise obstacle
    parts: dict[Document, OwnPart] = {}
    for document in due:
        if only is not None and not holds_only(document, only):
            library = workspace.libraries.contents().library
            parts[document] = await asyncio.to_thread(own_part, document, only, library)
        elif document.wipes.would_wipe(document):
            raise wipe_refusal(document.path)
    left_out = {work: why for part in parts.values() for work, why in part.left_out.items()}
    if left_out and len(due) > 1:
        reason = next(iter(left_out.values()))
        return dict.fromkeys(due, SaveResult(left_out=dict.fromkeys(only or (), reason)))
    files = {d: d.rendered() for d in due if d not in parts}
    files |= {d: d.rendered_with(part.patch) for d, part in parts.items() if part.patch}
    results = {}
    if overwrite:
        # Prefabs and assets go first, since a scene may have handed a value over to them.
        for document in sorted(files, key=lambda document: document.kind == "scene"):
            results[document] = await _overwrite(workspace, document, files[document])
            document.mark_saved(files[document])
    elif files:
        results = await write_files(workspace, files)
        for document, file in files.items():
            if document in parts:
                document.mark_partly_saved(file, parts[document].patch)
            else:
                document.mark_saved(file)
    return results | {d: replace(results.get(d, SaveResult()), left_out=left_out) for d in parts}


def _obstacle(document: Document, overwrite: bool) -> Refusal | None:
    """Why the document can't be saved now, such as a conflict. None if it can."""
    path, error = document.path, document.disk_error
    if error and "errno" in error.details:
        return Refusal("unreadable_file", f"{error} Mend its permissions.")
    if document.is_asset:
        if overwrite or not (document.conflicts or document.missing or error):
            return None
        merged = "resolve-conflicts to choose, " if document.conflicts else ""
        return Refusal(
            "save_failed",
            coded(
                "asset_changed_too",
                f"{path} was changed or deleted on disk after it was edited here. Use {merged}"
                "save-all with overwrite to keep the edit, or discard-asset-edits "
                "to keep the file.",
                path=path,
            ),
        )
    if document.conflicts:
        return Refusal(
            "merge_conflict",
            coded(
                "changed_too",
                f"{path} changed on disk in {len(document.conflicts)} place(s) that unsaved "
                "edits changed too. editor-state lists them; settle them with resolve-conflicts.",
                path=path,
            ),
        )
    if error and not overwrite:
        refusal = Refusal(
            "unreadable_file",
            coded("broken_file", f"{error} Or save-all with overwrite.", cause=error.message),
        )
        refusal.details = error.details
        return refusal
    return None


async def _overwrite(workspace: Workspace, document: Document, file: StoredFile) -> SaveResult:
    """Writes a document over whatever its file holds, even if that is read-only.

    Content that couldn't be merged is kept in the trash first.
    """
    disk = workspace.disk
    over = checkpoint = trash = None
    is_there = not (document.missing or document.is_unwritten)
    if is_there and (document.disk_error or document.is_asset):
        path = disk.project.resolve(document.name, document.kind)
        over = (await asyncio.to_thread(atomic.read, path))[0]
        if not document.is_asset:
            checkpoint = await disk.keep_checkpoint("overwrite", path.key, over)
        trash = await disk.writer.keep_in_trash(path, over)
    written = await write_files(workspace, {document: file}, over=over, unlock=True)
    return replace(written[document], checkpoint=checkpoint, trash=trash)
