"""The height and slope of a surface at many points at once."""

from collections.abc import Sequence

import numpy as np

from editor_backend.errors import Refusal, coded
from editor_backend.geometry.assembly import Figure
from editor_backend.geometry.boxtree import meet
from editor_backend.geometry.limits import MAX_TRIANGLES
from editor_backend.geometry.nearby import without_painted_floors
from editor_backend.geometry.surface import Surface, normals_of
from editor_backend.mesh import Array, unit

# A point on the very edge of a surface is on it, so a miss is tried again to each side.
_NUDGES = np.array([(0, 0), (-1, -1), (1, -1), (-1, 1), (1, 1)]) * 1e-5


class Terrain:
    """The top of some figures within a world box."""

    def __init__(self, figures: Sequence[Figure], within: Array) -> None:
        chosen = [(f, np.flatnonzero(meet(f.rough_boxes(), within)).tolist()) for f in figures]
        bodies = without_painted_floors([b for figure, some in chosen for b in figure.bodies(some)])
        if sum(len(body.mesh.triangles) for body in bodies) > MAX_TRIANGLES:
            raise Refusal(
                "too_large",
                f"The surface has over {MAX_TRIANGLES:,} triangles there, which is the "
                "limit. " + coded("name_only_ground", "Name only the ground in `on`."),
            )
        corners = [body.corners() for body in bodies]
        self._surface = Surface(np.concatenate(corners)) if corners else None

    @property
    def heights(self) -> tuple[float, float]:
        """The lowest and the highest that it can be."""
        return (self._surface.box[1], self._surface.box[4]) if self._surface else (0, 0)

    def at(self, points: Array) -> tuple[Array, Array]:
        """For each [x,z], the height, which is NaN off the surface, and the upward normal."""
        heights, normals = np.full(len(points), np.nan), np.tile((0.0, 1, 0), (len(points), 1))
        for nudge in _NUDGES:
            missed = np.flatnonzero(np.isnan(heights))
            if self._surface is None or not len(missed):
                break
            found = self._surface.crossings(np.insert(points[missed] + nudge, 1, 0, axis=1), 1)
            order = np.lexsort((-found.at, found.line))
            tops = order[np.unique(found.line[order], return_index=True)[1]]
            hit = missed[found.line[tops]]
            heights[hit] = found.at[tops].round(6)
            faces = unit(normals_of(self._surface.corners[found.triangle[tops]]))
            normals[hit] = faces * np.sign(faces[:, 1:2])
        return heights, normals


class LevelPlane(Terrain):
    """A level plane without end."""

    def __init__(self, height: float) -> None:
        self._height = height

    @property
    def heights(self) -> tuple[float, float]:
        return self._height, self._height

    def at(self, points: Array) -> tuple[Array, Array]:
        return np.full(len(points), float(self._height)), np.tile((0.0, 1, 0), (len(points), 1))
