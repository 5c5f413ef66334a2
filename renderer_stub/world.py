"""The live worlds: it performs the daemon's requests and follows its notifications."""

import msgspec

from editor_backend.renderers.protocol import Action, Content, Keep, LibraryUpdate, Report
from editor_backend.scene.actions import perform
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.session.packing import pack, unpack

_read_action = msgspec.json.Decoder(Action).decode
_read_content = msgspec.json.Decoder(Content).decode


class World:
    def __init__(self) -> None:
        self.scenes: dict[int, Scene] = {}
        self.library = Library()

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
            content = _read_content(params)
            scene = self.scenes[content.document]
            scene.apply(unpack(content.patch, scene))
        elif method == "load":
            content = _read_content(params)
            self.scenes.pop(content.document, None)  # so that it is never held twice
            whole = unpack(content.patch)
            self.scenes[content.document] = Scene(
                whole.header, filter(None, whole.entities.values())
            )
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
