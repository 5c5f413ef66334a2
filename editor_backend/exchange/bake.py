"""Bakes a scene's buildings: writes their shapes as a `.glb`, and imports that with colliders."""

from collections import Counter
from collections.abc import Iterator

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.exchange.asset_import import import_file
from editor_backend.exchange.bake_marks import BAKED, scene_baked_into
from editor_backend.exchange.export_items import ExportTree, Item
from editor_backend.exchange.export_materials import MaterialWriter
from editor_backend.exchange.export_meshes import MeshWriter, faceted
from editor_backend.exchange.export_nodes import NodeWriter
from editor_backend.exchange.plan import ImportPlan
from editor_backend.geometry.models import binary_path
from editor_backend.geometry.shapes import Shapes
from editor_backend.gltf.builder import Builder
from editor_backend.gltf.model import Model
from editor_backend.jsontext.values import as_list, as_object, dig
from editor_backend.scene.building.elements import ELEMENT_NAMES
from editor_backend.scene.entity import Entity
from editor_backend.scene.library import SIDECAR
from editor_backend.scene.transforms import IDENTITY, Matrix, compose, multiply, pose_of

_PREFAB = ".prefab.json"


def bake(scene_name: str, shapes: Shapes, to: str, plan: ImportPlan, *, overwrite: bool) -> Json:
    """Adds the prefab `to` and its files to the plan, and returns the fields of the reply."""
    scene = shapes.view.scene.header.get("id")
    if not scene or type(scene) is not str:
        raise Refusal(
            "invalid_request",
            f'{scene_name} has no "id" for a bake to know it by. Give its file one.',
        )
    plan.refuse_unless_fetchable(to)
    model = _model_path(to, plan)
    if plan.exists(model):
        earlier = scene_baked_into(Model(model, plan.read(model), plan.read).gltf.json)
        if earlier is None:
            raise _not_baked(model)
        if earlier != scene and not overwrite:
            raise Refusal(
                "already_exists",
                f"{to} was baked from another scene. Choose another path, or pass overwrite.",
            )
    content, skipped = _buildings_as_glb(scene_name, shapes, scene)
    plan.put(model, content)
    plan.colliders = True
    made = import_file(model, plan)
    return {
        "path": made["prefab"],
        "bytes": len(content),
        "skipped": skipped,
        "writtenCount": len(plan.writes),
        **{key: made[key] for key in ("bounds", "triangles", "warnings")},
    }


def is_current(stand_in: Entity, shapes: Shapes) -> bool:
    """Whether baking the scene again would give the model that this instance of a bake has."""
    view = shapes.view
    guid = dig(view.traits(stand_in), ("ModelSource", "glbPath"))
    try:
        baked = shapes.models.files.read(binary_path(view.library, guid))
        return baked == _buildings_as_glb("The scene", shapes, view.scene.header["id"])[0]
    except Refusal as refusal:
        if refusal.code == "too_large":
            raise
        return False  # The model or the last building is gone.


def _model_path(to: str, plan: ImportPlan) -> str:
    """The `.glb` of the prefab, wherever that was moved to, or else the one beside it."""
    if plan.exists(to):
        rows = as_list(plan.json(to).get("entities"))
        root = next((row for row in rows if as_object(dig(row, ("traits", "Baked")))), None)
        if root is None:
            raise _not_baked(to)
        guid = dig(root, ("traits", "ModelSource", "glbPath"))
        if sidecar := plan.library.assets.get(str(guid)):
            return sidecar.path.removesuffix(SIDECAR)
    return to[: -len(_PREFAB)] + ".glb"


def _not_baked(path: str) -> Refusal:
    return Refusal("already_exists", f"{path} exists, and no bake made it. Choose another path.")


def _buildings_as_glb(scene_name: str, shapes: Shapes, scene_guid: str) -> tuple[bytes, list[Json]]:
    """The file, and the building parts that have no shape.

    Each part is a node at the top. So its GUID in an instance doesn't depend on how the scene
    groups its walls.
    """
    tree = ExportTree(merges_repeats=False)
    tree.add_scene(shapes)
    builder = Builder()
    builder.json["asset"]["extras"] = {BAKED: scene_guid}
    materials = MaterialWriter(builder, shapes.view.library, shapes.models.files)
    meshes, nodes = MeshWriter(builder, materials), NodeWriter(builder)
    skipped = []
    for item, world in _placed(tree.roots):
        shapes.check_time()
        if item.node.fault and not ELEMENT_NAMES.isdisjoint(item.traits):
            reason = item.node.fault
            skipped.append({"guid": item.guid or None, "name": item.node.name, "reason": reason})
        roles = Counter[str]()
        for part in (part for part in item.parts if part.role):
            name = f"{item.node.name} {part.role}" if roles else item.node.name
            roles[part.role] += 1
            marks = {
                "part": f"{item.guid or item.node.name} {part.role} {roles[part.role]}",
                # A shut door would keep the player out.
                "collides": part.role != "leaf",
            }
            if guid := part.material.get("id"):
                marks["material"], part = guid, part._replace(material={})
            part = part._replace(mesh=faceted(part.mesh, flat=True))
            node = nodes.add_at(name, None, world)
            node.json.update(mesh=meshes.add(name, [part]), extras={BAKED: marks})
    if not nodes.roots:
        raise Refusal("invalid_request", f"{scene_name} has no walls, floors or the like to bake.")
    builder.json["scene"] = builder.add("scenes", {"nodes": nodes.roots})
    return builder.glb(), skipped


def _placed(roots: list[Item]) -> Iterator[tuple[Item, Matrix]]:
    """These and all below them, each with its world matrix."""
    pending = [(root, root.stands_in or IDENTITY) for root in reversed(roots)]
    while pending:
        item, above = pending.pop()
        yield item, (world := multiply(above, compose(pose_of(item.traits))))
        pending += ((child, world) for child in reversed(item.children))
