"""Works out which edge of a room's old polygon became which edge of its new one."""

import math

from editor_backend.scene.building.plane import Line, Point, Polygon, edges_of, signed_area

# Beyond this many, trying every pairing would be slow, and edges are paired in order.
MOST_EDGES = 200


def pair_edges(old: Polygon, new: Polygon) -> tuple[list[tuple[Line, Line | None]], list[Line]]:
    """Each old edge with the new one in its direction, if any, and the new edges left over."""
    before = edges_of(old)
    after = edges_of(new if signed_area(old) * signed_area(new) >= 0 else new[::-1])
    count = len(before)
    if max(count, len(after)) > MOST_EDGES:
        chosen = dict(zip(range(count), range(len(after)), strict=False))
    elif count == len(after):
        shift = min(
            range(count),
            key=lambda k: sum(_cost(e, after[(i + k) % count]) for i, e in enumerate(before)),
            default=0,
        )
        chosen = {i: (i + shift) % count for i in range(count)}
    else:
        chosen = _nearest_first(before, after)
    pairs = [(edge, after[chosen[i]] if i in chosen else None) for i, edge in enumerate(before)]
    taken = set(chosen.values())
    return pairs, [edge for j, edge in enumerate(after) if j not in taken]


def _nearest_first(before: list[Line], after: list[Line]) -> dict[int, int]:
    """An edge that stays on its line is the same edge. One that turned far is another."""
    options = sorted(
        (old.shared_span(new) is None, _cost(old, new), i, j)
        for i, old in enumerate(before)
        for j, new in enumerate(after)
        if old.dx * new.dx + old.dz * new.dz > 0.5
    )
    chosen: dict[int, int] = {}
    for _, _, i, j in options:
        if i not in chosen and j not in chosen.values():
            chosen[i] = j
    return chosen


def _cost(old: Line, new: Line) -> float:
    return math.dist(old.start, new.start) ** 2 + math.dist(old.end, new.end) ** 2


def is_stretched(old: Line, new: Line) -> bool:
    """Whether only its ends moved along it, so that what is on it should stay put."""
    return old.shared_span(new) is not None and not math.isclose(old.length, new.length)


def carried(point: Point, old: Line, new: Line) -> Point:
    """Where a point of an edge goes with it."""
    u = old.locate(point)[0]
    if math.isclose(u, 0, abs_tol=0.01) or math.isclose(u, old.length, abs_tol=0.01):
        return new.start if u < old.length / 2 else new.end
    if is_stretched(old, new):
        return new.point(min(max(new.locate(point)[0], 0), new.length))
    return new.point(u * new.length / old.length)
