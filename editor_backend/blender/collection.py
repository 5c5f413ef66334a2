"""The add-on's collection, and which of the objects in it are the add-on's."""

from collections.abc import Container
from contextlib import suppress
from typing import Any

import bpy

from .blocks import as_name, is_alive

# Custom properties. A copy of an object has them too, but no longer that name.
KEY, _NAME = "editor_backend_key", "editor_backend_name"
_MARK = "editor_backend"


class Collection:
    """Holds the entities' objects.

    To free an object Blender looks at every other, so they are only unlinked, and freed together.
    """

    def __init__(self, scene: Any) -> None:
        self._scene_uid = scene.session_uid
        # By `session_uid`, the key of the entity that an object is for. A discarded copy has none.
        self._ours: dict[int, str | None] = {}
        # Objects that no entity has, by the key of the one that last had them.
        self._unclaimed: dict[str, Any] = {}
        self._unlinked: dict[str, Any] = {}
        self.find_again()

    @property
    def exists(self) -> bool:
        return is_alive(self._collection)

    @property
    def objects(self) -> Any:
        return self._collection.objects

    def is_ours(self, obj: Any) -> bool:
        return obj.session_uid in self._ours

    def find_again(self) -> None:
        """Finds or makes the collection, and recognises the objects that it holds already."""
        scenes = (scene for scene in bpy.data.scenes if scene.session_uid == self._scene_uid)
        top = next(scenes, bpy.context.scene).collection
        marked = (one for one in top.children_recursive if _MARK in one and not one.library)
        self._collection: Any = next(marked, None)
        if self._collection is None:
            self._collection = bpy.data.collections.new("editor-backend")
            self._collection[_MARK] = True
            top.children.link(self._collection)
        self._unclaimed, self._unlinked = {}, {}
        for obj in list(self.objects):
            if obj.get(_NAME) == obj.name and KEY in obj and not obj.library:
                self._ours.setdefault(obj.session_uid, str(obj[KEY]))
            if not self.is_ours(obj):
                continue
            if (key := self._ours[obj.session_uid]) is None or key in self._unclaimed:
                self.discard(obj)
            else:
                self._unclaimed[key] = obj

    def claim(self, key: str) -> Any:
        """The object that `find_again` found for this entity, if any."""
        return self._unclaimed.pop(key, None)

    def obtain(self, key: str, obj: Any, name: str, data: Any) -> Any:
        """An object in the collection with this data: `obj` itself if it can hold that."""
        if not is_alive(obj):
            obj = self.claim(key) or self._take_back(key)
        elif not obj.users:
            self.link(obj)
        if obj and obj.type != (data.id_type if data else "EMPTY"):
            self.discard(obj)
            obj = None
        if obj is None:
            obj = bpy.data.objects.new(as_name(name), data)
            obj[KEY], obj.empty_display_size = key, 0.1
            self._ours[obj.session_uid] = key
            self.link(obj)
        elif obj.data != data:
            obj.data = data
        return obj

    def link(self, obj: Any) -> None:
        self.objects.link(obj)

    def rename(self, obj: Any, name: str) -> None:
        if obj.name != as_name(name):
            obj.name = as_name(name)
        obj[_NAME] = obj.name

    def discard(self, obj: Any, key: str | None = None) -> None:
        """With a key, the same object comes back if that entity does."""
        if not is_alive(obj):
            return
        self._ours.setdefault(obj.session_uid, None)
        with suppress(RuntimeError):  # The user has moved it to another collection.
            self.objects.unlink(obj)
        for holder in obj.users_collection if obj.users else ():
            holder.objects.unlink(obj)
        obj.name = f"removed {obj.session_uid}"
        if key:
            self._unlinked[key] = obj

    def discard_unclaimed(self, spared: Container[str] = ()) -> None:
        for key in [key for key in self._unclaimed if key not in spared]:
            self.discard(self._unclaimed.pop(key), key)

    def free_unused(self) -> None:
        """Keeps any that is the parent of one of the user's objects, which would jump."""
        everything = bpy.data.objects
        held = set()
        for obj in everything:
            above = None if self.is_ours(obj) else obj.parent
            while above:
                held.add(above.session_uid)
                above = above.parent
        unused = (obj for obj in everything if self.is_ours(obj) and not obj.users)
        if freed := [obj for obj in unused if obj.session_uid not in held]:
            bpy.data.batch_remove(freed)
        self._unlinked = {key: obj for key, obj in self._unlinked.items() if is_alive(obj)}

    def _take_back(self, key: str) -> Any:
        if not is_alive(obj := self._unlinked.pop(key, None)):
            return None
        self.link(obj)
        return obj
