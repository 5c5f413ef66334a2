"""The defaults that a merge of one kind of document goes by."""

from collections.abc import Mapping

from editor_backend.assets.schemas import SCHEMAS
from editor_backend.scene.merging.fields import Defaults
from editor_backend.scene.schema.traits import TRAITS, Trait


def defaults_for(kind: str, traits: Mapping[str, Trait] = TRAITS) -> Defaults:
    """The default values for one kind of document. `traits` may include the project's own."""
    rules = next((rules for name, rules in SCHEMAS.items() if name == kind), {})
    return Defaults(traits, {tuple(name.split(".")): rule.default for name, rule in rules.items()})
