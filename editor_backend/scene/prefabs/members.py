"""Expands a prefab instance into the entities that it stands for.

A prefab is expanded once for each library, as a template. An instance shares whichever of the
template's members it doesn't edit.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import msgspec
from msgspec.structs import replace

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import as_list, as_object, dig
from editor_backend.scene.entity import ATTRIBUTES, PARENT, instance_name
from editor_backend.scene.library import Library, Prefab
from editor_backend.scene.prefabs.edits import (
    NO_EDIT,
    NO_KEY,
    ROOT_KEY,
    Address,
    Edit,
    edits_members,
    member_row,
    read_edit,
)
from editor_backend.scene.prefabs.identity import (
    MEMBER_REFERENCE,
    derived_guid,
    joined,
    map_references,
    names_members,
    node_guid,
)
from editor_backend.scene.prefabs.instances import MARKER, overlay, prefab_guid
from editor_backend.scene.prefabs.nesting import nested_prefabs

# Prefabs that each hold several of the next would otherwise grow exponentially.
MAX_MEMBERS = 100_000
MAX_NESTING = 64
_USABLE_KEY = re.compile(r"[\w-]{1,80}")


class Member(msgspec.Struct, frozen=True):
    """`path` is unique within the instance, whose root has the path "". Don't change its values."""

    path: str
    parent: str
    traits: Json
    # The prefab's row, or the added child, that it comes from.
    row: Json
    # The localIds from below the root, which its GUID is derived from.
    steps: str
    address: Address
    # The traits that were removed, which an outer instance may ask back.
    lost: Json = {}
    removed: bool = False
    refers_to_members: bool = False

    # The rest is what the outermost instance says.
    edit: Edit = NO_EDIT
    unedited: "Member | None" = None
    pin: str = ""
    # For a child that it adds, the list that holds `row`.
    among: list[Any] | None = None
    # In and below such a child: the keys that lead to it. If it is an instance, that instance,
    # which stores the edits, and the root and steps that GUIDs are derived from.
    via: str = ""
    holder: Json | None = None
    seed: tuple[str, str] | None = None

    @property
    def name(self) -> str:
        return str(as_object(self.traits.get(ATTRIBUTES)).get("name", ""))

    @property
    def tag(self) -> str:
        """What tells it from a namesake."""
        return "#" + self.path.lstrip("/").replace("/", ".")

    @property
    def prefab(self) -> str:
        """Of the instance that it is the root of, if any."""
        return prefab_guid(self.row)


class Template(msgspec.Struct, frozen=True):
    """The root, then each member after its parent. With a `fault` it is the root alone."""

    members: list[Member]
    fault: str
    refers_to_members: bool


def template(library: Library, guid: str, depth: int = 0) -> Template | None:
    prefab = library.prefabs.get(guid)
    if prefab is None or depth > MAX_NESTING:
        return None
    if (key := ("template", guid)) not in library.derived:
        members: list[Member] = []
        for member in _rows(prefab, _Nesting(library, depth + 1, guid)):
            members.append(member)
            if len(members) > MAX_MEMBERS:
                break
        too_many = len(members) > MAX_MEMBERS
        fault = f"it has over {MAX_MEMBERS:,} members" if too_many else ""
        members = members[:1] if too_many else members
        library.derived[key] = Template(members, fault, any(m.refers_to_members for m in members))
    made: Template = library.derived[key]
    return made


class _Nesting(msgspec.Struct, frozen=True):
    """Where an entry stands: in the prefab `within`, or without one in a scene."""

    library: Library
    depth: int = 0
    within: str = ""

    def members_of(self, entry: Json) -> list[Member]:
        """An instance of a missing prefab, or one that closes a cycle, is an empty placeholder."""
        guid = prefab_guid(entry)
        loops = self.within and self.within in nested_prefabs(self.library, guid)
        if found := None if loops else template(self.library, guid, self.depth):
            return found.members
        root = as_object(dig(entry, ("traits", MARKER))).get("localId", 1)
        return [Member("", "", {}, {}, "", Address.of_row(root, ROOT_KEY))]


def _plain(row: Json, path: str, parent: str, steps: str, address: Address) -> Member:
    traits = dict(as_object(row.get("traits")))
    stored = as_object(traits.get(ATTRIBUTES))
    attributes = {key: value for key, value in stored.items() if key not in ("parentId", "guid")}
    traits[ATTRIBUTES] = {"name": row.get("name", "")} | attributes
    return Member(
        path, parent, traits, row, steps, address, refers_to_members=names_members(traits)
    )


