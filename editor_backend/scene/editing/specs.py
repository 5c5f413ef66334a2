"""Makes new entities: from traits, from a ready-made kind, or as a scene's scaffold."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import NamedTuple, cast

from editor_backend.contract.base import Json
from editor_backend.contract.ops import Spec
from editor_backend.errors import Refusal, brief
from editor_backend.jsontext.values import ABSENT, as_object
from editor_backend.scene.building.element import Element
from editor_backend.scene.building.elements import ELEMENT_KINDS
from editor_backend.scene.building.elements.openings import Opening, blocker_of, place_of
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building_rules.change import rounded
from editor_backend.scene.building_rules.level_index import level_index_of
from editor_backend.scene.building_rules.levels import on_top_of
from editor_backend.scene.building_rules.new_rooms import adopt_walls, build_walls
from editor_backend.scene.building_rules.openings import slide_clear
from editor_backend.scene.building_rules.walls import WALL_STYLE
from editor_backend.scene.drafting.adding import add_entity
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing.building_specs import MOUNT_FIELDS, covering, loop_around, mounted
from editor_backend.scene.entity import ATTRIBUTES, Entity
from editor_backend.scene.ids import numbered
from editor_backend.scene.prefabs.instances import overlay
from editor_backend.scene.schema.building import LEVEL_HEIGHT
from editor_backend.scene.schema.values import SPRITE_SHAPES, convert, expectation

SCENE_VERSION = 12


class _Kind(NamedTuple):
    """Its trait, the trait's field for each spec field, and the values that it starts with."""

    trait: str
    fields: dict[str, str]
    start: Json


_KINDS = {
    "empty": _Kind("Transform", {}, {}),
    "primitive": _Kind(
        "Renderable3DPrimitive", {"mesh": "mesh", "color": "color"}, {"mesh": "cube"}
    ),
    "2d": _Kind("Renderable2D", {"shape": "sprite", "color": "color"}, {"sprite": "square"}),
    "camera": _Kind("Camera", {}, {}),
    "light": _Kind("Light", {"light": "lightType", "color": "color"}, {"lightType": "directional"}),
    "particle": _Kind("ParticleEmitter", {"effect": "effect"}, {}),
    **{
        name.lower(): _Kind(name, {field: field for field in declared.spec}, {})
        for name, declared in ELEMENT_KINDS.items()
        if declared.spec
    },
}
_KINDS["level"].start.update(level=0, height=LEVEL_HEIGHT)
_KINDS["room"] = _Kind(
    "Zone", _KINDS["zone"].fields | {"shareWalls": "shareWalls"}, {"shareWalls": True}
)
_KINDS["railing"] = _KINDS["fence"]._replace(
    start={"style": "railing", "height": 1, "thickness": 0.05}
)
_KINDS["wallmount"] = _Kind("WallMount", {}, {})


def home_of(draft: Draft, kind: str) -> Entity | None:
    """The parent that a kind gets when the caller names none."""
    declared = ELEMENT_KINDS.get(_KINDS[kind].trait)
    if not (declared and declared.home):
        return None
    if (key := level_index_of(draft).first(declared.home)) is None:
        draft.warn(f"The scene has no {declared.home}, so the {kind} is at the root.")
        return None
    return draft.scene.entities[key]


