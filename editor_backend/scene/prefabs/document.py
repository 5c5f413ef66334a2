"""The rules of a prefab that is being edited, beyond those of a scene."""

from collections.abc import Iterable

from editor_backend.errors import Refusal
from editor_backend.jsontext.values import ABSENT, as_object, place, replace_strings, same
from editor_backend.scene.editing.draft import Draft
from editor_backend.scene.model import Patch
from editor_backend.scene.prefabs.instances import MARKER, added_nodes, used_prefabs
from editor_backend.scene.prefabs.nesting import nested_prefabs


def settle_prefab(draft: Draft, inverse: Patch) -> None:
    """Call it at the end of an edit, whose inverse says what it changed."""
    scene, own = draft.scene, str(draft.scene.header.get("id"))
    changed = scene.ordered(key for key in inverse.entities if key in scene.entities)
    for entity in changed:
        old = inverse.entities[entity.key]
        for guid in used_prefabs(entity.data) - (used_prefabs(old.data) if old else set()):
            if guid == own or own in nested_prefabs(draft.library, guid):
                raise Refusal(
                    "invalid_op",
                    f"{draft.library.find_prefab(guid).path} is or contains this prefab, "
                    "and a prefab can't contain itself.",
                )
    make_portable(draft, [entity.key for entity in changed])


def make_portable(draft: Draft, keys: Iterable[int]) -> None:
    """A prefab holds no GUID of a nested member, since each instance has its own."""
    scene = draft.scene
    seeds = {
        member.guid: f"{instance.guid}|{member.member.steps}"
        for instance in scene.ordered(k for guid in scene.by_prefab for k in scene.by_prefab[guid])
        for member in draft.members(instance)
    }
    for entity in scene.ordered(keys):
        data = entity.data
        nodes = list(added_nodes(data)) if entity.prefab else []
        for holder in (data, *nodes):
            rows = as_object(holder.get("members"))
            for name, row in list(rows.items()):
                if as_object(row).pop("guid", None) and row.keys() <= {"name"}:
                    del rows[name]
        data = replace_strings(data, seeds)
        for was, node in zip(nodes, added_nodes(data), strict=False):
            if key := was.get("key") or was.get("guid"):
                node |= {"guid": "", "key": key}
                place(node, ("traits", MARKER, "rootInstanceId"), ABSENT)
        if not same(data, entity.data):
            draft.write(entity, data)
