"""The three-way merge of whole files, as git asks for it."""

from editor_backend.contract.base import Json
from editor_backend.formats.scene_file import read_scene_file, reread_scene_file
from editor_backend.scene.merging.merge import merge


def merge_files(base: bytes, ours: bytes, theirs: bytes, path: str) -> tuple[bytes, list[Json]]:
    """Returns `ours` with their changes spliced in, and the conflicts, where ours stays."""
    # Git gives an empty ancestor for a file that both branches added.
    ancestor = read_scene_file(base or b'{"entities":[]}', f"The ancestor of {path}")
    common = ancestor.scene()
    mine, my_match = reread_scene_file(ours, f"Our {path}", ancestor, common)
    live = mine.scene()
    other, their_match = reread_scene_file(theirs, f"Their {path}", ancestor, common, live)
    if base in (ours, theirs):
        return theirs if base == ours else ours, []

    mix, conflicts = merge(common, live, other.scene(), my_match.doubtful | their_match.doubtful)
    patch = live.patch_to(mix.header, mix.entities.values())
    for entity in other if other.layout.style == mine.layout.style else ():
        if entity.key in patch.entities:
            mine.remember(entity)
    merged = mine.patched(patch, live.apply(patch))
    return merged.text(), [conflict.describe(mix) for conflict in conflicts]
