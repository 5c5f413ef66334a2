"""The checked steps that every op is made of. Those that set traits and poses are here."""

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief, coded
from editor_backend.jsontext.values import (
    ABSENT,
    as_object,
    object_at,
    place,
    same,
)
from editor_backend.scene import poses, transforms
from editor_backend.scene.drafting.budget import STEPS_PER_EDIT
from editor_backend.scene.drafting.structure import MAX_WARNINGS, StructureDraft, T, random_guid
from editor_backend.scene.entity import (
    ATTRIBUTES,
    Entity,
)
from editor_backend.scene.prefabs.instances import MARKER
from editor_backend.scene.prefabs.members import Member
from editor_backend.scene.prefabs.slots import Slot
from editor_backend.scene.schema.values import check_fields, check_trait_name
from editor_backend.scene.view import MemberOf, Target

__all__ = ["MAX_WARNINGS", "Draft", "random_guid"]


def _inherits(target: Target) -> bool:
    """Whether it has a prefab behind it. A plain child that an instance adds has none."""
    if isinstance(target, MemberOf):
        return target.member.among is None or bool(target.member.prefab)
    return bool(target.prefab)


def _override(slot: Slot, trait: str, fields: Json) -> None:
    """A field that is ABSENT loses its override, and so has the prefab's value again."""
    given = {key: value for key, value in fields.items() if value is not ABSENT}
    if given or not fields:
        slot.set(trait, given)
    for key in fields.keys() - given.keys():
        slot.drop_field(trait, key)


class Draft(StructureDraft):
    """A scene while it is being edited, with every step that an op can take."""

    def checked(self, trait: str, fields: Json, traits: Json) -> Json:
        """`fields` as they should be stored, on an entity that has `traits`."""
        check_trait_name(self.library.traits, trait, traits, self.warn)
        present = as_object(traits.get(trait))
        fields = check_fields(trait, self.library.traits.get(trait), fields, present, self.warn)
        material = fields.get("material", present.get("material"))
        is_covered = material and material is not ABSENT
        if trait == "Renderable3DPrimitive" and "color" in fields and is_covered:
            asset = self.library.assets.get(str(material))
            named = asset.path if asset else brief(material)
            self.warn(
                coded(
                    "color_covered",
                    f"color won't show while the shape has the material {named}. "
                    'Change that with asset-patch, or set material to "".',
                )
            )
        return fields

    def set_trait(self, target: T, trait: str, fields: Json) -> T:
        """Checks the fields and merges them into the trait. Null resets a field."""
        self.spend(STEPS_PER_EDIT)
        traits, is_bare = self.traits(target), not fields
        if trait == ATTRIBUTES and fields.get("name", "") is None:
            target = self._reset_name(target)
            fields = {key: value for key, value in fields.items() if key != "name"}
        fields = self.checked(trait, fields, traits)
        if trait == ATTRIBUTES and ("guid" in fields or "parentId" in fields):
            fields = dict(fields)
            self._set_identity(target, fields.pop("guid", None), fields.pop("parentId", None))
            target = self.current(target)
        if trait in traits and not fields:
            return target
        schema = self.library.traits.get(trait)
        is_tag = is_bare and not (schema and (schema.fields or trait == "Building"))
        return self.store_trait(target, trait, is_tag or fields)

    def _reset_name(self, target: T) -> T:
        """Only what comes from a prefab has a name to go back to."""
        name = ""
        if _inherits(target):
            member = target.member if isinstance(target, MemberOf) else self._root_of(target)
            name = member.inherited.name
        if not name:
            raise Refusal("invalid_op", f"{target.title} has no default name. Give it one.")
        target = self.store_trait(target, ATTRIBUTES, {"name": name})
        if isinstance(target, MemberOf) and target.member.among is None:
            # The root of an instance always stores its name. Other members need not.
            with self.slot(target) as slot:
                slot.drop_field(ATTRIBUTES, "name")
        return self.current(target)

    def _root_of(self, instance: Target) -> Member:
        return self.partial_expansion(self.scene.entities[instance.key]).root

    def store_trait(self, target: T, trait: str, fields: Json | bool) -> T:
        """Stores fields without checking them. One that is ABSENT is taken away.

        An instance keeps a value that equals its prefab's, since the prefab may yet change.
        """
        if not isinstance(target, Entity) or target.prefab:
            with self.slot(target) as slot:
                if isinstance(fields, dict) and _inherits(target):
                    _override(slot, trait, fields)
                else:
                    slot.set(trait, fields)
            return self.current(target)
        data = target.data
        traits = object_at(data, ("traits",))
        if isinstance(fields, dict):
            present = as_object(traits.get(trait))
            fields = {k: v for k, v in fields.items() if not same(present.get(k, ABSENT), v)}
            if trait in traits and not fields:
                return target
            for key, value in fields.items():
                place(traits, (trait, key), value)
            traits.setdefault(trait, {})
            if trait == ATTRIBUTES and "name" in fields:
                data["name"] = fields["name"]
        else:
            traits[trait] = fields
        self.write(target, data)
        return self.current(target)

    def remove_trait(self, target: Target, trait: str) -> None:
        self.spend(STEPS_PER_EDIT)
        if trait in ("Transform", ATTRIBUTES):
            raise Refusal("invalid_op", f"{trait} can't be removed. Set its fields instead.")
        if trait not in self.traits(target):
            check_trait_name(self.library.traits, trait, (), lambda _: None)
            self.warn(f"{target.title} has no trait {brief(trait)} to remove.")
        elif isinstance(target, Entity) and not target.prefab:
            data = target.data
            del data["traits"][trait]
            self.write(target, data)
        elif trait == MARKER:
            raise Refusal("invalid_op", f"An instance can't lose its {trait}. Detach it instead.")
        else:
            with self.slot(target) as slot:
                slot.remove_trait(trait)

    def set_world(self, target: T, world: transforms.Matrix) -> T:
        """Writes only the local fields that have to change."""
        above, now = self.world(self.parent(target)), transforms.pose_of(self.traits(target))
        pose = poses.local_at(above, now, world)
        if not transforms.close(transforms.compose(pose), transforms.relative_to(above, world)):
            self.warn(f"{target.title} is sheared by its parent's uneven scale; its pose is close.")
        moved = poses.changed_fields(now, pose)
        return self.set_trait(target, "Transform", moved) if moved else target

    def set_world_fields(self, target: Target, fields: Json) -> None:
        if parent := self.parent(target):
            now = transforms.pose_of(self.traits(target))
            pose = poses.local_for(self.placed(parent), now, fields)
            # In an instance, what was asked for is stored even if the prefab has the same.
            is_override = isinstance(target, MemberOf) or target.prefab
            kept = {name: now[name] for name in fields if is_override}
            fields = kept | poses.changed_fields(now, pose)
        if fields:
            self.set_trait(target, "Transform", fields)
