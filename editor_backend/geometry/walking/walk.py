"""Answers a walk: its two ends, what counts as being in the way, and what blocks it."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from editor_backend.contract.base import Json
from editor_backend.geometry.bounds import Bounds, centre_of
from editor_backend.geometry.colliders import body_type, is_sensor
from editor_backend.geometry.index import Space
from editor_backend.geometry.nearby import bodies_in
from editor_backend.geometry.nodes import Body, Place, ShapeNode
from editor_backend.geometry.placing.clearing import Band, find_spot
from editor_backend.geometry.placing.floors import floors_for
from editor_backend.geometry.shapes import Shapes
from editor_backend.geometry.walking.footholds import Filled, Foothold, Footholds, Walker
from editor_backend.geometry.walking.search import find_way, straightened
from editor_backend.scene.refs import locate
from editor_backend.scene.transforms import Vector, tidy
from editor_backend.scene.view import Target, View

# A top that is steeper than this, as a rise per metre, is a side rather than a slope.
_SHEER = 10


class _End(NamedTuple):
    """Where a walk starts or ends. `ignored` is what stands there, such as the player."""

    point: Vector
    ignored: frozenset[Place] = frozenset()


def _is_mover(traits: Json) -> bool:
    is_character = "CharacterController3D" in traits or "SkinnedModel" in traits
    return is_character or body_type(traits) == "dynamic"


def _moves(view: View, body: Body) -> bool:
    node: ShapeNode | None = body.node
    while node and not _is_mover(node.traits):
        node = node.parent
    above = view.lineage(body.entity)
    return node is not None or any(_is_mover(view.traits(one)) for one in above)


def has_fixed_colliders(spaces: list[Space]) -> bool:
    """Those of a player, a ball or a trigger make no level."""
    return any(
        not is_sensor(body.node.traits) and not _moves(space.shapes.view, body)
        for space in spaces
        for key in space.index.wider_than(0)
        for body in space.figure(key).bodies()
    )


def _places_of(shapes: Shapes, target: Target) -> frozenset[Place]:
    return frozenset(body.place for body in shapes.bodies(target))


def _end_at(spaces: list[Space], where: Vector | str, walker: Walker) -> _End:
    shapes, view = spaces[0].shapes, spaces[0].shapes.view
    if not isinstance(where, str):
        x, y, z = where
        near = bodies_in(spaces[:1], (x - 0.5, y - 1, z - 0.5, x + 0.5, y + 1, z + 0.5))
        return _End(where, frozenset(body.place for body in near if _moves(view, body)))
    target, shown = locate(view, where), Shapes(view, shapes.models)
    if not (box := Bounds(shown).of(target)):
        x, y, z = view.world(target)[3::4]
        return _End((x, y, z), _places_of(shapes, target))
    x, _, z = centre_of(box)
    if not {"Zone", "Level"}.isdisjoint(view.traits(target)):
        floors = floors_for([Space(shown, spaces[0].index)], target, None)
        room = Band(np.array((-1, -1, 1, 1)) * (walker.radius + 0.1), 0, walker.height)
        spot = find_spot(spaces, floors, [room], keeps_doorways=False)
        return _End(spot.point if spot else (x, box[1], z))
    if box[4] - box[1] < min(box[3] - box[0], box[5] - box[2]) / 2:
        return _End((x, box[4], z))  # a platform, which is stood on
    pivot_x, _, pivot_z = view.world(target)[3::4]
    if box[0] < pivot_x < box[3] and box[2] < pivot_z < box[5]:
        x, z = pivot_x, pivot_z
    return _End((x, box[1], z), _places_of(shapes, target))


def _in_the_way(footholds: Footholds, x: float, z: float, ground: float) -> Filled | None:
    _, height, step, _ = footholds.walker
    filled = footholds.filled_at(x, z)
    return next(
        (f for f in filled if f.high > ground + step + 1e-3 and f.low < ground + height), None
    )


def _line(footholds: Footholds, start: Vector, end: Vector, length: float) -> Iterator[list[float]]:
    """An [x,z] in each column from one point toward another."""
    way = np.subtract(end, start)[::2]
    distances = np.arange(0, length + 1e-9, footholds.column_width / 2)
    yield from (start[::2] + distances[:, None] * way / (np.hypot(*way) or 1)).tolist()


def _foothold_near(footholds: Footholds, point: Vector, depth: float) -> Foothold | None:
    """On the ground at most `depth` under a point, and as near as the walker's body can come."""
    (x, y, z), (radius, _, step, _), width = point, footholds.walker, footholds.cell_width
    highest = y + max(step, footholds.column_width)
    under = [f.high for f in footholds.filled_at(x, z) if y - depth <= f.high <= highest]
    inside = footholds.body_around(x, under[-1] if under else y, z)
    reach = radius + 2 * width if under or inside else 1.5 * width
    low, high = y - depth, highest
    if under or inside:
        ground = under[-1] if under else y
        low, high = ground - max(step, reach), ground + max(step, reach)

    def is_open(one: Foothold) -> bool:
        line = _line(footholds, point, one.point, math.dist((x, z), one.point[::2]))
        met = (_in_the_way(footholds, at[0], at[1], one.point[1]) for at in line)
        if any(found and not (inside and found.body.place == inside.place) for found in met):
            return False
        return not (inside and footholds.body_around(*one.point))

    (i, k), cells = footholds.cell_at(x, z), math.ceil(reach / width)
    around = product(range(i - cells, i + cells + 1), range(k - cells, k + cells + 1))
    near = [
        one
        for cell in around
        for one in footholds.at(cell)
        if low <= one.point[1] <= high and math.dist((x, z), one.point[::2]) <= reach
    ]
    return next(filter(is_open, sorted(near, key=lambda one: math.dist(one.point, point))), None)


