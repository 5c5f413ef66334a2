"""Works out the patch for a batch, a clear or a restore, without changing the scene."""

from typing import Any, NamedTuple

from editor_backend.contract.base import Json
from editor_backend.scene.editing.draft import Draft
from editor_backend.scene.editing.ops import apply_ops
from editor_backend.scene.entity import make_entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.reading.diff import diff_page, diff_rows

DRY_RUN_ROWS = 1000


class Trial(NamedTuple):
    """What some ops would change, with their fields of the reply and of the journal."""

    patch: Patch
    fields: Json
    payloads: list[Json]


def try_ops(scene: Scene, library: Library, ops: list[Any]) -> Trial:
    with scene.transaction(keep=False) as inverse:
        draft = Draft(scene, library)
        outcome = apply_ops(draft, ops)
        fields = outcome.reply() | {"warnings": draft.warnings()}
        return Trial(scene.changes_since(inverse), fields, outcome.payloads)


def inverse_of(scene: Scene, patch: Patch) -> Patch:
    return Patch({key: scene.entities.get(key) for key in patch.entities}, scene.header)


def dry_run(scene: Scene, library: Library, ops: list[Any]) -> Trial:
    patch, fields, payloads = try_ops(scene, library, ops)
    rows = list(diff_rows(inverse_of(scene, patch), patch))
    if len(rows) > DRY_RUN_ROWS:
        fields["warnings"].append(f"The diff shows {DRY_RUN_ROWS} of {len(rows)} rows.")
    return Trial(
        patch, fields | {"dryRun": True, "diff": diff_page(rows, 0, DRY_RUN_ROWS)}, payloads
    )


def clearing(scene: Scene, scaffold: list[Json]) -> tuple[Patch, Json]:
    numbered = bool(scene.by_stored_id)
    patch = Patch(dict.fromkeys(scene.entities))
    for at, data in enumerate(scaffold):
        stored = {"id": at + 1, **data} if numbered else data
        key = scene.next_key + at
        patch.entities[key] = make_entity(key, scene.next_rank + at, stored)
    return patch, {"cleared": {"removed": max(len(scene.entities) - len(scaffold), 0)}}
