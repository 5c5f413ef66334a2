"""The shape of a thing that isn't in the scene yet."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from manifold3d import Manifold

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.geometry.limits import MAX_TRIANGLES
from editor_backend.geometry.measured_edit import rounded
from editor_backend.geometry.shapes import Shapes
from editor_backend.mesh import Array
from editor_backend.scene import poses
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing.actions import apply_batch
from editor_backend.scene.editing.transaction import transact
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.instances import scene_version_like
from editor_backend.scene.transforms import Matrix, compose, multiply, pose_of
from editor_backend.scene.view import Target, View

AT_ORIGIN = {"x": 0, "y": 0, "z": 0}


@dataclass(frozen=True, eq=False)
class Sample:
    """A thing with its pivot at the origin. `pose` has its own turn and size, as `corners` do."""

    name: str
    corners: Array
    pose: dict[str, float]

    @cached_property
    def hull(self) -> Array:
        """The outermost points. A thing with no shape has only its pivot."""
        points = self.corners.reshape(-1, 3) if len(self.corners) else np.zeros((1, 3))
        outer = np.array(Manifold.hull_points(points).to_mesh64().vert_properties[:, :3])
        return outer if len(outer) else points

    @cached_property
    def low(self) -> Array:
        return np.asarray(self.hull.min(0))

    @cached_property
    def high(self) -> Array:
        return np.asarray(self.hull.max(0))

    @property
    def size(self) -> Array:
        return np.asarray(self.high - self.low)

    @cached_property
    def reach(self) -> float:
        """How far it extends from its pivot, seen from above."""
        return float(np.hypot(self.hull[:, 0], self.hull[:, 2]).max())

    def transform(self, parent: Matrix, placement: Matrix, heading: float = 0) -> Json:
        """The Transform fields that put it there under a parent. `heading` helps to spell them."""
        like = self.pose | {"ry": self.pose["ry"] + heading}
        pose = poses.local_at(parent, like, multiply(placement, compose(self.pose)))
        return rounded({axis: pose[axis] for axis in "xyz"} | poses.changed_fields(self.pose, pose))


def instance_op(prefab: str, transform: Json) -> Json:
    return {"op": "instantiatePrefab", "prefab": prefab, "transform": transform}


def sample_of(shapes: Shapes, op: Json) -> Sample:
    """Tries an op that adds something in an empty scene, and measures what it makes."""
    library, version = shapes.view.library, scene_version_like(shapes.view.scene.header)
    draft = Draft(Scene({"version": version, "entities": []}), library)
    transact(draft, partial(apply_batch, [op]))
    root = next(entity for entity in draft.scene.ordered() if not entity.parent)
    alone = Shapes(View(draft.scene, library), shapes.models)
    return Sample(root.name, corners_of(alone, [root]), pose_of(draft.traits(root)))


def corners_of(shapes: Shapes, roots: list[Target]) -> Array:
    """Of every triangle in and below them, in the world."""
    figures, name = [figure for root in roots for figure in shapes.figures(root)], roots[0].name
    if sum(figure.triangles for figure in figures) > MAX_TRIANGLES:
        raise Refusal(
            "too_large",
            f"{name} has over {MAX_TRIANGLES:,} triangles, which is the limit.",
        )
    corners = [body.corners() for figure in figures for body in figure.bodies()]
    merged = np.concatenate(corners) if corners else np.zeros((0, 3, 3))
    if not np.isfinite(merged).all():
        raise Refusal("invalid_op", f"{name} is too large to be measured.")
    return merged
