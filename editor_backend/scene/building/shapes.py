"""The shapes of an entity's elements, and which of them a change alters."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from itertools import product

from editor_backend.contract.base import Json
from editor_backend.scene.building.checks import first_fault
from editor_backend.scene.building.elements import ELEMENT_NAMES
from editor_backend.scene.building.elements.element import Plan, Shape
from editor_backend.scene.building.interiors import interior_of
from editor_backend.scene.building.layout import is_indexed, layout_of
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.piece import Piece
from editor_backend.scene.entity import Entity
from editor_backend.scene.model import Patch
from editor_backend.scene.prefabs.members import Member
from editor_backend.scene.view import View

SHAPELESS = frozenset(("Building", "Level", "WallMount"))
_BETWEEN_LEVELS = ("Stair", "Slab", "Ceiling", "Zone")
_SHAPED = ELEMENT_NAMES - SHAPELESS


class _Unshaped(Plan, frozen=True):
    fault: str

    def build(self) -> Shape:
        return Shape(fault=self.fault)


def shapes_of(
    view: View, entity: Entity, traits: Collection[str], members: Sequence[Member] = ()
) -> dict[str, Shape]:
    """By member path, which is "" for the entity itself."""
    plans = {}
    if not _SHAPED.isdisjoint(traits):
        plans[""] = plans_of(Neighbourhood(view), entity.key)
    if any(not ELEMENT_NAMES.isdisjoint(member.traits) for member in members):
        around, keys = interior_of(view, entity, members)
        inside = {path: plans_of(around, key) for path, key in keys.items()}
        plans = inside | plans if "Wall" not in traits else inside
    return {path: _built(found) for path, found in plans.items() if found}


def plans_of(around: Neighbourhood, key: int) -> tuple[Plan, ...]:
    return tuple(plan for piece in around.pieces(key) if (plan := _plan(around, piece)))


def _plan(around: Neighbourhood, piece: Piece) -> Plan | None:
    element = piece.element
    if element.name in SHAPELESS:
        return None
    if not element.is_whole(piece, around):
        # A game may have a Door or a Roof of its own, which is nothing to draw.
        return None if element.is_strict else _Unshaped(element.needs)
    plan = element.plan(piece, around)
    return plan or _Unshaped(first_fault(around, piece) or f"{element.name} has no height")


@lru_cache(maxsize=16_384)
def _built(plans: tuple[Plan, ...]) -> Shape:
    from editor_backend.scene.building.solids import Unbuildable

    try:
        shapes = [plan.build() for plan in plans]
    except Unbuildable:
        return Shape(fault="Its sizes are too extreme to give a shape")
    parts = tuple(part for shape in shapes for part in shape.parts if len(part.mesh.triangles))
    _, *notes = (next(filter(None, values), values[0]) for values in zip(*shapes, strict=True))
    return Shape(parts, *notes)


def spell(shape: Shape) -> Json:
    """As a resolved watch row has it."""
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
    scene, stances = view.scene, layout_of(view).stances
    changes = [(key, old, scene.entities.get(key)) for key, old in inverse.entities.items()]
    keys = {key for key, old, new in changes if key in stances or _may_matter(view, old, new)}
    if not keys:
        return set()
    now = Neighbourhood(view)
    then = now.before(inverse)
    suspects, instances = set[int](), set[int]()
    storeys: set[tuple[Neighbourhood, int]] = set()
    for key in keys | then.layout.replaced:
        suspects.add(key)
        for around in (then, now):
            for piece in around.pieces(key):
                suspects.update(_touched_by(piece, around))
                if piece.element.name == "Level":
                    storeys.update((around, level.key) for level in around.beside(piece))
        if key in scene.entities and then.storey_at(key) != now.storey_at(key):
            for below in scene.subtree(scene.entities[key]):
                (instances if below.prefab else suspects).add(below.key)
    for (around, level), trait in product(storeys, _BETWEEN_LEVELS):
        suspects.update(around.layout.on_level(level, trait))
    present = (key for key in suspects if key in scene.entities and key not in inverse.entities)
    altered = {key for key in present if plans_of(then, key) != plans_of(now, key)}
    return altered | instances.difference(inverse.entities)


def _may_matter(view: View, old: Entity | None, new: Entity | None) -> bool:
    if old and new and old.parent != new.parent:
        return True
    return any(
        is_indexed(e) or (e.prefab and not ELEMENT_NAMES.isdisjoint(view.traits(e)))
        for e in (old, new)
        if e
    )


def _touched_by(piece: Piece, around: Neighbourhood) -> Iterator[int]:
    """Every entity whose plan could take something from this piece."""
    name = piece.element.name
    if wall := around.host(piece):
        yield from (other.key for other in (wall, *around.near(wall, "Wall")))
    if name == "Wall":
        yield from around.scene.child_keys(piece.entity)
    if not piece.is_complete:
        return
    for trait in piece.element.shapes_nearby:
        yield from (other.key for other in around.near(piece, trait))
    for trait in _BETWEEN_LEVELS if name == "Stair" else ():
        yield from (other.key for other, _ in around.near_on_any_level(piece, trait))
