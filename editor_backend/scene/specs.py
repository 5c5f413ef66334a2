"""Makes new entities: from traits, from a ready-made kind, or as a scene's scaffold."""

from collections.abc import Callable
from typing import Any

from editor_backend.contract.base import Json
from editor_backend.contract.ops import Spec
from editor_backend.errors import Refusal, brief
from editor_backend.jsontext.values import as_object, is_number
from editor_backend.scene.editing.draft import Draft
from editor_backend.scene.entity import ATTRIBUTES, Entity, in_file_order
from editor_backend.scene.prefabs.instances import overlay
from editor_backend.scene.schema.traits import LEVEL_HEIGHT
from editor_backend.scene.schema.values import faults_of
from editor_backend.scene.transforms import pose_of, tidy
from editor_backend.scene.view import level_height

SCENE_VERSION = 12

# For each kind: its trait, the trait's field for each spec field, and the values it starts with.
_KINDS: dict[str, tuple[str, dict[str, str], Json]] = {
    "empty": ("Transform", {}, {}),
    "primitive": ("Renderable3DPrimitive", {"mesh": "mesh", "color": "color"}, {"mesh": "cube"}),
    "2d": ("Renderable2D", {"shape": "sprite", "color": "color"}, {"sprite": "square"}),
    "camera": ("Camera", {}, {}),
    "light": ("Light", {"light": "lightType", "color": "color"}, {"lightType": "directional"}),
    "particle": ("ParticleEmitter", {"effect": "effect"}, {}),
    "level": ("Level", {"height": "height"}, {"level": 0, "height": LEVEL_HEIGHT}),
    "wall": ("Wall", {name: name for name in ("start", "end", "thickness", "height")}, {}),
    "zone": ("Zone", {"polygon": "polygon", "color": "color"}, {}),
    "room": ("Zone", {"polygon": "polygon", "color": "color"}, {}),
}
_ROOM_WALL_FIELDS = ("thickness", "height")
_SHAPES = ("square", "circle", "triangle")


def home_of(draft: Draft, kind: str) -> Entity | None:
    """The parent that a kind gets when the caller names none."""
    wanted = {"level": "Building", "wall": "Level", "zone": "Level", "room": "Level"}.get(kind)
    homes = [draft.scene.entities[key] for key in draft.scene.with_trait(wanted)] if wanted else []
    if wanted and not homes:
        draft.warn(f"The scene has no {wanted}, so the {kind} is at the root.")
    return min(homes, key=in_file_order, default=None)


def create(
    draft: Draft, spec: Spec, name: str | None, traits: Json, parent: Entity | None
) -> Entity:
    kind = spec.get("kind", "empty")
    trait, field_names, start = _KINDS[kind]
    given: dict[str, Any] = {key: value for key, value in spec.items() if key != "kind"}
    wall = {key: given.pop(key) for key in _ROOM_WALL_FIELDS if kind == "room" and key in given}
    if unknown := given.keys() - field_names.keys():
        takes = ", ".join([*field_names, *(_ROOM_WALL_FIELDS if kind == "room" else ())])
        raise Refusal("invalid_op", f"Kind {kind} has no {min(unknown)}. It takes: {takes or '-'}.")
    if given.get("shape", "square") not in _SHAPES:
        raise Refusal("invalid_op", f"shape is one of {', '.join(_SHAPES)}.")

    made: Json = {trait: start | {field_names[key]: value for key, value in given.items()}}
    if kind in ("primitive", "2d"):
        made[ATTRIBUTES] = {"layer": "2d" if kind == "2d" else "3d"}
    if kind == "level":
        made = overlay(made, _on_top_of_levels(draft, parent))
    entity = add_entity(
        draft, name, overlay(made, traits), parent, _default_name(kind, made[trait])
    )
    if kind == "room":
        corners = draft.traits(entity)["Zone"]["polygon"]
        edges = [(a, b) for a, b in zip(corners, corners[1:] + corners[:1], strict=True) if a != b]
        for number, (a, b) in enumerate(edges, 1):
            side = {"Wall": {"start": a, "end": b, **wall}}
            add_entity(draft, f"{entity.name} Wall {number}", side, entity)
    return entity


def _default_name(kind: str, fields: Json) -> str:
    word = fields.get("mesh") or fields.get("sprite") or ("entity" if kind == "empty" else kind)
    return f"{fields.get('lightType', '')} {word}".strip().title()


def _on_top_of_levels(draft: Draft, building: Entity | None) -> Json:
    scene = draft.scene
    number, floor = -1.0, 0.0
    for level in scene.ordered(scene.with_trait("Level")):
        if scene.parent_of(level) is building:
            traits = draft.traits(level)
            stored = as_object(traits.get("Level")).get("level", 0)
            number = max(number, stored if is_number(stored) else 0)
            floor = max(floor, pose_of(traits)["y"] + level_height(traits, LEVEL_HEIGHT))
    return {"Level": {"level": number + 1}, "Transform": {"y": tidy(floor)} if floor else {}}


def add_entity(
    draft: Draft, name: str | None, traits: Json, parent: Entity | None, fallback: str = "Entity"
) -> Entity:
    stored: Json = {"Transform": {}}
    for trait, fields in traits.items():
        if fields is not True and type(fields) is not dict:
            raise Refusal(
                "invalid_op", f"Trait {brief(trait)} takes an object of fields, or true for a tag."
            )
        checked = draft.checked(trait, as_object(fields), {})
        stored[trait] = (
            True if fields is True and trait not in ("Transform", ATTRIBUTES) else checked
        )
        if trait in ("Wall", "Zone"):
            needed = ("start", "end") if trait == "Wall" else ("polygon",)
            if not all(field in checked for field in needed):
                fault = next(iter(faults_of(trait, draft.library.traits[trait], {})))
                raise Refusal("invalid_op", f"{fault}, given as [x,z] points.")

    attributes = stored.pop(ATTRIBUTES, {})
    if name is None:
        name = attributes.get("name", fallback)
        if "Level" in stored and name == "Level":
            name = f"Level {as_object(stored['Level']).get('level', 0)}"
    attributes = {"name": name, **attributes} | {"name": name}
    if parent or "parentId" in attributes:
        attributes["parentId"] = draft.link_to(parent)
    attributes["guid"] = attributes.get("guid") or draft.new_guid()
    draft.check_guid_free(attributes["guid"])
    entity = draft.add({"name": name, "traits": stored | {ATTRIBUTES: attributes}})
    draft.check_no_cycle(entity)
    return entity


def scaffold_entities(new_guid: Callable[[], str]) -> list[Json]:
    entities: list[Json] = []
    link: Json = {}
    for name, fields in (("Site", {}), ("Building", {}), ("Level", _KINDS["level"][2])):
        attributes = {"name": name, **link, "guid": new_guid()}
        traits = {"Transform": {}, name: dict(fields), ATTRIBUTES: attributes}
        entities.append({"name": name, "traits": traits})
        link = {"parentId": attributes["guid"]}
    return entities


def new_header(guid: str, created_at: str) -> Json:
    return {
        "id": guid,
        "version": SCENE_VERSION,
        "createdAt": created_at,
        "resources": [],
        "entities": [],
    }
