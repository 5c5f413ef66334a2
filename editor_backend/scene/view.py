"""A scene as its prefabs make it: members, effective traits and world poses."""

import itertools
from collections.abc import Container, Iterator
from dataclasses import dataclass
from functools import cached_property

from editor_backend.contract.base import Json
from editor_backend.scene.entity import Entity
from editor_backend.scene.library import Library
from editor_backend.scene.model import Scene
from editor_backend.scene.poses import ORIGIN, Placed, placed_under
from editor_backend.scene.prefabs.derivations import Derivations
from editor_backend.scene.prefabs.identity import may_be_derived
from editor_backend.scene.prefabs.members import Expansion, Member, effective_traits, likeness
from editor_backend.scene.transforms import IDENTITY, Matrix, compose, multiply, pose_of


@dataclass(frozen=True)
class MemberOf:
    """A member, with the instance as it was when that was expanded."""

    instance: Entity
    inside: Expansion
    member: Member

    @property
    def key(self) -> int:
        return self.instance.key

    @property
    def name(self) -> str:
        return self.member.name

    @property
    def guid(self) -> str:
        return self.inside.guid_of(self.member) if self.instance.guid else self.member.pin

    @property
    def spelling(self) -> str:
        return self.inside.spellings[self.member.path]

    @property
    def title(self) -> str:
        return f"'{self.spelling[:200]}' of {self.instance.title}"

    def named(self) -> Json:
        owner = {"owner": self.instance.guid or None, "member": self.spelling}
        return {"id": None, "guid": self.guid or None, "name": self.name} | owner

    def at(self, path: str) -> "Target":
        """Another member of the instance, which itself has the path ""."""
        if not path:
            return self.instance
        return MemberOf(self.instance, self.inside, self.inside.tree.by_path[path])


Target = Entity | MemberOf


def identity(target: Target) -> tuple[int, str]:
    return target.key, target.member.path if isinstance(target, MemberOf) else ""