def create(
    draft: Draft, spec: Spec, name: str | None, traits: Json, parent: Entity | None
) -> Entity:
    kind = spec.get("kind", "empty")
    trait, field_names, start = _KINDS[kind]
    given: Json = {key: value for key, value in spec.items() if key != "kind"}
    if kind == "wallmount":
        return _mount(draft, given, name, traits, parent)
    of_walls = [key for key in WALL_STYLE if kind == "room" and key not in field_names]
    style = {key: given.pop(key) for key in of_walls if key in given}
    if is_traced := kind == "room" and "inside" in given and "polygon" not in given:
        given["polygon"] = loop_around(draft, parent, given.pop("inside"))
    if unknown := given.keys() - field_names.keys():
        takes = ", ".join([*field_names, *of_walls])
        raise Refusal("invalid_op", f"Kind {kind} has no {min(unknown)}. It takes: {takes or '-'}.")
    if kind == "2d" and given.get("shape", "square") not in SPRITE_SHAPES:
        raise Refusal("invalid_op", f"shape is one of {', '.join(SPRITE_SHAPES)}.")

    made: Json = {trait: start | {field_names[key]: value for key, value in given.items()}}
    if kind in ("primitive", "2d"):
        made[ATTRIBUTES] = {"layer": "2d" if kind == "2d" else "3d"}
    stated = given | as_object(traits.get(trait))
    if kind in ("slab", "ceiling", "roof") and "polygon" not in stated:
        made[trait] |= covering(draft, kind, parent)
    if "height" in style:
        made[trait]["height"] = style["height"]
    if is_unplaced := kind == "stair" and not stated.keys() & {"start", "end"}:
        made[trait] |= {"start": [0, 0], "end": [1, 0]}
    if kind == "level":
        made = overlay(made, on_top_of(draft, parent))
    if trait in ELEMENT_KINDS and ELEMENT_KINDS[trait].is_strict:
        _check_types(kind, given)
    entity = add_entity(
        draft, name, overlay(made, traits), parent, _default_name(kind, made[trait])
    )
    if trait in ELEMENT_KINDS:
        around, element = _whole(draft, entity, trait)
        if element and kind == "room":
            build_walls(draft, around, element, style)
        if element and is_traced:
            adopt_walls(draft, around, element)
        if element and is_unplaced:
            from editor_backend.scene.building_rules.stair_places import place_stair

            draft.set_trait(entity, trait, place_stair(element, around))
        if element and isinstance(element.kind, Opening) and "at" not in element.values:
            _centre(draft, around, element)
    return draft.current(entity)


def _mount(
    draft: Draft, given: Json, name: str | None, traits: Json, parent: Entity | None
) -> Entity:
    """With a furnishing's fields it is that box. Without them it is a place for a prefab."""
    place = {key: given.pop(key) for key in MOUNT_FIELDS if key in given}
    pose = mounted(draft, parent, place, given.get("depth", 0))
    traits = overlay({"Transform": pose, "WallMount": {}}, traits)
    box = cast(Spec, {"kind": "furnishing", **given} if given else {})
    return create(draft, box, name or "Wall Mount", traits, parent)


def _check_types(kind: str, given: Json) -> None:
    """The traits are lenient, since a game may have its own of those names. A spec need not be."""
    fields = ELEMENT_KINDS[_KINDS[kind].trait].fields
    for key, value in given.items():
        if convert(fields[key], value) is ABSENT:
            wanted = expectation(fields[key])
            raise Refusal("invalid_op", f"A {kind}'s {key} takes {wanted}, not {brief(value)}.")


def _whole(draft: Draft, entity: Entity, trait: str) -> tuple[Neighbourhood, Element | None]:
    around, declared = Neighbourhood(draft), ELEMENT_KINDS[trait]
    element = around.element(entity.key, trait)
    if element is None and declared.is_strict:
        raise Refusal("invalid_op", f"{declared.needs}.")
    return around, element


def _centre(draft: Draft, around: Neighbourhood, opening: Element) -> None:
    """It starts in the middle of its wall, or beside another wall that meets that there."""
    if wall := around.host(opening):
        draft.set_trait(opening.entity, opening.kind.name, {"at": rounded(place_of(opening, wall))})
        if blocker_of(opening, wall, around):
            slide_clear(draft, around, opening, wall)


def _default_name(kind: str, fields: Json) -> str:
    word = fields.get("mesh") or fields.get("sprite") or ("entity" if kind == "empty" else kind)
    return f"{fields.get('lightType', '')} {word}".strip().title()


def scaffold_entities(new_guid: Callable[[], str]) -> list[Json]:
    entities: list[Json] = []
    link: Json = {}
    for name, fields in (("Site", {}), ("Building", {}), ("Level", _KINDS["level"].start)):
        attributes = {"name": name, **link, "guid": new_guid()}
        traits = {"Transform": {}, name: dict(fields), ATTRIBUTES: attributes}
        entities.append({"name": name, "traits": traits})
        link = {"parentId": attributes["guid"]}
    return numbered(entities)


def new_header(guid: str, version: int = SCENE_VERSION) -> Json:
    return {
        "id": guid,
        "version": version,
        "createdAt": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "resources": [],
        "entities": [],
    }
