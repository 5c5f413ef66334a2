"""Works out how far each entity must fall, or rise, to rest on a surface."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from editor_backend.errors import Refusal
from editor_backend.geometry.bounds import Box, centre_of, enclose
from editor_backend.geometry.boxtree import meet
from editor_backend.geometry.contact import HORIZONTAL, TOUCH, ruled_out
from editor_backend.geometry.footprints import hull_of
from editor_backend.geometry.index import Space
from editor_backend.geometry.limits import MAX_TRIANGLES
from editor_backend.geometry.nearby import bodies_near
from editor_backend.geometry.nodes import Body, Place
from editor_backend.geometry.surface import Surface
from editor_backend.mesh import Array
from editor_backend.scene.entity import Entity
from editor_backend.scene.view import Target

# A shape is narrowed by this on each side, so that it slides down a wall that it is flush with.
_CLEARANCE = 2e-5
# What is no more than this below a shape would catch it as it tips.
_CATCHES = 0.01


class Landing(NamedTuple):
    """`rise` is negative for a fall. `clipped` is what it still goes into, at its side or top."""

    entity: Target
    rise: float = 0
    on: Entity | None = None
    clipped: tuple[Entity, ...] = ()
    has_shape: bool = True
    overhangs: bool = False


def _narrowed(bodies: list[Body], box: Box) -> Surface:
    corners = np.concatenate([body.corners() for body in bodies])
    centre, half = np.array(centre_of(box)), np.subtract(box[3:], box[:3]) / 2
    shrink = HORIZONTAL * _CLEARANCE / np.maximum(half, 2 * _CLEARANCE)
    return Surface(corners - (corners - centre) * shrink)


class _Obstacle(NamedTuple):
    """Only moves from `low` to `high` can touch it. `rise` is its own, if it has landed."""

    low: float
    high: float
    body: Body
    rise: float


class _Range(NamedTuple):
    """The moves that put the shape in `body`. Those under `beneath` keep its foot below that."""

    low: float
    high: float
    body: Body
    beneath: float

    def holds(self, rise: float) -> bool:
        return self.low + TOUCH < rise < self.high - TOUCH

    def is_overhead(self, rise: float) -> bool:
        """Whether only the shape's top pokes into it, as into a ceiling."""
        return rise < self.beneath - TOUCH and rise - self.low < (self.high - self.low) / 4


class _Fall:
    """Looks closely only at the obstacles that may matter."""

    def __init__(
        self, moving: Surface, obstacles: list[_Obstacle], check: Callable[[], None]
    ) -> None:
        self._moving, self._obstacles, self._check = moving, obstacles, check
        self._unseen = sorted(obstacles, key=lambda obstacle: -obstacle.high)
        self._ranges: list[_Range] = []
        self._beside: list[_Range] = []

    def _look_at(self, obstacle: _Obstacle) -> None:
        self._check()
        body, box = obstacle.body, self._moving.box
        surface = Surface(body.corners() + np.array((0, obstacle.rise, 0)))
        for low, high in ruled_out(self._moving, surface, self._check).tolist():
            found = _Range(low, high, body, surface.box[1] - box[1])
            towers = low < -TOUCH and high > box[4] - box[1] + TOUCH
            # A wall that it clips is nothing to be lifted onto, but a box that holds it is.
            is_wall = towers and not found.is_overhead(0)
            if is_wall and not surface.contains((box[None, :3] + box[None, 3:]) / 2)[0]:
                self._beside.append(found)
            else:
                self._ranges.append(found)

    def landing(self, entity: Target, *, may_rise: bool) -> Landing:
        """With `may_rise`, it comes up onto the highest obstacle if none is below it."""
        rest = self._lifted() or self._fallen() or self._lifted(through=True)
        rise, on = rest or (self._on_top() if may_rise else None) or (0, None)
        entered = (r.body.entity for r in (*self._beside, *self._ranges) if r.holds(rise))
        clipped = {other.key: other for other in entered}
        found = Landing(entity, round(rise, 6), on.entity if on else None, (*clipped.values(),))
        return found._replace(overhangs=on is not None and self._overhangs(rise))

    def _overhangs(self, rise: float) -> bool:
        """Whether, seen from above, all that may hold it up is to one side of its centre."""
        box = self._moving.box
        near = (o.body for o in self._obstacles if o.low < rise < o.high + _CATCHES)
        points = [body.corners().reshape(-1, 3) for body in near]
        if not points:
            return False
        centre = shapely.Point((box[:3] + box[3:])[::2] / 2)
        return bool(shapely.distance(hull_of(np.concatenate(points)[:, ::2]), centre) > _CLEARANCE)

    def _lifted(self, *, through: bool = False) -> tuple[float, Body] | None:
        """The rise that gets it out of what it is sunk in, and what it then rests on.

        `through` also takes it through what is overhead.
        """
        rise, on = 0.0, None
        while True:
            here = [o for o in self._unseen if o.low < rise < o.high]
            self._unseen = [o for o in self._unseen if not o.low < rise < o.high]
            for obstacle in here:
                self._look_at(obstacle)
            holding = (r for r in self._ranges if r.holds(rise))
            if not (under := [r for r in holding if through or not r.is_overhead(rise)]):
                return (rise, on) if on else None
            _, rise, on, _ = max(under, key=_by_top)

    def _on_top(self) -> tuple[float, Body] | None:
        for obstacle in self._unseen:
            self._look_at(obstacle)
        best = max((*self._ranges, *self._beside), key=_by_top, default=None)
        return (best.high, best.body) if best else None

    def _fallen(self) -> tuple[float, Body] | None:
        def highest() -> _Range | None:
            return max((r for r in self._ranges if r.high <= TOUCH), key=_by_top, default=None)

        for obstacle in self._unseen:
            best = highest()
            if obstacle.low <= TOUCH and not (best and obstacle.high < best.high - TOUCH):
                self._look_at(obstacle)
        return (best.high, best.body) if (best := highest()) else None


