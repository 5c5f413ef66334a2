"""Writes any scene as a Pascal file."""

from typing import Any, NamedTuple

from editor_backend.contract.base import Json
from editor_backend.errors import coded
from editor_backend.exchange.pascal.describing import Described, SceneDescription
from editor_backend.exchange.pascal.nodes import child_id
from editor_backend.exchange.pascal.origins import PascalOrigin, alike, relisted
from editor_backend.exchange.pascal.settling import settle
from editor_backend.jsontext.values import as_list, as_object
from editor_backend.scene.entity import Entity
from editor_backend.scene.view import View


class PascalFile(NamedTuple):
    document: Json
    skipped: list[Json]


def export_pascal(view: View, only: Entity | None = None) -> PascalFile:
    """A subtree is written with what it stands in, such as its Level."""
    described, skipped = SceneDescription(view, only), []
    nodes = {node.id: _written(node) for node in described.all.values()}
    settle(described.all, nodes)
    keyed: Json = {}
    for node in reversed(described.all.values()):
        data, is_imported = nodes[node.id], node.origin.guid == node.id
        if type(data.get("children")) is list:
            held = {child.id for child in node.children if _is_held(child)}
            data["children"] = [_in_place(child, held, nodes) for child in data["children"]]
        if not _is_held(node):
            key = node.origin.key if is_imported else None
            keyed[node.id if key is None else key] = data
    reasons = list(described.skipped)
    for node in described.all.values():
        lost = [
            name[1:]
            for name, value in node.fields.items()
            if name.startswith("_") and not alike(value, node.origin.was(name))
        ]
        if lost and node.entity:
            text = f"It is written without its {' and '.join(lost)}."
            reasons.append((node.entity, coded("written_without", text, lost=lost)))
    for entity, reason in sorted(reasons, key=lambda pair: pair[0].rank):
        skipped.append({"guid": entity.guid or None, "name": entity.name, "reason": reason})

    origin, roots = PascalOrigin.of(view.scene.header), [node.id for node in described.roots]
    document = dict(origin.node)
    document["nodes"] = dict(reversed(keyed.items())) | as_object(document.get("nodes"))
    if roots != origin.read.get("roots"):
        listed = relisted(document.get("rootNodeIds"), origin.read.get("roots"), roots)
        document["rootNodeIds"] = listed
    return PascalFile(document, skipped)


def _written(node: Described) -> Json:
    if node.origin.guid:
        return node.origin.edited(node.fields)
    given = {k: v for k, v in node.fields.items() if v is not None and not k.startswith("_")}
    return given | {"parentId": node.fields["parentId"], "metadata": {}}


def _is_held(node: Described) -> bool:
    """Whether it is still where an older file had it, inside its parent."""
    listed = as_list(node.parent.origin.node.get("children")) if node.parent else []
    return node.origin.key is None and node.id in map(child_id, listed)


def _in_place(child: Any, held: set[str], nodes: Json) -> Any:
    name = child_id(child)
    return nodes[name] if name is not None and name in held else child
