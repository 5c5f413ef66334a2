"""Puts together the plan of one Level."""

import math
from functools import cached_property

from editor_backend.errors import Refusal, coded
from editor_backend.geometry.index import Space
from editor_backend.plans import dimensions
from editor_backend.plans.contents import Contents
from editor_backend.plans.drawing import Drawing, Mark
from editor_backend.plans.furniture import Furniture, draw_furniture, furniture_on
from editor_backend.plans.labels import opening_tags, room_labels, spell_area
from editor_backend.plans.sheet import Sheet
from editor_backend.plans.storeys import Storey, StoreyFinder
from editor_backend.plans.structure import DRAWN_TRAITS, Structure
from editor_backend.scene.building.plane import Box
from editor_backend.scene.view import Target, identity

# In metres. A stair that ends this near to a floor comes up to it.
_LAST_STEP = 0.45


class FloorPlan:
    """One Level's plan. Its axes are the world's, turned by up to 45° to run along the Level's."""

    def __init__(self, space: Space, only: Target | None) -> None:
        self._space, view = space, space.shapes.view
        level = _chosen(StoreyFinder(space.shapes), only).level
        world = view.world(level)
        self.turn = math.remainder(math.atan2(world[8], world[0]), math.pi / 2)
        cos, sin = math.cos(self.turn), math.sin(self.turn)
        self._finder = StoreyFinder(space.shapes, (cos, 0, sin, 0, 0, 1, 0, 0, -sin, 0, cos, 0))
        self.storey = _chosen(self._finder, level)
        house = next(house for house in self._finder.houses if self.storey in house.storeys)
        self.lower = [storey for storey in house.storeys if storey.floor < self.storey.floor]
        stairs = (stair for storey in self.lower for stair in storey.having("Stair"))
        arriving = [
            s for s in stairs if s.treads and s.treads[-1].height > self.storey.floor - _LAST_STEP
        ]
        self.contents = Contents(view, self.storey)
        self.structure = Structure(self.contents, arriving)

    @cached_property
    def furniture(self) -> list[Furniture]:
        return furniture_on(self._space, self._finder, self.contents, self.structure.extent)

    @cached_property
    def box(self) -> Box:
        """The box around the building and its doors' swings, without the dimensions."""
        everything = self.structure.extent.union(self.structure.swings)
        return (0, 0, 0, 0) if everything.is_empty else everything.bounds

    def marks(self, scale: int) -> list[Mark]:
        structure, contents, millimetre = self.structure, self.contents, scale / 1000
        obstacles = [*structure.in_the_way, *(one.outline for one in self.furniture)]
        return [
            *structure.floors(),
            *draw_furniture(self.furniture),
            *structure.stairs(millimetre),
            *structure.walls_and_openings(),
            *dimensions.draw_dimensions(structure.walls, contents.openings, self.box, millimetre),
            *opening_tags(contents, millimetre),
            *room_labels(contents.rooms, structure.walls, obstacles, millimetre),
        ]

    def on_a_sheet(self, proposal: str | None = None) -> Drawing:
        if self.structure.extent.is_empty:
            raise Refusal("invalid_request", "That Level has no walls, rooms or floors to draw.")
        sheet, level = Sheet.around(self.box), self.storey.level
        building = level and self._finder.view.parent(level)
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


def _chosen(finder: StoreyFinder, only: Target | None) -> Storey:
    """The Level that `only` is, or the only one below it that has something to draw."""
    found = [s for s in finder.storeys if only is None or s.is_within(finder.view, only)]
    if len(found) > 1:
        own = [s for s in found if only and s.level and identity(s.level) == identity(only)]
        found = own or [storey for storey in found if storey.having(*DRAWN_TRAITS)]
    if len(found) == 1:
        return found[0]
    names = ", ".join(s.level.title for s in (found or finder.storeys)[:10] if s.level)
    advice = (
        coded("choose_level", f"Give one of these as only: {names}.")
        if names
        else "This scene has none."
    )
    raise Refusal("invalid_request", "A plan shows one active Level. " + advice)
