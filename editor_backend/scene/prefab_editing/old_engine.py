"""Spells instances so that engine 0.3.0, which loads scene versions up to 12, reads them right.

That engine reads less of an instance than later ones do. Each way in which it would get one wrong
is a rule here, with a test for it and a cure. Every edit ends by curing what it brought in.
Validation names what a file already holds, and `editor-backend upgrade` cures that.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.errors import brief
from editor_backend.jsontext.values import ABSENT, as_list, as_object, clone, dig, place
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import ATTRIBUTES, PARENT, Entity, in_file_order
from editor_backend.scene.model import Patch
from editor_backend.scene.prefab_editing.added_children import fold, must_be_added_child
from editor_backend.scene.prefabs.edits import extra_traits
from editor_backend.scene.prefabs.identity import is_prefab, names_members
from editor_backend.scene.prefabs.instances import (
    MARKER,
    is_for_old_engine,
    overlay,
    prefab_guid,
)
from editor_backend.scene.prefabs.members import Expansion, Member
from editor_backend.scene.prefabs.slots import Slot, left_behind
from editor_backend.scene.view import View

# Before this scene version, `rootInstanceId` is the entry's numeric id. From it on it is the GUID.
_GUID_MARKER_VERSION = 11
_ROOT_INSTANCE = ("traits", MARKER, "rootInstanceId")


class Misreading(NamedTuple):
    """What the engine gets wrong. `cure` changes the expansion's entry in place."""

    words: str
    cure: Callable[[], object]


def _holders(inside: Expansion) -> list[Member]:
    """The root, and the children that the entry adds."""
    return (
        [inside.root]
        if inside.shares_tree
        else [member for member in inside.all if not member.path or member.among is not None]
    )


def _names(view: View, inside: Expansion) -> Iterator[Misreading]:
    """It takes an instance's name from the overrides or the prefab, never from the entry."""
    for member in _holders(inside):
        entry = member.row if member.path else inside.entry
        if not prefab_guid(entry):
            pointer: tuple[str, ...] = ("traits", ATTRIBUTES, "name")
            read = dig(entry, pointer)
        elif prefab := view.library.prefabs.get(prefab_guid(entry)):
            pointer = (*member.address.places[0], ATTRIBUTES, "name")
            read = prefab.root_name if (read := dig(entry, pointer)) is ABSENT else read
        else:
            continue
        if read != member.name:
            lost = f"the name {brief(member.name)}"
            yield Misreading(f"loses {lost}", _setter(entry, pointer, member.name))


def _setter(entry: Json, pointer: tuple[str, ...], value: object) -> Callable[[], None]:
    return lambda: place(entry, pointer, value)


def _marker(view: View, inside: Expansion) -> Iterator[Misreading]:
    entry, version = inside.entry, view.scene.header.get("version")
    stored = dig(entry, _ROOT_INSTANCE)
    if stored is ABSENT or type(version) is not int or is_prefab(view.scene.header):
        return
    if version < _GUID_MARKER_VERSION and type(stored) is not int:
        cure = _setter(entry, _ROOT_INSTANCE, entry.get("id", 0))
        yield Misreading("warns that its rootInstanceId is no number", cure)


def _inner_entries(view: View, inside: Expansion) -> Iterator[Misreading]:
    """Of a nested row or an added instance it reads the edits alone, not `traits` or `guid`."""
    for member in _holders(inside):
        entry = member.row if member.path else inside.entry
        is_inner = member.path or is_prefab(view.scene.header)
        if not (is_inner and prefab_guid(entry) in view.library.prefabs):
            continue
        overrides, name = member.address.places[0], brief(member.name)
        if dig(entry, ("traits", "Transform")) not in (ABSENT, {}) or extra_traits(entry):
            yield Misreading(f"ignores the traits of {name}", _as_overrides(entry, overrides))
        if as_list(entry.get("children")):
            yield Misreading(f"ignores the children of {name}", _as_added(entry, overrides[-1]))
        pointer = (*overrides, ATTRIBUTES, "guid")
        if member.pin and not is_prefab(view.scene.header) and dig(entry, pointer) != member.pin:
            yield Misreading(f"gives {name} another GUID", _setter(entry, pointer, member.pin))


def _as_overrides(entry: Json, at: tuple[str, ...]) -> Callable[[], None]:
    def cure() -> None:
        extra, own = extra_traits(entry), entry["traits"]
        pose = {"Transform": own.pop("Transform")} if "Transform" in own else {}
        for name in extra:
            del own[name]
        place(entry, at, overlay(overlay(pose, dig(entry, at)), extra))

    return cure


def _as_added(entry: Json, root: str) -> Callable[[], None]:
    def cure() -> None:
        under_root = {"parentLocalId": int(root) if root.isdecimal() else root}
        children = [as_object(child) | under_root for child in entry["children"]]
        entry.update(added=as_list(entry.get("added")) + children, children=[])

    return cure


