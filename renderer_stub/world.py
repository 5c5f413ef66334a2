"""The live world: it performs the daemon's requests and follows its notifications."""

import msgspec

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.session.protocol import LibraryUpdate, Report, Restore, Sync
from editor_backend.session.snapshot import restore_session
from editor_backend.session.state import Effect, Session
from editor_backend.session.steps import unpack
from renderer_stub.actions import ACTIONS
from renderer_stub.turn import Turn


class World:
    def __init__(self) -> None:
        self.path: str | None = None
        self.session = Session()
        self.library = Library()

    def act(self, method: str, params: Json) -> Report:
        if method not in ACTIONS:
            raise Refusal("unsupported_action", f"This renderer has no action {method!r}.")
        if params.pop("scenePath", self.path) != self.path:
            raise Refusal("revision_conflict", f"The renderer has moved on to {self.path}.")
        turn = Turn(self.session, self.library, params)
        reply = ACTIONS[method](turn)
        return Report(turn.steps, reply)

    def follow(self, method: str, params: msgspec.Raw) -> None:
        if method == "sync":
            for step in msgspec.json.decode(params, type=Sync).steps:
                self.session.apply(step, Effect())
        elif method == "restore":
            self.session = Session()  # so that two large scenes are never held at once
            restore = msgspec.json.decode(params, type=Restore)
            content = unpack(restore.scene)
            scene = Scene(content.header, filter(None, content.entities.values()))
            self.path, self.session = restore.scenePath, restore_session(restore.session, scene)
        elif method == "library":
            update = msgspec.json.decode(params, type=LibraryUpdate)
            prefabs = self.library.prefabs | update.prefabs
            self.library = Library({g: p for g, p in prefabs.items() if p}, update.traits)
