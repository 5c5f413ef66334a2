"""Turns a Pascal file into a scene beside it."""

import posixpath
from collections import Counter
from collections.abc import Iterator
from uuid import uuid4

from msgspec.structs import replace

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief, coded
from editor_backend.exchange.left_out import scenes_need_no_import
from editor_backend.exchange.pascal.describing import SceneDescription
from editor_backend.exchange.pascal.items import ItemModel, ItemModels
from editor_backend.exchange.pascal.nodes import PascalNode, read_tree
from editor_backend.exchange.pascal.origins import PascalOrigin, model_guid
from editor_backend.exchange.pascal.reading import NodeReader, NotDrawn, push_of
from editor_backend.exchange.plan import ImportPlan
from editor_backend.formats.scene_file import is_pascal
from editor_backend.jsontext.values import as_list, object_at, read_object
from editor_backend.scene.building import checks
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.editing.specs import new_header
from editor_backend.scene.entity import ATTRIBUTES, PASCAL_ORIGIN, make_entity
from editor_backend.scene.ids import numbered
from editor_backend.scene.model import Scene
from editor_backend.scene.prefab_editing.old_engine_rules import GUID_MARKER_VERSION
from editor_backend.scene.prefabs.instances import MARKER, new_instance
from editor_backend.scene.view import View

_MAX_LISTED = 200


def import_pascal(path: str, plan: ImportPlan) -> Json:
    """Adds the scene and its models' files to the plan. No earlier scene is replaced."""
    document = read_object(plan.read(path), path)
    if not is_pascal(document):
        if "entities" in document:
            raise Refusal("wrong_kind", scenes_need_no_import([posixpath.basename(path)]))
        text = f"{path} is JSON, but not a Pascal file: it has none of Pascal's nodes."
        raise Refusal("wrong_kind", coded("not_importable", text))
    folder, name = path.rpartition("/")[::2]
    nodes, header = read_tree(document["nodes"]), new_header(str(uuid4()), plan.scene_version)
    reading, models = NodeReader(nodes), ItemModels(plan, folder)
    labels, entries, not_drawn = _labels(nodes), list[Json](), []
    holders, held_models = _holders_of_boxes(nodes, models), list[Json]()
    for node, label in labels.items():
        try:
            traits = reading.traits(node)
        except NotDrawn as reason:
            traits = {}
            not_drawn.append(
                {"guid": node.guid, "name": label, "type": node.type, "reason": reason.args[0]}
            )
        model = models.of(node) if node.type == "item" and traits else None
        if model and model.hole and "WallMount" in traits:
            traits["WallMount"] = {"hole": model.hole}
        if model and node.guid in holders:
            entries.append(_entry(node, label, traits, None, header))
            held_models.append(_model_under(node, model, header))
        else:
            if node.type == "item" and traits and not model:
                traits["Furnishing"] = _box_of(node)
            entries.append(_entry(node, label, traits, model, header))

    def view() -> View:
        entities = [make_entity(key, key, entry) for key, entry in enumerate(entries, 1)]
        prefabs = plan.library.prefabs | models.prefabs()
        return View(Scene(header, entities), replace(plan.library, prefabs=prefabs))

    # What an export would say of the untouched scene tells it later which fields were edited.
    around = Neighbourhood(view())
    described = SceneDescription(around.view)
    for key, (node, entry) in enumerate(zip(nodes, entries, strict=True), 1):
        entry[PASCAL_ORIGIN] = (
            PascalOrigin.of(entry).having_read(described.nodes[key].fields).spell()
        )
        for fault in checks.faults(around, key):
            node.warn(fault)
    strays = {key: value for key, value in document["nodes"].items() if type(value) is not dict}
    roots = [node.id for node in described.roots]
    header[PASCAL_ORIGIN] = PascalOrigin(
        header["id"], document | {"nodes": strays}, {"roots": roots}
    ).spell()

    stem = posixpath.splitext(name)[0].removesuffix(".pascal")
    scene = plan.claim(folder, stem, ".scene.json")
    entries = numbered([*entries, *held_models])
    for entry in entries:
        if plan.scene_version < GUID_MARKER_VERSION and MARKER in entry["traits"]:
            entry["traits"][MARKER]["rootInstanceId"] = entry["id"]
    plan.put_json(scene, header | {"entities": entries})
    # What is missing comes before what only looks different.
    warnings = [*models.unusable, *_file_warnings(document, labels), *models.losses()]
    listed = warnings[:_MAX_LISTED]
    for rows, what in ((warnings, "warnings"), (not_drawn, "nodes that aren't drawn")):
        if len(rows) > _MAX_LISTED:
            text = f"Only {_MAX_LISTED} of the {len(rows):,} {what} are listed."
            listed.append(coded("more_unlisted", text, count=len(rows) - _MAX_LISTED))
    return {
        "type": "scene",
        "guid": header["id"],
        "scene": scene,
        "files": [scene, *models.files],
        "notDrawn": not_drawn[:_MAX_LISTED],
        "warnings": listed,
    }