def _removals(view: View, inside: Expansion) -> Iterator[Misreading]:
    """It leaves the pieces of a removed nested instance. A member can be switched off instead."""
    for member in () if inside.shares_tree else inside.all:
        if member.edit.removed and member.address.local_id and left_behind(inside, member):
            yield Misreading(
                f"still draws pieces of the removed {brief(inside.spellings[member.path])}, "
                "which has to be inactive instead",
                _switch_off(Slot(inside, member, view.scene.header)),
            )


def _switch_off(slot: Slot) -> Callable[[], None]:
    def cure() -> None:
        slot.drop_removed()
        slot.set(ATTRIBUTES, {"isActive": False})

    return cure


def _references(view: View, inside: Expansion) -> Iterator[Misreading]:
    """It doesn't follow `@member:`, so each instance repeats those fields with its own GUIDs."""
    if inside.shares_tree or is_prefab(view.scene.header):
        return
    for member in inside.present.values():
        if not (member.refers_to_members and member.address.places):
            continue
        entry = member.holder or inside.entry
        read = (member.unedited or member).traits
        for at in member.address.places:
            read = overlay(read, dig(entry, at))
        if not member.path:
            read = overlay(read, extra_traits(entry))
        for trait, fields in member.traits.items():
            for field, value in as_object(fields).items():
                if names_members(as_object(read.get(trait)).get(field)) and not names_members(
                    value
                ):
                    yield Misreading(
                        f"doesn't follow the reference in {trait}.{field} of {brief(member.name)}",
                        _setter(entry, (*member.address.places[-1], trait, field), clone(value)),
                    )


_RULES = (_marker, _names, _inner_entries, _removals, _references)


def _expanded(view: View, instance: Entity) -> Expansion:
    return Expansion(instance.data, view.library, view.scene.header)


def _lost_parent(view: View, entity: Entity) -> str:
    """It links parents before it expands instances, and then expands those in the file's order."""
    parent = view.scene.parent_of(entity)
    if not (parent and parent.prefab) or is_prefab(view.scene.header):
        return ""
    comes_later = in_file_order(parent) > in_file_order(entity)
    if not entity.prefab or comes_later or entity.parent != parent.guid:
        return f"loses its parent, the instance {brief(parent.name)}"
    return ""


def misreadings(view: View, entity: Entity) -> Iterator[str]:
    """For validation: what engine 0.3.0 gets wrong about an entity."""
    if not is_for_old_engine(view.scene.header):
        return
    found = [_lost_parent(view, entity)]
    if entity.prefab:
        inside = view.partial_expansion(entity)
        found += (one.words for rule in _RULES for one in rule(view, inside))
    for words in filter(None, found):
        yield f"engine 0.3.0 {words}. editor-backend upgrade mends that"


def settle_instances(draft: Draft, inverse: Patch) -> None:
    """Cures what an edit has brought in. Call it at the end of the edit, with its inverse."""
    scene = draft.scene
    if not (scene.by_prefab and is_for_old_engine(scene.header)):
        return
    for key, old in list(inverse.entities.items()):
        if (entity := scene.entities.get(key)) and not (old and old.parent == entity.parent):
            _keep_parent(draft, entity)
    for key, old in list(inverse.entities.items()):
        if (entity := scene.entities.get(key)) and entity.prefab:
            _cure(draft, entity, old if old and old.prefab == entity.prefab else None)


def mend_instances(draft: Draft) -> list[str]:
    """Cures all of a scene or prefab, and says what was wrong. What is drawn stays the same."""
    scene, mended = draft.scene, []
    if not is_for_old_engine(scene.header):
        return []
    for key in list(scene.order()):
        if (entity := scene.entities.get(key)) and (words := _keep_parent(draft, entity)):
            mended.append(f"{entity.title}: engine 0.3.0 {words}.")
    for entity in scene.ordered():
        if entity.prefab:
            mended += (f"{entity.title}: engine 0.3.0 {w}." for w in _cure(draft, entity, None))
    return mended


def _cure(draft: Draft, instance: Entity, before: Entity | None) -> list[str]:
    """Leaves alone what was wrong `before`, so that an edit changes only what it is about."""
    inside, cured = _expanded(draft, instance), list[str]()
    for rule in _RULES:
        found = list(rule(draft, inside))
        if found and before:
            known = {one.words for one in rule(draft, _expanded(draft, before))}
            found = [one for one in found if one.words not in known]
        for one in found:
            one.cure()
            cured.append(one.words)
        if found:
            instance = draft.write(instance, inside.entry)
            inside = _expanded(draft, instance)
    return cured


def _keep_parent(draft: Draft, entity: Entity) -> str:
    """A plain entity becomes an added child. An instance goes after its parent in the file."""
    words, parent = _lost_parent(draft, entity), draft.scene.parent_of(entity)
    if not (words and parent) or draft.scene.is_within(parent, entity):
        return ""
    if must_be_added_child(draft, entity):
        fold(draft, entity, parent)
        return words
    data = entity.data
    place(data, PARENT, draft.link_to(parent))
    entity = draft.write(entity, data)
    if in_file_order(parent) > in_file_order(entity):
        for instance in [below for below in draft.scene.subtree(entity) if below.prefab]:
            draft.scene.put(
                instance.key, instance.detached().placed(instance.key, draft.scene.next_rank)
            )
    return words
