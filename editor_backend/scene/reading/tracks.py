"""The tracks of clips and timelines, which find their targets by name and so break silently."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from editor_backend.contract.base import Json
from editor_backend.errors import brief
from editor_backend.jsontext.values import as_list, as_object, decode
from editor_backend.scene.entity import Entity
from editor_backend.scene.library import Asset, Library
from editor_backend.scene.view import Target, View

PLAYER_TRAITS = frozenset(("Animator", "Director"))


def played_by(view: View, player: Target) -> dict[str, Asset]:
    """The clips and the timeline that an entity plays, by their GUIDs."""
    traits = view.traits(player)
    guids = [as_object(traits.get("Director")).get("timeline")]
    if type(clips := as_object(traits.get("Animator")).get("clips")) is str:
        with suppress(ValueError, RecursionError):
            guids += (as_object(row).get("clip") for row in as_list(decode(clips.encode())))
    assets = view.library.assets
    return {guid: assets[guid] for guid in guids if type(guid) is str and guid in assets}


def path_key(kind: str) -> str:
    """The key under which a track of this kind of asset has its path."""
    return "target" if kind == "timeline" else "path"


def track_rows(kind: str, data: Json) -> Iterator[Json]:
    """The tracks that aim at something below their player."""
    for track in map(as_object, (*as_list(data.get("tracks")), *as_list(data.get("deformTracks")))):
        path = track.get(path_key(kind))
        if type(path) is str and path:
            yield track


def tracks_of(asset: Asset) -> dict[str, str]:
    """Each path that its tracks aim at, with the name of the first such track."""
    names: dict[str, str] = {}
    for track in track_rows(asset.kind, asset.data):
        field = ".".join(str(track[key]) for key in ("trait", "field") if key in track)
        name = track.get("name") or field or track.get("type") or "deform"
        names.setdefault(track[path_key(asset.kind)], str(name))
    return names


def target_at(view: View, player: Target, path: str) -> Target | None:
    """What a track with this path animates."""
    at: Target | None = player
    for name in path.split("/"):
        at = at and _child_named(view, at, name)
    return at


def _child_named(view: View, parent: Target, name: str) -> Target | None:
    """Of namesakes the last wins, as in the engine."""
    scene = view.scene
    if isinstance(parent, Entity):
        # Either list may be as long as the scene, so this goes through the shorter.
        named = scene.by_name[name]
        children = list(islice(scene.child_keys(parent), len(named)))
        candidates = scene.ordered(children if len(children) < len(named) else named)
        for child in reversed(candidates):
            if child.name == name and (above := scene.parent_of(child)) and above.key == parent.key:
                return child
        inner = [member for member in view.members(parent) if not member.member.parent]
        return next((member for member in reversed(inner) if member.name == name), None)
    return next((child for child in reversed(view.children(parent)) if child.name == name), None)


def dead_tracks(view: View, player: Target, traits: Json) -> Iterator[str]:
    """Describes each track of a player that finds no target."""
    if PLAYER_TRAITS.isdisjoint(traits):
        return
    for asset in played_by(view, player).values():
        for path, name in tracks_of(asset).items():
            if target_at(view, player, path) is None:
                yield f"the track {brief(name)} of {asset.path} finds nothing at {brief(path, 200)}"


def is_animated(library: Library) -> bool:
    if "animated" not in library.derived:
        kinds = {asset.kind for asset in library.assets.values()}
        library.derived["animated"] = kinds & {"animation", "timeline"}
    return bool(library.derived["animated"])
