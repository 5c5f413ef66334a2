"""Every building element. Traits, specs, checks, shapes and measures all follow from this list."""

from editor_backend.scene.building.elements.areas import Building, Level, Site, Zone
from editor_backend.scene.building.elements.floors import Ceiling, Slab
from editor_backend.scene.building.elements.furnishing import Furnishing, WallMount
from editor_backend.scene.building.elements.openings import Door, Window
from editor_backend.scene.building.elements.roof import Roof
from editor_backend.scene.building.elements.stair import Stair
from editor_backend.scene.building.elements.wall import Wall
from editor_backend.scene.schema.fields import Trait, lenient_trait

# fmt: off
_ALL = (
    Site, Building, Level, Wall, Zone, Door, Window, Slab, Ceiling, Stair, Roof, Furnishing,
    WallMount,
)
# fmt: on
ELEMENTS = {declaration.__name__: declaration() for declaration in _ALL}
ELEMENT_NAMES = frozenset(ELEMENTS)
# A game may have a Door or a Roof of its own, so the strict checks wait until a piece is whole.
ELEMENT_TRAITS = {
    name: lenient_trait(e.description, **e.fields)
    if e.is_strict
    else Trait(e.description, e.fields)
    for name, e in ELEMENTS.items()
}
