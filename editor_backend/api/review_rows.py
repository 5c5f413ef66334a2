"""Both sides of a diff as watch rows, for a page to lay over the live scene."""

from msgspec.structs import replace

from editor_backend.contract.base import Json
from editor_backend.formats.codecs import document_of
from editor_backend.scene.building.shapes import reshaped
from editor_backend.scene.library import Library, Prefab
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.reading.rows import instance_rows, watch_rows
from editor_backend.scene.view import View
from editor_backend.session.document import Document
from editor_backend.session.picking import Change

_MOST_ENTITIES = 5000


def review_rows(
    document: Document,
    scenes: dict[Document, Scene],
    changes: dict[Document, Change],
    library: Library,
) -> Json:
    """What changed, the walls that it reshapes, and the members that a changed prefab alters.

    `scenes` is what the document and each changed one hold, which the changes are laid over.
    """

    def view(side: dict[Document, Patch]) -> View:
        def scene_of(other: Document) -> Scene:
            scene = scenes[other].layered()
            scene.apply(side.get(other, Patch()))
            return scene

        changed = (other for other in side if other.kind == "prefab")
        edited = (Prefab(d.name, document_of(d.kind, scene_of(d))) for d in changed)
        prefabs = library.prefabs | {prefab.guid: prefab for prefab in edited}
        return View(scene_of(document), replace(library, prefabs=prefabs))

    before = view({other: change.base for other, change in changes.items()})
    after = view({other: change.wanted for other, change in changes.items()})
    base, wanted = changes.get(document, (Patch(), Patch()))
    keys = {*base.entities, *wanted.entities, *reshaped(after, base)}
    # The same entities on both sides, or the page would take the others for added or removed.
    shown = sorted(keys)[:_MOST_ENTITIES]
    return {"before": _rows(before, after, shown), "after": _rows(after, before, shown)}


def _rows(view: View, other: View, keys: list[int]) -> list[Json]:
    scene = view.scene
    entities = scene.ordered(key for key in keys if key in scene.entities)
    rows = [row for entity in entities for row in watch_rows(view, entity, resolved=True)]
    members = instance_rows(scene, other.library, view.library, resolved=True)["upsert"]
    return list({row["key"]: row for row in rows + members}.values())
