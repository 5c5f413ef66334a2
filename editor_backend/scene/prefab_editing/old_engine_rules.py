"""The ways in which engine 0.3.0 misreads what an instance holds, each with its cure."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.errors import brief
from editor_backend.jsontext.values import (
    ABSENT,
    as_list,
    as_object,
    clone,
    dig,
    encode,
    place,
    same,
)
from editor_backend.scene.entity import ATTRIBUTES
from editor_backend.scene.prefabs.edits import extra_traits
from editor_backend.scene.prefabs.identity import is_prefab, names_members
from editor_backend.scene.prefabs.instances import (
    ROOT_INSTANCE,
    overlay,
    prefab_guid,
)
from editor_backend.scene.prefabs.members import Expansion, Member
from editor_backend.scene.prefabs.slots import Slot, left_behind
from editor_backend.scene.view import View

# Before this scene version, `rootInstanceId` is the entry's numeric id. From it on it is the GUID.
GUID_MARKER_VERSION = 11
# The engine takes an override only for a field that its inspector shows.
_NEVER_OVERRIDDEN = {
    "Animator": ("clips", "clip"),
    "AudioSource": ("clips",),
    "Renderable2D": ("orderInLayer",),
    "SpriteAnimator": ("clip",),
    "Text2D": ("opacity", "outlineOpacity"),
    "Text3D": ("opacity", "outlineOpacity"),
    "Time": ("timeScale",),
    "UIElement": ("flexWrap", "minWidthUnit", "maxWidthUnit", "minHeightUnit", "maxHeightUnit"),
}
UPGRADE_ADVICE = "editor-backend upgrade mends that"


class Misreading(NamedTuple):
    """What the engine gets wrong. `cure` changes the expansion's entry in place.

    There is no cure if the file's version has no other way to say the same.
    """

    words: str
    cure: Callable[[], object] | None
    advice: str = UPGRADE_ADVICE
    # Tells it from other misreadings, where the words aren't enough.
    subject: object = None

    @property
    def identity(self) -> object:
        return self.subject or self.words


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
    stored = dig(entry, ROOT_INSTANCE)
    if stored is ABSENT or type(version) is not int or is_prefab(view.scene.header):
        return
    if version < GUID_MARKER_VERSION and type(stored) is not int:
        cure = _setter(entry, ROOT_INSTANCE, entry.get("id", 0))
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
        read = member.inherited.traits
        for at in member.address.places:
            read = overlay(read, dig(entry, at))
        if not member.path:
            read = overlay(read, extra_traits(entry))
        for trait, fields in member.traits.items():
            for field, value in as_object(fields).items():
                stored = as_object(read.get(trait)).get(field)
                if names_members(stored) and not names_members(value):
                    yield Misreading(
                        f"doesn't follow the reference in {trait}.{field} of {brief(member.name)}",
                        _setter(entry, (*member.address.places[-1], trait, field), clone(value)),
                    )


def _overridden_fields(view: View, inside: Expansion) -> Iterator[Misreading]:
    """It skips the overrides of a few fields. A scene's entry can hold those of its root."""
    for member in [inside.root] if inside.shares_tree else inside.present.values():
        entry, inherited = member.holder or inside.entry, member.inherited.traits
        is_scene_root = not (member.path or is_prefab(view.scene.header))
        for trait, field in _skipped_overrides(entry, member):
            value, read = dig(member.traits, (trait, field)), dig(inherited, (trait, field))
            if read is ABSENT:
                read = view.library.traits[trait].fields[field].default
            if value is not ABSENT and not same(value, read):
                yield Misreading(
                    f"ignores the override of {trait}.{field} on {brief(member.name)}",
                    _as_own_trait(entry, member, trait) if is_scene_root else None,
                    "Set it in the prefab that it comes from, or detach the instance first",
                    subject=(member.path, trait, field, encode(value)),
                )


def _skipped_overrides(entry: Json, member: Member) -> Iterator[tuple[str, str]]:
    for trait in member.edit.traits:
        for field in _NEVER_OVERRIDDEN.get(trait, ()):
            if any(dig(entry, (*at, trait, field)) is not ABSENT for at in member.address.places):
                yield trait, field


def _as_own_trait(entry: Json, root: Member, trait: str) -> Callable[[], None]:
    def cure() -> None:
        for at in root.address.places:
            place(entry, (*at, trait), ABSENT)
        place(entry, ("traits", trait), clone(root.edit.traits[trait]))

    return cure


RULES = (_marker, _names, _inner_entries, _removals, _references, _overridden_fields)
