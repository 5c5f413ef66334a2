"""Decides what has to change in other documents so that they follow an edit, and what can't."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from editor_backend.contract.base import Json
from editor_backend.errors import brief
from editor_backend.jsontext.values import collect_strings
from editor_backend.scene.library import Asset, Library
from editor_backend.scene.prefabs.identity import is_prefab
from editor_backend.scene.reading.tracks import is_animated, tracks_of
from editor_backend.scene.references.aims import Aim, Aims
from editor_backend.scene.references.change import SceneChange
from editor_backend.scene.references.rewrite import Rewrite
from editor_backend.scene.view import MemberOf


class Break(NamedTuple):
    """Something that can't follow the edit, and the document that is in the way."""

    document: str
    words: str


class RewritePlan(NamedTuple):
    # By the name of the document.
    rewrites: dict[str, Rewrite]
    breaks: list[Break]
    # The tracks whose targets were removed. Nothing could follow that, so it is only a warning.
    lost: list[str]


class Planner:
    """Give it the edited documents, and then those that hold a GUID in `wanted`, until none do."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._changes: list[SceneChange] = []
        self._aims: dict[str, Aims] = {}
        self._moved: dict[str, Rewrite] = {}
        self._timelines: dict[str, set[str]] | None = None
        # The assets that would be rewritten, and the scenes in which GUIDs changed.
        self.wanted: set[str] = set()

    def add(self, change: SceneChange) -> None:
        self._changes.append(change)
        if is_animated(self._library):
            aims = self._aims[change.name] = Aims(change)
            self.wanted |= {aim.asset for aim in aims.all if aim.new_path not in (None, aim.path)}
        moved = self._moved[change.name] = _moved_in(change)
        self.wanted |= {timeline for timeline, _ in self._in_timelines(moved)}
        header = change.now.scene.header
        # A scene that rests on this one may refer to its entities.
        matters = moved.guids or str(header.get("baseScene")) in self.wanted
        if matters and not is_prefab(header) and type(header.get("id")) is str:
            self.wanted.add(header["id"])

    @property
    def played(self) -> set[str]:
        """The GUIDs of the clips and timelines on whose tracks the plan depends."""
        return {guid for aims in self._aims.values() for guid in aims.played}

    def plan(self) -> RewritePlan:
        plan = RewritePlan(defaultdict(Rewrite), [], [])
        self._plan_tracks(plan)
        for change in self._changes:
            self._plan_entities(plan, change)
            self._plan_timelines(plan, change)
        return plan

    def stranded(self, edited: Mapping[str, Json]) -> list[Break]:
        """The tracks that lose a target which still exists, if none is rewritten.

        `edited` has, by path, the assets that the edit itself changes.
        """
        breaks = []
        for aim in (aim for aims in self._aims.values() for aim in aims.all):
            asset = self._library.assets[aim.asset]
            paths = tracks_of(Asset(asset.path, asset.kind, edited.get(asset.path, asset.data)))
            if aim.is_dead and not aim.removed and aim.path in paths:
                words = f"{aim.subject} would find nothing at {brief(aim.path, 200)}."
                breaks.append(Break(asset.path, words))
        return breaks

    def _plan_tracks(self, plan: RewritePlan) -> None:
        by_track: dict[tuple[str, str], list[Aim]] = defaultdict(list)
        for aim in (aim for aims in self._aims.values() for aim in aims.all):
            if aim.new_path is not None:
                by_track[aim.asset, aim.path].append(aim)
                continue
            if aim.removed:
                plan.lost.append(f"{aim.subject} finds nothing at {brief(aim.path, 200)} any more.")
            else:
                words = (
                    f"{aim.subject} loses its target at {brief(aim.path, 200)}. A track reaches "
                    "only what is below its player, has no / in its name and no later namesake."
                )
                plan.breaks.append(Break(aim.document, words))
        for alike in by_track.values():
            moving = next((aim for aim in alike if aim.new_path != aim.path), None)
            if moving is None or moving.new_path is None:
                continue
            if sharer := next(self._sharers(moving, alike), None):
                words = (
                    f"{moving.subject} can't follow from "
                    f"{brief(moving.path, 200)} to {brief(moving.new_path, 200)}, because "
                    f"{sharer[1]} in {sharer[0]} plays it too."
                )
                plan.breaks.append(Break(sharer[0], words))
            else:
                path = self._library.assets[moving.asset].path
                plan.rewrites[path].track_paths[moving.path] = moving.new_path

    def _sharers(self, moving: Aim, alike: list[Aim]) -> Iterator[tuple[str, str]]:
        """The document and title of each player for which the new path would be wrong."""
        for aim in alike:
            if aim.new_path != moving.new_path:
                yield aim.document, aim.player
        for document, aims in self._aims.items():
            if player := aims.other_player(moving):
                yield document, player.title

    def _plan_entities(self, plan: RewritePlan, change: SceneChange) -> None:
        own, scene = self._moved[change.name], change.now.scene
        rewrite = Rewrite(guids=dict(own.guids), member_steps=own.member_steps)
        for base in self._bases_of(change):
            moved = self._moved[base.name].guids
            used = [guid for guid in moved if scene.by_mention[guid] and not _holds(change, guid)]
            rewrite.guids |= {guid: moved[guid] for guid in used}
        if rewrite.patch_for("scene", scene):
            plan.rewrites[change.name] = rewrite

    def _bases_of(self, change: SceneChange) -> list[SceneChange]:
        bases, header = list[SceneChange](), change.now.scene.header
        while guid := header.get("baseScene"):
            base = next((c for c in self._changes if c.now.scene.header.get("id") == guid), None)
            if base is None or base in bases:
                break
            bases.append(base)
            header = base.now.scene.header
        return bases

    def _plan_timelines(self, plan: RewritePlan, change: SceneChange) -> None:
        """A timeline's signals may hold GUIDs. Copies of a scene have the same ones."""
        moved = self._moved[change.name]
        for timeline, guid in self._in_timelines(moved):
            path = self._library.assets[timeline].path
            players = (c for c in self._changes if c.now.scene.by_mention[timeline])
            if other := next((c for c in players if _holds(c, guid)), None):
                words = (
                    f"{path} refers to {guid}, which has a new GUID in {change.name}. "
                    f"It can't follow, because {other.name} plays it too."
                )
                plan.breaks.append(Break(other.name, words))
            else:
                plan.rewrites[path].guids[guid] = moved.guids[guid]

    def _in_timelines(self, moved: Rewrite) -> Iterator[tuple[str, str]]:
        """The GUID of each timeline that holds a changed GUID, with that GUID."""
        if not moved.guids:
            return
        if self._timelines is None:
            self._timelines = {}
            for guid, asset in self._library.assets.items():
                if asset.kind == "timeline":
                    collect_strings(asset.data, self._timelines.setdefault(guid, set()))
        for timeline, strings in self._timelines.items():
            yield from ((timeline, guid) for guid in sorted(moved.guids.keys() & strings))


def _holds(change: SceneChange, guid: str) -> bool:
    return bool(change.now.scene.by_guid[guid] or change.now.member_with(guid))


def _moved_in(change: SceneChange) -> Rewrite:
    """The new spellings of the entities and members that references can no longer find."""
    moved = Rewrite()
    for entity in change.reshaped:
        for old in change.then.with_members(entity):
            new = change.counterpart(old)
            if new is None:
                continue
            if isinstance(old, MemberOf) and isinstance(new, MemberOf) and old.key == new.key:
                if old.member.steps != new.member.steps:
                    steps = moved.member_steps.setdefault(entity.guid, {})
                    steps[old.member.steps] = new.member.steps
                elif _guid_source(old) == _guid_source(new):
                    continue  # deriving a GUID is slow, and most members stay as they are
            was, now = old.guid, new.guid
            if was and now and was != now and not change.now.scene.by_guid[was]:
                moved.guids[was] = now
    return moved


def _guid_source(target: MemberOf) -> tuple[object, ...]:
    return target.instance.guid, target.member.pin, target.member.seed
