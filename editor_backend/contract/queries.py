"""The query parameters of each read."""

import json
from typing import Any, Literal

from pydantic import Field

from editor_backend.contract.base import (
    AssetType,
    InDocument,
    InScene,
    Json,
    Number,
    Params,
    optional,
    required,
)


def as_query(params: Json) -> dict[str, str]:
    """Spells values as a URL holds them: a point is x,y,z, and None is left out."""
    return {name: _as_text(value) for name, value in params.items() if value is not None}


def _as_text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_as_text, value))
    return value if isinstance(value, str) else json.dumps(value)


class NoQuery(Params):
    pass


class OfDocument(InDocument):
    pass


class OfScene(InScene):
    pass


class Paged(Params):
    limit: int = Field(default=200, ge=1, le=1_000_000, description="Rows in a page.")
    cursor: str | None = optional("nextCursor of the page before.")


class SceneState(OfScene, Paged):
    guid: str | None = optional("Exactly this GUID.")
    id: int | None = optional("Exactly this numeric id.")
    name: str | None = optional("Part of the name, in any letter case.")
    trait: str | None = optional("Has this trait.")
    parent: str | None = optional("Children of this GUID, name or id; 0 is the root.")
    where: str | None = optional("Such as Transform.y>3, with = != < <= > >= or ~ (contains).")
    near: str | None = optional("x,y,z: within radius of this world point.")
    radius: Number | None = optional("Metres, with near.", ge=0)
    by: Literal["origin", "shape"] = Field(
        default="origin", description="What near measures to. Walls and zones: always the shape."
    )
    precision: int | None = optional("Significant digits. Default: exact.", ge=1, le=17)
    fields: str | None = optional("Only these, such as name,pose,Light.color.")
    full: bool = Field(default=False, description="Trait values, as any filter also gives.")
    members: bool = Field(
        default=False,
        description="Also list prefab instances' parts. Filters apply to them, so ask with parent.",
    )
    world: bool = Field(default=False, description="Add the world Transform.")
    bounds: bool = Field(default=False, description="Add the subtree's world bounds.")


class Measure(OfScene):
    guid: str = required("The entity's GUID, or its name.")


class Diff(OfScene, Paged):
    checkpoint: str | None = optional("Compare with this checkpoint instead.", alias="from")
    entry: int | None = optional("What this entry of history changed, instead.")
    against: str | None = optional("Another proposal to compare with.")
    rows: bool = Field(default=False, description="Add the changed entities as rows to draw.")


class History(OfScene, Paged):
    pass


class Journal(Params):
    since: int | None = optional("Only events after this seq. Default: the latest ones.")
    type: str | None = optional("Only this type, such as !batch.")
    source: Literal["agent", "human", "disk"] | None = optional("Only this source.")
    limit: int = Field(default=100, ge=1, le=1_000_000, description="The most events to return.")


class ScanAssets(Params):
    type: str | None = optional("Only this type, such as prefab.")
    name: str | None = optional("Part of the name or path.")
    proposal: str | None = optional("With the files that this proposal makes.")
    unused: bool = Field(default=False, description="Only what no scene reaches.")
    limit: int | None = optional("Rows in a page. Default: all.", ge=1, le=1_000_000)
    cursor: str | None = optional("nextCursor of the page before.")


class AssetDef(Params):
    path: str = required("An asset or prefab file, or its GUID.")
    proposal: str | None = optional("With this proposal's changes on top.")


class TraitSchema(Params):
    trait: str | None = optional("Only this trait.")


class AssetSchema(Params):
    type: AssetType = required("The asset type.")
