"""Moves the ends of walls, and carries along what is in them."""

import math

from editor_backend.errors import Refusal
from editor_backend.scene import transforms
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements.openings import (
    Opening,
    blocker_of,
    free_places,
    place_of,
)
from editor_backend.scene.building.elements.wall import neighbours_of
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import NEAR, Line, Point, Span
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.transforms import Matrix, tidy

_OTHER_WAY = {"start": "end", "end": "start", "left": "right", "right": "left"}


def stored(point: Point) -> list[float]:
    return [tidy(round(value, 9)) for value in point]


def on_level(wall: Element) -> Line:
    return wall.frame.line(wall.line)


def wall_matrix(line: Line) -> Matrix:
    """The origin at the wall's start, and +X toward its end."""
    return line.dx, 0, -line.dz, line.start[0], 0, 1, 0, 0, line.dz, 0, line.dx, line.start[1]


def openings_in(around: Neighbourhood, wall: Element) -> list[Element]:
    return [child for child in around.children(wall.entity) if isinstance(child.kind, Opening)]


def hosts_near(around: Neighbourhood, wall: Element) -> list[Element]:
    """The walls whose openings it could run into."""
    if not any(around.index.on_level(wall.level, trait) for trait in ("Door", "Window")):
        return []
    return [other for other, _ in neighbours_of(wall, around)]


def set_place(draft: Draft, opening: Element, at: float) -> None:
    entity = draft.current(opening.entity)
    draft.set_trait(entity, opening.kind.name, {"at": tidy(round(at, 9))})


def follow_ends(draft: Draft, around: Neighbourhood, was: Line, wall: Element) -> None:
    """Openings measure from the start, so they follow by themselves unless the ends are swapped."""
    line = wall.line
    if (was.start, was.end) == (line.end, line.start):
        for opening in openings_in(around, wall):
            if "at" in opening.values:
                set_place(draft, opening, line.length - opening["at"])
            if opening.kind.name == "Door":
                turned = {name: _OTHER_WAY[opening[name]] for name in ("hinge", "swing")}
                draft.set_trait(draft.current(opening.entity), "Door", turned)
    elif (was.start, was.end) != (line.start, line.end):
        for child in around.children(wall.entity):
            if child.kind.name == "WallMount":
                mounted = transforms.relative_to(wall_matrix(was), child.pose)
                pose = transforms.multiply(wall_matrix(line), mounted)
                draft.set_world(child.entity, transforms.multiply(draft.world(wall.entity), pose))


def nearest_place(at: float, ranges: list[Span]) -> float | None:
    return min((min(max(at, a), b) for a, b in ranges), key=lambda to: abs(to - at), default=None)


def clear_doorways(draft: Draft, around: Neighbourhood, newcomer: Element) -> None:
    """Slides aside each opening that a new wall runs into."""
    for wall in hosts_near(around, newcomer):
        for opening in openings_in(around, wall):
            blocker = blocker_of(opening, wall, around)
            if not blocker or blocker.key != newcomer.key:
                continue
            at, title = place_of(opening, wall), opening.entity.title
            to = nearest_place(at, free_places(opening, wall, around, clear_of_walls=True))
            if to is None:
                raise Refusal(
                    "invalid_op",
                    f"The room's wall would run into {title}, which fits nowhere else in "
                    f"{wall.entity.title}. Move the room's corner, or that opening.",
                )
            set_place(draft, opening, to)
            draft.warn(f"{title} was in the way of a new wall, so it moved from {at:g} to {to:g}.")


class Rehoming:
    """Openings that are to stay where they are, in whichever wall is there in the end."""

    def __init__(self, draft: Draft, around: Neighbourhood) -> None:
        self._draft, self._around = draft, around
        self._places: dict[int, tuple[Element, int, Line]] = {}

    def hold(self, wall: Element) -> None:
        for opening in openings_in(self._around, wall):
            at, half = place_of(opening, wall), opening["width"] / 2
            span = wall.frame.line(Line(wall.line.point(at - half), wall.line.point(at + half)))
            self._places.setdefault(opening.key, (opening, wall.level, span))

    def finish(self, *, drop_strays: bool = False) -> None:
        """One that is left without a wall is removed. So is a stray, if `drop_strays`."""
        draft, around = self._draft, self._around
        for opening, level, span in self._places.values():
            if opening.key not in draft.scene.entities:
                continue
            entity = draft.current(opening.entity)
            host = around.host(around.elements(entity.key)[0])
            walls = around.within(level, "Wall", [(*span.start, *span.start)])
            homes = [wall for wall in walls if _holds(wall, span)]
            homes.sort(key=lambda wall: (not host or wall.key != host.key, wall.order))
            if home := homes[0] if homes else None if drop_strays else host:
                draft.set_parent(entity, home.entity)
                centre = home.frame.inverse().point(span.point(span.length / 2))
                at = home.line.locate(centre)[0]
                if not math.isclose(at, place_of(opening, home), abs_tol=1e-7):
                    set_place(draft, opening, at)
            else:
                draft.remove(entity)
                if not drop_strays:
                    draft.warn(f"{entity.title} was removed with the wall that it was in.")


def _holds(wall: Element, span: Line) -> bool:
    shared = on_level(wall).shared_span(span, abs(wall["thickness"]) / 2 + NEAR)
    return shared is not None and shared[1] - shared[0] > span.length - NEAR
