"""What a change of prefabs breaks in a scene that uses them."""

from collections.abc import Iterable, Iterator

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import UUID, dig, same
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.scene.prefabs.edits import edits_members
from editor_backend.scene.prefabs.faults import misfits
from editor_backend.scene.prefabs.identity import may_be_derived
from editor_backend.scene.prefabs.instances import prefab_guid
from editor_backend.scene.prefabs.members import Expansion, Member, template
from editor_backend.scene.prefabs.nesting import changed_instances
from editor_backend.scene.prefabs.scope import overrides_of
from editor_backend.scene.view import View


def broken_by_prefab_change(scene: Scene, before: Library, after: Library) -> Iterator[str]:
    """The overrides and references that work with one library and not with the other."""
    then, now = View(scene, before), View(scene, after)
    instances = changed_instances(scene, before, after)
    for instance in instances:
        inside = now.partial_expansion(instance)
        if inside.fault and not then.partial_expansion(instance).fault:
            yield f"{instance.title} can't be expanded any more: {inside.fault}."
        if found := list(misfits(inside, after)):
            known = set(misfits(then.partial_expansion(instance), before))
            yield from (f"{instance.title}: {misfit}." for misfit in found if misfit not in known)
    for guid in filter(UUID.fullmatch, scene.by_mention if instances else ()):
        # A pin is mentioned by its own instance too.
        is_used = may_be_derived(guid) or len(scene.by_mention[guid]) > 1
        if not is_used or scene.by_guid[guid] or before.has(guid):
            continue
        member = then.member_with(guid)
        if member and member.member.path not in now.partial_expansion(member.instance).present:
            for user in scene.ordered(set(scene.by_mention[guid]) - {member.key}):
                yield f"{user.title}: its reference to {member.title} now dangles."


def masking(
    entries: Iterable[Json], changed: set[str], before: Library, after: Library
) -> Iterator[tuple[Json, str]]:
    """The instances that override a field that their prefab changed, each with that field."""
    for entry in entries:
        if (guid := prefab_guid(entry)) not in changed:
            continue
        if not ((old := template(before, guid)) and (new := template(after, guid))):
            continue
        root = new.members[0]
        if not edits_members(entry, root.address) and root.traits == old.members[0].traits:
            continue
        then = Expansion(entry, before).by_path
        members = (m for m in Expansion(entry, after).present.values() if m.edit and m.path in then)
        if field := next((f for m in members for f in _masked(then[m.path], m)), None):
            yield entry, field


def _masked(old: Member, new: Member) -> Iterator[str]:
    was, now = old.inherited.traits, new.inherited.traits
    for override in overrides_of(new):
        for field in override.fields:
            if not same(dig(was, (override.trait, field)), dig(now, (override.trait, field))):
                yield f"{override.trait}.{field}"
