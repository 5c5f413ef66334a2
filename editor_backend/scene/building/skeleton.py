"""The straight skeleton of an outline: which side's slope covers each place under a hip roof.

Every side moves inward at the same speed. The paths of the corners are the hips and valleys, and
where two sides meet head on there is a ridge. In a house many such meetings happen at the same
moment, so the arithmetic has enough digits to tell "the same" from "very close" without guessing.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal, localcontext
from itertools import count, pairwise
from typing import NamedTuple

from editor_backend.scene.building.plane import Polygon

# [x,z], and how far the sides have moved when they get there.
Summit = tuple[float, float, float]

_DIGITS = 110
_SAME = Decimal("1e-55")
_Place = tuple[Decimal, Decimal]


class _Side(NamedTuple):
    """At time t it is the line on which `across` is t."""

    number: int
    dx: Decimal
    dz: Decimal
    offset: Decimal

    def along(self, x: Decimal, z: Decimal) -> Decimal:
        return x * self.dx + z * self.dz

    def across(self, x: Decimal, z: Decimal) -> Decimal:
        return z * self.dx - x * self.dz - self.offset

    def turn_to(self, other: "_Side") -> Decimal:
        """From -2 to 2. It is positive at a corner that points outward."""
        bend = 1 - self.along(other.dx, other.dz)
        return bend.copy_sign(self.dx * other.dz - self.dz * other.dx)


@dataclass(eq=False)
class _Corner:
    """Moves from where and when it was born, between two sides. `next` is further along `after`."""

    before: _Side
    after: _Side
    origin: _Place
    born: Decimal
    next: "_Corner | None" = None

    def __post_init__(self) -> None:
        a, b = self.before, self.after
        share = 1 + a.along(b.dx, b.dz)
        self.speed = -(a.dz + b.dz) / share, (a.dx + b.dx) / share

    def at(self, time: Decimal) -> _Place:
        (x, z), age = self.origin, time - self.born
        return x + self.speed[0] * age, z + self.speed[1] * age


def skeleton_faces(outlines: Sequence[Polygon]) -> list[list[Summit]]:
    """A face for each side, starting with that side. The inside is at each side's positive `v`."""
    with localcontext(prec=_DIGITS):
        front = _Front(outlines)
        while front.corners:
            front.advance()
        return list(front.faces())


