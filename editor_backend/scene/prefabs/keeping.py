"""Keeps references working when an entity or a member comes to have another GUID."""

from collections.abc import Iterable

from editor_backend.jsontext.values import encode, replace_strings
from editor_backend.scene.editing.draft import Draft
from editor_backend.scene.entity import Entity
from editor_backend.scene.prefabs.slots import Slot


def keep_guids(draft: Draft, instance: Entity, wanted: dict[str, str]) -> None:
    """`wanted` is by path. They are pinned or, in a file without pins, references follow."""
    moved = {}
    with draft.editing(instance) as inside:
        for path, guid in inside.guids().items():
            was = wanted.get(path) or guid
            if was != guid and not Slot(inside, inside.by_path[path], draft.scene.header).pin(was):
                moved[was] = guid
    follow(draft, moved)


def follow(draft: Draft, moved: dict[str, str]) -> None:
    scene = draft.scene
    for entity in scene.ordered({key for guid in moved for key in scene.by_mention[guid]}):
        draft.write(entity, replace_strings(entity.data, moved))
    _warn_of_assets(draft, moved)


def _warn_of_assets(draft: Draft, guids: Iterable[str]) -> None:
    for asset in draft.library.assets.values() if guids else ():
        text = encode(asset.data) if asset.kind == "timeline" else b""
        for guid in (guid for guid in guids if encode(guid) in text):
            draft.warn(
                f"{asset.path} refers to {guid}, a GUID that this file's version can't keep."
            )
