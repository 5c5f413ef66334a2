"""Expands a prefab instance into the entities that it stands for.

Reads, edits, copies and detaches all go by this one expansion.
"""

from collections import Counter
from functools import cached_property

from msgspec.structs import replace

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief
from editor_backend.jsontext.values import ABSENT, as_object, dig, encode, same
from editor_backend.scene.entity import ATTRIBUTES, GUID
from editor_backend.scene.library import Library
from editor_backend.scene.prefabs.edits import edits_members, member_edits
from editor_backend.scene.prefabs.identity import (
    derived_guid,
    is_prefab,
    map_references,
    names_members,
    old_engine_steps,
)
from editor_backend.scene.prefabs.instances import (
    MARKER,
    is_for_old_engine,
    overlay,
    prefab_guid,
    uses_members,
)
from editor_backend.scene.prefabs.member import Member
from editor_backend.scene.prefabs.moves import with_moves
from editor_backend.scene.prefabs.nesting import size_fault
from editor_backend.scene.prefabs.templates import Setting, edited, edited_root, template

__all__ = ["Expansion", "Member", "effective_traits", "expand", "likeness", "template"]


class Tree:
    """Members, each after its parent, and the ways to look them up."""

    def __init__(self, members: list[Member]) -> None:
        self.members = members

    @cached_property
    def present(self) -> dict[str, Member]:
        present = {"": self.members[0]}
        for member in self.members[1:]:
            if member.parent in present and not member.removed:
                present[member.path] = member
        return present

    @cached_property
    def by_path(self) -> dict[str, Member]:
        return {member.path: member for member in self.members}

    @cached_property
    def places(self) -> dict[str, int]:
        return {path: at for at, path in enumerate(self.present)}

    @cached_property
    def children(self) -> dict[str, list[Member]]:
        children: dict[str, list[Member]] = {path: [] for path in self.present}
        for member in self.present.values():
            if member.path:
                children[member.parent].append(member)
        return children

    @cached_property
    def spellings(self) -> dict[str, str]:
        """Each member's unique name path. A removed one leaves its plain name to the others."""
        places = {member.path: (member.parent, member.name) for member in self.members[1:]}
        of_all = Counter(places.values())
        of_present = Counter(places[path] for path in self.present if path)
        spelled = {"": ""}
        for member in self.members[1:]:
            parent, step = place = places[member.path]
            namesakes = (of_present if member.path in self.present else of_all)[place]
            if namesakes > 1 or not step or "/" in step or "#" in step:
                step += member.tag
            spelled[member.path] = f"{spelled[parent]}/{step}" if parent else step
        return spelled