class _Front:
    """The outlines as they shrink."""

    def __init__(self, outlines: Sequence[Polygon]) -> None:
        self.corners: dict[_Corner, None] = {}
        self._sides: list[_Side] = []
        self._times: dict[_Place, Decimal] = {}
        # For each side, the border of its face so far: where each stretch of it leads.
        self._borders: list[dict[_Place, _Place]] = []
        # When a corner meets its next one (None), or reaches the line of a side.
        self._events: list[tuple[Decimal, int, _Corner, _Side | None]] = []
        self._order = count()
        self._starts: dict[_Side, list[_Corner]] = {}
        stretches = []
        for outline in outlines:
            places = [_rounded((Decimal(f"{x:.9f}"), Decimal(f"{z:.9f}"))) for x, z in outline]
            for a, b in pairwise((*places, places[0])):
                dx, dz = b[0] - a[0], b[1] - a[1]
                length = (dx * dx + dz * dz).sqrt()
                offset = (a[1] * dx - a[0] * dz) / length
                self._sides.append(_Side(len(self._sides), dx / length, dz / length, offset))
                self._borders.append({a: b})
                self._times[a] = Decimal(0)
                stretches.append((self._sides[-1], a, b))
        self._link(stretches, {}, {place: place for place in self._times}, Decimal(0))

    def advance(self) -> None:
        """Moves on to the next moment at which anything meets, and settles all of it."""
        time, cuts = self._next_meetings()
        exact = {corner: corner.at(time) for corner in self.corners}
        places = {corner: _rounded(place) for corner, place in exact.items()}
        stretches: dict[tuple[_Place, _Place], _Side] = {}
        busy = {place for place, many in Counter(places.values()).items() if many > 1}
        for corner, place in places.items():
            assert corner.next
            side, stops = corner.after, {places[cutter] for cutter in cuts.get(corner, ())}
            busy |= stops
            route = sorted({place, places[corner.next], *stops}, key=lambda p: side.along(*p))
            for a, b in pairwise(route):
                if facing := stretches.pop((b, a), None):
                    self._borders[side.number][b], self._borders[facing.number][a] = a, b
                    busy |= {a, b}
                else:
                    stretches[a, b] = side
        for corner, place in places.items():
            if place in busy:
                origin, self._times[place] = _rounded(corner.origin), time
                self._borders[corner.before.number][origin] = place
                self._borders[corner.after.number][place] = origin
        kept = {place: corner for corner, place in places.items() if place not in busy}
        unrounded = {places[corner]: place for corner, place in exact.items()}
        self._link([(side, *ends) for ends, side in stretches.items()], kept, unrounded, time)

    def _next_meetings(self) -> tuple[Decimal, dict[_Corner, list[_Corner]]]:
        """The time, and the corners that then touch the stretch that follows each corner."""
        first, cuts = None, defaultdict(list)
        while self._events and (first is None or self._events[0][0] < first + _SAME):
            time, _, corner, side = heapq.heappop(self._events)
            if corner not in self.corners:
                continue
            place = corner.at(time)
            if side is None:
                assert corner.next
                x, z = corner.next.at(time)
                if abs(x - place[0]) + abs(z - place[1]) < _SAME:
                    first = first or time
                continue
            for start in self._starts.get(side, ()):
                assert start.next
                low, high = (side.along(*end.at(time)) for end in (start, start.next))
                if low - _SAME < side.along(*place) < high + _SAME:
                    first = first or time
                    cuts[start].append(corner)
        assert first is not None
        return first, cuts

    def _link(
        self,
        stretches: list[tuple[_Side, _Place, _Place]],
        kept: dict[_Place, _Corner],
        unrounded: dict[_Place, _Place],
        time: Decimal,
    ) -> None:
        """Joins the stretches by corners. Where several meet, each takes the tightest turn."""
        leaving = defaultdict(list)
        for side, a, _ in stretches:
            leaving[a].append(side)
        ends: dict[tuple[_Side, _Place], _Corner] = {}
        starts: dict[tuple[_Side, _Place], _Corner] = {}
        for side, _, b in stretches:
            corner = kept.get(b) or _Corner(
                side, max(leaving[b], key=side.turn_to), unrounded[b], time
            )
            ends[side, b] = starts[corner.after, b] = corner
        known, self.corners, self._starts = self.corners, dict.fromkeys(ends.values()), {}
        for side, a, b in stretches:
            start, end = starts[side, a], ends[side, b]
            self._starts.setdefault(side, []).append(start)
            if start.next is not end:
                start.next = end
                self._expect_collapse(start, end, time)
        for corner in self.corners:
            if corner not in known and corner.before.turn_to(corner.after) < _SAME:
                self._expect_cuts(corner)

    def _expect_collapse(self, start: _Corner, end: _Corner, time: Decimal) -> None:
        along = start.after.along
        closing = along(*start.speed) - along(*end.speed)
        if closing > _SAME:
            wait = (along(*end.at(time)) - along(*start.at(time))) / closing
            heapq.heappush(self._events, (time + wait, next(self._order), start, None))

    def _expect_cuts(self, corner: _Corner) -> None:
        """Only an inward corner can run into the middle of a side."""
        vx, vz = corner.speed
        for side in self._starts:
            gap, closing = (
                side.across(*corner.origin) - corner.born,
                1 - vz * side.dx + vx * side.dz,
            )
            if gap > _SAME and closing > _SAME:
                event = corner.born + gap / closing, next(self._order), corner, side
                heapq.heappush(self._events, event)

    def faces(self) -> Iterator[list[Summit]]:
        for border in self._borders:
            face, place = [], next(iter(border))
            while place in border:
                face.append((float(place[0]), float(place[1]), float(self._times[place])))
                place = border.pop(place)
            yield face


def _rounded(place: _Place) -> _Place:
    return place[0].quantize(_SAME), place[1].quantize(_SAME)
