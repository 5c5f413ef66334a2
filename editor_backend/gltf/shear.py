"""Meshes that a model shears. The engine can't, so their shear goes into their vertices."""

import numpy as np

from editor_backend.gltf.model import Model
from editor_backend.gltf.nodes import Node, instances
from editor_backend.mesh import Array

# The cosine between two axes from which they count as off square.
_VISIBLE = 1e-3


def is_sheared(matrix: Array) -> bool:
    axes = matrix[:3, :3]
    if np.linalg.cond(axes) > 1e6:
        return False
    axes = axes / np.linalg.norm(axes, axis=0)
    return bool(np.abs(axes.T @ axes - np.eye(3)).max() > _VISIBLE)


def square_poses(model: Model) -> dict[Node, Array]:
    """For each node whose mesh is stored sheared, the world matrix at which that is drawn.

    One that moves, is hidden or has many copies needs its place among the nodes, and keeps it.
    """
    if model.is_skinned:
        return {}
    channels = (c for each in model.gltf.all("animations") for c in each["channels"])
    animated = {channel["target"].get("node") for channel in channels}
    moving: set[Node | None] = set()
    poses = {}
    for node in model.nodes:
        if node.index in animated or node.parent in moving:
            moving.add(node)
        elif node.pieces and node.is_shown and is_sheared(node.world):
            if instances(model.gltf, node):
                continue
            # A mirror stays in the pose, where it also turns the faces round.
            poses[node] = np.diag((np.sign(np.linalg.det(node.world)), 1, 1, 1))
            poses[node][:, 3] = node.world[:, 3]
    return poses
