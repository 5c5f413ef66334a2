"""Merges the plain members of an instance into one mesh, which equal instances share.

glTF can share a mesh between nodes, but not a subtree. Without this, a file would need a node for
each member of each instance.
"""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from editor_backend.exchange.export_traits import game_traits
from editor_backend.geometry.assembly import Assembly
from editor_backend.geometry.nodes import ShapeNode, sized
from editor_backend.gltf.materials import material_key
from editor_backend.mesh import Array, Mesh, Part

# Equal instances keep all their nodes until they have this many plain members between them.
_FEW_MEMBERS = 1500
_BYTES_PER_NODE, _BYTES_PER_VERTEX = 200, 48
# These move the members below them, or elsewhere in the instance.
_MOVERS = frozenset(("Animator", "SkinnedModel", "Bone", "BoneAttachment"))


def plain_members(members: list[ShapeNode]) -> list[ShapeNode]:
    """Those that never move, have no game traits, and have no member with any below them."""
    if any(not _MOVERS.isdisjoint(node.traits) for node in members):
        return []
    needed: set[ShapeNode | None] = set()
    for node in reversed(members):
        if node in needed or game_traits(node, node.traits):
            needed |= {node, node.parent}
    return [node for node in members if node not in needed]


def pays_to_merge(plain: list[ShapeNode], instances: int) -> bool:
    """A merged mesh repeats the vertices that the members' nodes would have shared."""
    meshes = [part.mesh for node in plain for part in node.parts]
    repeated = sum(len(m.positions) for m in meshes) - sum(len(m.positions) for m in set(meshes))
    nodes = instances * len(plain)
    return nodes > _FEW_MEMBERS and repeated * _BYTES_PER_VERTEX <= nodes * _BYTES_PER_NODE


class Merged:
    """Members' parts in the frame of their assembly."""

    def __init__(self, parts: list[tuple[ShapeNode, Part]]) -> None:
        self.assembly = Assembly([replace(node, parts=[part]) for node, part in parts])

    def parts(self) -> list[Part]:
        """One for each material and set of vertex attributes."""
        groups: dict[Hashable, list[Part]] = {}
        for node, part in self.assembly.shown:
            mesh = part.mesh.moved(np.reshape(sized(node.matrix_of(part), part.scale), (3, 4)))
            widths = [
                None if a is None else a.shape[1] for a in (mesh.normals, mesh.uvs, mesh.colors)
            ]
            key = material_key(part.material), *widths
            groups.setdefault(key, []).append(Part(mesh, part.material))
        return [Part(_joined([p.mesh for p in each]), each[0].material) for each in groups.values()]


def _joined(meshes: list[Mesh]) -> Mesh:
    def column(name: str) -> Array | None:
        arrays = [getattr(mesh, name) for mesh in meshes]
        return None if arrays[0] is None else np.concatenate(arrays)

    starts = np.cumsum([0, *(len(mesh.positions) for mesh in meshes[:-1])])
    triangles = [mesh.triangles + start for mesh, start in zip(meshes, starts, strict=True)]
    positions = np.concatenate([mesh.positions for mesh in meshes])
    normals, uvs, colors = map(column, ("normals", "uvs", "colors"))
    return Mesh(positions, np.concatenate(triangles), normals, uvs, colors)
