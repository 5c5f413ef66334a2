"""Which floors a new thing may be meant to stand on."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry

from editor_backend.geometry.bounds import Bounds, centre_of
from editor_backend.geometry.footprints import cover, treads_of
from editor_backend.geometry.index import Space
from editor_backend.geometry.nearby import bodies_in, without_painted_floors
from editor_backend.geometry.nodes import Body
from editor_backend.geometry.surface import normals_of, pierce
from editor_backend.mesh import Array
from editor_backend.scene.entity import Entity
from editor_backend.scene.transforms import Vector
from editor_backend.scene.view import Target, View

# A surface this wide is a floor, and a narrower one the top of something.
FLOOR_WIDTH = 1.5
# A scene with a surface this wide has ground of its own, so y = 0 no longer stands in for it.
_GROUND_WIDTH = 5
_SAME_FLOOR = 0.1
_MOST_TRIANGLES = 200_000
_MOST_TRIED = 20
_FLOORS = frozenset(("Slab", "Zone"))
_UP = np.array((0.0, 1, 0))


class Floor(NamedTuple):
    """Where to look for room: around `point`, at its height, and within `area` if there is one.

    `slope` is the rise for each metre. On a bare floor that height will do, with no surface.
    With `avoids_rooms`, no room counts as floor but those whose keys are in `own_rooms`.
    """

    point: Vector
    area: Geometry | None = None
    slope: float = 0
    is_bare: bool = False
    avoids_rooms: bool = False
    own_rooms: frozenset[int] = frozenset()

    def rooms_to_avoid(self, bodies: list[Body]) -> Geometry:
        """The area that those of these bodies cover."""
        rooms = (body for body in bodies if self.avoids_rooms and body.role == "zone")
        return shapely.union_all(
            [_cover(it) for it in rooms if it.entity.key not in self.own_rooms]
        )


def is_wide(area: Geometry, width: float = FLOOR_WIDTH) -> bool:
    return not shapely.buffer(area, -width / 2).is_empty


def floors_for(
    spaces: list[Space], parent: Target | None, at: Vector | None, *, for_part: bool = False
) -> list[Floor]:
    """In the order in which to try them.

    A Level with no floor yet is bare ground. Upstairs, only a building's part can stand on that.
    """
    shapes = spaces[0].shapes
    if parent is None:
        return _floors_at(spaces, at or (0, 0, 0))
    traits, box = shapes.view.traits(parent), Bounds(shapes).of(parent)
    x, y, z = shapes.view.world(parent)[3::4]
    middle = centre_of(box)[::2] if box else (x, z)
    x, z = (at[0], at[2]) if at else middle
    if "Level" in traits:
        if box:
            x, z = min(max(x, box[0]), box[3]), min(max(z, box[2]), box[5])
        below = shapes.view.scene.subtree(parent) if isinstance(parent, Entity) else ()
        is_floored = any(not _FLOORS.isdisjoint(entity.trait_names) for entity in below)
        is_bare = not is_floored and (for_part or not _is_upstairs(shapes.view, parent))
        return [Floor((x, y, z), is_bare=is_bare)]
    bodies = shapes.bodies(parent)
    if room := next((body for body in bodies if body.role == "zone" and "Zone" in traits), None):
        return [Floor((x, y, z), _cover(room))]
    if own := _own_floor(bodies):
        centre = own.point if at is None else (x, own.point[1], z)
        # A garden's lawn goes on under the house, but a slab is there to carry rooms.
        related = [*(body.entity for body in bodies), *shapes.view.lineage(parent)]
        keys = frozenset(target.key for target in related)
        return [own._replace(point=centre, avoids_rooms="Slab" not in traits, own_rooms=keys)]
    return _floors_at(spaces, at or (x, box[1] + _SAME_FLOOR if box else y, z))


def _is_upstairs(view: View, level: Target) -> bool:
    """Whether it is above the ground, with another Level of its building below it."""
    scene, height = view.scene, view.world(level)[7]
    others = scene.ordered(scene.with_trait("Level"))
    return height > _SAME_FLOOR and any(
        view.parent(other) == view.parent(level) and view.world(other)[7] < height
        for other in others
    )


def _cover(body: Body) -> Geometry:
    return cover(body, treads_of(body), -math.inf, math.inf)


def _slopes(treads: Array) -> Array:
    normals = normals_of(treads)
    return np.asarray(np.hypot(normals[:, 0], normals[:, 2]) / np.abs(normals[:, 1]))


def _flatness(body: Body) -> float:
    box = body.box()
    return (box[3] - box[0]) * (box[5] - box[2]) / (box[4] - box[1] + _SAME_FLOOR)


def _own_floor(bodies: list[Body]) -> Floor | None:
    """A group's largest level surface, such as a garden's lawn, if that is wide enough."""
    treads: dict[Body, Array] = {}
    seen = 0
    for body in sorted(bodies, key=_flatness, reverse=True):
        treads[body] = treads_of(body)
        if (seen := seen + len(body.mesh.triangles)) > _MOST_TRIANGLES:
            break
    every = np.concatenate([np.zeros((0, 3, 3)), *treads.values()])
    if not len(every):
        return None
    areas, heights = np.abs(normals_of(every)[:, 1]), every[..., 1].mean(1)
    _, band = np.unique((heights / _SAME_FLOOR).round(), return_inverse=True)
    main = band == np.bincount(band, areas).argmax()
    height = float(np.average(heights[main], weights=areas[main]))
    slope = float(np.average(_slopes(every[main]), weights=areas[main]))
    slack = _SAME_FLOOR + slope * FLOOR_WIDTH
    covers = [cover(body, its, height - slack, height + slack) for body, its in treads.items()]
    if not is_wide(area := shapely.union_all(covers)):
        return None
    centre = shapely.centroid(area)
    return Floor((centre.x, height, centre.y), area, slope)


def _floors_at(spaces: list[Space], point: Vector) -> list[Floor]:
    """The surfaces under a point, highest first, or else the lowest one over it."""
    x, y, z = point
    found: dict[float, Floor] = {}
    for body in without_painted_floors(bodies_in(spaces, (x, -math.inf, z, x, math.inf, z))):
        treads = treads_of(body)
        heights = pierce(np.array((x, 0.0, z)), _UP, treads)
        hit = ~np.isnan(heights)
        for height, slope in zip(heights[hit].tolist(), _slopes(treads[hit]).tolist(), strict=True):
            found[round(height, 2)] = Floor((x, height, z), slope=slope)
    floors = [found[height] for height in sorted(found, reverse=True)]
    below = [floor for floor in floors if floor.point[1] < y + 0.01]
    if _has_ground(spaces):
        return below or floors[-1:]
    return [*below, Floor((x, min(y, 0), z), is_bare=True)]


def _has_ground(spaces: list[Space]) -> bool:
    return any(
        is_wide(_cover(body), _GROUND_WIDTH)
        for space in spaces
        for key in space.index.wider_than(_GROUND_WIDTH)[:_MOST_TRIED]
        for body in sorted(space.figure(key).bodies(), key=_flatness)[-_MOST_TRIED:]
    )
