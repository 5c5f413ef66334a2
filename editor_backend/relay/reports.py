"""Reads a renderer's report, which speaks in documents and GUIDs, as a patch."""

import msgspec

from editor_backend.contract.base import Json
from editor_backend.formats.align import align
from editor_backend.jsontext.values import encode
from editor_backend.scene.entity import canonical, make_entity
from editor_backend.scene.model import Patch
from editor_backend.session.document import Document


class _Changes(msgspec.Struct):
    """A renderer's list of changed entities, and of the GUIDs of removed ones."""

    upsert: list[Json] = []
    remove: list[str] = []


def reported_patch(document: Document, fields: Json) -> Patch | None:
    """The patch that a renderer's answer reports, or None.

    Raises `ValueError` if it is malformed.
    """
    scene = document.scene
    if "document" in fields:
        data = msgspec.convert(fields["document"], Json)
        texts = [encode(entity) for entity in msgspec.convert(data.get("entities"), list[Json])]
        aligned = align(texts, scene.ordered(), scene, document.file.scene())
        return scene.patch_to(scene.header | data | {"entities": []}, aligned.entities)
    if "changes" in fields:
        return _by_guid(document, msgspec.convert(fields["changes"], _Changes))
    return None


def amounts_to(reported: Patch, expected: Patch) -> bool:
    """Whether two patches give the same content, whatever keys and places they give it."""

    def content(patch: Patch) -> tuple[set[int], list[bytes], Json | None]:
        removed = {key for key, entity in patch.entities.items() if entity is None}
        written = sorted(canonical(entity.data) for entity in patch.entities.values() if entity)
        return removed, written, patch.header

    return content(reported) == content(expected)


def _by_guid(document: Document, changes: _Changes) -> Patch:
    scene, stored = document.scene.layered(), document.unsaved.entities
    # An entity that comes back takes its old place in the file.
    removed = {e.guid: e for key, e in stored.items() if e and key not in scene.entities}
    with scene.transaction() as inverse:
        for guid in changes.remove:
            if entity := scene.linked(guid):
                scene.put(entity.key, None)
        for data in changes.upsert:
            entity = make_entity(scene.next_key, scene.next_rank, data)
            if not entity.guid:
                raise ValueError("an entity in changes needs a GUID; send document instead")
            if old := scene.linked(entity.guid) or removed.get(entity.guid):
                entity = entity.placed(old.key, old.rank)
            scene.put(entity.key, entity)
    return scene.changes_since(inverse)
