"""Adds an entity from its traits."""

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief
from editor_backend.jsontext.values import as_object
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import ATTRIBUTES, Entity


def add_entity(
    draft: Draft, name: str | None, traits: Json, parent: Entity | None, fallback: str = "Entity"
) -> Entity:
    stored: Json = {"Transform": {}}
    for trait, fields in traits.items():
        if fields is not True and type(fields) is not dict:
            raise Refusal(
                "invalid_op", f"Trait {brief(trait)} takes an object of fields, or true for a tag."
            )
        checked = draft.checked(trait, as_object(fields), {})
        stored[trait] = (
            True if fields is True and trait not in ("Transform", ATTRIBUTES) else checked
        )

    attributes = stored.pop(ATTRIBUTES, {})
    if name is None:
        name = attributes.get("name", fallback)
        if "Level" in stored and name == "Level":
            name = f"Level {as_object(stored['Level']).get('level', 0)}"
    attributes = {"name": name, **attributes} | {"name": name}
    if parent or "parentId" in attributes:
        attributes["parentId"] = draft.link_to(parent)
    attributes["guid"] = attributes.get("guid") or draft.new_guid()
    draft.check_guid_free(attributes["guid"])
    entity = draft.add({"name": name, "traits": stored | {ATTRIBUTES: attributes}})
    draft.check_no_cycle(entity)
    return entity
