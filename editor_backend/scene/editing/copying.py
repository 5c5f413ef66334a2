"""Copies entities and members under fresh GUIDs, within a document or into another."""

from collections.abc import Callable
from typing import Any, NamedTuple

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief
from editor_backend.jsontext.values import UUID, clone, dig, place, replace_strings
from editor_backend.scene.drafting.draft import Draft, random_guid
from editor_backend.scene.entity import ATTRIBUTES, PARENT, Entity, make_entity
from editor_backend.scene.model import Scene
from editor_backend.scene.prefab_editing import additions, overrides
from editor_backend.scene.prefab_editing.unpacking import unpack
from editor_backend.scene.prefabs.identity import derived_guid, may_be_derived
from editor_backend.scene.prefabs.instances import held_guids, scene_version_like
from editor_backend.scene.refs import locate
from editor_backend.scene.view import MemberOf, Target, View, identity


class Copied(NamedTuple):
    """Subtrees on their way to another document. `outside` is what they refer to beyond them."""

    entities: list[Json]
    header: Json
    outside: list[tuple[str, str, str]]
    # The originals of the topmost ones, by the GUIDs of their copies.
    roots: dict[str, Target]
    # The names of those that are doors or windows in a wall.
    openings: tuple[str, ...]


def fresh_copies(view: View, entities: list[Entity], new_guid: Callable[[], str]) -> list[Json]:
    """Any string that is a copied GUID is remapped, since games keep references anywhere."""
    scene, fresh = view.scene, {entity.key: new_guid() for entity in entities}
    originals = [entity.data for entity in entities]
    remap = {entity.guid: fresh[entity.key] for entity in entities if entity.guid}
    remap |= {guid: new_guid() for data in originals for guid in held_guids(data)}
    if instances := [entity for entity in entities if entity.prefab]:
        texts = (entity.text.decode(errors="replace") for entity in entities)
        if any("|" in text or any(map(may_be_derived, UUID.findall(text))) for text in texts):
            remap |= _derived_anew(view, instances, remap)
    copies = []
    for entity, original in zip(entities, originals, strict=True):
        data = replace_strings(original, remap)
        place(data, entity.guid_pointer, fresh[entity.key])
        if (parent := scene.parent_of(entity)) and parent.key in fresh:
            place(data, PARENT, fresh[parent.key])
        copies.append(data)
    return copies


def _derived_anew(view: View, instances: list[Entity], remap: dict[str, str]) -> dict[str, str]:
    moved = {}
    for instance in (entity for entity in instances if entity.guid):
        for found in view.members(instance):
            root, steps = found.inside.seed_of(found.member)
            if not found.member.pin:
                # This is how a prefab that is being edited names the member.
                in_prefab = f"{root}|{(found.member.seed or ('', found.member.steps))[1]}"
                moved[found.guid] = moved[in_prefab] = derived_guid(remap[root], steps)
    return moved


def _subtree(view: View, root: Target) -> tuple[View, list[Entity]]:
    """A member's is made of entities first, in a scene of its own."""
    if isinstance(root, MemberOf):
        version = scene_version_like(view.scene.header)
        view = apart = Draft(Scene({"version": version}), view.library)
        (root,) = unpack(apart, root.inside, [root.member], "")
    return view, view.scene.subtree_in_order(root)


def duplicate(draft: Draft, root: Target, name: str | None) -> Target:
    """A member's copy is a child that the instance adds."""
    view, entities = _subtree(draft, root)
    draft.budget.check_room(len(entities) - 1, sum(len(entity.text) for entity in entities[1:]))
    first, *rest = fresh_copies(view, entities, draft.new_guid)
    parent = draft.parent(root) if isinstance(root, MemberOf) else None
    if link := draft.link_to(root.instance) if isinstance(root, MemberOf) else root.parent:
        place(first, PARENT, link)
    copy = draft.add(first)
    for data in rest:
        draft.add(data)
    if name is None:
        # The same name would make the original ambiguous to every later call.
        name = f"{root.name} copy"
        if draft.scene.by_name[name] or (
            parent and name in {c.name for c in draft.children(parent)}
        ):
            name = f"{name} {copy.id}"
    return additions.settle(draft, draft.set_trait(copy, ATTRIBUTES, {"name": name}), parent)


