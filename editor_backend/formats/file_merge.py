"""The three-way merge of whole files, as git asks for it."""

from collections.abc import Mapping

from editor_backend.contract.base import Json
from editor_backend.formats.codecs import StoredFile, read_file, reread_file
from editor_backend.formats.defaults import defaults_for
from editor_backend.jsontext.values import ABSENT, as_list, place
from editor_backend.scene.editing.merge_laws import BuildingLaws
from editor_backend.scene.merging.merge import merge
from editor_backend.scene.merging.recorded import RECORD_KEY, record, unsettle
from editor_backend.scene.model import Scene
from editor_backend.scene.schema.traits import TRAITS, Trait


def merge_files(
    base: bytes,
    ours: bytes,
    theirs: bytes,
    path: str,
    kind: str = "scene",
    traits: Mapping[str, Trait] = TRAITS,
) -> tuple[bytes, list[Json]]:
    """Returns `ours` with their changes spliced in, and the conflicts.

    At a conflict our side stays, and the file records both.
    """
    # Git gives an empty ancestor for a file that both branches added.
    nothing = b'{"entities":[]}' if kind in ("scene", "prefab") else b"{}"
    ancestor = read_file(kind, base or nothing, f"The ancestor of {path}")
    if RECORD_KEY in ancestor.header:
        ancestor = _unsettled(ancestor, [read_file(kind, text, path) for text in (ours, theirs)])
    common = ancestor.scene()
    mine, my_match = reread_file(ours, f"Our {path}", ancestor, common)
    live = mine.scene()
    other, their_match = reread_file(theirs, f"Their {path}", ancestor, common, live)
    if base in (ours, theirs):
        return theirs if base == ours else ours, []

    disk = other.scene()
    was, *sides = (_take_record(scene) for scene in (common, live, disk))
    doubtful = my_match.doubtful | their_match.doubtful
    mix, conflicts = merge(common, live, disk, doubtful, defaults_for(kind, traits), BuildingLaws())
    rows = [row for row in sides[0] if row in sides[1] or row not in was]
    rows += [row for row in sides[1] if row not in was and row not in rows]
    rows += [record(conflict, common, mix, disk) for conflict in conflicts]
    described = [conflict.describe(mix) for conflict in conflicts]

    live.header, header = mine.header, dict(mix.header)
    place(header, (RECORD_KEY,), rows or ABSENT)
    patch = live.patch_to(header, mix.entities.values())
    for entity in other if other.layout.style == mine.layout.style else ():
        if entity.key in patch.entities:
            mine.remember(entity)
    merged = mine.patched(patch, live.apply(patch))
    return merged.text(), described


def _unsettled(ancestor: StoredFile, sides: list[StoredFile]) -> StoredFile:
    """The ancestor, with its recorded conflicts prepared for this merge. See `unsettle`."""
    scene = ancestor.scene()
    patch = unsettle(scene, *(Scene(side.header) for side in sides))
    return ancestor.patched(patch, scene.apply(patch))


def _take_record(scene: Scene) -> list[Json]:
    """Removes and returns a scene's recorded conflicts, which are merged row by row."""
    scene.header = dict(scene.header)
    return as_list(scene.header.pop(RECORD_KEY, None))
