"""Keeps hold of the data-blocks that the add-on made, which Blender may free at any time."""

from collections.abc import Hashable
from typing import Any

import bpy


def is_alive(block: Any) -> bool:
    try:
        return block is not None and block.session_uid is not None
    except ReferenceError:
        return False


def assign(owner: Any, **values: Any) -> None:
    """Sets only what differs, because Blender works again on whatever is set."""
    for name, value in values.items():
        if getattr(owner, name) != value:
            setattr(owner, name, value)


def as_name(text: str) -> str:
    """The text without what a Blender name can't hold."""
    return text.replace("\0", "").encode(errors="replace").decode()


class Blocks:
    """Those of one kind, such as "meshes", by keys of the caller's choice."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._held: dict[Hashable, tuple[int, Any]] = {}

    def get(self, key: Hashable) -> Any:
        _, block = self._held.get(key, (0, None))
        return block if is_alive(block) else None

    def new(self, key: Hashable, name: str, *arguments: Any) -> Any:
        block = getattr(bpy.data, self._kind).new(as_name(name), *arguments)
        self._held[key] = block.session_uid, block
        return block

    def find_again(self) -> None:
        """Blender's undo spoils every reference, but a block keeps its `session_uid`."""
        blocks = {block.session_uid: block for block in getattr(bpy.data, self._kind)}
        self._held = {key: (uid, blocks.get(uid)) for key, (uid, _) in self._held.items()}

    def free_unused(self) -> None:
        unused = [key for key in self._held if (block := self.get(key)) and not block.users]
        if unused:
            bpy.data.batch_remove([self._held.pop(key)[1] for key in unused])
