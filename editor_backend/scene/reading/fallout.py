"""What a change of prefabs breaks in a scene that uses them."""

from collections.abc import Iterator

from editor_backend.jsontext.values import UUID
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.faults import misfits
from editor_backend.scene.prefabs.identity import may_be_derived
from editor_backend.scene.prefabs.nesting import changed_instances
from editor_backend.scene.reading.tracks import tracks_lost
from editor_backend.scene.view import View


def fallout(scene: Scene, before: Library, after: Library) -> Iterator[str]:
    """The overrides, tracks and references that work with one library and not with the other."""
    then, now = View(scene, before), View(scene, after)
    instances = changed_instances(scene, before, after)
    for instance in instances:
        if found := list(misfits(now.expansion(instance), after)):
            known = set(misfits(then.expansion(instance), before))
            yield from (f"{instance.title}: {misfit}." for misfit in found if misfit not in known)
    yield from tracks_lost(then, now, instances)
    for guid in filter(UUID.fullmatch, scene.by_mention if instances else ()):
        # A pin is mentioned by its own instance too.
        is_used = may_be_derived(guid) or len(scene.by_mention[guid]) > 1
        if not is_used or scene.by_guid[guid] or before.has(guid):
            continue
        if (member := then.member_with(guid)) and not now.member_with(guid):
            for user in scene.ordered(set(scene.by_mention[guid]) - {member.key}):
                yield f"{user.title}: its reference to {member.title} now dangles."
