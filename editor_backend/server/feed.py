"""One view of one document, as messages for everyone who watches it that way."""

import asyncio
from copy import copy
from dataclasses import dataclass, field

import msgspec

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import encode
from editor_backend.scene.library import Asset
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefabs.instances import is_for_old_engine
from editor_backend.scene.reading.rows import (
    base_scene_row,
    base_scene_rows,
    changed_rows,
    instance_rows,
    watch_rows,
)
from editor_backend.scene.view import View
from editor_backend.server.socket_sender import Message, SocketSender
from editor_backend.session.document import Document
from editor_backend.session.proposal import Proposal
from editor_backend.session.steps import Origin
from editor_backend.store.catalog import Listing
from editor_backend.store.paths import ASSET_KINDS
from editor_backend.workspace.library import LibraryContents
from editor_backend.workspace.references import base_scenes
from editor_backend.workspace.state import editor_state
from editor_backend.workspace.subjects import Subject
from editor_backend.workspace.workspace import Workspace

_SENT_KINDS = (*ASSET_KINDS, "mesh", "meta", "animset")


@dataclass(eq=False)
class Watcher:
    """One client of `/ws/watch`, with the options that it connected with."""

    sender: SocketSender
    resolved: bool
    reviews: bool = False
    # For one that can take pictures: the answers that it owes, by request id.
    captures: dict[int, asyncio.Future[Json]] | None = field(default=None)


