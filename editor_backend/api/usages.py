"""Finds the files that use an asset."""

import asyncio
import contextlib
import re

from editor_backend.errors import Refusal
from editor_backend.jsontext.values import encode
from editor_backend.scene.reading.sprites import sprite_guids
from editor_backend.store import atomic
from editor_backend.store.paths import ProjectPath
from editor_backend.workspace.workspace import Workspace


async def users_of(workspace: Workspace, path: ProjectPath) -> list[str]:
    """The files that hold its GUID or its sprites': on disk, in unsaved work or in a proposal."""
    disk, session = workspace.disk, workspace.session
    await disk.catalog.rescan()
    listing = disk.catalog.files.get(path.key)
    if (
        listing is None
        or listing.guid is None
        or disk.catalog.with_guid(listing.guid)[0] != path.key
    ):
        return []
    guids = {listing.guid}
    if listing.kind == "meta" and listing.data:
        guids |= sprite_guids(listing.data)
    any_guid = b"|".join(re.escape(encode(guid)[1:-1]) for guid in guids)
    # As a whole string, which may itself be inside a string of JSON, as in Animator.clips.
    mentions = re.compile(rb'"(?:%b)\\*"' % any_guid).search

    def on_disk(keys: list[str]) -> set[str]:
        found = set()
        for key in keys:
            with contextlib.suppress(Refusal):
                if mentions(atomic.read(disk.project.resolve(key))[0]):
                    found.add(key)
        return found

    others = [key for key, other in disk.catalog.files.items() if other.guid != listing.guid]
    users = await asyncio.to_thread(on_disk, others)
    edits = [(d.name, d.name, d.edits()) for d in session.documents.values()]
    edits += [
        (overlay.document.name, f"the proposal {proposal.name!r}", overlay.change.wanted)
        for proposal in session.listed_proposals()
        for overlay in proposal.changing()
    ]
    for name, user, patch in edits:
        texts = [encode(patch.header), *(e.text for e in patch.entities.values() if e)]
        if name != path.key and any(map(mentions, texts)):
            users.add(user)
    return sorted(users)
