"""A model's nodes and pieces, under the names that three.js and the engine give them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from editor_backend.errors import brief
from editor_backend.gltf.document import Gltf, Json
from editor_backend.gltf.extensions import INSTANCING, LIGHTS, VISIBILITY
from editor_backend.gltf.limits import MAX_NODES, MAX_PIECES, too_large
from editor_backend.mesh import Array

TRIANGLES, STRIP, FAN = 4, 5, 6


@dataclass(eq=False)
class Node:
    """A node of the scene that is shown. Matrices are 4 by 4.

    `name` is the one that three.js gives it. `label` is that, or its nearest named ancestor's.
    """

    index: int
    json: Json
    name: str
    label: str
    parent: "Node | None"
    local: Array
    world: Array
    is_shown: bool
    pieces: "list[Piece]" = field(default_factory=list)


@dataclass(eq=False)
class Piece:
    """One primitive of one node. `number` counts the model's pieces, depth first."""

    name: str
    number: int
    node: Node
    primitive: Json
    # What a SkinnedMeshRenderer calls it: its `node`, and the key in its `materials`.
    renderer_node: str = ""
    material_slot: str = ""


def is_hidden(node: Json) -> bool:
    return node.get("extensions", {}).get(VISIBILITY, {}).get("visible") is False


def matrix_of(node: Json) -> Array:
    if "matrix" in node:
        return np.array(node["matrix"], float).reshape(4, 4).T
    turn = np.array(node.get("rotation", (0, 0, 0, 1)), float)
    x, y, z, w = turn / (np.linalg.norm(turn) or 1)
    cross = np.array([(0, -z, y), (z, 0, -x), (-y, x, 0)])
    matrix = np.eye(4)
    matrix[:3, :3] += 2 * w * cross + 2 * cross @ cross
    matrix[:3, :3] *= np.array(node.get("scale", (1, 1, 1)), float)
    matrix[:3, 3] = node.get("translation", (0, 0, 0))
    return matrix


class _Names:
    """Cleans names and numbers their repeats, as three.js does."""

    def __init__(self) -> None:
        self._repeats: dict[str, int] = {}

    def take(self, item: Json) -> str:
        if not item.get("name"):
            return ""
        name = re.sub(r"[\[\].:/]", "", re.sub(r"\s", "_", item["name"]))
        repeat = self._repeats[name] = self._repeats.get(name, -1) + 1
        return f"{name}_{repeat}" if repeat else name


def _walk(gltf: Gltf, roots: list[int], names: _Names, named: dict[int, str]) -> Iterator[Node]:
    seen = set()
    pending: list[tuple[int, Node | None]] = [(index, None) for index in reversed(roots)]
    while pending:
        index, parent = pending.pop()
        json = gltf.item("nodes", index)
        if index in seen:
            raise ValueError(f"node {index} has two parents, or is its own ancestor")
        seen.add(index)
        if index not in named:
            named[index] = names.take(json)
        name, local = named[index], matrix_of(json)
        world = parent.world @ local if parent else local
        if not (np.abs(world) < 1e30).all():
            raise ValueError(f"the pose of node {index} is out of range")
        label = name or (parent.label if parent else "")
        is_shown = not is_hidden(json) and (parent is None or parent.is_shown)
        node = Node(index, json, name, label, parent, local, world, is_shown)
        yield node
        pending += ((child, node) for child in reversed(json.get("children", ())))


def scenes_of(gltf: Gltf) -> list[Json]:
    """The model's scenes. A file that has none gets one of all the nodes that have no parent."""
    if scenes := gltf.all("scenes"):
        return scenes
    nodes = gltf.all("nodes")
    children = {child for node in nodes for child in node.get("children", ())}
    return [{"nodes": [index for index in range(len(nodes)) if index not in children]}]


