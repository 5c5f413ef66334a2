"""One connection: each step sends what the user did, and draws what the daemon said."""

import time
from contextlib import suppress
from queue import Empty
from typing import Any

import bpy

from ..mirror_state import Json, MirrorState
from .assets import Assets
from .blocks import is_alive
from .daemon import Daemon, Listener, Refused
from .drawing import Drawing
from .edits import Edits

# Dragging a number field shows only as a run of changes. It has ended after this long a pause.
QUIET_SECONDS = 0.25
_ECHO_SECONDS = 5
_NOTE_SECONDS = 30
_DRAGS = ("TRANSFORM_OT_", "OBJECT_OT_", "GIZMOGROUP_OT_", "VIEW3D_OT_walk", "VIEW3D_OT_fly")


def is_dragging() -> bool:
    windows = bpy.context.window_manager.windows
    return any(op and op.bl_idname.startswith(_DRAGS) for w in windows for op in w.modal_operators)


class Link:
    def __init__(self, scene: Any, daemon: Daemon) -> None:
        daemon.find()
        self.daemon = daemon
        self.note = ""
        self._assets = Assets(daemon)
        self.drawing = Drawing(scene, self._assets)
        self._edits = Edits(self.drawing)
        self._was_dragged = self._is_undoing = self._was_undone = False
        # The GUIDs that the last edit made, and those that the next takes the place of.
        self._created: list[str] = []
        self._superseded: list[str] = []
        self._drawn_document: Json = {}
        self._listen(None, None)

    @property
    def note(self) -> str:
        """What the user should know of their last action, for as long as it is news."""
        return self._note if time.monotonic() - self._noted_at < _NOTE_SECONDS else ""

    @note.setter
    def note(self, text: str) -> None:
        self._note, self._noted_at = text, time.monotonic()

    def show(self, path: str | None, proposal: str | None) -> None:
        """With neither, it follows whichever scene is active."""
        if path is not None:
            self.daemon.post("/api/editor-action", action="open-document", path=path)
        if self._edits:
            self._send()
        self._listener.stop()
        self._listen(path, proposal)

    def close(self) -> None:
        self._listener.stop()

    def _listen(self, path: str | None, proposal: str | None) -> None:
        self.mirror = MirrorState(resolved=True, path=path, proposal=proposal)
        self.status = "Connecting"
        self._stale: dict[str, None] = {}
        self._all_stale = self._has_snapshot = False
        self._listener = Listener(self.daemon, self.mirror.query)

    def notice(self, depsgraph: Any) -> None:
        if self._drawn_document and not self._is_undoing and self.drawing.collection.exists:
            self._edits.notice(depsgraph.updates)

    def before_blender_undo(self) -> None:
        self._is_undoing = True

    def after_blender_undo(self) -> None:
        """What Blender's undo brings back is stale, so it is drawn over and never sent."""
        if self.drawing.find_again():
            self.note = "Blender's undo doesn't reach the project. Use the panel's Undo."
        self._edits.reset()
        self._all_stale = self._was_undone = True
        self._is_undoing = False

    def step(self, wait: float = 0) -> None:
        """Waits for a message for at most `wait` seconds."""
        if not self.drawing.collection.exists:
            raise Refused(
                "Disconnected, because the collection was deleted. The scene is unchanged."
            )
        self._receive(wait)
        if self._was_undone and self._edits.copies:
            # "Adjust Last Operation" undoes a duplication and does it again, within one step.
            self._superseded = self._created
        self._was_undone = False
        # Nothing is drawn in the middle of an edit: it would pull the objects from under the user.
        if is_dragging():
            self._was_dragged = bool(self._edits)
        elif not self._edits:
            self._draw()
        elif self._was_dragged or time.monotonic() - self._edits.noticed_at >= QUIET_SECONDS:
            self._send()

    def act(self, action: str) -> Json:
        """Undoes, redoes or saves in the document that is shown."""
        if self._edits:
            self._send()
        unsaved = {} if action == "save-all" else {"save": False}
        self.note = ""
        return self.daemon.post(
            "/api/editor-action", action=action, **self._drawn_document, **unsaved
        )

    def _receive(self, wait: float) -> None:
        inbox = self._listener.inbox
        with suppress(Empty):
            self._apply(inbox.get(timeout=wait))
            while True:
                self._apply(inbox.get_nowait())

    def _apply(self, message: Json) -> None:
        self.mirror.apply(message)
        match message["type"]:
            case "snapshot":
                self._assets.reset(self.mirror.assets)
                self.drawing.materials.retry_failures()
                self.status = "Connected"
                self._all_stale = self._has_snapshot = True
            case "change":
                keys = (*message["remove"], *(row["key"] for row in message["upsert"]))
                self._stale |= dict.fromkeys(keys)
            case "asset":
                self._stale |= dict.fromkeys(self._assets.change(message))
            case "disconnected":
                self.status = "Waiting for the daemon"
            case "closed":
                self.status = message.get("why", "That scene or proposal is gone. Choose another.")

    def _draw(self) -> None:
        mirror = self.mirror
        if not self._has_snapshot:
            return
        if self._all_stale:
            self.drawing.draw_all(mirror.entities)
            self._drawn_document = {"scenePath": mirror.scene_path or ""}
            if proposal := mirror.query.get("proposal"):
                self._drawn_document["proposal"] = proposal
        elif self._stale:
            self.drawing.draw(mirror.entities, self._stale)
        self._stale, self._all_stale = {}, False

    def _send(self) -> None:
        """Sends the edits, and then draws what the daemon made of them, or what was before."""
        edits, self.note = self._edits, ""
        try:
            self._created = self._mutate(edits.ops())
        except Refused as refusal:
            self._created, self.note = [], str(refusal)
        for obj, _ in edits.copies:
            self.drawing.collection.discard(obj)
        for shown in (*edits.changed, *edits.deleted):
            shown.named = None
            self._stale[shown.row["parentKey"] if shown.is_attachment else shown.key] = None
        edits.clear()
        self._was_dragged, self._superseded = False, []
        fresh = list(self._stale)
        self._draw()
        self._select_created(fresh)

    def _mutate(self, ops: list[Json]) -> list[str]:
        """Returns the GUIDs of the new entities, once the mirror has the change."""
        if not ops:
            return []
        if not self.mirror.connected:
            raise Refused(f"That can't be changed now: {self.status}")
        ops += ({"op": "removeEntity", "entity": {"guid": guid}} for guid in self._superseded)
        # A number field that is dragged with pauses is still one undo entry.
        gesture = {} if self._was_dragged else {"coalesceKey": "blender"}
        reply = self.daemon.post(
            "/api/scene-mutate", ops=ops, save=False, **self._drawn_document, **gesture
        )
        self.note = " ".join(reply.get("warnings", ()))
        deadline = time.monotonic() + _ECHO_SECONDS
        while reply["changed"] and self.mirror.connected and time.monotonic() < deadline:
            if self.mirror.revision >= reply["revision"]:
                break
            self._receive(0.1)
        return [made["guid"] for made in reply["created"]]

    def _select_created(self, keys: list[str]) -> None:
        """The entity's object takes the place of Blender's copy, which was selected."""
        for shown in filter(None, map(self.drawing.by_key.get, keys)):
            if shown.row["guid"] in self._created and is_alive(shown.obj):
                with suppress(RuntimeError):  # The user has turned to another of Blender's scenes.
                    bpy.context.view_layer.update()
                    shown.obj.select_set(True)
                    bpy.context.view_layer.objects.active = shown.obj
