"""The checked primitives that every op is made of."""

import math
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief
from editor_backend.jsontext.values import ABSENT, as_list, as_object, dig, object_at, place, same
from editor_backend.scene import transforms
from editor_backend.scene.entity import ATTRIBUTES, PARENT, Entity, Link, make_entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.instances import (
    edits_pointer,
    effective_traits,
    held_guids,
    inherited_traits,
    root_local_id,
)
from editor_backend.scene.refs import find_parent, ref_to
from editor_backend.scene.schema.values import check_fields, check_trait_name
from editor_backend.scene.view import View

MAX_WARNINGS = 20
# A few dozen ops that each duplicate the last result would otherwise fill any memory.
MAX_NEW_ENTITIES = 250_000
MAX_NEW_BYTES = 128 << 20


def random_guid() -> str:
    return str(uuid4())


class Draft(View):
    """Edits a scene inside a transaction, and never leaves a cycle, orphan or duplicate GUID."""

    def __init__(
        self, scene: Scene, library: Library, new_guid: Callable[[], str] = random_guid
    ) -> None:
        super().__init__(scene, library)
        self.new_guid = new_guid
        self.writes = 0
        self._new_entities = self._new_bytes = 0
        self.removed_guids: list[str] = []
        self._warnings: dict[str, None] = {}

    def warn(self, message: str) -> None:
        if len(self._warnings) >= MAX_WARNINGS:
            message = "More warnings were left out. validate-scene lists the scene's faults."
        self._warnings[message] = None

    def warnings(self) -> list[str]:
        for guid in self.removed_guids:
            if guid and not self.scene.by_guid[guid]:
                for entity in self.scene.ordered(self.scene.by_mention[guid]):
                    self.warn(f"{entity.title} still refers to the removed entity {guid}.")
        return list(self._warnings)

    def current(self, entity: Entity) -> Entity:
        return self.scene.entities[entity.key]

    def write(self, entity: Entity, data: Json) -> Entity:
        return self._put(entity.with_data(data), len(entity.text))

    def check_room(self, entities: int, size: int) -> None:
        if (
            self._new_entities + entities > MAX_NEW_ENTITIES
            or self._new_bytes + size > MAX_NEW_BYTES
        ):
            raise Refusal(
                "too_large",
                f"A call may add at most {MAX_NEW_ENTITIES:,} entities or 128 MiB. Split it.",
            )

    def _put(self, entity: Entity, replaced_bytes: int = 0) -> Entity:
        self._new_entities += not replaced_bytes
        self._new_bytes += len(entity.text) - replaced_bytes
        self.check_room(0, 0)
        self.scene.put(entity.key, entity)
        self.forget(entity.key)
        self.writes += 1
        return entity

    def add(self, data: Json) -> Entity:
        data.pop("id", None)
        if (stored_id := self.scene.free_stored_id()) is not None:
            data = {"id": stored_id, **data}
        return self._put(make_entity(self.scene.next_key, self.scene.next_rank, data))

    def remove(self, root: Entity) -> int:
        doomed = list(self.scene.subtree(root))
        for entity in doomed:
            self.scene.put(entity.key, None)
            self.removed_guids.append(entity.guid)
        self.writes += 1
        return len(doomed)

    def link_to(self, parent: Entity | None) -> Link:
        """How to refer to a parent. One that has no GUID gets it now."""
        if parent is None:
            return ""
        parent = self.current(parent)
        if len(self.scene.by_guid[parent.guid]) > 1:
            raise Refusal(
                "invalid_op",
                f"{parent.title} shares its GUID, so nothing can refer to it. "
                "Give it a new EntityAttributes.guid first.",
            )
        return parent.guid or self._set_guid(parent, self.new_guid()).guid

    def check_guid_free(self, guid: str) -> None:
        mentioning = (self.scene.entities[key] for key in self.scene.by_mention[guid])
        owners = (e for e in mentioning if e.prefab and guid in held_guids(e.data))
        if holder := self.scene.linked(guid) or next(owners, None):
            raise Refusal(
                "invalid_op", f"The GUID is taken by {holder.title}. Leave it out to get a new one."
            )
        if guid and self.scene.by_parent[guid]:
            self.warn(f"Entities whose parent {brief(guid)} was missing now have one.")

    def check_no_cycle(self, entity: Entity) -> None:
        parent = self.scene.parent_of(entity)
        if parent and self.scene.is_within(parent, entity):
            raise Refusal(
                "invalid_op",
                f"{entity.title} can't go under {parent.title}: that would make a parent cycle. "
                "Choose a parent outside its subtree, or move that one out first.",
            )

    def set_parent(self, entity: Entity, parent: Entity | None) -> Entity:
        now = self.scene.parent_of(entity)
        if now.key == parent.key if now and parent else not (parent or entity.parent):
            return entity
        link = self.link_to(parent)
        data = self.current(entity).data
        place(data, PARENT, link)
        entity = self.write(entity, data)
        self.check_no_cycle(entity)
        return entity

    def _set_guid(self, entity: Entity, guid: str) -> Entity:
        if guid == entity.guid:
            return entity
        if not guid:
            raise Refusal("invalid_op", "An entity's GUID can be changed, but not blanked.")
        self.check_guid_free(guid)
        children = [c for c in self.scene.child_keys(entity) if c != entity.key]
        data = entity.data
        place(data, ("guid",) if entity.prefab else ("traits", ATTRIBUTES, "guid"), guid)
        if dig(data, ("traits", "PrefabInstance", "rootInstanceId")) == entity.guid:
            data["traits"]["PrefabInstance"]["rootInstanceId"] = guid
        self.removed_guids.append(entity.guid)
        renamed = self.write(entity, data)
        for child in self.scene.ordered(children):
            if child.parent == entity.guid:
                child_data = child.data
                place(child_data, PARENT, guid)
                self.write(child, child_data)
        if set(self.scene.by_parent[guid]).difference(children):
            self.check_no_cycle(renamed)
        return renamed

    def checked(self, trait: str, fields: Json, traits: Json) -> Json:
        """`fields` as they should be stored, on an entity that has `traits`."""
        schema = self.library.traits.get(trait)
        if schema is None:
            check_trait_name(self.library.traits, trait, traits, self.warn)
            return fields
        present = as_object(traits.get(trait))
        fields = check_fields(trait, schema, fields, present, self.warn)
        material = fields.get("material", present.get("material"))
        if trait == "Renderable3DPrimitive" and "color" in fields and material:
            asset = self.library.assets.get(str(material))
            named = asset.path if asset else brief(material)
            self.warn(
                f"color won't show while the shape has the material {named}. "
                'Change that with asset-patch, or set material to "".'
            )
        return fields

    def set_trait(self, entity: Entity, trait: str, fields: Json) -> Entity:
        data = entity.data
        traits = effective_traits(data, self.library)
        fields = self.checked(trait, fields, traits)
        if trait == ATTRIBUTES and ("guid" in fields or "parentId" in fields):
            return self._set_identity(entity, dict(fields))
        present = as_object(traits.get(trait))
        fields = {k: v for k, v in fields.items() if not same(present.get(k, ABSENT), v)}
        if trait in traits and not fields:
            return entity

        edits = object_at(data, edits_pointer(data, self.library, self.scene.header))
        if fields:
            for key, value in fields.items():
                place(edits, (trait, key), value)
        else:
            schema = self.library.traits.get(trait)
            edits[trait] = {} if schema and (schema.fields or trait == "Building") else True
        if trait == ATTRIBUTES and "name" in fields:
            data["name"] = fields["name"]
        return self.write(entity, data)

    def _set_identity(self, entity: Entity, fields: Json) -> Entity:
        if type(guid := fields.pop("guid", None)) is str:
            entity = self._set_guid(entity, guid)
        link = fields.pop("parentId", None)
        if type(link) in (str, int) and (link or "") != entity.parent:
            entity = self.set_parent(entity, self.parent_by_link(link))
        return self.set_trait(entity, ATTRIBUTES, fields)

    def parent_by_link(self, link: Link) -> Entity | None:
        try:
            return find_parent(self.scene, ref_to(link))
        except Refusal as refusal:
            raise Refusal("invalid_op", f"parentId must name one entity. {refusal}") from None

    def remove_trait(self, entity: Entity, trait: str) -> None:
        if trait in ("Transform", ATTRIBUTES):
            raise Refusal("invalid_op", f"{trait} can't be removed. Set its fields instead.")
        data = entity.data
        traits = effective_traits(data, self.library)
        if trait not in traits:
            check_trait_name(self.library.traits, trait, (), lambda _: None)
            self.warn(f"{entity.title} has no trait {brief(trait)} to remove.")
            return
        pointer = edits_pointer(data, self.library, self.scene.header)
        place(data, (*pointer, trait), ABSENT)
        if entity.prefab and trait in effective_traits(data, self.library):
            if pointer[0] == "members" or trait not in inherited_traits(data, self.library):
                raise Refusal(
                    "invalid_op", f"This instance can't lose its {trait}. Detach it first."
                )
            removals = ("removedTraits", root_local_id(data, self.library))
            place(data, removals, [*as_list(dig(data, removals)), trait])
        self.write(entity, data)

    def set_world(self, entity: Entity, world: transforms.Matrix) -> Entity:
        """Writes only the local fields that have to change."""
        local = transforms.relative_to(self.world(self.scene.parent_of(entity)), world)
        now = transforms.pose_of(self.traits(entity))
        pose = transforms.decompose(local)
        # One matrix has several spellings. Keep as much as possible of the one that is stored.
        for kept in (("rx", "ry", "rz", "sx", "sy", "sz"), ("rx", "ry", "rz")):
            if transforms.close(transforms.compose(pose | {k: now[k] for k in kept}), local):
                pose |= {name: now[name] for name in kept}
                break
        if not transforms.close(transforms.compose(pose), local):
            self.warn(f"{entity.title} is sheared by its parent's uneven scale; its pose is close.")
        moved = {k: v for k, v in pose.items() if not math.isclose(v, now[k], abs_tol=1e-10)}
        return self.set_trait(entity, "Transform", moved) if moved else entity

    def set_header_key(self, key: str, value: Any) -> None:
        header = dict(self.scene.header)
        place(header, (key,), value)
        if not same(header, self.scene.header):
            self.scene.set_header(header)
            self.writes += 1