def nodes_of(gltf: Gltf) -> list[Node]:
    """The nodes of the scene that a viewer shows, depth first, with their pieces."""
    if len(gltf.all("nodes")) > MAX_NODES:
        raise too_large(gltf.path, f"has over {MAX_NODES:,} nodes")
    scenes, shown = scenes_of(gltf), gltf.json.get("scene", 0)
    if shown not in range(len(scenes)):
        raise ValueError(f"it has no scene {brief(shown)}")
    names, named, walked = _Names(), dict[int, str](), 0
    # Earlier scenes are loaded too, and take names first.
    for scene in scenes[: shown + 1]:
        scene_name = names.take(scene)
        nodes = list(_walk(gltf, scene.get("nodes", []), names, named))
        if (walked := walked + len(nodes)) > MAX_NODES:
            raise too_large(gltf.path, f"has over {MAX_NODES:,} nodes")

    taken: set[str] = set()
    number = 0
    for node in nodes:
        for primitive in primitives_of(gltf, node):
            if primitive.get("mode", TRIANGLES) in (TRIANGLES, STRIP, FAN):
                name = node.label or f"mesh_{number}"
                name = f"{name}__{number}" if name in taken else name
                taken.add(name)
                if "POSITION" in primitive["attributes"]:
                    node.pieces.append(Piece(name, number, node, primitive))
                if (number := number + 1) > MAX_PIECES:
                    raise too_large(gltf.path, f"has over {MAX_PIECES:,} pieces")
    _name_for_renderers(gltf, nodes, scene_name, names)
    return nodes


def _name_for_renderers(gltf: Gltf, nodes: list[Node], scene_name: str, names: _Names) -> None:
    """Gives each piece the names by which the engine finds it in a skinned model.

    It goes by the name of the three.js Group that holds it, or else by its own. The scene is a
    Group, and so is a node that isn't a bone and holds several things.
    """
    bones = {joint for skin in gltf.all("skins") for joint in skin["joints"]}
    mesh_names: dict[int, str] = {}

    def is_group(node: Node) -> bool:
        others = ("camera" in node.json, LIGHTS in node.json.get("extensions", ()))
        return node.index not in bones and len(primitives_of(gltf, node)) + sum(others) > 1

    for node in nodes:
        for piece in node.pieces:
            if id(piece.primitive) not in mesh_names:
                mesh = gltf.item("meshes", index := node.json["mesh"])
                name = names.take({"name": mesh.get("name") or f"mesh_{index}"})
                mesh_names[id(piece.primitive)] = name
            own_name = mesh_names[id(piece.primitive)]
            if is_group(node):
                group_name = node.name
            elif node.index in bones:
                group_name = ""
            elif node.parent is None:
                own_name, group_name = node.name or own_name, scene_name
            else:
                own_name = node.name or own_name
                group_name = node.parent.name if is_group(node.parent) else ""
            piece.renderer_node, piece.material_slot = group_name or own_name, own_name
            if "material" in piece.primitive:
                material = gltf.item("materials", piece.primitive["material"])
                piece.material_slot = str(material.get("name") or own_name)


def morph_weights(gltf: Gltf, node: Json) -> list[float]:
    """The weights of a node's morph targets before any animation plays."""
    if "mesh" not in node:
        return []
    holder = node if "weights" in node else gltf.item("meshes", node["mesh"])
    return list(holder.get("weights", ()))


def primitives_of(gltf: Gltf, node: Node) -> list[Json]:
    return list(gltf.item("meshes", node.json["mesh"])["primitives"]) if "mesh" in node.json else []


def placements(gltf: Gltf, node: Node) -> list[Array]:
    """The world matrices at which a node's mesh is drawn: several, if it is instanced."""
    return [node.world @ offset for offset in instances(gltf, node)] or [node.world]


def instances(gltf: Gltf, node: Node) -> list[Array]:
    """The poses, within a node, of its mesh's copies. Empty unless it is instanced."""
    instancing = node.json.get("extensions", {}).get(INSTANCING, {})
    columns = {
        name.lower(): gltf.values(index)
        for name, index in instancing.get("attributes", {}).items()
        if name in ("TRANSLATION", "ROTATION", "SCALE")
    }
    if any(len(column) > MAX_PIECES for column in columns.values()):
        raise too_large(gltf.path, f"has over {MAX_PIECES:,} pieces")
    poses = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return [matrix_of(pose) for pose in poses]
