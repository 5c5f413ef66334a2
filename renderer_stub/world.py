"""The live worlds: it performs the daemon's requests and follows its notifications."""

import msgspec

from editor_backend import memory
from editor_backend.renderers.protocol import Action, Follow, Keep, LibraryUpdate, Load, Report
from editor_backend.scene.actions import perform
from editor_backend.scene.entity import Entity, lean_entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.session.packing import pack, unpack

_read_action = msgspec.json.Decoder(Action).decode
_read_follow = msgspec.json.Decoder(Follow).decode
_read_load = msgspec.json.Decoder(Load).decode


class World:
    def __init__(self) -> None:
        self.scenes: dict[int, Scene] = {}
        self.library = Library()
        self._arriving: list[Entity] = []

    def act(self, method: str, params: msgspec.Raw) -> Report:
        action = _read_action(params)
        scene = self.scenes[action.document]
        scene.next_key, scene.next_rank = action.next_key, action.next_rank
        with scene.transaction() as inverse:
            made = perform(scene, self.library, method, action.params)
        patch = pack(made.patch, inverse)
        return Report(made.fields, made.label, made.event, made.payload, made.gesture, patch)

    def follow(self, method: str, params: msgspec.Raw) -> None:
        if method == "follow":
            change = _read_follow(params)
            scene = self.scenes[change.document]
            scene.apply(unpack(change.patch, scene))
        elif method == "load":
            # Only the daemon needs the file's white space, which is a third of a scene.
            self._load(_read_load(msgspec.json.format(params, indent=-1)))
        elif method == "keep":
            kept = msgspec.json.decode(params, type=Keep).documents
            self.scenes = {number: self.scenes[number] for number in kept}
        elif method == "library":
            update = msgspec.json.decode(params, type=LibraryUpdate)
            old = self.library if update.traits is None else Library(traits=update.traits)
            self.library = Library(
                {guid: one for guid, one in (old.prefabs | update.prefabs).items() if one},
                old.traits,
                {guid: one for guid, one in (old.assets | update.assets).items() if one},
            )

    def _load(self, part: Load) -> None:
        self.scenes.pop(part.document, None)  # so that it is never held twice
        for key, rank, text, guid, name, parent, number, prefab, traits, mentions in part.entities:
            self._arriving.append(
                lean_entity(
                    key, rank, bytes(text), guid, name, parent, number, prefab, traits, mentions
                )
            )
        if part.header is not None:
            self.scenes[part.document] = Scene(part.header, self._arriving)
            self._arriving = []
            memory.trim()