def _rows(prefab: Prefab, nesting: _Nesting) -> Iterator[Member]:
    root, children = prefab.root, dict[str, list[Json]]()
    root_id = str(root.get("localId", 1))
    for row in prefab.rows:
        parent = dig(row, PARENT)
        children.setdefault(str(parent) if type(parent) is int and parent else root_id, []).append(
            row
        )
    queue, seen = [_plain(root, "", "", "", Address.of_row(root_id, ROOT_KEY))], {root_id}
    for member in queue:
        yield from _nested(member, nesting) if member.prefab else (member,)
        for row in children.get(member.address.local_id, ()):
            if (local_id := str(row.get("localId"))) not in seen:
                seen.add(local_id)
                address = Address.of_row(local_id, "/" + node_guid(prefab.guid, row))
                steps = joined(member.steps, local_id)
                queue.append(_plain(row, f"/{local_id}", member.path, steps, address))


def _nested(row: Member, nesting: _Nesting) -> Iterator[Member]:
    """The members of a nested instance, with its edits made and forgotten."""
    for inner in _moved_under(row, _edited(row.row, nesting), climbs=True):
        yield Member(
            inner.path,
            inner.parent,
            inner.traits,
            inner.row,
            inner.steps,
            inner.address.within(row.address, inner.via),
            inner.lost,
            inner.removed,
            inner.refers_to_members,
        )


def _moved_under(root: Member, members: list[Member], *, climbs: bool) -> Iterator[Member]:
    """An inner instance's members, named as the instance around it names them."""
    # Only in old files is a prefab's root itself an instance.
    prefix, start = root.path or "^", root.steps or root.address.local_id

    def reference(steps: str) -> str | None:
        if steps.startswith("^"):
            return MEMBER_REFERENCE + steps[2:] if climbs else None
        return MEMBER_REFERENCE + (joined(start, steps) if steps else root.steps)

    for inner in members:
        if inner.refers_to_members:
            traits, lost = map_references([inner.traits, inner.lost], reference)
            inner = replace(inner, traits=traits, lost=lost)
        if inner.path:
            parent = prefix + inner.parent if inner.parent else root.path
            yield replace(
                inner, path=prefix + inner.path, parent=parent, steps=joined(start, inner.steps)
            )
        else:
            yield replace(inner, path=root.path, parent=root.parent, steps=root.steps, row=root.row)


def _with_edit(member: Member, entry: Json) -> Member:
    edit = read_edit(entry, member.address)
    pin = member_row(entry, member.address).get("guid") if member.path else None
    if not (edit or pin):
        return member
    base = {k: v for k, v in (member.traits | member.lost).items() if k not in edit.afresh}
    traits = overlay(base, edit.traits)
    removals = dict.fromkeys(member.lost.keys() - edit.afresh, True) | edit.removals
    lost = {name: traits.pop(name) for name, on in removals.items() if on and name in traits}
    return replace(
        member,
        traits=traits,
        lost=lost,
        removed=member.removed if edit.removed is None else edit.removed,
        refers_to_members=member.refers_to_members or names_members(edit.traits),
        edit=edit,
        unedited=member,
        pin=pin if type(pin) is str else "",
    )


def _edited_root(root: Member, entry: Json) -> Member:
    edited = _with_edit(root, entry)
    name = instance_name(entry)
    if name is None or name == edited.name:
        return edited
    traits = overlay(edited.traits, {ATTRIBUTES: {"name": name}})
    return replace(edited, traits=traits, unedited=root)


def _edited(entry: Json, nesting: _Nesting) -> list[Member]:
    """The root and all the members, removed ones too."""
    root, *rest = nesting.members_of(entry)
    members = [_edited_root(root, entry)]
    if not edits_members(entry, root.address):
        return members + rest
    members += (_with_edit(member, entry) for member in rest)
    taken: set[str] = set()
    for parent, among, node in list(_additions(entry, members)):
        members += _added(node, among, parent, taken, nesting)
    return members


def _additions(entry: Json, members: list[Member]) -> Iterator[tuple[Member, list[Any], Any]]:
    rows = {member.address.local_id: member for member in members}
    for node in (among := as_list(entry.get("added"))):
        yield rows.get(str(as_object(node).get("parentLocalId")), members[0]), among, node
    for node in (among := as_list(entry.get("children"))):
        yield members[0], among, node
    for member in members:
        for node in (among := as_list(member_row(entry, member.address).get("own"))):
            yield member, among, node


