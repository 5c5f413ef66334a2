"""Builds the walls of a room that is made from a spec."""

from editor_backend.contract.base import Json
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements.openings import blocker_of, place_of
from editor_backend.scene.building.elements.wall import neighbours_of
from editor_backend.scene.building.enclosure import (
    gaps_along,
    line_of,
    outline_of,
    rooms_along,
    walls_along,
)
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.plane import edges_of
from editor_backend.scene.building_rules.change import move_under
from editor_backend.scene.building_rules.edges import lies_on
from editor_backend.scene.building_rules.openings import openings_in, slide_clear
from editor_backend.scene.building_rules.walls import add_wall, owner_of
from editor_backend.scene.drafting.draft import Draft


def build_walls(draft: Draft, around: Neighbourhood, room: Element, style: Json) -> None:
    for edge in edges_of(outline_of(room)):
        for line in gaps_along(room, edge, around) if room["shareWalls"] else [edge]:
            if wall := around.element(add_wall(draft, room, line, style), "Wall"):
                _clear_doorways(draft, around, wall)


def _clear_doorways(draft: Draft, around: Neighbourhood, newcomer: Element) -> None:
    """Slides aside each opening that a new wall runs into. One that fits nowhere breaks a law."""
    if not around.has_openings(newcomer.level):
        return
    for wall, _ in neighbours_of(newcomer, around):
        for opening in openings_in(around, wall):
            blocker, at = blocker_of(opening, wall, around), place_of(opening, wall)
            if not blocker or blocker.key != newcomer.key:
                continue
            if (to := slide_clear(draft, around, opening, wall)) is not None:
                what = f"{opening.entity.title} was in the way of a new wall"
                draft.warn(f"{what}, so it moved from {at:g} to {to:g}.")


def adopt_walls(draft: Draft, around: Neighbourhood, room: Element) -> None:
    """The free walls that only this room uses become its own, so that they go where it goes."""
    for edge in edges_of(outline_of(room)):
        for wall, _ in walls_along(room, edge, around):
            is_alone = all(other.key == room.key for other, _ in rooms_along(wall, around))
            if is_alone and lies_on(line_of(wall), edge) and not owner_of(wall, around):
                move_under(draft, wall.entity, draft.current(room.entity))