def copy_out(view: View, refs: list[Any], new_guid: Callable[[], str] = random_guid) -> Copied:
    """For `paste` into any document."""
    targets, scene = [locate(view, ref) for ref in refs], view.scene
    entities: dict[object, Json] = {}
    chosen: dict[object, Target] = {t.key: t for t in targets if isinstance(t, Entity)}
    for root in scene.top_down([target for target in targets if isinstance(target, Entity)]):
        if root.key not in entities:
            entities.update({entity.key: entity.data for entity in _subtree(view, root)[1]})
    members = [t for t in targets if isinstance(t, MemberOf) and t.key not in entities]
    places = set(map(identity, members))
    for member in members:
        above = member.inside.lineage(member.member)[:-1]
        if any((member.key, one.path) in places for one in above):
            continue  # it comes along under that one
        below = _subtree(view, member)[1]
        entities.update({entity.guid: entity.data for entity in below})
        chosen[below[0].guid] = member

    made = (make_entity(at, at, data) for at, data in enumerate(entities.values(), 1))
    source = View(Scene({"version": scene_version_like(scene.header)}, made), view.library)
    originals = source.scene.ordered()
    outside = [
        (entity.name, guid, target.title)
        for entity in originals
        for guid in sorted({*entity.mentions, *UUID.findall(" ".join(entity.mentions))})
        if (target := scene.linked(guid) or (UUID.fullmatch(guid) and view.member_with(guid)))
        if not (source.scene.by_guid[guid] or source.member_with(guid))
    ]
    copies = fresh_copies(source, originals, new_guid)
    roots = {}
    for key, entity, data in zip(entities, originals, copies, strict=True):
        if source.scene.parent_of(entity) is None:
            place(data, PARENT, "")
            roots[dig(data, entity.guid_pointer)] = chosen[key]
    openings = tuple(root.name for root in roots.values() if is_in_wall(view, root))
    return Copied(copies, scene.header, outside, roots, openings)


def is_in_wall(view: View, target: Target) -> bool:
    parent, traits = view.parent(target), view.traits(target)
    return bool(
        ("Door" in traits or "Window" in traits) and parent and "Wall" in view.traits(parent)
    )


def check_wall_for(view: View, name: str, parent: Target | None) -> None:
    if not (parent and "Wall" in view.traits(parent)):
        raise Refusal("invalid_op", f"{brief(name)} belongs in a wall. Paste it on one.")


def paste(draft: Draft, copied: Copied, parents: list[Target | None]) -> list[Target]:
    """Returns the new roots, each under its parent.

    Instances are restated if the two files' versions differ.
    """
    draft.budget.check_room(len(copied.entities), 0)
    links, roots = [draft.link_to(additions.owner_of(parent)) for parent in parents], list[Entity]()
    restated = scene_version_like(copied.header) != scene_version_like(draft.scene.header)
    made = []
    for data in map(clone, copied.entities):
        if is_root := dig(data, PARENT) == "":
            place(data, PARENT, links[len(roots)])
        made.append(draft.add(data))
        if is_root:
            roots.append(made[-1])
    for entity in made if restated else ():
        if prefab := draft.library.prefabs.get(entity.prefab):
            overrides.replace(draft, entity, prefab)
    for name, guid, title in copied.outside:
        there = draft.scene.by_guid[guid] or draft.member_with(guid)
        fate = "was not copied with it" if there else "is not in this document"
        draft.warn(f"The copy of {brief(name)} refers to {title}, which {fate}.")
    placed = zip(roots, parents, strict=True)
    return [additions.settle(draft, draft.current(root), parent) for root, parent in placed]
