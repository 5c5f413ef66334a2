"""What must hold after any call, judged only by what a client can see before and after it."""

import json
from collections import defaultdict
from itertools import count
from typing import NamedTuple

from tests.support import assert_sound, by_guid, project_files

SCENES = ("/main.scene.json", "/other.scene.json")
ASSETS = (
    "/fx/smoke.particle.json",
    "/fx/spin.anim.json",
    "/fx/intro.timeline.json",
    "/oak.mat.json",
)
PREFAB = "/lamp.prefab.json"
_STRUCTURE = {"Site", "Building", "Level", "Camera", "Light"}


class Sight(NamedTuple):
    """`live` has the open scenes, the prefab and all assets."""

    state: dict
    live: dict
    files: dict

    @property
    def active(self):
        return self.state["scenePath"] or ""

    @property
    def scenes(self):
        return [path for path in self.live if path not in (*ASSETS, PREFAB)]

    def stored(self, path):
        return json.loads(self.files[path]) if path in self.files else None

    def unsaved(self, path):
        return differ(self.live[path], self.stored(path))


def differ(one, other):
    """The order of an entity's keys counts, as it does in a file."""
    return one != other or json.dumps(one.get("entities")) != json.dumps(other.get("entities"))


def look(daemon):
    state = daemon.state()
    scenes = [row["path"] or "" for row in state.get("documents", []) if row["type"] == "scene"]
    live = {path: daemon.get("asset-def", path=path).ok()["data"] for path in (*ASSETS, PREFAB)}
    live |= {path: daemon.document(scenePath=path) for path in scenes}
    live[state["scenePath"] or ""] = daemon.document()
    return Sight(
        state, live, {"/" + name: text for name, text in project_files(daemon.root).items()}
    )


def fill(document):
    """Nothing, only structure, or content."""
    kinds = [_STRUCTURE.isdisjoint(entity["traits"]) for entity in document["entities"]]
    return bool(kinds) + any(kinds)


def guids(document):
    return frozenset(by_guid(document))


class Laws:
    def __init__(self, daemon):
        self.daemon = daemon
        self.now = self.before = look(daemon)
        self._clock = count(1)
        # For each document: (time, the content that the step returns to).
        self._stacks = {"undo": defaultdict(list), "redo": defaultdict(list)}
        self._unknown_since = {}
        self._meant = defaultdict(set)
        self._note_stored()

    def see(self):
        self.before, self.now = self.now, look(self.daemon)
        state = self.now.state
        assert state["revision"] >= self.before.state["revision"]
        if "" not in self.now.live:
            assert state["unsavedChanges"] == any(map(self.now.unsaved, self.now.live))
        assert set(state["dirtyAssetPaths"]) == set(filter(self.now.unsaved, ASSETS))
        for row in state.get("documents", []):
            if row["path"] in self.now.live and row["path"]:
                assert row["unsavedChanges"] == self.now.unsaved(row["path"]), row
        for path in self.now.scenes:
            assert_sound(self.now.live[path])

    def changed(self):
        """The prefab changes along with a scene, so its history isn't modelled."""
        both = self.now.live.keys() & self.before.live.keys() - {PREFAB}
        return [path for path in both if differ(self.now.live[path], self.before.live[path])]

    def written(self):
        before, now = self.before.files, self.now.files
        return [path for path in before | now if before.get(path) != now.get(path)]

    def mean(self, path, document):
        """Says that someone asked for just this state, however empty it is."""
        self._meant[path].add((guids(document), fill(document)))

    def _note_stored(self):
        for path in SCENES:
            self.mean(path, self.now.stored(path))

    def reply_is_true(self, reply, target, may_write):
        """`target` is the document that the call was for."""
        if reply.get("mutationApplied") is False:
            assert not self.changed() and not self.written()
            assert self.now.live[PREFAB] == self.before.live[PREFAB]
            assert self.now.state["undo"] == self.before.state["undo"]
        if not may_write:
            assert not self.written() and not reply["saved"]
        if reply["saved"] and target in self.now.live:
            assert not self.now.unsaved(target)
        if reply["ok"]:
            assert reply["unsavedChanges"] == self.now.state["unsavedChanges"]
        for path in set(self.written()) & set(SCENES):
            new = self.now.stored(path)
            if fill(new) < fill(self.before.stored(path)):
                meant = (have <= guids(new) for have, f in self._meant[path] if f == fill(new))
                assert any(meant), f"{path} was emptied without clear-scene"
        self._note_stored()

    def took_an_edit(self, target, among_others=False):
        assert among_others or self.changed() in ([], [target])
        if target in self.changed():
            self._stacks["undo"][target].append((next(self._clock), self.before.live[target]))
            self._stacks["redo"][target].clear()
        self._note_stored()

    def took_a_step(self, action, reply, among):
        """An undo or redo among these documents."""
        source, other = self._stacks[action], self._stacks["redo" if action == "undo" else "undo"]
        tops = [(source[path][-1][0], path) for path in among if source[path]]
        time, newest = max(tops, default=(0, None))
        unknown = max(self._unknown_since.get(path, 0) for path in among)
        if action == "undo" and reply["ok"] and time >= unknown:
            assert self.changed() == ([newest] if tops else [])
            assert reply["did"] == bool(tops)
        assert len(self.changed()) <= 1
        for path in self.changed():
            assert path in among and (source[path] or path in self._unknown_since)
            time, content = source[path].pop() if source[path] else (0, self.now.live[path])
            assert self.now.live[path] == content
            other[path].append((time and next(self._clock), self.before.live[path]))
            if not time:
                self._unknown_since[path] = next(self._clock)

    def history_ended(self, path):
        for stacks in self._stacks.values():
            stacks[path].clear()

    def history_unknown(self, path):
        """After a call that may either end an asset's history or add to it."""
        self.history_ended(path)
        self._unknown_since[path] = next(self._clock)

    def nothing_happened(self):
        assert (self.now.live, self.now.files) == (self.before.live, self.before.files)
        for name in ("undo", "conflicts", "persistenceMode", "scenePath"):
            now, before = self.now.state[name], self.before.state[name]
            assert now == before, (name, before, now)
