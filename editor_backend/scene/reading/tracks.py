"""The tracks of clips and timelines, which find their targets by name and so break silently."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from editor_backend.contract.base import Json
from editor_backend.errors import brief
from editor_backend.jsontext.values import as_list, as_object, decode
from editor_backend.scene.entity import Entity
from editor_backend.scene.library import Asset, Library
from editor_backend.scene.model import Patch
from editor_backend.scene.view import Target, View, identity

_PLAYERS = frozenset(("Animator", "Director"))


def _played(view: View, traits: Json) -> Iterator[Asset]:
    guids = [as_object(traits.get("Director")).get("timeline")]
    if type(clips := as_object(traits.get("Animator")).get("clips")) is str:
        with suppress(ValueError, RecursionError):
            guids += (as_object(row).get("clip") for row in as_list(decode(clips.encode())))
    named = dict.fromkeys(guid for guid in guids if type(guid) is str)
    return filter(None, map(view.library.assets.get, named))


def _tracks(asset: Asset) -> Iterator[tuple[str, str]]:
    """Each track's name and path."""
    rows = (*as_list(asset.data.get("tracks")), *as_list(asset.data.get("deformTracks")))
    for track in map(as_object, rows):
        if (
            type(path := track.get("target" if asset.kind == "timeline" else "path")) is str
            and path
        ):
            field = ".".join(str(track[key]) for key in ("trait", "field") if key in track)
            yield str(track.get("name") or field or track.get("type") or "deform"), path


def _child_named(view: View, parent: Target, name: str) -> Target | None:
    """Of namesakes the last wins."""
    scene = view.scene
    if isinstance(parent, Entity) and not parent.prefab and len(scene.by_name[name]) < 10:
        named = scene.ordered(scene.by_name[name])
        found: list[Target] = [
            e for e in named if (p := scene.parent_of(e)) and p.key == parent.key
        ]
    else:
        found = [child for child in view.children(parent) if child.name == name]
    return found[-1] if found else None


def dead_tracks(view: View, player: Target, traits: Json) -> Iterator[str]:
    if _PLAYERS.isdisjoint(traits):
        return
    for asset in _played(view, traits):
        for name, path in _tracks(asset):
            at: Target | None = player
            for step in path.split("/"):
                at = at and _child_named(view, at, step)
            if at is None:
                yield f"the track {brief(name)} of {asset.path} finds nothing at {brief(path, 200)}"


def broken_tracks(view: View, inverse: Patch) -> Iterator[str]:
    """The tracks that found their targets before the change that `inverse` takes back."""
    scene = view.scene
    moved = [
        old
        for key, old in inverse.entities.items()
        if old and _may_break(old, scene.entities.get(key))
    ]
    if not moved or not is_animated(view.library):
        return
    then = View(scene.layered(), view.library)
    then.scene.apply(Patch(dict(inverse.entities)))
    yield from tracks_lost(then, view, moved)


def tracks_lost(then: View, view: View, changed: list[Entity]) -> Iterator[str]:
    """Of the players at or above what changed, which is given as it was then."""
    for old in _above(then, changed) if is_animated(view.library) else ():
        new = view.scene.entities.get(old.key)
        if new and (old.prefab or _PLAYERS & {*old.trait_names}) and (dead := _dead_in(view, new)):
            known = {(at, fault) for at, _, fault in _dead_in(then, old)}
            yield from (f"{t}: {f} any more." for at, t, f in dead if (at, f) not in known)


def is_animated(library: Library) -> bool:
    if "animated" not in library.derived:
        kinds = {asset.kind for asset in library.assets.values()}
        library.derived["animated"] = kinds & {"animation", "timeline"}
    return bool(library.derived["animated"])


def _may_break(old: Entity, new: Entity | None) -> bool:
    return new is None or bool(new.prefab) or (old.name, old.parent) != (new.name, new.parent)


def _above(view: View, entities: Iterable[Entity]) -> Iterable[Entity]:
    found: dict[int, Entity] = {}
    for entity in entities:
        at: Entity | None = entity
        while at and at.key not in found:
            found[at.key], at = at, view.scene.parent_of(at)
    return found.values()


def _dead_in(view: View, entity: Entity) -> list[tuple[object, str, str]]:
    targets: list[Target] = [entity, *view.members(entity)]
    return [
        (identity(player), player.title, fault)
        for player in targets
        for fault in dead_tracks(view, player, view.traits(player))
    ]
