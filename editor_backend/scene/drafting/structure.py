"""The steps of an edit that add, remove and reparent entities, and that change their GUIDs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar
from uuid import uuid4

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief, coded
from editor_backend.jsontext.values import (
    ABSENT,
    dig,
    place,
    replace_strings,
    same,
)
from editor_backend.scene.drafting.budget import Budget
from editor_backend.scene.entity import (
    GUID,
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
from editor_backend.scene.prefabs.instances import ROOT_INSTANCE, held_guids
from editor_backend.scene.prefabs.members import Expansion
from editor_backend.scene.prefabs.slots import Slot, remove_member
from editor_backend.scene.refs import find_parent, ref_to
from editor_backend.scene.view import MemberOf, Target, View

MAX_WARNINGS = 20
# Beyond this, references to a removed instance's members are left to validation.
MAX_TRACED_GUIDS = 20_000

T = TypeVar("T", bound=Target)


def random_guid() -> str:
    return str(uuid4())


class StructureDraft(View):
    """Edits a scene inside a transaction, and never leaves a cycle, orphan or duplicate GUID."""

    def __init__(
        self, scene: Scene, library: Library, new_guid: Callable[[], str] = random_guid
    ) -> None:
        super().__init__(scene, library)
        self.new_guid = new_guid
        self.writes = 0
        self.removed_guids: list[str] = []
        self._warnings: dict[str, None] = {}
        # Every key that was written, in order, for whatever is kept up to date across ops.
        self.touched: list[int] = []
        self.budget = Budget(len(scene.entities))

    def spend(self, steps: int) -> None:
        self.budget.spend_steps(steps)

    def warn(self, message: str) -> None:
        if len(self._warnings) >= MAX_WARNINGS and message not in self._warnings:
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

    def _put(self, entity: Entity, replaced_bytes: int = 0) -> Entity:
        self.budget.spend_room(0 if replaced_bytes else 1, len(entity.text) - replaced_bytes)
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
        guid = row.get("guid") or dig(row, GUID)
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
        place(data, entity.guid_pointer, guid)
        if dig(data, ROOT_INSTANCE) == entity.guid:
            place(data, ROOT_INSTANCE, guid)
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

    def set_header_key(self, key: str, value: Any) -> None:
        header = dict(self.scene.header)
        place(header, (key,), value)
        if not same(header, self.scene.header):
            self.scene.set_header(header)
            self.writes += 1
