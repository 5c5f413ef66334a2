"""The rows of an imported model's prefab: one for each piece, named empty node or bone."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import reduce

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.exchange.bake_marks import marks_of
from editor_backend.exchange.matrix_to_poses import Pose, poses_of
from editor_backend.exchange.records import digest
from editor_backend.gltf.model import Model
from editor_backend.gltf.nodes import Node, Piece, instances, is_hidden, primitives_of
from editor_backend.gltf.shear import square_poses
from editor_backend.mesh import Array

ROOT = ""


@dataclass(eq=False)
class ImportedRow:
    """A row before it has a localId. `key` names it in the import's record."""

    key: str
    name: str
    parent: "ImportedRow | None" = None
    node: Node | None = None
    order: int = 0
    piece: Piece | None = None
    # Its pose within its node, if the mesh is drawn several times. With no node, within the root.
    offset: Array | None = None
    # All but Transform and EntityAttributes.
    traits: Json = field(default_factory=dict)
    # What the next import can know it by, and the key that it had in the last.
    clues: Json = field(default_factory=dict)
    last_key: str | None = None

    def nodes(self) -> list[Node]:
        """The nodes that its pose is made of: those from below its parent's down to its own."""
        if self.node and "Bone" in self.traits:
            return [self.node]  # the engine gives a Bone the pose of just its own node
        found, node = [], self.node
        while node and node is not (self.parent and self.parent.node):
            found.append(node)
            node = node.parent
        return found[::-1]

    def poses(self) -> list[Pose]:
        """Its Transform. A sheared row gets two: that of a frame around it, and then its own."""
        matrices = [node.local for node in self.nodes()]
        if self.offset is not None:
            matrices.append(self.offset)
        return [_tidied(pose) for pose in poses_of(reduce(np.matmul, matrices, np.eye(4)))]

    @property
    def is_active(self) -> bool:
        return "Bone" in self.traits or not any(is_hidden(node.json) for node in self.nodes())

    def ancestors(self) -> list["ImportedRow"]:
        """From its parent up to the root."""
        found, row = [], self.parent
        while row:
            found.append(row)
            row = row.parent
        return found


def _tidied(pose: Pose) -> Pose:
    """A model holds 32-bit numbers, whose last digits are noise."""
    return {
        name: 0 if abs(value) < 1e-7 and name[0] != "s" else float(f"{value:.8g}")
        for name, value in pose.items()
    }


def rows_of(model: Model, root: ImportedRow, animated: Collection[int] = ()) -> list[ImportedRow]:
    """The root and the rows below it, parents first. `animated` has the nodes that clips move."""
    rows = _skinned_rows(model, root) if model.is_skinned else _static_rows(model, root, animated)
    _add_clues(model, rows)
    return [root, *rows]


def _static_rows(model: Model, root: ImportedRow, animated: Collection[int]) -> list[ImportedRow]:
    # A track sets a Transform, so a node that moves needs a row, and so does the one it moves in.
    moving = [node for node in model.nodes if node.index in animated]
    needed = {*moving, *(node.parent for node in moving)}
    # For each node, the row that its children go under.
    homes: dict[Node | None, ImportedRow] = {None: root}
    rows: list[ImportedRow] = []
    order, square = 0, square_poses(model)
    for node in model.nodes:
        parent, copies = homes[node.parent], instances(model.gltf, node)
        is_one_piece = len(node.pieces) == len(primitives_of(model.gltf, node)) == 1
        is_one_piece = is_one_piece and not copies and node not in square
        if not is_one_piece and (node in needed or (node.name and not node.pieces)):
            name = node.name or f"node_{node.index}"
            rows.append(parent := ImportedRow(f"node {node.index}", name, parent, node, order))
        for piece in node.pieces:
            order = piece.number + 1
            if node in square:
                key, pose = f"{piece.name}#0", square[node]
                rows.append(ImportedRow(key, piece.name, root, None, piece.number, piece, pose))
                continue
            for copy, offset in enumerate(copies or [None]):
                key = f"{piece.name}#{copy}"
                rows.append(ImportedRow(key, piece.name, parent, node, piece.number, piece, offset))
        homes[node] = rows[-1] if is_one_piece else parent
    return rows


def _skinned_rows(model: Model, root: ImportedRow) -> list[ImportedRow]:
    """The engine draws the whole model itself, so a mesh node's row has no pose."""
    joints = {joint for skin in model.gltf.all("skins") for joint in skin["joints"]}
    in_rig: set[Node | None] = set()
    for node in reversed(model.nodes):
        if node.pieces or node.index in joints or node in in_rig:
            in_rig |= {node, node.parent}
    homes: dict[Node | None, ImportedRow] = {None: root}
    rows: list[ImportedRow] = []
    for order, node in enumerate(model.nodes):
        parent = homes[node] = homes[node.parent]
        if node.pieces:
            first = node.pieces[0]
            name = node.label or first.name
            rows.append(ImportedRow(f"skin {first.name}", name, root, piece=first))
        if node.name and node.index in joints:
            bone = {"Bone": {"name": node.name}}
            homes[node] = ImportedRow(
                f"bone {node.name}", node.name, parent, node, order, traits=bone
            )
            rows.append(homes[node])
        elif node.name and node not in in_rig:
            homes[node] = ImportedRow(f"node {node.index}", node.name, parent, node, order)
            rows.append(homes[node])
    return rows


def pose_clue(world: Array) -> str:
    return digest((np.round(world, 3) + 0.0).tobytes(), 8)


def _add_clues(model: Model, rows: list[ImportedRow]) -> None:
    meshes = {model.mesh(piece) for piece in model.pieces}
    hashes = {m: digest(m.positions.tobytes() + m.triangles.tobytes(), 8) for m in meshes}
    # The shape of a node is that of all that is in it.
    shapes: dict[Node | None, list[str]] = {}
    for node in reversed(model.nodes):
        inside = shapes.setdefault(node, [])
        inside += (hashes[model.mesh(piece)] for piece in node.pieces)
        if inside:
            inside[:] = [digest(" ".join(sorted(inside)).encode(), 8)]
            shapes.setdefault(node.parent, []).append(inside[0])
    # Unlike a label, these have no number that depends on other nodes.
    names: dict[Node | None, str] = {None: ""}
    for node in model.nodes:
        names[node] = str(node.json.get("name") or names[node.parent])

    for row in rows:
        owner = row.piece.node if row.piece else row.node
        assert owner is not None
        world = owner.world if row.offset is None or not row.node else owner.world @ row.offset
        row.clues = {"kind": "piece" if row.piece else "bone" if row.traits else "node"}
        row.clues |= {"name": names[owner], "pose": pose_clue(world)}
        if row.piece:
            row.clues["shape"] = hashes[model.mesh(row.piece)]
            row.clues["material"] = model.materials[row.piece].name
            if mesh_name := model.gltf.item("meshes", owner.json["mesh"]).get("name"):
                row.clues["mesh"] = str(mesh_name)
            if part := marks_of(owner.json).get("part"):
                row.clues["part"] = str(part)
        else:
            row.clues["shape"] = "".join(shapes[owner])


def with_rare_shapes(clues: dict[str, Json]) -> dict[str, Json]:
    """Adds `rareShape` to each part whose shape no other part has."""
    counts = Counter((each.get("kind"), each.get("shape")) for each in clues.values())
    return {
        key: each | {"rareShape": each["shape"]}
        if each.get("shape") and counts[each.get("kind"), each["shape"]] == 1
        else each
        for key, each in clues.items()
    }
