"""Works out the path that each animation track needs after an edit.

A track finds its target by a path of names below whichever entity plays it. One clip may have
several players, and it can follow a rename only if the new path is right for all of them.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from editor_backend.errors import brief
from editor_backend.scene.entity import Entity
from editor_backend.scene.reading.tracks import PLAYER_TRAITS, played_by, target_at, tracks_of
from editor_backend.scene.references.change import SceneChange
from editor_backend.scene.view import Target, View, identity


class Aim(NamedTuple):
    """What one player needs of one track path. `new_path` is None if no path would do."""

    asset: str
    path: str
    new_path: str | None
    document: str
    player: str
    # The track and its file, in words.
    track: str
    # Whether the edit removed the target.
    removed: bool = False
    # Whether the old path finds nothing after the edit.
    is_dead: bool = False

    @property
    def subject(self) -> str:
        """How a sentence about it starts."""
        return f"{self.player} in {self.document}: {self.track}"


class Aims:
    """The needs of the players in one document that the edit can affect."""

    def __init__(self, change: SceneChange) -> None:
        self._change = change
        self._affected: set[tuple[int, str]] = set()
        # The GUIDs of the clips and timelines that they play.
        self.played: set[str] = set()
        self.all = [aim for player in self._players() for aim in self._aims_of(player)]

    def _players(self) -> Iterator[Target]:
        """Those that are above a reshaped entity, before or after the edit, or inside one."""
        change = self._change
        then, now = change.then, change.now
        reshaped = {entity.key for entity in change.reshaped}
        for key in _with_ancestors(then, reshaped) | _with_ancestors(now, reshaped):
            entity = then.scene.entities.get(key)
            if entity and (entity.prefab or not PLAYER_TRAITS.isdisjoint(entity.trait_names)):
                yield entity
                if key in reshaped:
                    yield from then.members(entity)

    def _aims_of(self, old_player: Target) -> Iterator[Aim]:
        change = self._change
        then, now = change.then, change.now
        played = played_by(then, old_player)
        if not played or not (player := change.counterpart(old_player)):
            return
        self._affected.add(identity(player))
        self.played.update(played)
        for guid in filter(played.__contains__, played_by(now, player)):
            for path, name in tracks_of(played[guid]).items():
                if (old_target := target_at(then, old_player, path)) is None:
                    continue
                track = f"the track {brief(name)} of {played[guid].path}"
                target, found = change.counterpart(old_target), target_at(now, player, path)
                aim = Aim(guid, path, path, change.name, player.title, track, is_dead=not found)
                if target is None:
                    yield aim if found else aim._replace(new_path=None, removed=True)
                elif found and identity(found) == identity(target):
                    yield aim
                else:
                    yield aim._replace(new_path=_path_to(now, player, target))

    def other_player(self, aim: Aim) -> Target | None:
        """A player of the same asset that the edit leaves alone, and that keeps the old path.

        One that has its target under the new path already doesn't count.
        """
        now = self._change.now
        for key in now.scene.by_mention[aim.asset]:
            entity = now.scene.entities[key]
            for player in now.with_members(entity):
                if identity(player) in self._affected or aim.asset not in played_by(now, player):
                    continue
                found_at_new = aim.new_path and target_at(now, player, aim.new_path)
                if target_at(now, player, aim.path) or not found_at_new:
                    return player
        return None


def _with_ancestors(view: View, keys: Iterable[int]) -> dict[int, None]:
    found: dict[int, None] = {}
    for key in sorted(keys):
        entity: Entity | None = view.scene.entities.get(key)
        while entity and entity.key not in found:
            found[entity.key] = None
            entity = view.scene.parent_of(entity)
    return found


def _path_to(view: View, player: Target, target: Target) -> str | None:
    """None if the target isn't below the player, or its names lead to something else."""
    names: dict[tuple[int, str], str] = {}
    at: Target | None = target
    while at and identity(at) != identity(player) and identity(at) not in names:
        names[identity(at)] = at.name
        at = view.parent(at)
    path = "/".join(reversed(names.values()))
    found = target_at(view, player, path) if path else None
    return path if found and identity(found) == identity(target) else None
