"""A Pascal file as a tree, however untidy the file is."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from editor_backend.contract.base import Json
from editor_backend.errors import brief, coded
from editor_backend.jsontext.values import ABSENT, as_list, as_object
from editor_backend.scene.schema.fields import FARTHEST
from editor_backend.scene.schema.values import to_number, to_point, to_polygon, to_polygons


@dataclass(eq=False)
class PascalNode:
    """`key` is its key in the file, or None for one that is written inside its parent."""

    guid: str
    key: str | None
    data: Json
    parent: "PascalNode | None" = None
    children: list["PascalNode"] = field(default_factory=list)
    is_lost: bool = False
    # Each is a clause that can follow the node's name.
    warnings: dict[str, None] = field(default_factory=dict)

    @property
    def type(self) -> str:
        return str(self.data.get("type"))

    def warn(self, message: str) -> None:
        self.warnings[message] = None

    def read(self, name: str, convert: Callable[[Any], Any], default: Any = None) -> Any:
        """`name` may be a path, such as asset.offset."""
        value: Any = self.data
        for step in name.split("."):
            value = as_object(value).get(step)
        if value is not None and (converted := convert(value)) is not ABSENT:
            return converted
        if value is not None:
            text = f"its {name}, {brief(value)}, is unusable. It is kept, but ignored"
            self.warn(coded("field_unusable", text, field=name, value=brief(value)))
        return default

    def number(self, name: str, default: float | None = None) -> Any:
        return self.read(name, _to_number, default)

    def triple(self, name: str, default: float = 0) -> list[float]:
        return list(self.read(name, _to_triple, [default] * 3))

    def ends(self) -> Json:
        ends = {name: self.read(name, to_point) for name in ("start", "end")}
        return ends if all(ends.values()) and ends["start"] != ends["end"] else {}

    def outline(self) -> Json:
        polygon, holes = self.read("polygon", to_polygon), self.read("holes", to_polygons)
        return {"polygon": polygon} | ({"holes": holes} if holes else {}) if polygon else {}


def _to_number(value: Any) -> Any:
    number = to_number(value)
    return number if number is not ABSENT and abs(number) <= FARTHEST else ABSENT


def as_number(value: Any, default: float) -> float:
    number = _to_number(value)
    return default if number is ABSENT else float(number)


def _to_triple(value: Any) -> Any:
    numbers = list(map(_to_number, as_list(value)))
    return numbers if len(numbers) == 3 and ABSENT not in numbers else ABSENT


def child_id(child: Any) -> str | None:
    """Older files hold a site's children themselves, not their ids."""
    found = child.get("id") if type(child) is dict else child
    return found if type(found) is str and found else None


def read_tree(entries: Json) -> list[PascalNode]:
    """Every node, each after its parent."""
    nodes = _collect(entries)
    named = {node.key: node for node in nodes.values() if node.key is not None} | nodes
    listers: dict[PascalNode, PascalNode] = {}
    places: dict[PascalNode, int] = {}
    for node in nodes.values():
        for place, child in enumerate(as_list(node.data.get("children"))):
            if found := named.get(child_id(child) or ""):
                listers.setdefault(found, node)
                places.setdefault(found, place)
            else:
                text = f"its child {brief(child)} is not in the file"
                node.warn(coded("child_missing", text, child=brief(child)))
    for node in nodes.values():
        _adopt(node, named, listers.get(node))
    for node in sorted(nodes.values(), key=lambda node: places.get(node, len(nodes))):
        if node.parent:
            node.parent.children.append(node)
    ordered = dict.fromkeys(n for node in nodes.values() if not node.parent for n in _subtree(node))
    for node in nodes.values():
        if node not in ordered:
            ordered |= dict.fromkeys(_subtree(_cut_cycle(node)))
    return list(ordered)


def _collect(entries: Json) -> dict[str, PascalNode]:
    nodes: dict[str, PascalNode] = {}
    for key, data in entries.items():
        if type(data) is not dict:
            continue
        own = child_id(data)
        guid = own if own and own not in nodes and (own == key or own not in entries) else key
        while not guid or guid in nodes:
            guid += "_"
        nodes[guid] = PascalNode(guid, key, data)
        if own != key:
            nodes[guid].warn(
                _untidy(f"its id is {brief(data.get('id'))}, but its key is {brief(key)}")
            )
    holders = list(nodes.values())
    for holder in holders:
        for child in as_list(holder.data.get("children")):
            if type(child) is dict and (guid := child_id(child) or "") and guid not in nodes:
                nodes[guid] = PascalNode(guid, None, child)
                holders.append(nodes[guid])
                holder.warn(_untidy(f"it holds the node {brief(guid)} itself, as older files do"))
    return nodes


def _adopt(node: PascalNode, named: dict[str, PascalNode], lister: PascalNode | None) -> None:
    """Pascal draws a node under the one that lists it, whatever its parentId says."""
    link = node.data.get("parentId")
    stated = named.get(link) if type(link) is str else None
    node.parent = lister or stated
    if lister and stated is not lister and node.key is not None:
        said = "null" if link is None else brief(link)
        text = f"its parentId is {said}, but {brief(lister.guid)} lists it, and is its parent"
        node.warn(_untidy(text))
    elif stated and not lister:
        node.warn(_untidy(f"its parent {brief(link)} doesn't list it"))
    elif link and not node.parent:
        node.is_lost = True
        text = f"its parent {brief(link)} is missing, so it is at the root, and inactive"
        node.warn(coded("parent_missing", text, parent=brief(link)))


def _untidy(text: str) -> str:
    """A flaw in the file by which nothing is lost."""
    return coded("node_untidy", text)


def _subtree(root: PascalNode) -> Iterator[PascalNode]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.children)


def _cut_cycle(node: PascalNode) -> PascalNode:
    seen = set()
    while node not in seen and node.parent:
        seen.add(node)
        node = node.parent
    assert node.parent
    node.parent.children.remove(node)
    node.parent = None
    node.warn(coded("own_ancestor", "it is among its own ancestors, so it is at the root"))
    return node
