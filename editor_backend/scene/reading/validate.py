"""Lists a scene's faults. None of them blocks an edit."""

import re
from collections.abc import Collection, Iterator
from itertools import chain

from editor_backend.contract.base import Json
from editor_backend.errors import brief
from editor_backend.jsontext.values import as_object
from editor_backend.scene.building.checks import faults
from editor_backend.scene.building.survey import Survey
from editor_backend.scene.entity import Entity
from editor_backend.scene.merging.recorded import RECORD_KEY
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.instances import MEMBERS_VERSION, held_guids
from editor_backend.scene.schema.values import faults_of, misspelling_of, names_asset
from editor_backend.scene.view import View

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def version_warnings(header: Json) -> list[str]:
    version = header.get("version")
    if type(version) is int and version > MEMBERS_VERSION:
        return [f"Scene version {version} is newer than {MEMBERS_VERSION}. Unknown keys are kept."]
    return []


def merge_faults(header: Json) -> list[str]:
    if RECORD_KEY not in header:
        return []
    return [f"A git merge left conflicts under {RECORD_KEY}. resolve-conflicts settles them."]


def structure_faults(scene: Scene) -> Iterator[str]:
    for guid in scene.by_guid.shared():
        yield f"{len(scene.by_guid[guid])} entities have the duplicate GUID {brief(guid)}."
    for number in scene.by_stored_id.shared():
        yield f"{len(scene.by_stored_id[number])} entities have the duplicate id {number}."
    for link in scene.by_parent:
        if link and not scene.linked(link):
            for orphan in scene.ordered(scene.by_parent[link]):
                yield f"{orphan.title} has the missing parent {brief(link)}."
    for cycle in scene.cycles():
        yield f"A parent cycle joins {', '.join(entity.title for entity in cycle[:5])}."


def all_faults(view: View, asset_guids: Collection[str]) -> Iterator[str]:
    yield from version_warnings(view.scene.header)
    yield from merge_faults(view.scene.header)
    yield from structure_faults(view.scene)
    around = Survey(view)
    for entity in view.scene.ordered():
        for fault in chain(_entity_faults(view, entity, asset_guids), faults(around, entity.key)):
            yield f"{entity.title}: {fault}."


def _entity_faults(view: View, entity: Entity, asset_guids: Collection[str]) -> Iterator[str]:
    references = {entity.prefab, *filter(_UUID.fullmatch, entity.mentions)}
    for name, value in view.traits(entity).items():
        fields = as_object(value)
        if value is not True and type(value) is not dict:
            yield f"{name} should be an object or true, not {brief(value)}"
        elif trait := view.library.traits.get(name):
            yield from faults_of(name, trait, fields)
            known = ((trait.fields.get(key), value) for key, value in fields.items())
            references.update(v for field, v in known if field and names_asset(field.asset, v))
        elif meant := misspelling_of(name, view.library.traits):
            yield f"it has the trait {brief(name)}, perhaps meaning '{meant}'"
    own = set(held_guids(entity.data)) if entity.prefab else set()
    for guid in sorted(references - own):
        if guid and guid not in asset_guids and not view.scene.by_guid[guid]:
            yield f"it has a dangling reference to {brief(guid)}"
