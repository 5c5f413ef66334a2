"""Puts together the plan of one Level."""

import math
from functools import cached_property

from editor_backend.errors import Refusal, coded
from editor_backend.geometry.index import Space
from editor_backend.plans import dimensions
from editor_backend.plans.contents import Contents
from editor_backend.plans.drawing import Drawing, Mark
from editor_backend.plans.fabric import Fabric
from editor_backend.plans.furniture import Furniture, draw_furniture, furniture_on
from editor_backend.plans.labels import opening_tags, room_labels, spell_area
from editor_backend.plans.sheet import Sheet
from editor_backend.plans.storeys import Storey, Survey
from editor_backend.scene.building.plane import Box
from editor_backend.scene.view import Target, identity

_DRAWN = ("Wall", "Zone", "Slab", "Stair", "Fence", "Roof")
# In metres. A stair that ends this near to a floor comes up to it.
_LAST_STEP = 0.45


class FloorPlan:
    """Its axes are the world's, turned by up to 45° so that they run along the Level's."""

    def __init__(self, space: Space, only: Target | None) -> None:
        self._space, view = space, space.shapes.view
        level = _chosen(Survey(space.shapes), only).level
        world = view.world(level)
        self.turn = math.remainder(math.atan2(world[8], world[0]), math.pi / 2)
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        self._survey = Survey(space.shapes, (cos, 0, sin, 0, 0, 1, 0, 0, -sin, 0, cos, 0))
        self.storey = _chosen(self._survey, level)
        house = next(house for house in self._survey.houses if self.storey in house.storeys)
        self.lower = [storey for storey in house.storeys if storey.floor < self.storey.floor]
        stairs = (stair for storey in self.lower for stair in storey.having("Stair"))
        arriving = [
            s for s in stairs if s.treads and s.treads[-1].height > self.storey.floor - _LAST_STEP
        ]
        self.contents = Contents(view, self.storey)
        self.fabric = Fabric(self.contents, arriving)

    @cached_property
    def furniture(self) -> list[Furniture]:
        return furniture_on(self._space, self._survey, self.contents, self.fabric.extent)

    @cached_property
    def box(self) -> Box:
        """Around the building and its doors' swings, without the dimensions."""
        everything = self.fabric.extent.union(self.fabric.swings)
        return (0, 0, 0, 0) if everything.is_empty else everything.bounds

    def marks(self, scale: int) -> list[Mark]:
        fabric, contents, millimetre = self.fabric, self.contents, scale / 1000
        obstacles = [*fabric.in_the_way, *(one.outline for one in self.furniture)]
        return [
            *fabric.floors(),
            *draw_furniture(self.furniture),
            *fabric.stairs(millimetre),
            *fabric.walls_and_openings(),
            *dimensions.draw_dimensions(fabric.walls, contents.openings, self.box, millimetre),
            *opening_tags(contents, millimetre),
            *room_labels(contents.rooms, fabric.walls, obstacles, millimetre),
        ]

    def on_a_sheet(self, proposal: str | None = None) -> Drawing:
        if self.fabric.extent.is_empty:
            raise Refusal("invalid_request", "That Level has no walls, rooms or floors to draw.")
        sheet, level = Sheet.around(self.box), self.storey.level
        building = level and self._survey.view.parent(level)
        indoor = [room for room in self.contents.rooms if not room.is_outdoor]
        area = sum(room.net_area for room in indoor)
        notes = (
            building and building.name,
            indoor and f"Net floor area {spell_area(area)}",
            f"Floor at {self.storey.floor:+.2f} m",
            proposal and f"Proposal: {proposal}",
        )
        title = self.storey.name or "Plan"
        block = sheet.draw(
            title, " · ".join(note for note in notes if isinstance(note, str) and note), -self.turn
        )
        return Drawing(title, sheet.scale, sheet.box, [*self.marks(sheet.scale), *block])


def _chosen(survey: Survey, only: Target | None) -> Storey:
    """The Level that `only` is, or the only one below it that has something to draw."""
    found = [s for s in survey.storeys if only is None or s.is_within(survey.view, only)]
    if len(found) > 1:
        own = [s for s in found if only and s.level and identity(s.level) == identity(only)]
        found = own or [storey for storey in found if storey.having(*_DRAWN)]
    if len(found) == 1:
        return found[0]
    names = ", ".join(s.level.title for s in (found or survey.storeys)[:10] if s.level)
    advice = (
        coded("choose_level", f"Give one of these as only: {names}.")
        if names
        else "This scene has none."
    )
    raise Refusal("invalid_request", "A plan shows one active Level. " + advice)
