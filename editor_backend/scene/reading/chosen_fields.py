"""Cuts the rows of a listing down to the fields that were asked for."""

from editor_backend.contract.base import Json
from editor_backend.contract.reads import Row
from editor_backend.errors import Refusal, brief, did_you_mean
from editor_backend.jsontext.values import as_object
from editor_backend.scene.transforms import tidy
from editor_backend.scene.view import Target, View

_POSE = "pose"
_POSE_DECIMALS = 4


class ChosenFields:
    """From text such as `name,pose,Light,Transform.y`: a row's keys, traits and their fields."""

    def __init__(self, text: str, view: View) -> None:
        self._view = view
        names = [name.strip() for name in text.split(",") if name.strip()]
        row_keys = {*Row.model_fields, _POSE}
        self.keys = [name for name in names if name in row_keys]
        self._traits = [name.partition(".")[::2] for name in names if name not in row_keys]
        schemas = view.library.traits
        for trait, field in self._traits:
            if trait not in schemas and not trait[:1].isupper():
                raise _unknown(trait, [*row_keys, *schemas])
            if field and trait == "Transform" and field not in schemas[trait].fields:
                raise _unknown(field, list(schemas[trait].fields))

    def of(self, row: Json, target: Target) -> Json:
        """A field that isn't stored has its default. A trait that is absent stays absent."""
        chosen = {key: row[key] for key in self.keys if key in row}
        if _POSE in self.keys:
            pose = self._view.placed(target).pose.values()
            chosen[_POSE] = [tidy(round(value, _POSE_DECIMALS)) for value in pose]
        if not self._traits or "traits" in chosen:
            return chosen
        traits, picked = self._view.traits(target), dict[str, object]()
        for trait, field in (pair for pair in self._traits if pair[0] in traits):
            schema = self._view.library.traits.get(trait)
            values = (schema.defaults if schema else {}) | as_object(traits[trait])
            if not field:
                picked[trait] = traits[trait]
            elif field in values:
                picked[trait] = as_object(picked.get(trait)) | {field: values[field]}
        return chosen | {"traits": picked}


def _unknown(name: str, known: list[str]) -> Refusal:
    return Refusal("invalid_request", f"fields has no {brief(name)}.{did_you_mean(name, known)}")
