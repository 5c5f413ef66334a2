"""An instance's overrides, one by one, and the choice among them that a call makes."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from editor_backend.contract.base import Json
from editor_backend.errors import brief
from editor_backend.jsontext.values import as_object
from editor_backend.scene.prefabs.instances import PLACEMENT
from editor_backend.scene.prefabs.members import Expansion, Member
from editor_backend.scene.prefabs.paths import find_member
from editor_backend.scene.prefabs.slots import Slot, take_out

_NOUNS = {
    "removeTrait": "removal",
    "restoreTrait": "return",
    "remove": "removal",
    "restore": "return",
    "add": "addition",
    "move": "move",
}


class Override(NamedTuple):
    """One way in which an instance differs from its prefab.

    `fields` is for `set`, where it may be empty. `whole` says that these are all that it sets.
    """

    kind: Literal["set", "removeTrait", "restoreTrait", "remove", "restore", "add", "move"]
    member: Member
    trait: str = ""
    fields: tuple[str, ...] = ()
    whole: bool = True

    @property
    def values(self) -> Json | bool:
        stored = self.member.edit.traits[self.trait]
        return {name: stored[name] for name in self.fields} if type(stored) is dict else True

    def words(self, inside: Expansion) -> str:
        where = brief(inside.spellings[self.member.path]) if self.member.path else "the root"
        if self.kind == "set":
            names = ", ".join(f"{self.trait}.{name}" for name in self.fields) or self.trait
            return f"the override of {names} on {where}"
        what = f"{self.trait} of {where}" if self.trait else where
        return f"the {_NOUNS[self.kind]} of {what}"

    def drop(self, inside: Expansion, header: Json) -> None:
        slot = Slot(inside, self.member, header)
        if self.kind == "add":
            take_out(inside, self.member)
        elif self.kind == "move":
            slot.drop_move()
        elif not self.trait:
            slot.drop_removed()
        elif self.kind != "set":
            slot.drop_removal(self.trait)
        elif self.whole:
            slot.drop_trait(self.trait)
        else:
            for field in self.fields:
                slot.drop_field(self.trait, field)


def overrides_of(member: Member, *, with_place: bool = False) -> Iterator[Override]:
    """Those of an added instance's root are part of the addition."""
    edit = member.edit
    if member.among is not None:
        yield Override("add", member)
    if edit.removed is not None:
        yield Override("remove" if edit.removed else "restore", member)
    if edit.parent is not None:
        yield Override("move", member)
    for trait, removes in edit.removals.items():
        yield Override("removeTrait" if removes else "restoreTrait", member, trait)
    for trait, stored in edit.traits.items():
        is_root = not member.path or member.among is not None
        own = PLACEMENT.get(trait, ()) if is_root and not with_place else ()
        fields = tuple(name for name in as_object(stored) if name not in own)
        if fields or trait not in PLACEMENT:
            yield Override("set", member, trait, fields, len(fields) == len(as_object(stored)))


class Scope(NamedTuple):
    member: str | None = None
    trait: str | None = None
    field: str | None = None

    def chosen(self, inside: Expansion, title: str, *, with_place: bool = False) -> list[Override]:
        members = inside.all
        if self.member is not None:
            members = [find_member(inside, self.member, title, removed_too=True)]
        found = [o for member in members for o in overrides_of(member, with_place=with_place)]
        found = [o for o in found if self.trait in (None, o.trait)]
        if self.field is None:
            return found
        return [
            o._replace(fields=(self.field,), whole=False) for o in found if self.field in o.fields
        ]
