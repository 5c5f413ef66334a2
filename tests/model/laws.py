"""What must hold after any call, judged only by what a client can see before and after it."""

import json
from collections import defaultdict
from typing import NamedTuple

from tests.model.fields import assert_same_fields, changes, fields_of, is_pose_under_several_parents
from tests.model.undo_laws import Histories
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
    """`live` has the open scenes, the prefab and all assets. `content` adds the closed scenes."""

    state: dict
    live: dict
    content: dict
    files: dict
    proposals: dict

    @property
    def active(self):
        return self.state["scenePath"] or ""

    @property
    def scenes(self):
        """The open ones."""
        return [path for path in self.live if path not in (*ASSETS, PREFAB)]

    def is_open(self, path):
        return any((row["path"] or "") == path for row in self.state["documents"])

    def stored(self, path):
        return json.loads(self.files[path]) if path in self.files else None

    def unsaved(self, path):
        return differ(self.content[path], self.stored(path))

    def conflicts(self, path):
        rows = (row for row in self.state["documents"] if row["path"] == path)
        return [conflict for row in rows for conflict in row["conflicts"]]


def differ(one, other):
    """The order of an entity's keys counts, as it does in a file."""
    return one != other or json.dumps(one.get("entities")) != json.dumps(other.get("entities"))


def look(daemon):
    state = daemon.state()
    files = {"/" + name: text for name, text in project_files(daemon.root).items()}
    live = {path: json.loads(files[path]) for path in (*ASSETS, PREFAB)}
    for row in state["documents"]:
        if row["type"] == "scene":
            live[row["path"] or ""] = daemon.document(scenePath=row["path"] or "")
        elif row["path"] in live:
            live[row["path"]] = daemon.asset(row["path"])
    closed = {path: json.loads(files[path]) for path in SCENES if path not in live}
    proposals = daemon.proposals()
    for row in proposals.values():
        del row["newProblems"]  # which may still be being counted
    return Sight(state, live, closed | live, files, proposals)


def fill(document):
    """Nothing (0), only structure (1), or content (2)."""
    kinds = [_STRUCTURE.isdisjoint(entity["traits"]) for entity in document["entities"]]
    return 2 if any(kinds) else 1 if kinds else 0


def guids(document):
    return frozenset(by_guid(document))


class Laws:
    def __init__(self, daemon):
        self.daemon = daemon
        self.now = self.before = look(daemon)
        self.histories = Histories()
        # For each document: who changed each place last.
        self._authors = defaultdict(dict)
        self._meant = defaultdict(set)
        self._note_stored()

    def see(self, *, may_end_a_proposal=False):
        self.before, self.now = self.now, look(self.daemon)
        state = self.now.state
        assert state["revision"] >= self.before.state["revision"]
        if "" not in self.now.live:
            assert state["unsavedChanges"] == any(map(self.now.unsaved, self.now.live))
        assert set(state["dirtyAssetPaths"]) == set(filter(self.now.unsaved, ASSETS))
        for row in state["documents"]:
            if row["path"] in self.now.live and row["path"]:
                assert row["unsavedChanges"] == self.now.unsaved(row["path"]), row
        for path in self.now.scenes:
            assert_sound(self.now.live[path])
        for name, row in self.before.proposals.items():
            if name in self.now.proposals:
                assert self.now.proposals[name]["scenePath"] == row["scenePath"]
            else:
                assert may_end_a_proposal, f"the proposal {name} is lost"

    def changed(self):
        before, now = self.before.content, self.now.content
        return [path for path in now if path in before and differ(now[path], before[path])]

    def changes(self, path):
        return changes(self.before.content[path], self.now.content[path])

    def written(self):
        before, now = self.before.files, self.now.files
        return [path for path in before | now if before.get(path) != now.get(path)]

    def mean(self, path, document):
        """Says that someone asked for just this state, however empty it is."""
        self._meant[path].add((guids(document), fill(document)))

    def _note_stored(self):
        for path in SCENES:
            self.mean(path, self.now.stored(path))

    # Replies and saves

    def reply_is_true(self, reply, may_write):
        if reply.get("mutationApplied") is False:
            assert not self.changed() and not self.written()
            assert self.now.state["undo"] == self.before.state["undo"]
            assert_same_fields(self.before.proposals, self.now.proposals)
        if not may_write:
            assert not self.written() and not reply["saved"]
        if reply["ok"]:
            assert reply["unsavedChanges"] == self.now.state["unsavedChanges"]
        for path in set(self.written()) & set(SCENES):
            new = self.now.stored(path)
            if fill(new) < fill(self.before.stored(path)):
                meant = (have for have, level in self._meant[path] if level == fill(new))
                akin = (have <= guids(new) or guids(new) <= have for have in meant)
                assert any(akin), f"{path} was emptied without clear-scene"
        self._note_stored()

    def saved_everything(self, reply, target):
        if reply["saved"]:
            assert not any(self.now.unsaved(p) for p in self.changed() or [target] if p)

    def saved_only_its_own(self, reply, author):
        """After an automatic save."""
        for path in filter(self.before.content.__contains__, self.written()):
            own, stored = self.changes(path), fields_of(self.now.stored(path))
            unsaved = changes(self.before.stored(path), self.before.content[path])
            for place, (_, value) in unsaved.items():
                by = self._authors[path].get(place, author)
                if by != author and place not in own:
                    assert stored.get(place) != value, f"{place} of {path} was {by}'s to save"
        for path in filter(None, self.changed()):
            if not reply["saved"]:
                assert reply["warnings"] or not reply["ok"], "it doesn't say why"
                assert any(map(self.before.unsaved, self.changed())) or not reply["ok"]
                continue
            tables = fields_of(self.now.stored(path)), fields_of(self.now.content[path])
            for place, (_, value) in self.changes(path).items():
                if not is_pose_under_several_parents(place, *tables):
                    assert tables[0].get(place) == value, f"{place} of {path} isn't saved"

    def note_author(self, author):
        for path in self.changed():
            self._authors[path] |= dict.fromkeys(self.changes(path), author)

    def took_a_clear(self, path, author):
        """Whoever removed an entity before, its absence is now this author's wish."""
        self._authors[path] = dict.fromkeys(self._authors[path], author)
        self.histories.end(path)

    # History

    def took_an_edit(self, entry, allowed):
        changed = self.changed()
        assert set(changed) <= set(allowed), changed
        assert bool(entry) == bool(changed)
        after = {path: self.now.content[path] for path in changed}
        self.histories.note_edit(entry, allowed[0], self.before.content, after)

    def took_an_outside_change(self, path):
        assert self.changed() in ([], [path])
        if self.changed():
            self.histories.note_outside_change(path)
            for place in self.changes(path):
                self._authors[path].pop(place, None)
        self._note_stored()

    def took_a_step(self, action, reply, among):
        """An undo or redo among these documents."""
        if reply.get("mutationApplied") is not False:
            self.histories.check_choice(action, reply, among)
            taken = self.histories.check_step(action, reply, self.before.content, self.now.content)
            assert set(self.changed()) <= set(taken) and reply["did"] == bool(taken)

    def nothing_happened(self):
        assert (self.now.live, self.now.files) == (self.before.live, self.before.files)
        for name in ("undo", "conflicts", "persistenceMode", "scenePath"):
            now, before = self.now.state[name], self.before.state[name]
            assert now == before, (name, before, now)