def _by_top(found: _Range) -> tuple[float, bool]:
    """A floor and the zone drawn on it are equally high, and the floor is what it rests on."""
    return round(found.high, 6), found.body.solid


def drop(
    spaces: list[Space],
    roots: Sequence[Target],
    check: Callable[[], None] = lambda: None,
    on: Target | None = None,
) -> list[Landing]:
    """Subtrees land lowest first, so that they stack. None of `roots` may be below another.

    `check` is called between steps, and may end the work by raising. With `on`, they land only
    on that and what is below it, even from underneath, and not on each other.
    """
    own, landings = spaces[0], []
    falling: list[tuple[Box, Target, list[Body]]] = []
    # How far each has moved, which is None while it is still in the air.
    rises: dict[Place, float | None] = {}
    figures = [own.shapes.figures(root) for root in roots]
    if sum(figure.triangles for each in figures for figure in each) > MAX_TRIANGLES:
        raise Refusal(
            "too_large",
            f"These have over {MAX_TRIANGLES:,} triangles, which is the limit for one "
            "drop. Drop fewer at a time.",
        )
    for root, shown in zip(roots, figures, strict=True):
        check()
        box = enclose(box for figure in shown for box in figure.boxes())
        if box and np.isfinite(box).all():
            bodies = [body for figure in shown for body in figure.bodies()]
            falling.append((box, root, bodies))
            rises |= {body.place: None for body in bodies}
        else:
            landings.append(Landing(root, has_shape=False))

    ground = [body for body in own.shapes.bodies(on) if body.place not in rises] if on else []
    ground_boxes = np.array([body.box() for body in ground]).reshape(-1, 6)

    def in_the_way(column: Array) -> Iterator[tuple[Space, Body]]:
        if on is None:
            return bodies_near(spaces, column.tolist())
        return ((own, ground[at]) for at in np.flatnonzero(meet(ground_boxes, column)))

    for box, root, bodies in sorted(falling, key=lambda item: item[0][1]):
        check()
        moving = _narrowed(bodies, box)
        column = np.array(
            (moving.box[0], -np.inf, moving.box[2], moving.box[3], np.inf, moving.box[5])
        )
        # Parts of one entity that coincide are one obstacle.
        obstacles: dict[Hashable, _Obstacle] = {}
        for space, body in in_the_way(column):
            rise, other = rises.get(body.place, 0) if space is own else 0, body.box()
            if rise is not None and meet(np.array(other), column):
                low, high = other[1] + rise - box[4], other[4] + rise - box[1]
                key = space, body.entity.key, body.mesh, body.matrix, rise
                obstacles[key] = _Obstacle(low, high, body, rise)
        landings.append(
            _Fall(moving, list(obstacles.values()), check).landing(root, may_rise=on is not None)
        )
        rises |= {body.place: landings[-1].rise for body in bodies}
    return landings
