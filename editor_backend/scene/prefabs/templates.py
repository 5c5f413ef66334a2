"""Works out the members of a prefab, and of an entry that edits one.

A prefab is expanded once for each library, as a template. An entry shares whichever of the
template's members it doesn't edit. Moves and GUIDs are left to `Expansion`.
"""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import as_list, as_object, clone, dig
from editor_backend.scene.entity import ATTRIBUTES, PARENT, instance_name
from editor_backend.scene.library import Library, Prefab
from editor_backend.scene.prefabs.edits import (
    NO_KEY,
    ROOT_KEY,
    STRUCTURE_KEYS,
    Address,
    chain_of,
    edits_members,
    is_replaced,
    lists_at,
    member_row,
    named_rows,
    read_edit,
    shields_of,
)
from editor_backend.scene.prefabs.identity import (
    MEMBER_REFERENCE,
    OUT_OF_NESTED,
    join_steps,
    map_references,
    names_members,
    node_guid,
)
from editor_backend.scene.prefabs.instances import MARKER, overlay, prefab_guid, uses_members
from editor_backend.scene.prefabs.member import Member, Move
from editor_backend.scene.prefabs.nesting import closes_cycle, size_fault

_USABLE_KEY = re.compile(r"[\w-]{1,80}")
Chains = frozenset[str]
_NO_CHAINS: Chains = frozenset()


class Template(msgspec.Struct, frozen=True):
    """The root, then each member after its parent. With a `fault` it is the root alone."""

    members: list[Member]
    fault: str
    refers_to_members: bool


class Setting(msgspec.Struct, frozen=True):
    """Where an entry stands: in the prefab `within`, or without one in the document being read."""

    library: Library
    # Whether that file's version keeps all edits in `members`.
    in_members: bool = False
    within: str = ""
    is_prefab: bool = False

    def members_of(self, entry: Json, cleared: Chains = _NO_CHAINS) -> list[Member]:
        """An instance of a missing prefab, or one that closes a cycle, is an empty placeholder."""
        guid = prefab_guid(entry)
        if not closes_cycle(self.library, self.within, guid):
            cleared = cleared.union(as_object(entry.get("nestedStructure"))) - {""}
            if found := template(self.library, guid, cleared):
                return found.members
        root = as_object(dig(entry, ("traits", MARKER))).get("localId", 1)
        return [Member("", "", {}, {}, "", Address.of_row(root, ROOT_KEY))]


def template(library: Library, guid: str, cleared: Chains = _NO_CHAINS) -> Template | None:
    """A prefab's members.

    `cleared` names nested instances by their rows, such as "4.2". These are expanded without the
    structural edits that the prefabs around them make, because an outer file replaces those.
    """
    prefab = library.prefabs.get(guid)
    if prefab is None:
        return None
    if (key := ("template", guid, cleared)) not in library.derived:
        if fault := size_fault(library, {"prefab": guid}):
            members = [_root_row(prefab)]
        else:
            in_members = uses_members({"rootLocalId": 1} | prefab.data)
            members = list(_rows(prefab, Setting(library, in_members, guid, True), cleared))
            members = _with_listed_moves(members, prefab.data.get("moved"), guid)
        library.derived[key] = Template(members, fault, any(m.refers_to_members for m in members))
    made: Template = library.derived[key]
    return made


# A prefab's rows


def _plain(row: Json, path: str, parent: str, steps: str, address: Address) -> Member:
    traits = dict(as_object(row.get("traits")))
    stored = as_object(traits.get(ATTRIBUTES))
    attributes = {key: value for key, value in stored.items() if key not in ("parentId", "guid")}
    traits[ATTRIBUTES] = {"name": row.get("name", "")} | attributes
    return Member(
        path, parent, traits, row, steps, address, refers_to_members=names_members(traits)
    )


def _root_row(prefab: Prefab) -> Member:
    root = prefab.root
    return _plain(root, "", "", "", Address.of_row(root.get("localId", 1), ROOT_KEY))


def _rows(prefab: Prefab, setting: Setting, cleared: Chains) -> Iterator[Member]:
    queue = [_root_row(prefab)]
    root_id = queue[0].address.local_id
    children: dict[str, list[Json]] = {}
    for row in prefab.rows:
        parent = dig(row, PARENT)
        parent_id = str(parent) if type(parent) is int and parent else root_id
        children.setdefault(parent_id, []).append(row)
    seen = {root_id}
    for member in queue:
        yield from _nested(member, setting, cleared) if member.prefab else (member,)
        above = join_steps(member.steps, OUT_OF_NESTED if member.prefab and member.path else "")
        for row in children.get(member.address.local_id, ()):
            if (local_id := str(row.get("localId"))) not in seen:
                seen.add(local_id)
                address = Address.of_row(local_id, "/" + node_guid(prefab.guid, row))
                steps = join_steps(above, local_id)
                queue.append(_plain(row, f"/{local_id}", member.path, steps, address))


