"""Merges what other programs did to a document's file. All of it runs in a turn."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from editor_backend.errors import Refusal
from editor_backend.formats.codecs import StoredFile, reread_file
from editor_backend.formats.defaults import defaults_for
from editor_backend.scene.editing.merge_laws import BuildingLaws
from editor_backend.scene.merging.conflicts import Conflict
from editor_backend.scene.merging.fields import Defaults
from editor_backend.scene.merging.merge import merge, still_open
from editor_backend.scene.model import Patch, Scene, patch_between
from editor_backend.session.document import NEVER_SEEN, Document
from editor_backend.session.proposal_homes import hand_proposals_over, leave_proposals_behind
from editor_backend.session.session import Session
from editor_backend.session.steps import Origin
from editor_backend.store import atomic
from editor_backend.store.disk import Disk
from editor_backend.workspace.loading import add_to_session, load_document
from editor_backend.workspace.new_files import has_file_to_merge
from editor_backend.workspace.renames import (
    follow_rename,
    new_homes,
    return_to_old_path,
)
from editor_backend.workspace.workspace import Workspace


def documents_to_sync(session: Session) -> list[Document]:
    """The documents that are kept up to date with their files.

    A closed one with unsaved work isn't among them. It merges when it is opened.
    """
    return [
        document
        for document in session.documents.values()
        if session.is_live(document)
        or session.is_proposed_on(document)
        or (not document.displaced and (document.is_asset or not document.dirty))
    ]


def looks_changed(disk: Disk, document: Document) -> bool:
    """Whether the document's file may have changed, going by `stat` alone."""
    if document.path is None or document.is_absent or disk.project_lock.lost:
        return False
    if document.displaced and new_homes(disk, document):
        return True
    returned = document.renamed and disk.signature_of(document.renamed.path)
    return bool(returned) or disk.signature_of(document.path) != document.disk_signature


async def merge_all_from_disk(workspace: Workspace, documents: Iterable[Document]) -> None:
    async with workspace.merge_lock:
        for document in documents:
            await merge_from_disk(workspace, document)


async def merge_from_disk(
    workspace: Workspace,
    document: Document,
    *,
    thorough: bool = False,
    origin: Origin | None = None,
) -> None:
    """Brings a document up to date with its file.

    `thorough` compares content even if the file's signature is as it was. `origin` is for a
    change that a call has just made to the file.
    """
    disk, session, relay = workspace.disk, workspace.session, workspace.relay
    if (
        document.path is None
        or document.is_absent
        or not (thorough or looks_changed(disk, document))
    ):
        return
    workspace.recovery_log.locate()
    # The renderer's answer will build on the content that it was asked about.
    if disk.project_lock.lost or (relay.has_loaded(document) and not relay.idle.is_set()):
        return
    if document.displaced:
        document.disk_signature = disk.signature_of(document.path)
        await disk.catalog.refresh([document.path])  # its own file may be back there
        await _send_proposals_after_file(workspace, document)
        return
    is_in_between = document.is_unwritten or document.is_blank
    if is_in_between and not await has_file_to_merge(workspace, document):
        return
    await return_to_old_path(workspace, document)
    seen = disk.signature_of(document.path)
    was_missing = document.missing
    guid = document.guid
    try:
        text, seen = await asyncio.to_thread(atomic.read, disk.project.resolve(document.path))
        await _merge_text(workspace, document, text, origin)
        document.missing = False
        document.disk_error = None
    except Refusal as refusal:
        gone = refusal.code == "not_found"
        if gone and await follow_rename(workspace, document):
            await merge_from_disk(workspace, document, thorough=True)
            return
        document.missing = gone
        document.disk_error = None if gone else refusal
    document.disk_signature = seen
    if was_missing != document.missing:
        document.needs_snapshot = True
        session.note_library_change(document)
    if document.missing and not document.dirty:
        await _send_proposals_after_file(workspace, document)
    if document.guid != guid and (
        displaced := [d for d in documents_to_sync(session) if d.displaced]
    ):
        await disk.catalog.rescan()
        for other in displaced:
            await _send_proposals_after_file(workspace, other)


