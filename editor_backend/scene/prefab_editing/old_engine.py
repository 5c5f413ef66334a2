"""Spells instances so that engine 0.3.0, which loads scene versions up to 12, reads them right.

That engine reads less of an instance than later ones do. Each way in which it would get one wrong
is a rule. Every edit ends by curing what it brought in, and is refused if there is no cure.
Validation names what a file already holds, and `editor-backend upgrade` cures that.
"""

from collections.abc import Iterator

from editor_backend.errors import Refusal, brief
from editor_backend.jsontext.values import place
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.entity import PARENT, Entity, in_file_order
from editor_backend.scene.library import Library
from editor_backend.scene.model import Patch
from editor_backend.scene.prefab_editing.added_children import fold, must_be_added_child
from editor_backend.scene.prefab_editing.old_engine_rules import RULES, UPGRADE_ADVICE, Misreading
from editor_backend.scene.prefabs.identity import is_prefab, may_be_derived
from editor_backend.scene.prefabs.instances import (
    is_for_old_engine,
)
from editor_backend.scene.prefabs.members import Expansion
from editor_backend.scene.view import View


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


def _lost_references(view: View, entity: Entity, before: Entity | None) -> Iterator[Misreading]:
    """A child that a prefab adds to its nested instance has no GUID there, or another one."""
    if is_prefab(view.scene.header) or not _prefabs_add_children(view.library):
        return
    added = set(entity.mentions).difference(before.mentions if before else ())
    for guid in sorted(filter(may_be_derived, added)):
        target = view.member_with(guid)
        if target and not target.member.pin and "+" in target.inside.seed_of(target.member)[1]:
            yield Misreading(
                f"can't follow the reference to {target.title}, "
                "which a prefab adds to an instance inside it",
                None,
                "Refer to something else, or move that child out of the inner instance",
            )


def _prefabs_add_children(library: Library) -> bool:
    """Few do, so this spares most edits a search through the scene's instances."""
    if (key := "prefabs add children") not in library.derived:
        rows = (row for prefab in library.prefabs.values() for row in prefab.rows)
        library.derived[key] = any(row.get("added") for row in rows)
    return bool(library.derived[key])


def misreadings(view: View, entity: Entity) -> Iterator[str]:
    """For validation: what engine 0.3.0 gets wrong about an entity."""
    if not is_for_old_engine(view.scene.header):
        return
    if words := _lost_parent(view, entity):
        yield f"engine 0.3.0 {words}. {UPGRADE_ADVICE}"
    found = list(_lost_references(view, entity, None))
    if entity.prefab:
        inside = view.partial_expansion(entity)
        found += (one for rule in RULES for one in rule(view, inside))
    for one in found:
        yield f"engine 0.3.0 {one.words}. {UPGRADE_ADVICE if one.cure else one.advice}"


def settle_instances(draft: Draft, inverse: Patch) -> None:
    """Cures what an edit has brought in, or refuses it. Call it last, with the edit's inverse."""
    scene = draft.scene
    if not (scene.by_prefab and is_for_old_engine(scene.header)):
        return
    for key, old in list(inverse.entities.items()):
        if (entity := scene.entities.get(key)) and not (old and old.parent == entity.parent):
            _keep_parent(draft, entity)
    for key, old in list(inverse.entities.items()):
        if not (entity := scene.entities.get(key)):
            continue
        before = old if old and old.prefab == entity.prefab else None
        found = _cure(draft, entity, before) if entity.prefab else []
        found += _lost_references(draft, draft.current(entity), old)
        if incurable := next((one for one in found if not one.cure), None):
            raise Refusal(
                "invalid_op",
                f"A file of version {scene.header.get('version')} has no way to hold this: "
                f"engine 0.3.0 {incurable.words}. {incurable.advice}.",
            )


def mend_instances(draft: Draft) -> None:
    """Cures all of a scene or prefab, and says what was wrong. What is drawn stays the same."""
    scene = draft.scene
    if not is_for_old_engine(scene.header):
        return
    for key in list(scene.order()):
        if (entity := scene.entities.get(key)) and (words := _keep_parent(draft, entity)):
            draft.warn(f"Mended {entity.title}: engine 0.3.0 {words}.")
    for entity in scene.ordered():
        for one in _cure(draft, entity, None) if entity.prefab else ():
            fault = f"{entity.title}: engine 0.3.0 {one.words}."
            draft.warn(f"Mended {fault}" if one.cure else f"Can't mend {fault} {one.advice}.")


def _cure(draft: Draft, instance: Entity, before: Entity | None) -> list[Misreading]:
    """Cures what it can, and returns all that it found.

    It leaves alone what was wrong `before`, so that an edit changes only what it is about.
    """
    inside, misread = _expanded(draft, instance), list[Misreading]()
    for rule in RULES:
        found = list(rule(draft, inside))
        if found and before:
            known = {one.identity for one in rule(draft, _expanded(draft, before))}
            found = [one for one in found if one.identity not in known]
        misread += found
        if cures := [one.cure for one in found if one.cure]:
            for cure in cures:
                cure()
            instance = draft.write(instance, inside.entry)
            inside = _expanded(draft, instance)
    return misread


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