class Feed:
    """Sends one document's changes to all who watch it with the same options.

    It follows `pinned` across renames. Without that, it shows the proposal's document or the active
    one.
    """

    def __init__(
        self,
        workspace: Workspace,
        resolved: bool,
        pinned: Document | None,
        proposal: Proposal | None,
    ) -> None:
        self._workspace = workspace
        self._session = workspace.session
        self.resolved = resolved
        self.pinned = pinned
        self.proposal = proposal
        self.watchers: list[Watcher] = []
        self._ended = False
        self._look_at(self._wanted() or pinned)

    def _wanted(self) -> Document | None:
        """The document that the feed should show now. None if that has gone."""
        session, pinned, proposal = self._session, self.pinned, self.proposal
        if proposal and (proposal.rejected or proposal.id not in session.proposals):
            return None
        if pinned is None:
            return proposal.subject if proposal else session.active
        if proposal and pinned.is_blank and pinned.id in proposal.overlays:
            return pinned
        if proposal and (held := session.find(pinned.path)) and held.id in proposal.overlays:
            return held
        return session.live_at(pinned.path)

    def _look_at(self, document: Document | None) -> None:
        """Switches to a document, and notes what the watchers will hold after a snapshot of it."""
        self.document = document
        self._path = document and document.path
        self.pinned = self.pinned and (document or self.pinned)
        self._contents = self._workspace.libraries.contents(self.proposal)
        self._base = self._scene.header.get("baseScene")
        self._rendering = self._rendering_of(self._scene)
        # The scenes beneath, by path: each is open, or None if it was read from its file.
        self._bases: dict[str, Document | None] = {}
        self._beneath: dict[str, Subject] = {}
        # Under a proposal: the rows that aren't the document's, and the way back to those that are.
        self._proposed = self._overlaid()
        self._missed = Patch()
        self._proposed_at = self.revision

    @property
    def _scene(self) -> Scene:
        return (
            Subject(self._workspace, self.document, self.proposal).scene
            if self.document
            else Scene()
        )

    @property
    def revision(self) -> int:
        subject = self.document and Subject(self._workspace, self.document, self.proposal)
        return (subject and subject.revision) or self._session.revision

    def _rendering_of(self, scene: Scene) -> Json:
        """How the game draws this scene."""
        config = self._workspace.disk.config
        look: Json = {"toneMapping": config.tone_mapping, "exposure": config.exposure}
        return look | {"oldEngine": is_for_old_engine(scene.header)}

    def _overlaid(self) -> Patch:
        """What the proposal changes in the document."""
        overlay = self.proposal and self.document and self.proposal.overlays.get(self.document.id)
        return overlay.difference().wanted if overlay else Patch()

    def send(self, message: Message) -> None:
        for watcher in self.watchers:
            watcher.sender.send(message)

    def join(self, watcher: Watcher) -> None:
        """Adds a watcher, and sends it a snapshot."""
        self.update()
        self.watchers.append(watcher)
        watcher.sender.send(self._snapshot())
        if self._ended:
            watcher.sender.send(encode({"type": "closed"}))

    def switched(self, watcher: Watcher, proposal: Proposal | None) -> "Feed":
        """A feed of another proposal, or of none. The watcher is sent only the rows that differ."""
        feed = copy(self)
        feed.watchers = [watcher]
        feed.proposal = proposal
        feed._ended = False
        feed._proposed = Patch(dict(self._proposed.entities))
        feed._missed = Patch(dict(self._missed.entities))
        if (wanted := feed._wanted()) and wanted is self.document and not self._base:
            feed._follow_proposal(wanted, None)
            feed.update()
        else:
            feed._reset(wanted)
        return feed

    def _reset(self, document: Document | None) -> None:
        """Starts over with a document, and sends everyone a snapshot."""
        self._look_at(document)
        if self.watchers:
            self.send(self._snapshot())

    def _snapshot(self) -> asyncio.Future[bytes]:
        """Makes a snapshot message of this moment.

        Its rows are built in a thread, while edits go on.
        """
        workspace, resolved, library = self._workspace, self.resolved, self._contents.library
        view = View(self._scene.snapshot(), library)
        message = {
            "type": "snapshot",
            "revision": self.revision,
            "scenePath": self._path,
            "assets": [
                self._asset(a) for a in self._contents.by_path.values() if a.kind in _SENT_KINDS
            ],
            "state": editor_state(workspace),
            "rendering": self._rendering,
        }

        def build(beneath: list[tuple[View, str]]) -> bytes:
            rows = [
                msgspec.Raw(encode(row)) for base in beneath[::-1] for row in base_scene_rows(*base)
            ]
            for entity in view.scene.ordered():
                rows += (
                    msgspec.Raw(encode(r)) for r in watch_rows(view, entity, resolved=resolved)
                )
            return encode(message | {"entities": rows})

        async def make() -> bytes:
            beneath, header = [], view.scene.header if resolved else {}
            async for base in base_scenes(workspace, header, [], self.proposal):
                beneath.append((View(base.scene.snapshot(), library), name := base.document.name))
                self._bases[name] = base.document if base.live else None
                self._beneath[name] = base
            return await asyncio.to_thread(build, beneath)

        return workspace.tasks.spawn(make())

    def _asset(self, asset: Asset, *, gone: bool = False) -> Json:
        message = {"type": "asset", "path": asset.path, "guid": asset.data.get("id")}
        message |= {"assetType": asset.kind, "data": None if gone else asset.data}
        if asset.kind == "meta":
            listing = self._workspace.disk.catalog.files.get(asset.path)
            binary = listing and listing.binary
            message["stamp"] = binary and f"{binary.size}-{binary.modified}"
        return message

    # Following

    def changed(self, document: Document, inverse: Patch, origin: Origin) -> None:
        """Sends the rows that an edit changed, if the feed shows that document or rests on it."""
        if document is self.document and self.proposal:
            self._missed.absorb(inverse)
        elif document is self.document:
            self._send_change(inverse, origin)
        elif self._bases.get(document.name) is document:
            view = View(document.scene, self._contents.library)
            plain = inverse.header is None and not self.proposal
            if rows := changed_rows(view, inverse, resolved=True) if plain else None:
                self._send_rows(_in_base_scene(rows, document.name), origin)
            else:
                self._reset(self.document)

    def _send_change(self, inverse: Patch, origin: Origin | None) -> None:
        scene = self._scene
        rebased = self.resolved and scene.header.get("baseScene") != self._base
        view = View(scene, self._contents.library)
        if rebased or (rows := changed_rows(view, inverse, resolved=self.resolved)) is None:
            self._reset(self.document)
        else:
            self._send_rows(rows, origin)

    def _send_rows(self, rows: Json, origin: Origin | None) -> None:
        who = (
            {"source": origin.source, "actor": origin.actor, "label": origin.label}
            if origin
            else {}
        )
        self.send(encode({"type": "change", "revision": self.revision, **rows, **who}))

    def update(self) -> None:
        """Sends whatever `changed` and `files_changed` haven't."""
        wanted = self._wanted()
        if wanted is None and (self.pinned or self.proposal):
            if not self._ended:
                self.send(encode({"type": "closed"}))
            self._ended = True
            return
        moved = wanted is not self.document or (wanted and wanted.path) != self._path
        rebased = any(self._session.live_at(path) is not base for path, base in self._bases.items())
        if moved or rebased or self._ended:
            self._ended = False
            self._reset(wanted)
            return
        if self.proposal and wanted and self._proposed_at != self.revision:
            steps = self.proposal.history.undo
            self._follow_proposal(wanted, steps[-1].origin if steps else None)
        if (contents := self._workspace.libraries.contents(self.proposal)) is not self._contents:
            self._follow_library(contents)

    def _follow_proposal(self, document: Document, origin: Origin | None) -> None:
        """Sends the rows that differ since the proposal or its document last changed."""
        shown, missed = self._proposed, self._missed
        self._proposed = self._overlaid()
        self._missed = Patch()
        self._proposed_at = self.revision
        shown.absorb(missed)
        shown.absorb(
            Patch({key: document.scene.entities.get(key) for key in self._proposed.entities})
        )
        if changed := self._scene.changes_since(shown):
            inverse = Patch({key: shown.entities[key] for key in changed.entities})
            self._send_change(inverse, origin)

    def _follow_library(self, contents: LibraryContents) -> None:
        """Sends the assets that changed, and the instances of the prefabs that did."""
        earlier = self._contents
        self._contents = contents
        for path in sorted({*earlier.by_path, *contents.by_path}):
            old, new = earlier.by_path.get(path), contents.by_path.get(path)
            if old != new and (asset := new or old) and asset.kind in _SENT_KINDS:
                message = self._asset(asset, gone=new is None) | {"revision": self.revision}
                self.send(encode(message))
        if earlier.library.prefabs == contents.library.prefabs:
            return
        libraries = earlier.library, contents.library
        rows = instance_rows(self._scene, *libraries, resolved=self.resolved)
        for path, base in self._beneath.items():
            more = _in_base_scene(instance_rows(base.scene, *libraries, resolved=True), path)
            rows = {name: rows[name] + more[name] for name in rows}
        if rows["upsert"] or rows["remove"]:
            self._send_rows(rows, None)

    def files_changed(self, changed: dict[str, Listing]) -> None:
        """Sends a new snapshot if a closed file that the view rests on has changed on disk."""
        if self._ended:
            return
        now = self._workspace.libraries.contents(self.proposal).by_path
        for path, listing in changed.items():
            if (
                listing.kind == "meta"
                and path in now
                and now[path] == self._contents.by_path.get(path)
            ):
                self.send(encode(self._asset(now[path])))
            if self._session.live_at(path):
                continue
            beneath = self.resolved and (
                path in self._bases or (self._base and listing.guid == self._base)
            )
            prefab = listing.kind == "prefab" and now.get(path) != self._contents.by_path.get(path)
            if beneath or (prefab and listing.foreign and self._scene.by_prefab):
                self._reset(self.document)
                return


def _in_base_scene(rows: Json, path: str) -> Json:
    return {
        "upsert": [base_scene_row(row, path) for row in rows["upsert"]],
        "remove": [f"{path}:{key}" for key in rows["remove"]],
    }
