"""A model's nodes and pieces, under the names that three.js and the engine give them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from editor_backend.gltf.document import Gltf, Json
from editor_backend.gltf.limits import MAX_NODES, MAX_PIECES, too_large
from editor_backend.mesh import Array

TRIANGLES, STRIP, FAN = 4, 5, 6


@dataclass(eq=False)
class Node:
    """`label` is its own name or else its nearest named ancestor's. Matrices are 4 by 4."""

    index: int
    json: Json
    name: str
    label: str
    parent: "Node | None"
    local: Array
    world: Array
    pieces: "list[Piece]" = field(default_factory=list)


@dataclass(eq=False)
class Piece:
    """One primitive of one node. `number` counts the model's pieces, depth first."""

    name: str
    number: int
    node: Node
    primitive: Json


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
        node = Node(
            index, json, name, name or (parent.label if parent else ""), parent, local, world
        )
        yield node
        pending += ((child, node) for child in reversed(json.get("children", ())))


def nodes_of(gltf: Gltf) -> list[Node]:
    """Those of the scene that a viewer shows, depth first, with their pieces."""
    if len(gltf.all("nodes")) > MAX_NODES:
        raise too_large(gltf.path, f"has over {MAX_NODES:,} nodes")
    shown = gltf.json.get("scene", 0)
    gltf.item("scenes", shown)
    names, named, walked = _Names(), dict[int, str](), 0
    # Earlier scenes are loaded too, and take names first.
    for scene in gltf.all("scenes")[: shown + 1]:
        names.take(scene)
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
    return nodes


def primitives_of(gltf: Gltf, node: Node) -> list[Json]:
    return list(gltf.item("meshes", node.json["mesh"])["primitives"]) if "mesh" in node.json else []


def placements(gltf: Gltf, node: Node) -> list[Array]:
    """The world matrices at which a node's mesh is drawn: several, if it is instanced."""
    instancing = node.json.get("extensions", {}).get("EXT_mesh_gpu_instancing", {})
    columns = {
        name.lower(): gltf.values(index)
        for name, index in instancing.get("attributes", {}).items()
        if name in ("TRANSLATION", "ROTATION", "SCALE")
    }
    if any(len(column) > MAX_PIECES for column in columns.values()):
        raise too_large(gltf.path, f"has over {MAX_PIECES:,} pieces")
    poses = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return [node.world @ matrix_of(pose) for pose in poses] or [node.world]
