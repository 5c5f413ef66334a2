"""`/ws/watch`: a snapshot of the live scene, then its changes."""

import asyncio
import contextlib
from dataclasses import dataclass, field

import msgspec

from editor_backend.contract.base import Json
from editor_backend.daemon.editor import Editor
from editor_backend.daemon.peer import Peer
from editor_backend.daemon.references import base_scenes
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import encode, read_object
from editor_backend.scene.entity import Entity
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.reading.rows import base_scene_rows, changed_rows, watch_rows
from editor_backend.scene.view import View
from editor_backend.session.state import Effect
from editor_backend.session.steps import Origin
from editor_backend.store import atomic
from editor_backend.store.catalog import Listing
from editor_backend.store.paths import ASSET_KINDS

MAX_MESSAGES = 10_000
MAX_BYTES = 64 << 20
PACE_SECONDS = 0.016
STATE_SECONDS = 0.03


@dataclass(eq=False)
class Watcher:
    peer: Peer
    resolved: bool
    # For one that can take pictures: the answers that it owes, by request id.
    captures: dict[int, asyncio.Future[Json]] | None = field(default=None)


class Stream:
    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self.watchers: list[Watcher] = []
        self._base_paths: set[str] = set()
        self._state_due = False
        editor.workspace.on_change = self._changed
        editor.workspace.on_reset = self._reset
        editor.catalog.listeners.append(self._files_changed)

    def join(self, watcher: Watcher) -> None:
        self.watchers.append(watcher)
        watcher.peer.send(self._snapshot(watcher.resolved))

    def leave(self, watcher: Watcher) -> None:
        self.watchers.remove(watcher)
        watcher.peer.abort()

    def _send(self, message: "bytes | asyncio.Future[bytes]", resolved: bool | None = None) -> None:
        for watcher in self.watchers:
            if resolved in (None, watcher.resolved):
                watcher.peer.send(message)

    def _reset(self) -> None:
        for resolved in {watcher.resolved for watcher in self.watchers}:
            self._send(self._snapshot(resolved), resolved)

    def _snapshot(self, resolved: bool) -> asyncio.Future[bytes]:
        """What is live is fixed now. The rows are made in a thread, while edits go on."""
        editor, workspace = self._editor, self._editor.workspace
        header, entities = workspace.scene.header, list(workspace.scene.entities.values())
        state, library = editor.state(), editor.catalog.library
        assets = {key: self._parked(key) for key, _ in editor.catalog.of_kind(*ASSET_KINDS)}
        assets |= {key: self._parked(key) for key in workspace.session.parked()}

        def build(beneath: list[tuple[str, Json, list[Entity]]]) -> bytes:
            view = View(Scene(header, entities), library)
            rows = [
                msgspec.Raw(encode(row))
                for path, base_header, base_entities in reversed(beneath)
                for row in base_scene_rows(View(Scene(base_header, base_entities), library), path)
            ]
            for entity in view.scene.ordered():
                rows += (
                    msgspec.Raw(encode(r)) for r in watch_rows(view, entity, resolved=resolved)
                )
            return encode(
                {
                    "type": "snapshot",
                    "revision": state["revision"],
                    "scenePath": state["scenePath"],
                    "entities": rows,
                    "assets": [
                        a for k, t in assets.items() if (a := self._asset(k, t))["data"] is not None
                    ],
                    "state": state,
                }
            )

        async def make() -> bytes:
            beneath = []
            if resolved:
                async for path, base in base_scenes(editor, header, []):
                    beneath.append((path, base.header, list(base.entities.values())))
                self._base_paths = {path for path, _, _ in beneath}
            return await asyncio.to_thread(build, beneath)

        return editor.spawn(make())

    def _parked(self, key: str) -> bytes | None:
        asset = self._editor.workspace.session.assets.get(key)
        return asset.text.encode() if asset and asset.parked else None

    def _asset(self, key: str, parked: bytes | None) -> Json:
        project, data = self._editor.project, None
        with contextlib.suppress(Refusal):
            data = read_object(parked or atomic.read(project.resolve(key))[0], key)
        guid = data.get("id") if data else None
        return {
            "type": "asset",
            "path": key,
            "guid": guid,
            "assetType": project.kind_of(key),
            "data": data,
        }

    def _changed(self, effect: Effect, origin: Origin | None) -> None:
        if not self.watchers:
            return
        if effect.inverse:
            self._scene_changed(effect.inverse, origin)
        for key in effect.assets:
            # In auto mode the file is about to hold this text, but doesn't yet.
            asset = self._editor.workspace.session.assets.get(key)
            message = self._asset(key, asset.text.encode() if asset else None)
            self._send(encode(message | {"revision": self._editor.workspace.revision}))
        if not self._state_due:
            self._state_due = True
            asyncio.get_running_loop().call_later(STATE_SECONDS, self._send_state)

    def _scene_changed(self, inverse: Patch, origin: Origin | None) -> None:
        workspace = self._editor.workspace
        view, header = View(workspace.scene, self._editor.catalog.library), workspace.scene.header
        rebased = inverse.header is not None and inverse.header.get("baseScene") != header.get(
            "baseScene"
        )
        for resolved in {watcher.resolved for watcher in self.watchers}:
            rows = None if rebased and resolved else changed_rows(view, inverse, resolved=resolved)
            if rows is None:
                self._send(self._snapshot(resolved), resolved)
                continue
            message = {"type": "change", "revision": workspace.revision, **rows}
            if origin:
                message |= {"source": origin.source, "actor": origin.actor, "label": origin.label}
            self._send(encode(message), resolved)

    def _send_state(self) -> None:
        self._state_due = False
        self._send(encode({"type": "state", "state": self._editor.state()}))

    def _files_changed(self, changed: dict[str, Listing]) -> None:
        if not self.watchers:
            return
        workspace = self._editor.workspace
        scene, base = workspace.scene, workspace.scene.header.get("baseScene")
        redraw = False
        for key, listing in changed.items():
            if listing.kind in ASSET_KINDS:
                message = self._asset(key, self._parked(key))
                self._send(encode(message | {"guid": message["guid"] or listing.guid}))
            redraw |= listing.kind == "prefab" and bool(scene.by_prefab or base)
            redraw |= key in self._base_paths or bool(base and listing.guid == base)
        if redraw:
            self._reset()