def _nested(row: Member, setting: Setting, cleared: Chains) -> Iterator[Member]:
    """The members of a nested instance. Its edits are made, and count as the prefab's own."""
    split = (chain.partition(".") for chain in cleared)
    below = frozenset(rest for first, _, rest in split if first == row.address.local_id)
    members = setting.members_of(row.row, below)
    entry = _without_structure(row.row, members, below) if below else row.row
    for inner in _renamed_under(row, edited(entry, setting, members), climbs=True):
        if len(inner.address.places) > 1 and not inner.via:
            shields = {**(inner.shields or {}), **shields_of(entry, inner.address)}
            inner = replace(inner, shields=shields)
        yield _as_inherited(inner, inner.address.within(row.address, inner.via))


def _without_structure(entry: Json, members: list[Member], chains: Chains) -> Json:
    """A copy of the entry that adds, removes and moves nothing in these nested instances."""
    copy: Json = clone(entry)
    for chain in chains:
        for key in STRUCTURE_KEYS:
            as_object(dig(copy, lists_at(chain))).pop(key, None)
    for member in members:
        row, places = member_row(copy, member.address), member.address.places
        if places and chain_of(places[-1]) in chains:
            row.pop("removed", None)
        if places and chain_of(places[0]) in chains:
            for key in ("own", "added", "removedTraits", "traitRemovals"):
                row.pop(key, None)
    return copy


def _renamed_under(root: Member, members: list[Member], *, climbs: bool) -> Iterator[Member]:
    """An inner instance's members, named as the instance around it names them."""
    # Only in old files is a prefab's root itself an instance.
    prefix, start = root.path or "^", root.steps or root.address.local_id

    def reference(steps: str) -> str | None:
        if steps.startswith("^"):
            return MEMBER_REFERENCE + steps[2:] if climbs else None
        return MEMBER_REFERENCE + (join_steps(start, steps) if steps else root.steps)

    for inner in members:
        if inner.refers_to_members:
            traits, lost = map_references([inner.traits, inner.lost], reference)
            inner = replace(inner, traits=traits, lost=lost)
        if inner.move:
            inner = replace(
                inner, move=Move(map_references(inner.move.to, reference), inner.move.by)
            )
        if inner.path:
            parent = prefix + inner.parent if inner.parent else root.path
            yield replace(
                inner, path=prefix + inner.path, parent=parent, steps=join_steps(start, inner.steps)
            )
        else:
            yield replace(inner, path=root.path, parent=root.parent, steps=root.steps, row=root.row)


def _with_listed_moves(members: list[Member], listed: object, by: str) -> list[Member]:
    """Notes the moves that a prefab lists by steps. One in a row of the same prefab wins."""
    if not (moves := as_object(listed)):
        return members

    def noted(member: Member) -> Member:
        to = moves.get(member.steps)
        if type(to) is not str or member.is_added or (member.move and member.move.by == by):
            return member
        return replace(member, move=Move(to, by))

    return [members[0], *map(noted, members[1:])]


# An entry's edits


def edited(entry: Json, setting: Setting, inherited: list[Member] | None = None) -> list[Member]:
    """The root and all the members, removed ones too. `inherited` stands in for the prefab's."""
    root, *rest = inherited or setting.members_of(entry)
    members = [edited_root(root, entry, setting)]
    if not edits_members(entry, root.address):
        return members + rest
    named = named_rows(entry)
    for member in rest:
        address = member.address
        is_named = address.key in named or any(place[-1] in named for place in address.places)
        members.append(_with_edit(member, entry, setting) if is_named else member)
    members, replaced = _without_replaced_children(entry, members)
    additions = _Additions(setting, replaced)
    for node, among, parent in list(_added_nodes(entry, members, setting)):
        members += additions.expand(node, among, parent)
    return _with_listed_moves(members, entry.get("templateMoved"), setting.within)


def edited_root(root: Member, entry: Json, setting: Setting) -> Member:
    """Where no edit names the root, it goes by the entry's label."""
    member = _with_edit(root, entry, setting)
    label = instance_name(entry)
    if label in (None, member.name) or "name" in as_object(member.edit.traits.get(ATTRIBUTES)):
        return member
    traits = overlay(member.traits, {ATTRIBUTES: {"name": label}})
    return replace(member, traits=traits, unedited=member.unedited or root)