def _obstacle(footholds: Footholds, at: Vector, goal: Vector) -> tuple[str, Body | None]:
    """Why the walker gets no nearer."""
    radius, _, step, steepest = footholds.walker
    ahead, reach = math.dist(at[::2], goal[::2]), radius + 3 * footholds.cell_width
    if ahead < footholds.cell_width:
        return "height", None
    ground = at[1]
    for x, z in _line(footholds, at, goal, reach):
        if met := _in_the_way(footholds, x, z, ground):
            return "slope" if steepest < met.slope < _SHEER else "obstacle", met.body
        under = [f for f in footholds.filled_at(x, z) if abs(f.high - ground) <= step + 0.05]
        if not under:
            return "gap", None
        if steepest < under[-1].slope < _SHEER:
            return "slope", under[-1].body
    # Nothing is straight ahead, so the way is too narrow.
    turns = np.linspace(0, math.tau, 24, endpoint=False).tolist()
    for distance, turn in product(np.arange(0, reach, footholds.column_width).tolist(), turns):
        x, z = at[0] + distance * math.cos(turn), at[2] + distance * math.sin(turn)
        if met := _in_the_way(footholds, x, z, ground):
            return "obstacle", met.body
    return "height", None


def _named(spaces: list[Space], body: Body | None) -> Json | None:
    if body is None:
        return None
    if not body.node.path:
        return body.entity.named()
    spellings = spaces[0].shapes.view.expansion(body.entity).spellings
    return body.entity.named() | {"member": spellings[body.node.path]}


def _spelled(point: Vector) -> list[float]:
    return [tidy(round(value, 3)) for value in point]


def walk(
    spaces: list[Space],
    ends: tuple[Vector | str, Vector | str],
    walker: Walker,
    is_late: Callable[[], bool],
) -> Json:
    """An end is a point, or an entity's GUID or name. A door's leaf opens."""
    start, goal = (_end_at(spaces, end, walker) for end in ends)
    absent, own = start.ignored | goal.ignored, spaces[0].shapes.view.scene.entities

    def counts(body: Body) -> bool:
        is_absent = body.place in absent and own.get(body.entity.key) is body.entity
        return not (is_absent or body.role == "leaf" or is_sensor(body.node.traits))

    footholds = Footholds(spaces, walker, counts)
    if not (first := _foothold_near(footholds, start.point, math.inf)):
        x, y, z = start.point
        met = _in_the_way(footholds, x, z, y)
        body = met.body if met else footholds.body_around(x, y, z)
        blocked = {"reason": "start", "blockedBy": _named(spaces, body)}
        return {"reachable": False, "path": [], "length": 0, "nearest": None} | blocked
    last = _foothold_near(footholds, goal.point, walker.height)
    way = find_way(footholds, first, last, goal.point, is_late)
    path, is_reached = straightened(footholds, way), way[-1] is last
    path = path * 2 if len(path) == 1 else path
    for at, (x, _, z) in [(0, start.point), *([(-1, goal.point)] if is_reached else [])]:
        if math.dist(path[at][::2], (x, z)) < footholds.cell_width:
            path[at] = x, path[at][1], z
    length = round(sum(math.dist(a, b) for a, b in pairwise(path)), 2)
    reply = {"reachable": is_reached, "path": list(map(_spelled, path)), "length": tidy(length)}
    if is_reached:
        return reply
    reason, body = _obstacle(footholds, way[-1].point, goal.point)
    return reply | {
        "nearest": _spelled(path[-1]),
        "reason": reason,
        "blockedBy": _named(spaces, body),
    }
