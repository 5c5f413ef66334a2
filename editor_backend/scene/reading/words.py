"""The English for entities and for what happens to them: "a lantern", "200 trees", "moved"."""

import re
from collections.abc import Iterable, Sequence

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import as_object
from editor_backend.scene.entity import ATTRIBUTES, Entity
from editor_backend.scene.view import View

# This many like things are counted instead of named.
MANY = 5

_LONGEST_NAME = 80
_PLAIN_WORDS = re.compile(r"[A-Za-z][a-z]+(?:[ _-][A-Za-z][a-z]*)*")
_NUMBERING = "0123456789 _-.#()"
_TRAIT_NOUNS = {
    **{
        trait: trait.lower()
        for trait in ("Site", "Building", "Level", "Wall", "Door", "Window", "Slab", "Ceiling")
    },
    **{trait: trait.lower() for trait in ("Stair", "Fence", "Roof", "Camera", "Light")},
    "Zone": "room",
    "Underlay": "underlay",
    "Renderable3D": "model",
    "SkinnedModel": "model",
    "Renderable2D": "sprite",
    "ParticleEmitter": "effect",
    "Text3D": "text",
    "Text2D": "text",
    "AudioSource": "sound",
    "UIElement": "UI element",
}
_TRANSFORM_VERBS = {
    prefix + axis: verb
    for prefix, verb in zip(("", "r", "s"), ("moved", "turned", "resized"), strict=True)
    for axis in "xyz"
}
_FIELD_VERBS = {
    **dict.fromkeys(("size", "width", "height", "thickness"), "resized"),
    **dict.fromkeys(("start", "end", "curve", "polygon"), "reshaped"),
    "color": "recoloured",
    "material": "given another material",
}
_ATTRIBUTE_VERBS = {"name": "renamed", "parentId": "reparented"}


def name_of(entity: Entity) -> str:
    return entity.name[:_LONGEST_NAME] or "an unnamed entity"


def stem_of(entity: Entity) -> str:
    """Its name without a number at the end, which copies share."""
    return entity.name.rstrip(_NUMBERING)[:_LONGEST_NAME]


def noun_for(view: View, entity: Entity) -> str:
    """What it is: its prefab's name, its shape, or what a trait makes it. Else it is ""."""
    if entity.prefab:
        prefab = view.library.prefabs.get(entity.prefab)
        return prefab.name.rstrip(_NUMBERING)[:_LONGEST_NAME] if prefab else "missing prefab"
    trait = next((trait for trait in _TRAIT_NOUNS if trait in entity.trait_names), None)
    if trait == "Zone" and as_object(view.traits(entity)["Zone"]).get("outdoor") is True:
        return "outdoor area"
    if trait:
        return _TRAIT_NOUNS[trait]
    if "Renderable3DPrimitive" in entity.trait_names:
        shape = as_object(view.traits(entity)["Renderable3DPrimitive"]).get("mesh", "cube")
        return shape[:_LONGEST_NAME] if type(shape) is str else "shape"
    return "group" if any(view.scene.child_keys(entity)) else ""


def _as_common_noun(noun: str) -> str | None:
    """None for a name that English can't bend, such as "SM_Rock", "Stairs" or "灯"."""
    if noun in _TRAIT_NOUNS.values():
        return noun
    if not _PLAIN_WORDS.fullmatch(noun):
        return None
    words = re.sub("[_-]", " ", noun.lower())
    return None if re.search("[^su]s$", words.partition(" of ")[0]) else words


def one(noun: str) -> str:
    if not (words := _as_common_noun(noun)):
        return f"a copy of {noun}"
    return f"{'an' if re.match('[aeio]|u(?!ni|s|t)', words) else 'a'} {words}"


def many(count: int, noun: str) -> str:
    if not (words := _as_common_noun(noun or "thing")):
        return f"{count:,} copies of {noun}"
    head, of, rest = words.partition(" of ")
    head = re.sub("(?<=[^aeiou])y$", "ie", re.sub("(?<=l)f$", "ve", head))
    return f"{count:,} {head}{'es' if re.search('([sxz]|[cs]h)$', head) else 's'}{of}{rest}"


def verbs_for(rows: Iterable[Json]) -> list[str]:
    """What the changed fields of one entity amount to. "changed" stands for all the rest."""
    verbs = dict.fromkeys(_verb(row["trait"], row["field"] or "") for row in rows)
    return sorted(verbs, key=lambda verb: (verb != "renamed", verb != "moved", verb == "changed"))


def _verb(trait: str | None, field: str) -> str:
    known = {"Transform": _TRANSFORM_VERBS, ATTRIBUTES: _ATTRIBUTE_VERBS}
    return known.get(trait, _FIELD_VERBS).get(field, "changed") if trait else "changed"


def with_and(phrases: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(phrases[:-1]), phrases[-1])))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