class View:
    """Lives for one call. It remembers poses, so a deep chain is walked once."""

    def __init__(self, scene: Scene, library: Library) -> None:
        self.scene = scene
        self.library = library
        self._frames: dict[int, Matrix] = {}
        self._placed: dict[int, Placed] = {}
        self._dependants: dict[int, list[int]] = {}
        self._expanded: tuple[Entity, Expansion] | None = None

    def snapshot(self) -> "View":
        """For a long read in another thread, while edits go on."""
        return View(self.scene.snapshot(), self.library)

    def use_library(self, library: Library) -> None:
        View.__init__(self, self.scene, library)
        self.__dict__.pop("_derivations", None)

    def spend(self, steps: int) -> None:
        """Counts work, where that is limited."""

    def traits(self, target: Target) -> Json:
        if isinstance(target, MemberOf):
            return target.member.traits
        return effective_traits(target.data, self.library, self.scene.header)

    def expansion(self, instance: Entity) -> Expansion:
        """It is shared, so don't write to it. An instance that is too large is refused."""
        return self.partial_expansion(instance).whole()

    def partial_expansion(self, instance: Entity) -> Expansion:
        """Like `expansion`, but of an instance that is too large it has the root and a `fault`."""
        if not (self._expanded and self._expanded[0] is instance):
            self._expanded = instance, Expansion(instance.data, self.library, self.scene.header)
            self.spend(len(self._expanded[1].tree.members))
        return self._expanded[1]

    def likeness(self, instance: Entity) -> bytes | None:
        """A key that is equal for instances whose members differ in nothing but their GUIDs."""
        return likeness(instance.data, self.library)

    def members(self, entity: Entity) -> list[MemberOf]:
        """Each after its parent.

        An instance that is too large has none here, so that it can still be moved or removed.
        Whatever reports on its members asks `expansion` first.
        """
        if not entity.prefab:
            return []
        inside = self.partial_expansion(entity)
        return [MemberOf(entity, inside, m) for m in inside.tree.present.values() if m.path]

    def with_members(self, entity: Entity) -> list[Target]:
        """The entity and, if it is an instance, its members."""
        return [entity, *self.members(entity)]

    def parent(self, target: Target) -> Target | None:
        if isinstance(target, MemberOf):
            return self.outside_parent(target) or target.at(target.member.parent)
        return self.scene.parent_of(target)

    def lineage(self, target: Target | None) -> Iterator[Target]:
        """The target, and then all that is above it."""
        while isinstance(target, MemberOf):
            yield target
            target = self.parent(target)
        if target:
            yield target
            yield from self.scene.ancestors(target)

    def outside_parent(self, target: MemberOf) -> Target | None:
        """The parent of a member that is moved out of its instance, unless the move fails."""
        parent = above = self.with_guid(target.member.outside)
        seen = {identity(target)}
        while isinstance(above, MemberOf):
            if identity(above) in seen:
                return None  # the moves make a cycle
            seen.add(identity(above))
            above = self.with_guid(above.member.outside) or above.at(above.member.parent)
        return parent

    def children(self, target: Target) -> list[Target]:
        if isinstance(target, MemberOf):
            inner = [target.at(m.path) for m in target.inside.children[target.member.path]]
            outer = []
        else:
            inner = [member for member in self.members(target) if not member.member.parent]
            outer = self.scene.ordered(self.scene.child_keys(target))
        stayed = (m for m in inner if not (isinstance(m, MemberOf) and self.outside_parent(m)))
        return [*stayed, *outer, *self.moved_under(target)]

    def moved_under(self, target: Target) -> list[MemberOf]:
        """The members of other instances that are moved under it."""
        guid = target.guid
        return [
            member
            for instance in self.scene.ordered(self.scene.by_mention[guid] if guid else ())
            if instance.key != target.key
            for member in self.members(instance)
            if member.member.outside == guid and self.outside_parent(member)
        ]

    def with_guid(self, guid: str) -> Target | None:
        """The entity or member that has it."""
        return self.scene.linked(guid) or self.member_with(guid) if guid else None

    def member_with(self, guid: str) -> MemberOf | None:
        """The member whose GUID this is, be it pinned or derived."""
        keys = list(self.scene.by_mention[guid])
        if may_be_derived(guid):
            keys += self._derivations.owners(guid)
        for instance in filter(None, map(self.scene.entities.get, keys)):
            if found := next((m for m in self.members(instance) if m.guid == guid), None):
                return found
        return None

    @cached_property
    def _derivations(self) -> Derivations:
        return Derivations(self.scene, self.library)

    def world(self, target: Target | None) -> Matrix:
        if isinstance(target, MemberOf):
            top, lineage = self._members_down_to(target)
            matrix = self.world(top)
            for member in lineage:
                matrix = multiply(matrix, compose(pose_of(member.traits)))
            return matrix
        return self._frame(target) if target else IDENTITY

    def placed(self, target: Target | None) -> Placed:
        """The world matrix with its spelling as a Transform."""
        if target is None:
            return ORIGIN
        if isinstance(target, MemberOf):
            top, lineage = self._members_down_to(target)
            placed = self.placed(top)
            for member in lineage:
                placed = placed_under(placed, pose_of(member.traits))
            return placed
        self._frame(target)  # notes what depends on what
        chain, above = self._unknown_above(target, self._placed)
        placed = ORIGIN if above is None else self._placed[above]
        for link in chain:
            placed = self._placed[link.key] = placed_under(placed, pose_of(self.traits(link)))
        return placed

    def _members_down_to(self, target: MemberOf) -> tuple[Target, list[Member]]:
        """The members of its instance that lead down to it, and what the first of them is under."""
        lineage = target.inside.lineage(target.member)
        for at, member in reversed(list(enumerate(lineage))):
            if member.outside and (
                parent := self.outside_parent(MemberOf(target.instance, target.inside, member))
            ):
                return parent, lineage[at:]
        return target.instance, lineage

    def _frame(self, entity: Entity) -> Matrix:
        if entity.key in self._frames:
            return self._frames[entity.key]
        chain, above = self._unknown_above(entity, self._frames)
        matrix = IDENTITY if above is None else self._frames[above]
        for link in chain:
            matrix = self._frames[link.key] = multiply(matrix, compose(pose_of(self.traits(link))))
            if above is not None:
                self._dependants.setdefault(above, []).append(link.key)
            above = link.key
        return matrix

    def _unknown_above(
        self, entity: Entity, known: Container[int]
    ) -> tuple[list[Entity], int | None]:
        """Down to the entity from below its nearest known ancestor, and that ancestor's key."""
        chain: list[Entity] = []
        above = None
        for link in itertools.chain((entity,), self.scene.ancestors(entity)):
            if link.key in known:
                above = link.key
                break
            chain.append(link)
        self.spend(10 * len(chain))
        return chain[::-1], above

    def forget(self, key: int) -> None:
        """Call it when an entity changes."""
        if "_derivations" in self.__dict__:
            self._derivations.note(key)
        stale = [key]
        while stale:
            key = stale.pop()
            if self._frames.pop(key, None):
                self._placed.pop(key, None)
                stale += self._dependants.pop(key, ())
