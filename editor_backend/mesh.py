"""Triangles and their material: what bounds, rays, overlaps and export all take a shape to be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
# How far a shape extends along a direction, times the direction's length.
Reach = Callable[[float, float, float], float]

_REMEMBERED_TURNS = 256


@dataclass(eq=False)
class Mesh:
    """Never changed once made. Triangles run counter-clockwise, seen from outside.

    Without normals it is shaded flat. `reach` is for shapes that the triangles only approach.
    """

    positions: Array
    triangles: Array
    normals: Array | None = None
    uvs: Array | None = None
    colors: Array | None = None
    reach: Reach | None = None
    # For an export: four joints and weights for each vertex, and each morph target's shifts.
    joints: Array | None = None
    weights: Array | None = None
    targets: tuple[dict[str, Array], ...] = ()
    _spans: dict[tuple[float, ...], tuple[float, float]] = field(default_factory=dict, repr=False)

    @classmethod
    def of_corners(cls, corners: ArrayLike) -> "Mesh":
        positions = np.asarray(corners, float).reshape(-1, 3)
        return cls(positions, np.arange(len(positions)).reshape(-1, 3))

    def span(self, x: float, y: float, z: float) -> tuple[float, float]:
        """The least and the greatest product of a point of the shape with this direction."""
        if self.reach:
            return -self.reach(-x, -y, -z), self.reach(x, y, z)
        if (known := self._spans.get((x, y, z))) is None:
            if len(self._spans) >= _REMEMBERED_TURNS:
                self._spans.clear()
            with np.errstate(all="ignore"):
                along = self.positions @ np.array((x, y, z), float)
            known = self._spans[x, y, z] = float(along.min()), float(along.max())
        return known

    def corners(self, matrix: Sequence[float]) -> Array:
        """Each triangle's corners under three rows of four, still counter-clockwise."""
        rows = np.reshape(matrix, (3, 4))
        triangles = self.triangles[:, ::-1] if np.linalg.det(rows[:, :3]) < 0 else self.triangles
        placed: Array = (self.positions @ rows[:, :3].T + rows[:, 3])[triangles]
        return placed

    def moved(self, matrix: Array) -> "Mesh":
        """Under one matrix, or one for each vertex."""
        linear = matrix[..., :3, :3]
        positions = (linear @ self.positions[..., None])[..., 0] + matrix[..., :3, 3]
        side = -1 if np.linalg.det(linear).sum() < 0 else 1
        normals = self.normals
        if normals is not None:
            x, y, z = np.moveaxis(linear, -1, 0)
            cofactors = np.stack([np.cross(y, z), np.cross(z, x), np.cross(x, y)], -1)
            normals = unit((cofactors @ normals[..., None])[..., 0] * side)
        return Mesh(positions, self.triangles[:, ::side], normals, self.uvs, self.colors)


class Part(NamedTuple):
    """A mesh in its entity's space. `material` is a document as in a `.mat.json`.

    What isn't `solid` is a surface: rays hit it and things rest on it, but it overlaps nothing.
    """

    mesh: Mesh
    material: dict[str, Any]
    solid: bool = True
    scale: float = 1
    # Of a building element: "wall", "slab" and so on.
    role: str = ""
    # Whether it is a piece of a skinned model, in the rest pose.
    is_posed: bool = False


def unit(vectors: Array) -> Array:
    """Each vector at length 1. One of no length points up."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    usable = lengths > 1e-30
    return np.where(usable, vectors / np.where(usable, lengths, 1), (0, 1, 0))
