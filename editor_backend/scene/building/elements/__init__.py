"""Every kind of building element. Specs, checks, shapes and measures all follow from this list."""

from editor_backend.scene.building.elements.areas import Building, Level, Site, Zone
from editor_backend.scene.building.elements.fence import Fence
from editor_backend.scene.building.elements.floors import Ceiling, Slab
from editor_backend.scene.building.elements.furnishing import Furnishing, WallMount
from editor_backend.scene.building.elements.openings import Door, Window
from editor_backend.scene.building.elements.roof import Roof
from editor_backend.scene.building.elements.stair import Stair
from editor_backend.scene.building.elements.underlay import Underlay
from editor_backend.scene.building.elements.wall import Wall

# fmt: off
_ALL = (
    Site, Building, Level, Wall, Zone, Door, Window, Slab, Ceiling, Stair, Roof, Furnishing,
    WallMount, Fence, Underlay,
)
# fmt: on
ELEMENT_KINDS = {declaration.__name__: declaration() for declaration in _ALL}
ELEMENT_NAMES = frozenset(ELEMENT_KINDS)