def _added(
    node: Any, among: list[Any], parent: Member, taken: set[str], nesting: _Nesting
) -> Iterator[Member]:
    if type(node) is not dict:
        return
    key, guid = (v if type(v := node.get(name)) is str else "" for name in ("key", "guid"))
    label = key or guid
    while label in taken or not _USABLE_KEY.fullmatch(label):
        label = f"{label}-" if label.rstrip("-") == str(len(taken)) else str(len(taken))
    taken.add(label)
    steps, via = joined(parent.steps, f"+{label}"), f"/a+{key}" if key else NO_KEY
    child = _plain(node, f"/+{label}", parent.path, steps, Address(ROOT_KEY))
    child = replace(child, pin=guid, among=among, via=via)
    if not child.prefab:
        yield child
        for below in (children := as_list(node.get("children"))):
            yield from _added(below, children, child, taken, nesting)
        return
    inside = _edited(node, nesting)
    for was, member in zip(inside, _moved_under(child, inside, climbs=False), strict=True):
        seed = was.seed or ((guid, was.steps) if guid else None)
        member = replace(member, via=via + was.via, holder=was.holder or node, seed=seed)
        yield member if was.path else replace(member, pin=guid, among=among)


class Expansion:
    """One instance's members. They point into `entry`, so a change to that outdates them."""

    def __init__(self, entry: Json, library: Library) -> None:
        self.entry = entry
        guid = entry.get("guid") or dig(entry, ("traits", ATTRIBUTES, "guid"))
        self.guid = guid if type(guid) is str else ""
        # The root, then each member after its parent. Removed ones are among them.
        self.all = _edited(entry, _Nesting(library))
        if any(member.refers_to_members for member in self.all):
            by_steps = {member.steps: member for member in self.all}

            def guid_at(steps: str) -> str | None:
                return self.guid_of(by_steps[steps]) if steps in by_steps else None

            self.all = [
                replace(m, traits=map_references(m.traits, guid_at)) if m.refers_to_members else m
                for m in self.all
            ]

    @cached_property
    def present(self) -> dict[str, Member]:
        """By path, the root first."""
        present = {"": self.all[0]}
        for member in self.all[1:]:
            if member.parent in present and not member.removed:
                present[member.path] = member
        return present

    @cached_property
    def by_path(self) -> dict[str, Member]:
        return {member.path: member for member in self.all}

    @cached_property
    def places(self) -> dict[str, int]:
        """By path, where each is among those that are present."""
        return {path: at for at, path in enumerate(self.present)}

    @cached_property
    def children(self) -> dict[str, list[Member]]:
        children: dict[str, list[Member]] = {path: [] for path in self.present}
        for member in self.present.values():
            children[member.parent] += [member] * bool(member.path)
        return children

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Each member's unique name path. A removed one leaves its plain name to the others."""
        places = {member.path: (member.parent, member.name) for member in self.all[1:]}
        of_all = Counter(places.values())
        of_present = Counter(places[path] for path in self.present if path)
        spelled = {"": ""}
        for member in self.all[1:]:
            parent, step = place = places[member.path]
            namesakes = (of_present if member.path in self.present else of_all)[place]
            if namesakes > 1 or not step or "/" in step or "#" in step:
                step += member.tag
            spelled[member.path] = f"{spelled[parent]}/{step}" if parent else step
        return spelled

    def lineage(self, member: Member) -> list[Member]:
        """From below the root down to the member."""
        chain = []
        while member.path:
            chain.append(member)
            member = self.by_path[member.parent]
        return chain[::-1]

    def subtree(self, top: Member) -> list[Member]:
        members = [top]
        for member in members:
            members += self.children.get(member.path, ())
        return members

    def guid_of(self, member: Member) -> str:
        if not member.path:
            return self.guid
        return member.pin or derived_guid(*(member.seed or (self.guid, member.steps)))

    def guids(self) -> dict[str, str]:
        """By path, of the members that are present."""
        return {path: self.guid_of(member) for path, member in self.present.items() if path}


def expand(instance: Json, library: Library) -> list[Member]:
    """Every member at any nesting, each after its parent. The root is not among them."""
    return list(Expansion(instance, library).present.values())[1:] if prefab_guid(instance) else []


def effective_traits(entry: Json, library: Library) -> Json:
    """An entry's stored traits or, for an instance, its prefab's root traits under its edits."""
    own = as_object(entry.get("traits"))
    if not prefab_guid(entry):
        return own
    root = _edited_root(_Nesting(library).members_of(entry)[0], entry)
    if root.refers_to_members:
        root = Expansion(entry, library).all[0]
    identity = {"parentId": as_object(own.get(ATTRIBUTES)).get("parentId", "")}
    identity |= {"guid": entry["guid"]} if "guid" in entry else {}
    marker = {MARKER: own[MARKER]} if MARKER in own else {}
    return overlay(root.traits, {ATTRIBUTES: identity} | marker)
