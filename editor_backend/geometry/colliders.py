"""A scene as the engine's physics sees it: each Collider3D as a mesh."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np
from manifold3d import Manifold

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.geometry.assembly import Assembly
from editor_backend.geometry.elements import Built
from editor_backend.geometry.nodes import ShapeNode
from editor_backend.geometry.parts import PartReader
from editor_backend.geometry.primitives import primitive
from editor_backend.geometry.shapes import Shapes
from editor_backend.jsontext.values import as_object
from editor_backend.mesh import Mesh, Part
from editor_backend.scene.entity import Entity
from editor_backend.scene.prefabs.members import Member
from editor_backend.scene.reading.unusable import MESH_SHAPES, collider_mesh
from editor_backend.scene.transforms import Matrix, Vector, is_even, scales_of

COLLIDER = "Collider3D"
ROUND_SHAPES = ("sphere", "capsule", "cylinder", "cone")
_hulls: WeakKeyDictionary[Mesh, Mesh | None] = WeakKeyDictionary()


def radius_scale(shape: str, scale: Vector) -> float:
    """The engine keeps a round collider round, by taking the mean of the scales across it."""
    return sum(scale) / 3 if shape == "sphere" else (scale[0] + scale[2]) / 2


def body_type(traits: Json) -> str | None:
    if "RigidBody3D" not in traits:
        return None
    return str(as_object(traits["RigidBody3D"]).get("bodyType", "dynamic"))


def is_sensor(traits: Json) -> bool:
    return as_object(traits.get(COLLIDER)).get("isSensor") is True


def convex_hull(mesh: Mesh) -> Mesh | None:
    """A flat mesh has none."""
    if mesh not in _hulls:
        solid = Manifold.hull_points(mesh.positions.astype(float))
        made = solid.to_mesh64()
        hull = Mesh(np.array(made.vert_properties[:, :3]), made.tri_verts.astype(np.int32))
        _hulls[mesh] = hull if solid.volume() > 0 else None
    return _hulls[mesh]


@lru_cache(256)
def _stretched(name: str, size: Vector, half_gap: float = 0) -> Mesh:
    """A built-in shape at a size, with each half moved `half_gap` from the middle along Y."""
    base = primitive(name)
    positions = base.positions.copy()
    if name == "capsule":
        # Its caps make a ball of size 1.
        halves = np.sign(positions[:, 1])
        positions[:, 1] -= halves / 4
        positions *= 2
        positions[:, 1] += halves * half_gap / size[1]
    unit_reach = primitive("sphere").reach if name == "capsule" else base.reach
    assert unit_reach

    def reach(x: float, y: float, z: float) -> float:
        return unit_reach(x * size[0], y * size[1], z * size[2]) + abs(y) * half_gap

    return Mesh(positions * size, base.triangles, reach=reach)


class _ColliderReader(PartReader):
    def fill(self, node: ShapeNode, children: Iterable[Json]) -> None:
        if COLLIDER not in node.traits or not min(scale := scales_of(node.matrix)) > 0:
            return
        try:
            mesh = self._collider(node, scale)
        except Refusal as refusal:
            mesh, node.fault = None, refusal.message
        node.parts = [Part(mesh, {})] if mesh and len(mesh.triangles) else []

    def _collider(self, node: ShapeNode, scale: Vector) -> Mesh | None:
        shape, radius, half_height, *halves = (
            self.value(node, COLLIDER, name)
            for name in ("shape", "radius", "halfHeight", "halfW", "halfH", "halfD")
        )
        if shape == "box":
            return _stretched("cube", tuple(2 * abs(half) for half in halves))
        if shape in MESH_SHAPES:
            if not (guid := collider_mesh(node.traits)) or type(guid) is not str:
                return None
            model, piece = self.piece(guid)
            return model.mesh(piece) if shape == "trimesh" else convex_hull(model.mesh(piece))
        if shape not in ROUND_SHAPES or not radius > 0:
            return None
        x, y, z = (round(2 * radius * radius_scale(shape, scale) / s, 9) for s in scale)
        if shape in ("cylinder", "cone"):
            return _stretched(shape, (x, 2 * abs(half_height), z))
        return _stretched(shape, (x, y, z), abs(half_height) if shape == "capsule" else 0)


class Colliders(Shapes):
    """What is hidden or inactive still collides, and a building's part has no collider."""

    reader_type = _ColliderReader

    def _is_shown(self, entity: Entity, traits: Json) -> bool:
        return True

    def _is_on(self, traits: Json) -> bool:
        return True

    def _built(self, entity: Entity, traits: Json, members: Sequence[Member]) -> dict[str, Built]:
        return {}

    def _is_distorted(self, members: Assembly, world: Matrix) -> bool:
        """An uneven scale doesn't stretch a round collider."""
        shapes = (self.reader.value(node, COLLIDER, "shape") for node, _ in members.shown)
        is_round = any(shape in ROUND_SHAPES for shape in shapes)
        return (is_round and not is_even(world)) or members.is_sheared_by(world)

    def _laid_out_under(self, members: Assembly, frame: Matrix) -> Assembly:
        nodes = members.drawn_under(frame).nodes
        for node in nodes:
            self.reader.fill(node, ())
        return Assembly(nodes)
