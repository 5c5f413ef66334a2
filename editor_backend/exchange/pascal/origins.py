"""What an imported entity remembers of its node, so that an export changes only what was edited."""

import math
from typing import Any

import msgspec

from editor_backend.contract.base import Json
from editor_backend.exchange.pascal.nodes import child_id
from editor_backend.jsontext.values import UUID, as_list, as_object, encode, is_number
from editor_backend.scene.entity import PASCAL_ORIGIN
from editor_backend.scene.prefabs.identity import guid_of_seed


class PascalOrigin(msgspec.Struct, frozen=True, omit_defaults=True):
    """`read` is what an export would have said at first, where that differs from the node.

    It is stored as a string, which the engine passes over.
    """

    guid: str = ""
    node: Json = {}
    read: Json = {}
    key: str | None = ""
    parent: str = ""
    push: float = 0
    # Entities of version 0 were imported without Pascal's own heights, and without doors' hinges.
    version: int = 0

    @property
    def is_read_whole(self) -> bool:
        """Whether the entity has all that its node meant, so that any difference is an edit."""
        return self.version > 0 or not self.guid

    @staticmethod
    def of(entry: Json) -> "PascalOrigin":
        try:
            return msgspec.json.decode(str(entry.get(PASCAL_ORIGIN, "{}")), type=PascalOrigin)
        except (msgspec.DecodeError, RecursionError):
            return PascalOrigin()

    def spell(self) -> str:
        """A UUID of Pascal's is written with escapes, or it would pass for a reference."""
        text = encode(msgspec.to_builtins(self)).decode()
        return UUID.sub(lambda uuid: uuid[0].replace("-", r"\u002d"), text)

    def having_read(self, fields: Json) -> "PascalOrigin":
        read = {name: v for name, v in fields.items() if not alike(v, self.node.get(name))}
        return msgspec.structs.replace(self, read=read)

    def was(self, name: str) -> Any:
        return self.read.get(name, self.node.get(name))

    def edited(self, fields: Json) -> Json:
        """The node, with those of the fields that have changed. None removes one."""
        node = dict(self.node)
        for name, value in fields.items():
            if alike(value, self.was(name)) or name.startswith("_"):
                continue
            if value is None and name != "parentId":
                node.pop(name, None)
            elif name == "children":
                node[name] = relisted(node.get(name), self.was(name), value)
            elif type(value) is dict:
                node[name] = as_object(node.get(name)) | value
            else:
                node[name] = value
        if "tangents" in fields and node.get("path") is not self.node.get("path"):
            # A spline is read as many points. Once those are edited, its handles no longer fit.
            node["tangents"] = fields["tangents"] or []
        return node


def relisted(stored: Any, was: Any, now: list[str]) -> list[Any]:
    """The stored list less the ids that went and with those that came. Its oddities stay."""
    before = {child_id(child) for child in as_list(was)}
    gone = before.difference(now)
    kept = [child for child in as_list(stored) if child_id(child) not in gone]
    return kept + [child for child in now if child not in before and child not in kept]


def alike(a: Any, b: Any) -> bool:
    """Equal but for the noise of matrix arithmetic."""
    if is_number(a) and is_number(b):
        return math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-7)
    if type(a) is type(b) is list:
        return len(a) == len(b) and all(map(alike, a, b))
    if type(a) is type(b) is dict:
        return a.keys() == b.keys() and all(alike(a[key], b[key]) for key in a)
    return type(a) is type(b) and bool(a == b)


def model_guid(item_guid: str) -> str:
    """The GUID of an item's model, where that is a child of the item and no node of its own."""
    return guid_of_seed(f"model of {item_guid}")