def _with_edit(member: Member, entry: Json, setting: Setting) -> Member:
    row = member_row(entry, member.address)
    if type(row.get("removedTraits")) is list:
        member = replace(member, traits=member.traits | member.lost, lost={})
    edit = read_edit(entry, member.address, in_members=setting.in_members, shields=member.shields)
    if edit.parent is not None and not _counts_as_move(member, edit.parent, setting):
        edit = edit._replace(parent=None)
    pin = row.get("guid") if member.path else None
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
        move=member.move if edit.parent is None else Move(edit.parent, setting.within),
        edit=edit,
        unedited=member,
        pin=pin if type(pin) is str else "",
    )


def _counts_as_move(member: Member, to: str, setting: Setting) -> bool:
    return not member.is_added and (setting.is_prefab or not to.startswith(MEMBER_REFERENCE))


def _without_replaced_children(
    entry: Json, members: list[Member]
) -> tuple[list[Member], list[Member]]:
    """Splits off what inner prefabs add under the members whose rows list all their additions."""
    rows = as_object(entry.get("members"))
    keys = {key for key, row in rows.items() if type(as_object(row).get("added")) is list}
    if not keys:
        return members, []
    listing = {member.path for member in members if member.address.key in keys}
    replaced: dict[str, Member] = {}
    for member in members[1:]:
        if member.parent in replaced or (member.is_added and member.parent in listing):
            replaced[member.path] = member
    return [m for m in members if m.path not in replaced], list(replaced.values())


def _added_nodes(
    entry: Json, members: list[Member], setting: Setting
) -> Iterator[tuple[Any, list[Any], Member]]:
    """Each child that the entry adds, with the list that holds it and its parent."""
    for chain in dict.fromkeys(("", *as_object(entry.get("nestedStructure")))):
        if not (among := as_list(dig(entry, (*lists_at(chain), "added")))):
            continue
        rows = {
            at[-1]: (m, at) for m in members for at in m.address.places if chain_of(at) == chain
        }
        for node in among if rows else ():
            # Under a row that is gone, it goes to that prefab's root, which comes first.
            row = str(as_object(node).get("parentLocalId"))
            parent, at = rows.get(row) or next(iter(rows.values()))
            if not is_replaced(entry, parent.address, at, "added", setting.in_members):
                yield node, among, parent
    for node in (among := as_list(entry.get("children"))):
        yield node, among, members[0]
    for member in members if entry.get("members") else ():
        for name in ("added", "own"):
            for node in (among := as_list(member_row(entry, member.address).get(name))):
                yield node, among, member


class _Additions:
    """Expands the children that one entry adds, and gives each a path of its own."""

    def __init__(self, setting: Setting, replaced: list[Member]) -> None:
        self._setting = setting
        self._labels: set[str] = set()
        # A listed instance with the key of one that it replaces is that one, edits and all.
        self._replaced = {(str(m.row.get("key")), m.prefab): m.row for m in replaced if m.is_added}

    def _label(self, wanted: str) -> str:
        label, count = wanted, str(len(self._labels))
        while label in self._labels or not _USABLE_KEY.fullmatch(label):
            label = f"{label}-" if label.rstrip("-") == count else count
        self._labels.add(label)
        return label

    def expand(self, node: Any, among: list[Any], parent: Member) -> Iterator[Member]:
        if type(node) is not dict:
            return
        key, guid = (v if type(v := node.get(name)) is str else "" for name in ("key", "guid"))
        label = self._label(key or guid)
        steps, via = join_steps(parent.steps, f"+{label}"), f"/a+{key}" if key else NO_KEY
        child = _plain(node, f"/+{label}", parent.path, steps, Address(ROOT_KEY))
        child = replace(child, pin=guid, among=among, via=via)
        if not child.prefab:
            yield child
            for below in (children := as_list(node.get("children"))):
                yield from self.expand(below, children, child)
            return
        inside = edited(node, self._setting, self._inherited(key, child.prefab))
        for was, member in zip(inside, _renamed_under(child, inside, climbs=False), strict=True):
            seed = was.seed or ((guid, was.steps) if guid else None)
            member = replace(member, via=via + was.via, holder=was.holder or node, seed=seed)
            yield member if was.path else replace(member, pin=guid, among=among)

    def _inherited(self, key: str, prefab: str) -> list[Member] | None:
        if (node := self._replaced.get((key, prefab))) is None:
            return None
        return [
            _as_inherited(m, Address(m.via + m.address.key.rstrip("/")) if m.via else m.address)
            for m in edited(node, self._setting)
        ]


def _as_inherited(member: Member, address: Address) -> Member:
    """The member as an outer entry gets it: its edits are made, and are no longer told apart."""
    return Member(
        member.path,
        member.parent,
        member.traits,
        member.row,
        member.steps,
        address,
        member.lost,
        member.removed,
        member.refers_to_members,
        member.move,
        member.shields,
    )
