"""The floor that is a Zone's own, and the faces of the walls around it. All is in its own space."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from editor_backend.scene.building import regions
from editor_backend.scene.building.bays import with_bays
from editor_backend.scene.building.elements.wall import centre_line, half_thickness, height_of
from editor_backend.scene.building.enclosure import on_one_floor, outline_of, top_of_room
from editor_backend.scene.building.plane import (
    NEAR,
    Line,
    Point,
    Polygon,
    edges_of,
    rectangle,
    signed_area,
)

if TYPE_CHECKING:
    from editor_backend.scene.building.element import Element, Scale
    from editor_backend.scene.building.neighbourhood import Neighbourhood

# The sine of the sharpest corner that is mitred in full.
_SHARPEST = 0.25
_SIGNS = ((-1, -1), (1, -1), (1, 1), (-1, 1))


class _StandingWall(NamedTuple):
    element: Element
    line: Line
    half: float
    footprint: Polygon


class ZoneFloor:
    """A Zone's floor. `gross` reaches to the walls' centre lines, and `net` to their faces."""

    def __init__(self, zone: Element, around: Neighbourhood) -> None:
        self._zone, self._around = zone, around
        self._walls = list(self._standing_walls())
        self._footprints = [*((wall, wall.footprint) for wall in self._walls), *self._corners()]
        self._outlines = (
            with_bays(zone, around),
            tuple(sorted(self._smaller_zones())),
            tuple(sorted(footprint for _, footprint in self._footprints)),
        )
        self.gross, self.net = _floors(*self._outlines)
        self.height = max(zone.frame.inverse().height(top_of_room(zone, around)), 0)

    def label(self) -> tuple[Point, float] | None:
        """Where its name goes on a plan, and its net area."""
        return _label(*self._outlines)

    def _smaller_zones(self) -> Iterator[Polygon]:
        """Where Zones overlap, the floor is the smaller one's, so that it is counted once."""
        zone = self._zone
        for other in self._around.near(zone, "Zone"):
            if on_one_floor(zone, other) and _precedence(other) < _precedence(zone):
                frame = other.frame.seen_from(zone.frame)
                yield tuple(map(frame.point, with_bays(other, self._around)))

    def _standing_walls(self) -> Iterator[_StandingWall]:
        for wall in self._around.near(self._zone, "Wall"):
            if on_one_floor(self._zone, wall) and height_of(wall, self._around) > 0:
                frame, half = wall.frame.seen_from(self._zone.frame), half_thickness(wall)
                footprint = tuple(map(frame.point, centre_line(wall).band(half)))
                line = frame.line(wall.line)
                yield _StandingWall(wall, line, frame.width(wall.line, half), footprint)

    def _corners(self) -> Iterator[tuple[_StandingWall, Polygon]]:
        """The patches that fill the corners where two walls end at one point."""
        meeting: dict[Point, list[_StandingWall]] = {}
        for wall in self._walls:
            for x, z in (wall.line.start, wall.line.end):
                meeting.setdefault((round(x, 3), round(z, 3)), []).append(wall)
        for (x, z), walls in meeting.items():
            if len(walls) != 2 or any(wall.element["curve"] for wall in walls):
                continue
            (_, a, a_half, _), (_, b, b_half, _) = walls
            if (sine := a.sine(b)) > _SHARPEST:
                steps = ((i * b_half / sine, j * a_half / sine) for i, j in _SIGNS)
                corner = ((x + s * a.dx + t * b.dx, z + s * a.dz + t * b.dz) for s, t in steps)
                yield walls[0], tuple(corner)

    def wall_area(self, scale: Scale) -> float:
        """The area of the wall faces that look into it, up to its height, less their openings."""
        sides = [(wall, edges_of(footprint)) for wall, footprint in self._footprints]
        edges = regions.edges(self.net)
        return sum(self._face_area(edge, sides) * scale.face(edge) for edge in edges)

    def _face_area(self, edge: Line, walls: list[tuple[_StandingWall, list[Line]]]) -> float:
        """The area of the walls that stand along one edge of the net floor."""
        faces, holes = [], []
        for wall, footprint in walls:
            if not (sides := list(filter(None, map(edge.shared_span, footprint)))):
                continue
            frame = wall.element.frame.seen_from(self._zone.frame)
            top = min(frame.height(height_of(wall.element, self._around)), self.height)
            for low, high in sides:
                faces.append(_panel(low, 0, high, top))
                for _, (u0, y0, u1, y1) in self._around.holes(wall.element):
                    ends = (frame.point(centre_line(wall.element).point(u)) for u in (u0, u1))
                    left, right = (edge.locate(end)[0] for end in ends)
                    holes.append(_panel(left, frame.height(y0), right, frame.height(y1)))
        if not faces:
            return 0
        return regions.less(regions.union(faces), holes).area


# An edit asks for the floors of all the rooms near it, and most are as they were.
@lru_cache(maxsize=1024)
def _floors(
    outline: Polygon, smaller: tuple[Polygon, ...], walls: tuple[Polygon, ...]
) -> tuple[regions.Region, regions.Region]:
    gross = regions.less(regions.region(outline), map(regions.region, smaller))
    return gross, regions.less(gross, map(regions.region, walls))


@lru_cache(maxsize=1024)
def _label(
    outline: Polygon, smaller: tuple[Polygon, ...], walls: tuple[Polygon, ...]
) -> tuple[Point, float] | None:
    _, net = _floors(outline, smaller, walls)
    return None if net.is_empty else (regions.inner_point(net), round(net.area, 6))


def _precedence(zone: Element) -> tuple[float, float, int]:
    """Of two Zones that overlap, the one with the lower value gets the floor."""
    area = abs(signed_area(outline_of(zone))) if zone["polygon"] else 0
    return round(area / NEAR), -zone.entity.rank, -zone.key


def _panel(u0: float, y0: float, u1: float, y1: float) -> regions.Region:
    return regions.region(rectangle(u0, y0, u1, y1))
