"""Notices what the user does to the entities' objects, and spells it as ops."""

import time
import uuid
from typing import Any

import bpy

from ..mirror_state import Json
from .blocks import is_alive
from .collection import KEY
from .daemon import Refused
from .drawing import Drawing
from .meshes import is_intact
from .optics import TARGET, angles_for
from .poses import AIMED, changed_fields, shines_along
from .shown import ObjectState, Shown


class Edits:
    """What the user has done since the last were sent."""

    def __init__(self, drawing: Drawing) -> None:
        self._drawing = drawing
        self.changed: dict[Shown, None] = {}
        self.deleted: dict[Shown, None] = {}
        # Each object that Blender has duplicated, with the entity that it is a copy of.
        self.copies: list[tuple[Any, Shown]] = []
        self.noticed_at = 0.0
        # The user's own objects, which show no entity, and how many of them are in the collection.
        self._users_own: set[int] = set()
        self._users_own_inside = 0
        self.reset()

    def __bool__(self) -> bool:
        return bool(self.changed or self.deleted or self.copies)

    def reset(self) -> None:
        """Forgets the edits. Nothing that is in Blender now will count as one."""
        self.clear()
        collection = self._drawing.collection
        self._users_own = {obj.session_uid for obj in bpy.data.objects}
        self._users_own_inside = sum(not collection.is_ours(obj) for obj in collection.objects)

    def clear(self) -> None:
        self.changed, self.deleted, self.copies = {}, {}, []

    def notice(self, updates: Any) -> None:
        """The add-on's own changes are among the updates too, but match each `state`."""
        drawing, newcomers = self._drawing, set()
        for update in updates:
            if not isinstance(update.id, bpy.types.Object):
                continue
            obj = update.id.original
            if shown := drawing.by_uid.get(obj.session_uid):
                if _state_of(obj, shown) != shown.state:
                    self.changed[shown], self.noticed_at = None, time.monotonic()
            elif obj.session_uid not in self._users_own and not drawing.collection.is_ours(obj):
                newcomers.add(obj.session_uid)
        expected = (
            len(drawing.by_uid) - len(self.deleted) + len(self.copies) + self._users_own_inside
        )
        if newcomers or len(drawing.collection.objects) != expected:
            self._scan_collection()
            self._users_own |= newcomers

    def _scan_collection(self) -> None:
        """Looks through the whole collection for what has come and gone."""
        drawing, collection = self._drawing, self._drawing.collection
        inside = {obj.session_uid: obj for obj in collection.objects}
        self.copies = [(obj, source) for obj, source in self.copies if is_alive(obj)]
        for uid in drawing.by_uid.keys() - inside.keys():
            shown = drawing.by_uid[uid]
            if is_alive(shown.obj) and shown.obj.users_collection:
                collection.link(shown.obj)  # It was only put in another collection.
            else:
                self.deleted[shown], self.noticed_at = None, time.monotonic()
        others = [obj for uid, obj in inside.items() if not collection.is_ours(obj)]
        for obj in others:
            source = drawing.by_key.get(str(obj.get(KEY)))
            if source and obj.session_uid not in self._users_own:
                self.copies.append((obj, source))
                self.noticed_at = time.monotonic()
            self._users_own.add(obj.session_uid)
        self._users_own_inside = len(others) - len(self.copies)

    def ops(self) -> list[Json]:
        """One batch. Copies come first, since their poses are told from their sources' old ones."""
        ops: list[Json] = []
        deleted = {shown for shown in self.deleted if not shown.is_attachment}
        copied = {obj.session_uid for obj, _ in self.copies}
        for obj, source in self.copies:
            # The daemon copies a whole subtree.
            if not source.is_attachment and not (obj.parent and obj.parent.session_uid in copied):
                # Until it has its own name, the copy goes by one that nothing else has.
                copy = {"name": uuid.uuid4().hex}
                ops.append({"op": "duplicateEntity", "entity": self._reference(source), **copy})
                ops += self._changes(source, obj, copy)
        for shown in self.changed:
            is_gone = shown in self.deleted or not deleted.isdisjoint(shown.ancestors())
            if not is_gone and not shown.is_attachment:
                ops += self._changes(shown, shown.obj, self._reference(shown))
        for shown in self.deleted:
            if shown in deleted and deleted.isdisjoint(shown.ancestors()):
                ops.append({"op": "removeEntity", "entity": self._reference(shown)})
        return ops

    def _changes(self, shown: Shown, obj: Any, entity: Json) -> list[Json]:
        """The ops that make `entity`, which is as `shown` was, match the object."""
        was, now = shown.state, _state_of(obj, shown)
        ops: list[Json] = []
        assert was

        def set_trait(trait: str, fields: Json, **more: str) -> None:
            ops.append(
                {"op": "setTrait", "entity": entity, "trait": trait, "fields": fields, **more}
            )

        parent = self._drawing.by_uid.get(now.parent_uid or 0)
        if obj.parent and (parent is None or parent.is_attachment or obj.parent_type != "OBJECT"):
            raise Refused(f"{shown.row['name']} can have only another entity as its parent.")
        reframed = (was.parent_uid, was.parent_inverse) != (now.parent_uid, now.parent_inverse)
        turned = reframed or (was.turn_and_scale, was.angles) != (now.turn_and_scale, now.angles)
        moved = turned or was.location != now.location
        if moved and shown.kind == "MESH" and not is_intact(obj.data):
            raise Refused(f"The mesh of {shown.row['name']} can't be changed from here.")
        is_aimed = shown.kind in AIMED
        fields = changed_fields(shown, obj, parent, turned=turned and not is_aimed)
        if fields and moved:
            set_trait("Transform", fields)
        if was.parent_uid != now.parent_uid:
            above = parent and self._reference(parent)
            ops.append(
                {"op": "reparentEntity", "entity": entity, "parent": above, "keepWorld": False}
            )
        if turned and is_aimed:
            if any(shown.trait("Light").get(name) for name in TARGET):
                set_trait("Light", dict.fromkeys(TARGET, 0))
            set_trait("Transform", angles_for(shines_along(obj)), space="world")
        if was.name != now.name:
            set_trait("EntityAttributes", {"name": now.name})
        return ops

    def _reference(self, shown: Shown) -> Json:
        row = shown.row
        if base := row.get("baseScene"):
            raise Refused(f"{row['name']} is in the base scene {base}. Edit it there.")
        # Where a GUID is missing or there twice, the key is a made-up one.
        if not shown.key.startswith("#") and row["guid"]:
            return {"guid": row["guid"]}
        if "owner" in row:
            instance = self._reference(self._drawing.by_key[row["owner"]])
            return {"instance": instance, "member": row["member"]}
        return {"id": row["id"]}


def _state_of(obj: Any, shown: Shown) -> ObjectState:
    """A pose that keyframes or drivers give is no edit."""
    animation = obj.animation_data
    if (
        shown.state
        and animation
        and (animation.action or animation.drivers or animation.nla_tracks)
    ):
        return shown.state._replace(name=obj.name)
    return ObjectState.of(obj)