async def _send_proposals_after_file(workspace: Workspace, document: Document) -> None:
    """Hands the proposals of a document that has lost its file to the file that has its id."""
    session, homes = workspace.session, new_homes(workspace.disk, document)
    if not (homes and session.proposals_on(document)):
        return
    with suppress(Refusal):
        if home := session.find(homes[0]):
            await merge_from_disk(workspace, home)
        else:
            home = await load_document(workspace, workspace.disk.project.resolve(homes[0]))
        if home is not document and home.guid == document.guid and not home.missing:
            hand_proposals_over(session, document, add_to_session(workspace, home))


async def _merge_text(
    workspace: Workspace, document: Document, text: bytes, origin: Origin | None
) -> None:
    """Merges the file's new bytes into the document, keeping its unsaved edits."""
    session, work = workspace.session, document.work
    if document.file.holds(text):
        return
    unsaved, edits = document.reverting(), document.edits()
    # Before the first look at the file, this may be a save that a crash kept out of the log.
    if (
        unsaved
        and document.disk_signature is NEVER_SEEN
        and (rendered := document.rendered()).holds(text)
    ):
        authors = work.authors
        document.mark_saved(rendered)
        work.remember_original_edits(unsaved, edits)
        work.authors = authors
        document.needs_snapshot = True
        workspace.count_write(document.name)
        return
    defaults = defaults_for(document.kind, workspace.disk.config.schemas())
    may_return = session.entities_that_may_return(document)
    merged = await asyncio.to_thread(_merge_file, document, text, may_return, defaults)
    new_id = merged.file.header.get("id")
    if (
        document.guid
        and new_id != document.guid
        and (old := leave_proposals_behind(session, document))
    ):
        session.displace(old)
    had_work = bool(unsaved or work.original_edits.wanted)
    before = _values(document.scene, merged.patch)
    if had_work or document.history or origin or (document.open and not document.is_asset):
        counts = {"count": len(merged.patch.entities), "conflicts": len(merged.conflicts)}
        route, event = ("file", "!write") if origin else ("live", "!disk")
        origin = origin or Origin.from_disk()
        session.commit({document: merged.patch}, origin, event, counts, route)
    else:
        session.reset(document, merged.patch, Origin.from_disk())
    document.conflicts = merged.conflicts
    document.rebase(merged.file, None if had_work else Patch())
    if had_work:
        work.remember_original_edits(unsaved, edits)
        # What a conflict holds back isn't an edit, so it follows the file again once it can.
        held_back = _values(document.scene, document.unsaved)
        held_back.entities |= {k: e for k, e in before.entities.items() if k in held_back.entities}
        work.remember_original_edits(held_back, held_back)
        work.forget_unedited(document.unsaved)


def _values(scene: Scene, patch: Patch) -> Patch:
    """What the scene holds now at each key of the patch."""
    return Patch({key: scene.entities.get(key) for key in patch.entities})


class _Merged(NamedTuple):
    """The file's new version, the patch that brings it into the document, and the conflicts."""

    file: StoredFile
    patch: Patch
    conflicts: list[Conflict]


def _merge_file(document: Document, text: bytes, may_return: Scene, defaults: Defaults) -> _Merged:
    """Works out the three-way merge of the old file, the new one and the unsaved edits.

    It runs in a thread, and leaves the document's content as it is.
    """
    stored, live, original_edits = document.file, document.scene, document.work.original_edits
    file, alignment = reread_file(text, document.name, stored, live, may_return)
    conflicts: list[Conflict] = []
    if document.unsaved or original_edits.wanted:
        base, ours, theirs = stored.scene(), live.layered(), file.scene()
        base.apply(original_edits.base)
        ours.apply(original_edits.wanted)
        mix, found = merge(base, ours, theirs, alignment.doubtful, defaults, BuildingLaws())
        merged_anew = set(original_edits.keys)
        earlier = [conflict for conflict in document.conflicts if conflict.key not in merged_anew]
        conflicts = still_open(earlier, found, mix, theirs)
        patch = live.patch_to(mix.header, mix.entities.values())
    else:
        # The two files share their untouched entities, which spares comparing them.
        patch = patch_between(stored.header, {e.key: e for e in stored}, file.header, file)
    if file.layout.style == stored.layout.style:
        for entity in stored:
            if entity.key in patch.entities:
                file.remember(entity)
    return _Merged(file, patch, conflicts)