def _labels(nodes: list[PascalNode]) -> dict[PascalNode, str]:
    """The name of each node's entity: its own, or one like Wall 3."""
    counts, labels = Counter[str](), {}
    for node in nodes:
        counts[node.type] += 1
        numbered_name = f"{node.type.replace('-', ' ').title()} {counts[node.type]}"
        labels[node] = node.read("name", str) or numbered_name
    return labels


def _file_warnings(document: Json, labels: dict[PascalNode, str]) -> Iterator[str]:
    if not any(node.type == "site" for node in labels):
        yield coded("no_site", "The file has no site, so the scene has none.")
    for root in as_list(document.get("rootNodeIds")):
        if type(root) is not str or root not in document["nodes"]:
            text = f"The root {brief(root)} is not in the file."
            yield coded("root_missing", text, root=brief(root))
    for key, value in document["nodes"].items():
        if type(value) is not dict:
            text = f"{brief(key)} is not a node. It is kept, but has no entity."
            yield coded("not_a_node", text, key=key)
    for node, label in labels.items():
        about = coded("about_node", f"{brief(node.guid)}:", guid=node.guid, name=label)
        yield from (about + " " + warning + "." for warning in node.warnings)


def _holders_of_boxes(nodes: list[PascalNode], models: ItemModels) -> set[str]:
    """The items that something without a model stands on.

    Engine 0.3.0 loses the parent of a plain entity under an instance. So such an item is a plain
    entity itself, and its model is a child.
    """
    holders: set[str] = set()
    for node in reversed(nodes):
        if node.parent and node.parent.type == "item":
            is_instance = node.type == "item" and node.guid not in holders and models.of(node)
            if not is_instance:
                holders.add(node.parent.guid)
    return holders


def _model_under(item: PascalNode, model: ItemModel, header: Json) -> Json:
    entry = new_instance(model.prefab, "Model", model_guid(item.guid), header)
    entry["traits"][ATTRIBUTES] = {"parentId": item.guid}
    return entry


def _box_of(item: PascalNode) -> Json:
    sizes = (max(size, 0.001) for size in item.triple("asset.dimensions", 1))
    return dict(zip(("width", "height", "depth"), sizes, strict=True))


def _entry(
    node: PascalNode, name: str, traits: Json, model: ItemModel | None, header: Json
) -> Json:
    parent = node.parent.guid if node.parent else ""
    origin = PascalOrigin(
        node.guid, node.data, key=node.key, parent=parent, push=push_of(node), version=1
    )
    link = {"parentId": parent} if parent else {}
    hidden = {"isActive": False} if node.is_lost or node.data.get("visible") is False else {}
    if model:
        entry = new_instance(model.prefab, name, node.guid, header)
        entry["traits"] |= {ATTRIBUTES: link} if link else {}
        edits = object_at(entry, ("overrides", "1"))
        edits |= traits | {ATTRIBUTES: edits[ATTRIBUTES] | hidden}
        return entry | {PASCAL_ORIGIN: origin.spell()}
    attributes = {"name": name, **link, "guid": node.guid, **hidden}
    traits = {"Transform": {}, **traits, ATTRIBUTES: attributes}
    return {"name": name, "traits": traits, PASCAL_ORIGIN: origin.spell()}
