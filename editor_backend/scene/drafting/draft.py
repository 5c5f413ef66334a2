"""The checked primitives that every op is made of."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from uuid import uuid4

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief, coded
from editor_backend.jsontext.values import (
    ABSENT,
    as_object,
    dig,
    object_at,
    place,
    replace_strings,
    same,
)
from editor_backend.scene import poses, transforms
from editor_backend.scene.entity import (
    ATTRIBUTES,
    NO_PARENT,
    PARENT,
    Entity,
    Link,
    make_entity,
)
from editor_backend.scene.ids import with_id
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.identity import free_local_id, is_prefab, new_local_id
from editor_backend.scene.prefabs.instances import MARKER, held_guids
from editor_backend.scene.prefabs.members import Expansion, Member
from editor_backend.scene.prefabs.slots import Slot, remove_member
from editor_backend.scene.refs import find_parent, ref_to
from editor_backend.scene.schema.values import check_fields, check_trait_name
from editor_backend.scene.view import MemberOf, Target, View

MAX_WARNINGS = 20
# A few dozen ops that each duplicate the last result would otherwise fill any memory.
MAX_NEW_ENTITIES = 250_000
MAX_NEW_BYTES = 128 << 20
# A step is one look at an entity or a member. The scene's size adds enough to edit all of it.
MAX_STEPS = 10_000_000
STEPS_PER_EDIT = 25
# Beyond this, references to a removed instance's members are left to validation.
MAX_TRACED_GUIDS = 20_000

T = TypeVar("T", bound=Target)


def random_guid() -> str:
    return str(uuid4())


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
        # Every key that was written, in order, for whatever is kept up to date across ops.
        self.touched: list[int] = []
        self._steps_left = MAX_STEPS + 4 * STEPS_PER_EDIT * len(scene.entities)

    def spend(self, steps: int) -> None:
        self.check_budget(steps)
        self._steps_left -= steps

    def check_budget(self, steps: int) -> None:
        if steps > self._steps_left:
            raise Refusal(
                "too_large",
                coded(
                    "too_much_at_once",
                    f"This call is too much work. It may edit about "
                    f"{MAX_STEPS // STEPS_PER_EDIT:,} entities, and its ops with where, times the "
                    "entities, may come to 100 million. Name the entities or their parent, "
                    "or split the call.",
                ),
            )

    def warn(self, message: str) -> None:
        if len(self._warnings) >= MAX_WARNINGS:
            message = coded(
                "more_faults",
                "More warnings were left out. validate-scene lists the scene's faults.",
            )
        self._warnings[message] = None

    def warnings(self) -> list[str]:
        for guid in self.removed_guids:
            if guid and not self.scene.by_guid[guid]:
                for entity in self.scene.ordered(self.scene.by_mention[guid]):
                    if not (entity.prefab and guid in held_guids(entity.data)):
                        self.warn(
                            coded(
                                "refers_to_removed",
                                f"{entity.title} still refers to the removed entity {guid}.",
                                name=entity.name,
                            )
                        )
        return list(self._warnings)

    def current(self, target: T) -> T:
        now: Any = self.scene.entities[target.key]
        if isinstance(target, MemberOf):
            inside = self.expansion(now)
            now = MemberOf(now, inside, inside.by_path[target.member.path])
        return now  # type: ignore[no-any-return]

    def exists(self, target: Target) -> bool:
        entity = self.scene.entities.get(target.key)
        if entity and isinstance(target, MemberOf):
            return target.member.path in self.expansion(entity).present
        return entity is not None

    @contextmanager
    def editing(self, instance: Entity) -> Iterator[Expansion]:
        """An expansion of its own, whose entry is stored when the block ends."""
        instance = self.current(instance)
        inside = Expansion(instance.data, self.library, self.scene.header)
        self.spend(len(inside.tree.members))
        yield inside
        if not same(inside.entry, instance.data):
            self.write(instance, inside.entry)

    @contextmanager
    def slot(self, target: Target) -> Iterator[Slot]:
        """For the edits of a member, or of an instance's root."""
        path = target.member.path if isinstance(target, MemberOf) else ""
        with self.editing(self.scene.entities[target.key]) as inside:
            yield Slot(inside, inside.by_path[path], self.scene.header)

    @property
    def prefab_root(self) -> Entity | None:
        """If the document is a prefab, the one entity that has no parent."""
        root = self.scene.header.get("rootLocalId")
        return self.scene.linked(root) if type(root) is int else None

    def write(self, entity: Entity, data: Json) -> Entity:
        return self._put(entity.with_data(data), len(entity.text))

    def check_room(self, entities: int, size: int) -> None:
        if (
            self._new_entities + entities > MAX_NEW_ENTITIES
            or self._new_bytes + size > MAX_NEW_BYTES
        ):
            raise Refusal(
                "too_large",
                coded(
                    "too_much_at_once",
                    f"A call may add at most {MAX_NEW_ENTITIES:,} entities or 128 MiB. Split it.",
                ),
            )

    def _put(self, entity: Entity, replaced_bytes: int = 0) -> Entity:
        if not replaced_bytes:
            self._new_entities += 1
        self._new_bytes += len(entity.text) - replaced_bytes
        self.check_room(0, 0)
        self.scene.put(entity.key, entity)
        self.forget(entity.key)
        self.touched.append(entity.key)
        self.writes += 1
        return entity

    def add(self, data: Json) -> Entity:
        copied_id = data.pop("id", None)
        in_prefab = is_prefab(self.scene.header)
        stored_id = self._local_id_for(data) if in_prefab else self.scene.free_stored_id()
        if stored_id is not None:
            data = with_id({"id": copied_id, **data}, stored_id)
        if in_prefab:
            self._admit_row(data)
        return self._put(make_entity(self.scene.next_key, self.scene.next_rank, data))

    def _local_id_for(self, row: Json) -> int:
        guid = row.get("guid") or dig(row, ("traits", ATTRIBUTES, "guid"))
        lowest = free_local_id(self.scene)
        return new_local_id(lowest, str(guid)) if self.scene.entities else lowest

    def _admit_row(self, data: Json) -> None:
        if not (root := self.prefab_root):
            self.set_header_key("rootLocalId", data["id"])
        elif dig(data, PARENT) in NO_PARENT:
            place(data, PARENT, self.link_to(root))
        if "nextLocalId" in self.scene.header:
            self.set_header_key("nextLocalId", data["id"] + 1)

    def remove(self, root: Target) -> int:
        """Returns how many went: the members of an instance don't count beside it."""
        if isinstance(root, MemberOf):
            return self._remove_member(root)
        if (kept := self.prefab_root) and kept.key == root.key:
            raise Refusal(
                "invalid_op",
                coded(
                    "prefab_keeps_root", "A prefab keeps its root. delete-asset removes the prefab."
                ),
            )
        free = free_local_id(self.scene) if kept else 0
        doomed = list(self.scene.subtree(root))
        for entity in doomed:
            self.removed_guids.append(entity.guid)
            if entity.prefab and len(self.removed_guids) < MAX_TRACED_GUIDS:
                self.removed_guids += (member.guid for member in self.members(entity))
            self.scene.put(entity.key, None)
            self.touched.append(entity.key)
        if kept and free_local_id(self.scene) < free:
            # Instances elsewhere may still name the rows, so their numbers stay taken.
            self.set_header_key("nextLocalId", free)
        self.writes += 1
        return len(doomed)

    def absorb(self, root: Target) -> None:
        """Removes a subtree that lives on in another form."""
        traced = len(self.removed_guids)
        self.remove(root)
        del self.removed_guids[traced:]

    def _remove_member(self, target: MemberOf) -> int:
        with self.editing(target.instance) as inside:
            member = inside.by_path[target.member.path]
            doomed = inside.subtree(member)
            self.removed_guids += map(inside.guid_of, doomed)
            remove_member(inside, member, self.scene.header)
        return len(doomed)

    def link_to(self, parent: Entity | None) -> Link:
        """How to refer to a parent. One that has no GUID gets it now."""
        if parent is None:
            return ""
        parent = self.current(parent)
        if len(self.scene.by_guid[parent.guid]) > 1:
            raise Refusal(
                "invalid_op",
                coded(
                    "shared_guid",
                    f"{parent.title} shares its GUID, so nothing can refer to it. "
                    "Give it a new EntityAttributes.guid first.",
                    name=parent.name,
                ),
            )
        return parent.guid or self._set_guid(parent, self.new_guid()).guid

    def check_guid_free(self, guid: str) -> None:
        mentioning = (self.scene.entities[key] for key in self.scene.by_mention[guid])
        owners = (e for e in mentioning if e.prefab and guid in held_guids(e.data))
        if holder := self.scene.linked(guid) or next(owners, None) or self.member_with(guid):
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
        if parent is None and (root := self.prefab_root) and root.key != entity.key:
            parent = root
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
        if entity.guid and is_prefab(self.scene.header):
            raise Refusal("invalid_op", "A prefab's row keeps its GUID: instances name it by that.")
        self.check_guid_free(guid)
        children = [c for c in self.scene.child_keys(entity) if c != entity.key]
        data = entity.data
        place(data, ("guid",) if entity.prefab else ("traits", ATTRIBUTES, "guid"), guid)
        if dig(data, ("traits", MARKER, "rootInstanceId")) == entity.guid:
            data["traits"][MARKER]["rootInstanceId"] = guid
        before = [entity.guid, *(member.guid for member in self.members(entity))]
        renamed = self.write(entity, data)
        after = [guid, *(member.guid for member in self.members(renamed))]
        for child in self.scene.ordered(children):
            if child.parent == entity.guid:
                child_data = child.data
                place(child_data, PARENT, guid)
                self.write(child, child_data)
        if set(self.scene.by_parent[guid]).difference(children):
            self.check_no_cycle(renamed)
        # If the old GUID was shared, references stay with the entity that still has it.
        if entity.guid and not self.scene.by_guid[entity.guid]:
            self.follow_guids(dict(zip(before, after, strict=True)))
        return self.current(renamed)

    def follow_guids(self, moved: dict[str, str]) -> None:
        """Replaces each old GUID by its new one, wherever the document refers to it."""
        moved = {old: new for old, new in moved.items() if old and old != new}
        mentioning = {key for guid in moved for key in self.scene.by_mention[guid]}
        for entity in self.scene.ordered(mentioning):
            self.write(entity, replace_strings(entity.data, moved))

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
            name = (member.unedited or member).name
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

    def _set_identity(self, target: Target, guid: Any, link: Any) -> None:
        """None leaves either as it is. ABSENT is the default: no GUID, or no parent."""
        guid, link = ("" if value is ABSENT else value for value in (guid, link))
        if isinstance(target, MemberOf):
            parent = target.at(target.member.parent)
            if guid not in (None, target.guid) or link not in (None, parent.guid):
                raise Refusal(
                    "invalid_op",
                    "A member keeps its guid and parentId. reparentEntity moves an added child.",
                )
            return
        if type(guid) is str:
            target = self._set_guid(target, guid)
        if type(link) in (str, int) and (link or "") != target.parent:
            self.set_parent(target, self.parent_by_link(link))

    def parent_by_link(self, link: Link) -> Entity | None:
        try:
            return find_parent(self.scene, ref_to(link))
        except Refusal as refusal:
            raise Refusal("invalid_op", f"parentId must name one entity. {refusal}") from None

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
            inherits = isinstance(target, MemberOf) or target.prefab
            fields = {name: now[name] for name in fields if inherits} | poses.changed_fields(
                now, pose
            )
        if fields:
            self.set_trait(target, "Transform", fields)

    def set_header_key(self, key: str, value: Any) -> None:
        header = dict(self.scene.header)
        place(header, (key,), value)
        if not same(header, self.scene.header):
            self.scene.set_header(header)
            self.writes += 1
