"""The shapes of an entity's elements, and which of them a change alters."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import product

from editor_backend.contract.base import Json
from editor_backend.scene.building.checks import first_fault
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements import ELEMENT_NAMES
from editor_backend.scene.building.elements.kind import ElementShape, Recipe
from editor_backend.scene.building.index import index_of, is_indexed
from editor_backend.scene.building.interiors import interior_of
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.entity import Entity
from editor_backend.scene.model import Patch
from editor_backend.scene.prefabs.members import Member
from editor_backend.scene.view import View

SHAPELESS = frozenset(("Building", "Level", "WallMount", "Underlay"))
_BETWEEN_LEVELS = ("Stair", "Slab", "Ceiling", "Zone")
_SHAPED = ELEMENT_NAMES - SHAPELESS


class _Unshaped(Recipe, frozen=True):
    fault: str

    def build(self) -> ElementShape:
        return ElementShape(fault=self.fault)


def shapes_of(
    view: View, entity: Entity, traits: Collection[str], members: Sequence[Member] = ()
) -> dict[str, ElementShape]:
    """The shapes of an entity and its members, by member path. The entity's own is ""."""
    recipes = {}
    if not _SHAPED.isdisjoint(traits):
        recipes[""] = recipes_of(Neighbourhood(view), entity.key)
    if any(not ELEMENT_NAMES.isdisjoint(member.traits) for member in members):
        around, keys = interior_of(view, entity, members)
        inside = {path: recipes_of(around, key) for path, key in keys.items()}
        recipes = inside | recipes if "Wall" not in traits else inside
    return {path: _built(found) for path, found in recipes.items() if found}


def recipes_of(around: Neighbourhood, key: int) -> tuple[Recipe, ...]:
    return tuple(recipe for element in around.elements(key) if (recipe := _recipe(around, element)))


def _recipe(around: Neighbourhood, element: Element) -> Recipe | None:
    kind = element.kind
    if kind.name in SHAPELESS:
        return None
    if not kind.is_whole(element, around):
        # A game may have a Door or a Roof of its own, which is nothing to draw.
        return None if kind.is_strict else _Unshaped(kind.needs)
    recipe = kind.recipe(element, around)
    return recipe or _Unshaped(first_fault(around, element) or f"{kind.name} has no height")


@lru_cache(maxsize=16_384)
def _built(recipes: tuple[Recipe, ...]) -> ElementShape:
    from editor_backend.scene.building.solids import Unbuildable

    try:
        shapes = [recipe.build() for recipe in recipes]
    except Unbuildable:
        return ElementShape(fault="Its sizes are too extreme to give a shape")
    parts = tuple(part for shape in shapes for part in shape.parts if len(part.mesh.triangles))
    # An entity may be several elements. Each other field is that of the first shape that has it.
    firsts = (next(filter(None, values), values[0]) for values in zip(*shapes, strict=True))
    return ElementShape._make(firsts)._replace(parts=parts)


def spell(shape: ElementShape) -> Json:
    """A shape as JSON, for a resolved watch row."""
    parts = [
        {
            "role": part.role,
            "positions": part.mesh.positions.round(5).ravel().tolist(),
            "indices": part.mesh.triangles.ravel().tolist(),
            **part.finish._asdict(),
        }
        for part in shape.parts
    ]
    notes: Json = {
        "outline": shape.outline,
        "symbol": [[round(value, 4) for value in (*a, *b)] for a, b in shape.symbol],
        "fault": shape.fault,
    }
    if shape.label:
        (x, z), area = shape.label
        notes["label"] = {"at": [x, 0, z], "area": area}
    return {"parts": parts} | {name: note for name, note in notes.items() if note}


def reshaped(view: View, inverse: Patch) -> set[int]:
    """The entities that a change gave another shape, though it left them as they were."""
    scene, ancestor_frames = view.scene, index_of(view).ancestor_frames
    changes = [(key, old, scene.entities.get(key)) for key, old in inverse.entities.items()]
    keys = {
        key for key, old, new in changes if key in ancestor_frames or _may_matter(view, old, new)
    }
    if not keys:
        return set()
    now = Neighbourhood(view)
    then = now.before(inverse)
    suspects, instances = set[int](), set[int]()
    storeys: set[tuple[Neighbourhood, int]] = set()
    for key in keys | then.index.replaced:
        suspects.add(key)
        for around in (then, now):
            for element in around.elements(key):
                suspects.update(_touched_by(element, around))
                if element.kind.name == "Level":
                    storeys.update((around, level.key) for level in around.beside(element))
        if key in scene.entities and then.storey_at(key) != now.storey_at(key):
            for below in scene.subtree(scene.entities[key]):
                (instances if below.prefab else suspects).add(below.key)
    for (around, level), trait in product(storeys, _BETWEEN_LEVELS):
        suspects.update(around.index.on_level(level, trait))
    present = (key for key in suspects if key in scene.entities and key not in inverse.entities)
    altered = {key for key in present if recipes_of(then, key) != recipes_of(now, key)}
    return altered | instances.difference(inverse.entities)


def _may_matter(view: View, old: Entity | None, new: Entity | None) -> bool:
    if old and new and old.parent != new.parent:
        return True
    return any(
        is_indexed(e) or (e.prefab and not ELEMENT_NAMES.isdisjoint(view.traits(e)))
        for e in (old, new)
        if e
    )


def _touched_by(element: Element, around: Neighbourhood) -> Iterator[int]:
    """Every entity whose recipe could take something from this element."""
    name = element.kind.name
    if wall := around.host(element):
        yield from (other.key for other in (wall, *around.near(wall, "Wall")))
    if name == "Wall":
        yield from around.scene.child_keys(element.entity)
    if not element.is_complete:
        return
    for trait in element.kind.shapes_nearby:
        yield from (other.key for other in around.near(element, trait))
    for trait in ("Slab", "Ceiling") if name == "Wall" and element["curve"] else ():
        yield from (other.key for other in around.near(element, trait))
    for trait in _BETWEEN_LEVELS if name == "Stair" else ():
        yield from (other.key for other, _ in around.near_on_any_level(element, trait))
