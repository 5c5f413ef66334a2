"""Works out which edge of a polygon became which, and what goes along when one moves."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from editor_backend.scene.building.plane import (
    NEAR,
    SLACK,
    Line,
    Point,
    Polygon,
    edges_of,
    signed_area,
)

# Beyond this many, trying every pairing would be slow, and edges are paired in order.
MOST_EDGES = 200


class Move(NamedTuple):
    """A wall or an edge goes from one line to another. What runs `within` reach goes along."""

    was: Line
    to: Line
    within: float = NEAR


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
        if old.cosine(new) > 0.5
    )
    chosen: dict[int, int] = {}
    for _, _, i, j in options:
        if i not in chosen and j not in chosen.values():
            chosen[i] = j
    return chosen


def _cost(old: Line, new: Line) -> float:
    return math.dist(old.start, new.start) ** 2 + math.dist(old.end, new.end) ** 2


def is_at(one: Point, other: Point, within: float = SLACK) -> bool:
    return math.dist(one, other) <= within


def are_parallel(one: Line, other: Line) -> bool:
    return one.sine(other) < 0.01


def on_one_line(one: Line, other: Line) -> bool:
    return all(abs(one.locate(end)[1]) < NEAR / 4 for end in (other.start, other.end))


def lies_on(line: Line, edge: Line, within: float = SLACK) -> bool:
    return max(edge.distance(line.start), edge.distance(line.end)) <= within


def crossing(one: Line, other: Line) -> Point | None:
    """Where they meet if they run on for ever."""
    (_, v0), (_, v1) = one.locate(other.start), one.locate(other.end)
    return None if are_parallel(one, other) else other.point(other.length * v0 / (v0 - v1))


def carried(point: Point, was: Line, to: Line) -> Point:
    """Where a point goes with a line. Between its ends it moves straight across, if it can."""
    u, v = was.locate(point)
    if u < SLACK or u > was.length - SLACK:
        return to.point(u if u < was.length / 2 else to.length + u - was.length, v)
    is_slid = math.isclose(was.length, to.length, abs_tol=1e-7)
    if are_parallel(was, to) and not is_slid and 0 < (across := to.locate(point)[0]) < to.length:
        return to.point(across, v)
    return to.point(u * to.length / was.length, v)


def with_edges_moved(polygon: Polygon, moves: Sequence[Move]) -> Polygon | None:
    """The polygon once its edges have gone along. None if that turns it inside out."""
    from editor_backend.scene.building import regions

    edges = edges_of(polygon)
    stretches = [sorted(_moved_stretches(edge, moves)) for edge in edges]
    points: list[Point] = []
    for at, edge in enumerate(edges):
        reached, before = 0.0, stretches[at - 1]
        ends_moved = before and before[-1][1] > edges[at - 1].length - SLACK
        starts_moved = stretches[at] and stretches[at][0][0] < SLACK
        # A corner goes with either of its edges. On a straight side the rest stays behind.
        is_straight = are_parallel(edges[at - 1], edge)
        if not (ends_moved and starts_moved) if is_straight else not (ends_moved or starts_moved):
            points.append(edge.start)
        for number, (low, high, start, end) in enumerate(stretches[at]):
            if low > reached + SLACK:
                points += [edge.point(reached), edge.point(low)] if number else [edge.point(low)]
            points += (start, end)
            reached = high
        if stretches[at] and reached < edge.length - SLACK:
            points.append(edge.point(reached))
    area, size = regions.region(tuple(points)), signed_area(points)
    is_sound = size * signed_area(polygon) > 0 and math.isclose(abs(size), area.area, rel_tol=1e-4)
    return regions.outline(area, polygon) if is_sound else None


def _moved_stretches(
    edge: Line, moves: Sequence[Move]
) -> Iterator[tuple[float, float, Point, Point]]:
    for was, to, within in moves:
        if span := edge.shared_span(was, within):
            low, high = span
            yield low, high, carried(edge.point(low), was, to), carried(edge.point(high), was, to)
