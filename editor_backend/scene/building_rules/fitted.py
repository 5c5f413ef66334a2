"""What an element's values were chosen to fit. A merge compares that with how it is now."""

from collections.abc import Iterable, Iterator

from editor_backend.scene.building.element import Element
from editor_backend.scene.building.enclosure import rooms_near
from editor_backend.scene.building.index import is_indexed, last_library
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.entity import Entity
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.view import View


def fitted_to(scene: Scene, entities: Iterable[Entity | None]) -> set[int]:
    """The keys of what these entities of the scene are fitted to."""
    if not (keys := [entity.key for entity in entities if entity and is_indexed(entity)]):
        return set()
    around = Neighbourhood(View(scene, last_library(scene)))
    elements = (element for key in keys for element in around.elements(key))
    return {other.key for element in elements for other in _supports(element, around)}


def fitted_if_applied(scene: Scene, patch: Patch) -> Patch:
    """The other entities of the scene that the patch's elements would be fitted to."""
    if not any(entity and is_indexed(entity) for entity in patch.entities.values()):
        return Patch()
    layer = scene.layered()
    layer.apply(patch)
    keys = fitted_to(layer, patch.entities.values()) - patch.entities.keys()
    return Patch({key: scene.entities[key].detached() for key in sorted(keys)})


def _supports(element: Element, around: Neighbourhood) -> Iterator[Element]:
    """The wall that it is on, the rooms that it covers, or the Levels that it climbs between."""
    if wall := around.host(element):
        yield wall
    if element.is_complete and element.values.get("coversLevel") is False:
        yield from rooms_near(element, around)
    if element.kind.name == "Stair" and (level := around.element(element.level, "Level")):
        yield from around.beside(level)
