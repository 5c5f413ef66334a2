"""Finds a way from one foothold to another, and straightens it."""

import math
from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count

from editor_backend.errors import Refusal
from editor_backend.geometry.walking.footholds import Foothold, Footholds
from editor_backend.scene.transforms import Vector

MAX_FOOTHOLDS = 1_000_000
# Above 1 the search heads for its goal sooner, and its way may be that much too long.
_EAGERNESS = 1.1
# How many footholds the forward search visits before the backward one gets a turn.
_TURN = 400
# Once there is known to be no way, the search for the nearest point ends after so many in vain.
_PATIENCE = 40_000
# How far the ground may be above or below a straight part of a path, in metres.
_SAG = 0.2


class _Search:
    """An A* search that runs some steps at a time, so that two can take turns."""

    def __init__(self, footholds: Footholds, start: Foothold, goal: Vector) -> None:
        self._footholds, self._goal, self._order = footholds, goal, count(1)
        self._costs, self._before = {start: 0.0}, dict[Foothold, Foothold]()
        self._open, self.reached = [(0.0, 0, start)], set[Foothold]()
        self.nearest, self._least, self.in_vain = start, math.inf, 0

    @property
    def is_over(self) -> bool:
        return not self._open

    def advance(self, steps: int, until: Foothold | None) -> None:
        costs, reached, goal = self._costs, self.reached, self._goal
        while self._open and steps and until not in reached:
            here = heappop(self._open)[2]
            if here in reached:
                continue
            reached.add(here)
            steps, self.in_vain = steps - 1, self.in_vain + 1
            if (distance := math.dist(here.point, goal)) < self._least:
                self.nearest, self._least, self.in_vain = here, distance, 0
            for there in self._footholds.next_to(here):
                if there in reached:
                    continue
                cost = costs[here] + math.dist(here.point, there.point)
                if cost < costs.get(there, math.inf):
                    costs[there], self._before[there] = cost, here
                    guess = cost + _EAGERNESS * math.dist(there.point, goal)
                    heappush(self._open, (guess, next(self._order), there))

    def way_to(self, end: Foothold) -> list[Foothold]:
        way = [end]
        while way[-1] in self._before:
            way.append(self._before[way[-1]])
        return way[::-1]


def find_way(
    footholds: Footholds,
    start: Foothold,
    end: Foothold | None,
    goal: Vector,
    is_late: Callable[[], bool],
) -> list[Foothold]:
    """The way to `end`. If there is none, the way to the foothold that is nearest to `goal`.

    It searches from both ends. So it soon finds that a goal is shut in, however wide the ground.
    """
    ahead = _Search(footholds, start, end.point if end else goal)
    back = _Search(footholds, end, start.point) if end else None
    while not ahead.is_over:
        ahead.advance(_TURN, end)
        if end and end in ahead.reached:
            return ahead.way_to(end)
        is_spent = is_late() or len(ahead.reached) > MAX_FOOTHOLDS
        if back and not back.is_over:
            back.advance(_TURN // 4, start)
            if start in back.reached:
                return back.way_to(start)[::-1]
            if is_spent:
                raise Refusal(
                    "too_large",
                    "There is too much ground to search, so it isn't known whether there is a "
                    "way. Check the walk in shorter legs.",
                )
        elif is_spent or ahead.in_vain > _PATIENCE:
            break
    return ahead.way_to(ahead.nearest)


def straightened(footholds: Footholds, way: list[Foothold]) -> list[Vector]:
    """The corners of a way. A binary search finds how far each straight part can go."""
    corners, at = [way[0].point], 0
    while at < len(way) - 1:
        end, stride = at + 1, 1 << len(way).bit_length()
        while stride:
            further = min(end + stride, len(way) - 1)
            if further > end and _is_straight(footholds, way[at].point, way[further].point):
                end = further
            stride //= 2
        corners.append(way[at := end].point)
    return corners


def _is_straight(footholds: Footholds, start: Vector, end: Vector) -> bool:
    """Whether the walker can go straight there, with room in the cells on both sides."""
    width = footholds.cell_width
    steps = math.ceil(max(abs(end[0] - start[0]), abs(end[2] - start[2])) / width - 1e-6)
    height, was_missing = start[1], False
    for step in range(1, steps):
        x, y, z = (a + (b - a) * step / steps for a, b in zip(start, end, strict=True))
        near_x, near_z = ({math.floor(v / width + 0.3), math.ceil(v / width - 0.3)} for v in (x, z))
        if any(footholds.is_cramped((i, k), height) for i in near_x for k in near_z):
            return False
        ground = (
            one.point[1]
            for one in footholds.at(footholds.cell_at(x, z))
            if abs(one.point[1] - y) <= _SAG
            and abs(one.point[1] - height)
            <= max(footholds.walker.step, 2 * one.slope * width) + 1e-3
        )
        found = next(ground, None)
        if found is None and was_missing:
            return False
        height, was_missing = height if found is None else found, found is None
    return abs(end[1] - height) <= max(footholds.walker.step, _SAG) + 1e-3