class Expansion:
    """One instance's members. They point into `entry`, so a change to that outdates them.

    `header` is that of the document that holds the instance. Its version decides the GUIDs.
    An instance that edits nothing but its root costs no more than the root: it shares its `tree`
    with every other such instance of the prefab.
    """

    def __init__(self, entry: Json, library: Library, header: Json | None = None) -> None:
        self.entry = entry
        guid = entry.get("guid") or dig(entry, GUID)
        self.guid = guid if type(guid) is str else ""
        self._is_old = is_for_old_engine(header or {})
        setting = _setting(library, header or {})
        inherited = setting.members_of(entry)
        self.root = edited_root(inherited[0], entry, setting)
        # If it is too large to expand, this says why, and it has only its root.
        self.fault = size_fault(library, entry)
        # The members under the parents that the prefabs gave them.
        self.unmoved = [self.root] if self.fault else inherited
        made = template(library, prefab_guid(entry))
        self.shares_tree = bool(made and not made.refers_to_members) and not (
            self.fault or self.root.refers_to_members or edits_members(entry, self.root.address)
        )
        if self.shares_tree:
            if (key := ("tree", prefab_guid(entry))) not in library.derived:
                library.derived[key] = Tree(with_moves(inherited, lambda _: ""))
            self.tree: Tree = library.derived[key]
            return
        if not self.fault:
            self.unmoved = self._with_references(edited(entry, setting))
        self.root = self.unmoved[0]
        self.tree = Tree(with_moves(self.unmoved, self.guid_of))

    def whole(self) -> "Expansion":
        """Refuses an instance that is too large, so that its root doesn't pass for all of it."""
        if self.fault:
            raise Refusal(
                "too_large",
                f"The instance {brief(self.root.name)} can't be expanded: {self.fault}. "
                "Remove it, or make its prefab smaller.",
            )
        return self

    def _with_references(self, members: list[Member]) -> list[Member]:
        """Turns each reference to a member into that member's GUID."""
        if not any(member.refers_to_members for member in members):
            return members
        by_steps = {self._spelled(member.steps): member for member in reversed(members)}
        by_steps |= {member.steps: member for member in members}

        def guid_at(steps: str) -> str | None:
            return self.guid_of(by_steps[steps]) if steps in by_steps else None

        def resolved(member: Member) -> Member:
            edit = member.edit
            if self._is_old and member.unedited:
                own = _without_repeats(
                    edit.traits,
                    member.unedited.traits,
                    map_references(member.unedited.traits, guid_at),
                )
                edit = edit._replace(traits=own)
            traits = map_references(member.traits, guid_at)
            return replace(member, traits=traits, edit=edit, unedited=member.inherited)

        return [resolved(member) if member.refers_to_members else member for member in members]

    @cached_property
    def all(self) -> list[Member]:
        """The root, then each member after its parent. Removed ones are among them."""
        return [self.root, *self.tree.members[1:]]

    @cached_property
    def present(self) -> dict[str, Member]:
        """Those that aren't removed, by path, the root first."""
        return self.tree.present | {"": self.root}

    @cached_property
    def by_path(self) -> dict[str, Member]:
        return self.tree.by_path | {"": self.root}

    @property
    def places(self) -> dict[str, int]:
        """By path, where each is among those that are present."""
        return self.tree.places

    @property
    def children(self) -> dict[str, list[Member]]:
        return self.tree.children

    @property
    def spellings(self) -> dict[str, str]:
        """By path, each member's unique path of names."""
        return self.tree.spellings

    def lineage(self, member: Member) -> list[Member]:
        """From below the root down to the member."""
        chain = []
        while member.path:
            chain.append(member)
            member = self.tree.by_path[member.parent]
        return chain[::-1]

    def subtree(self, top: Member) -> list[Member]:
        members = [top]
        for member in members:
            members += self.children.get(member.path, ())
        return members

    def moved_out_of(self, top: Member) -> list[Member]:
        """The members that are present elsewhere, although the prefab has them below `top`."""
        below, stayed = {top.path}, {member.path for member in self.subtree(top)}
        for member in self.unmoved[1:]:
            if member.parent in below:
                below.add(member.path)
        return [m for m in self.present.values() if m.path in below and m.path not in stayed]

    def _spelled(self, steps: str) -> str:
        return old_engine_steps(steps) if self._is_old else steps

    def seed_of(self, member: Member) -> tuple[str, str]:
        """The root's GUID and the steps that the member's GUID is derived from."""
        root, steps = member.seed or (self.guid, member.steps)
        return root, self._spelled(steps)

    def guid_of(self, member: Member) -> str:
        if not member.path:
            return self.guid
        return member.pin or derived_guid(*self.seed_of(member))

    def guids(self) -> dict[str, str]:
        """By path, the GUIDs of the members that are present."""
        return {path: self.guid_of(member) for path, member in self.present.items() if path}


def _setting(library: Library, header: Json) -> Setting:
    return Setting(library, uses_members(header), is_prefab=is_prefab(header))


def _without_repeats(overrides: Json, inherited: Json, resolved: Json) -> Json:
    """Leaves out the overrides that only spell out the prefab's references for the old engine."""
    kept = dict(overrides)
    for trait, fields in overrides.items():
        repeats = {
            name
            for name, value in as_object(fields).items()
            if same(value, dig(resolved, (trait, name)))
            and (stored := dig(inherited, (trait, name))) is not ABSENT
            and names_members(stored)
        }
        if repeats:
            kept[trait] = {name: value for name, value in fields.items() if name not in repeats}
            if not kept[trait]:
                del kept[trait]
    return kept


def expand(instance: Json, library: Library) -> list[Member]:
    """Every member at any nesting, each after its parent. The root is not among them."""
    if not prefab_guid(instance):
        return []
    return list(Expansion(instance, library).whole().tree.present.values())[1:]


def likeness(entry: Json, library: Library) -> bytes | None:
    """A key that is equal for instances whose members differ in nothing but their GUIDs.

    The root may differ. It is None for an instance that moves members, which it does by GUID.
    """
    root = Setting(library).members_of(entry)[0]
    edits = member_edits(entry, root.address)
    rows = (
        (key, {k: v for k, v in as_object(row).items() if k not in ("guid", "name")})
        for key, row in edits.pop("members", {}).items()
    )
    key = encode([prefab_guid(entry), edits, {key: row for key, row in rows if row}])
    return None if b'"moved":' in key or b'"parent":' in key else key


def effective_traits(entry: Json, library: Library, header: Json | None = None) -> Json:
    """An entry's stored traits or, for an instance, its prefab's root traits under its edits."""
    own = as_object(entry.get("traits"))
    if not prefab_guid(entry):
        return own
    setting = _setting(library, header or {})
    root = edited_root(setting.members_of(entry)[0], entry, setting)
    if root.refers_to_members:
        root = Expansion(entry, library, header).root
    identity = {"parentId": as_object(own.get(ATTRIBUTES)).get("parentId", "")}
    identity |= {"guid": entry["guid"]} if "guid" in entry else {}
    marker = {MARKER: own[MARKER]} if MARKER in own else {}
    return overlay(root.traits, {ATTRIBUTES: identity} | marker)
