"""Kills the daemon, the renderer or both at random moments, and checks that nothing is lost.

Some calls also meet a full disk or a failing rename. It needs Linux.

python -m tests.faults.harness --kills 2000 [--renderer]
"""

import argparse
import contextlib
import http.client
import importlib
import json
import random
import signal
import tempfile
import threading
from collections import Counter
from functools import partial
from pathlib import Path

from tests.faults.system import fail_renames_while, full_disk
from tests.forking import Forked
from tests.support import MAIN, Daemon, cube, eventually, project_files, scene, write, write_project

OTHER, BESIDE, CLIP = "other.scene.json", "beside.scene.json", "fx/spin.anim.json"
_CALLS = ["add"] * 4 + ["undo", "undo", "redo", "save", "file", "file", "key", "mode"]
_CALLS += ["beside", "beside", "propose", "propose", "propose", "accept", "reject"]
_CALLS += ["comment", "comment"]
_FAULTS = [None] * 8 + ["full disk", "failed rename"]
# A run starts afresh after this many kills, since each check reads all that was ever added.
_KILLS_A_RUN = 250
# Listing proposals loads the geometry libraries. Each daemon is forked, so they are loaded once.
importlib.import_module("editor_backend.checks.advice")


def added(document):
    """Each edit adds an entity with no GUID given, so one applied twice shows twice."""
    return [entity["name"] for entity in document["entities"] if entity["name"].startswith("n-")]


def key_times(clip):
    return [key["t"] for track in clip["tracks"] for key in track["keys"]]


class Harness:
    """With `renderer`, the reference renderer performs the edits of the main scene."""

    def __init__(self, root, seed, renderer=False):
        self.random = random.Random(seed)
        self.root, self.flag = write_project(root / "project"), root / "renames fail"
        # Large enough that a save takes a while, and kills land inside it. The cubes stand apart,
        # or counting a proposal's problems would compare each with all the others.
        cubes = [cube(f"c{n}", x=10 + 2 * n) for n in range(400)]
        for path in (MAIN, OTHER, BESIDE):
            write(self.root / path, scene(*cubes, id=path))
        self.daemon = Daemon(self.root)
        self.daemon.spawn = partial(Forked, prelude=partial(fail_renames_while, self.flag))
        self.daemon.start().act("open-document", path=BESIDE).ok()
        if renderer:
            self.daemon.connect_renderer()
        self.victims = ["daemon", "renderer", "both"] if renderer else ["daemon"]
        self.mode, self.beside, self.proposal, self.proposed = "auto", [], None, []
        self.done, self.undoable, self.undone, self.filed = [], 0, [], []
        self.file_undone = []
        # By proposal: whether each text is resolved, and what was decided.
        self.comments, self.decisions = {}, {}
        # The entities of which a proposal has made a prefab.
        self.prefabs = set()
        self.calls = 0
        self.tally = Counter()

    def run(self, kills):
        try:
            for _ in range(kills):
                self.round()
        finally:
            self.daemon.stop()
        return self.tally

    def round(self):
        victim = self.random.choice(self.victims)
        daemon, renderer = self.daemon.process, self.daemon.renderer
        doomed = {"daemon": [daemon], "renderer": [renderer], "both": [daemon, renderer]}[victim]
        self.killer = threading.Timer(self.random.uniform(0, 0.08), kill, [doomed])
        self.killer.start()
        while self.killer.is_alive():
            self.step()
        if victim != "renderer" and self.daemon.process is daemon:
            before = project_files(self.root)
            self.restart()
            assert project_files(self.root) == without_temporaries(before), "a restart wrote"
        if renderer:
            self.bring_renderer_back(was_killed=victim != "daemon")
        self.step("add")
        self.tally[f"kills of {victim}"] += 1
        self.check()

    def bring_renderer_back(self, was_killed):
        """One that lives finds the daemon again by itself."""
        if was_killed:
            self.daemon.kill_renderer()
            eventually(lambda: not self.daemon.state()["renderer"])
            self.daemon.connect_renderer()
        eventually(lambda: self.daemon.state()["renderer"])

    def restart(self):
        assert self.daemon.process.wait() == -signal.SIGKILL
        for path in (MAIN, OTHER, BESIDE, CLIP):
            json.loads(self.daemon.read(path))
        self.daemon.start()
        left = list(self.root.rglob("*.editor-tmp"))
        assert not left, left

    def send(self, kind, route, **body):
        """Repeats the call, as a client would, until the reply says that it is safe."""
        if fault := self.random.choice(_FAULTS):
            self.send_under(fault, kind, route, body)
        for _ in range(20):
            try:
                reply = self.daemon.post(route, **body)
            except (OSError, http.client.HTTPException):
                self.restart()
            else:
                if reply.get("code") != "renderer_timeout":
                    self.tally["answered from the log"] += bool(reply.get("repeated"))
                    assert not warns_of_the_log(reply.ok())
                    return reply
            self.tally[f"interrupted {kind} ({self.mode})"] += 1
        raise AssertionError("the call never went through")

    def send_under(self, fault, kind, route, body):
        before = without_temporaries(project_files(self.root))
        with full_disk(self.daemon) if fault == "full disk" else existing(self.flag):
            try:
                reply = self.daemon.post(route, **body)
            except (OSError, http.client.HTTPException):
                reply = {}
            if self.random.random() < 0.5:
                self.killer.join()
        assert without_temporaries(project_files(self.root)) == before
        assert reply.get("code") in (None, "save_failed", "renderer_timeout"), reply
        assert not reply.get("version") and (kind != "file" or not reply.get("saved")), reply
        if fault == "full disk" and kind != "mode" and reply.get("ok"):
            assert warns_of_the_log(reply), reply
        self.tally[f"{fault}s"] += 1
        self.tally[f"{fault}s that failed a save"] += reply.get("code") == "save_failed"

    def step(self, kind=None):
        kind = kind or self.random.choice(_CALLS)
        self.calls += 1
        self.tally["calls"] += 1
        name, once = f"n-{self.calls}", {"requestId": f"r-{self.calls}"}
        ops = [{"op": "addEntity", "name": name}]
        before = [self.daemon.read(path) for path in (MAIN, BESIDE, CLIP)]
        if kind == "mode":
            self.mode = self.random.choice(["auto", "manual"])
            reply = self.send(kind, "persistence", mode=self.mode)
        elif kind == "file":
            reply = self.edit_file(name, ops, once)
            assert reply["saved"] and added(self.daemon.stored(OTHER)) == self.filed
        elif kind == "add":
            reply = self.send(kind, "scene-mutate", ops=ops, **once)
            self.push(name)
            assert reply["saved"] == (self.mode == "auto")
        elif kind == "beside":
            reply = self.send(kind, "scene-mutate", ops=ops, scenePath=BESIDE, **once)
            self.beside.append(name)
            assert reply["saved"] == (self.mode == "auto")
        elif kind in ("propose", "accept", "reject", "comment"):
            reply = self.review(kind, name, ops, once)
        elif kind == "key":
            key = {"trait": "Transform", "field": "x", "time": self.calls, "value": 1}
            reply = self.send(
                kind, "editor-action", action="anim-add-key", clipPath=CLIP, **key, **once
            )
            self.push(self.calls)
            assert reply["saved"] == (self.mode == "auto")
        else:
            action = "save-all" if kind == "save" else kind
            # Without force, an undo is refused if the last edit was in another document.
            meant = {"force": True} if kind == "undo" else {}
            reply = self.send(kind, "editor-action", action=action, **meant, **once)
            self.follow(kind, reply)
        if self.mode == "manual" and kind != "save":
            assert [self.daemon.read(path) for path in (MAIN, BESIDE, CLIP)] == before, (
                "manual mode wrote"
            )
        if reply.get("saved") and kind in ("add", "save"):
            assert added(self.daemon.stored()) == self.edits(str)
        if reply.get("saved") and kind in ("beside", "accept", "save"):
            assert sorted(added(self.daemon.stored(BESIDE))) == sorted(self.beside)
            assert self.written_prefabs() == self.prefabs & set(self.beside)
        if reply.get("saved") and kind in ("key", "save"):
            assert key_times(self.daemon.stored(CLIP)) == self.edits(int)

    def edit_file(self, name, ops, once):
        """It has an author of its own, or the next bare undo would be meant for this file."""
        where = {"scenePath": OTHER, "actor": "filer", **once}
        steps = [("undo", self.filed, self.file_undone), ("redo", self.file_undone, self.filed)]
        action, source, target = self.random.choice(steps)
        if source and self.random.random() < 0.5:
            target.append(source.pop())
            return self.send("file", "editor-action", action=action, **where)
        self.filed, self.file_undone = [*self.filed, name], []
        return self.send("file", "scene-mutate", ops=ops, **where)

    def review(self, kind, name, ops, once):
        if self.proposal is None:
            self.proposal, self.comments[name], self.decisions[name] = name, {}, []
            return self.send(
                kind, "editor-action", action="propose", name=name, scenePath=BESIDE, **once
            )
        if kind == "comment":
            return self.comment(name, once)
        if kind == "propose" or not self.proposed:
            self.proposed.append(name)
            reply = self.send(kind, "scene-mutate", ops=ops, proposal=self.proposal, **once)
            if self.random.random() < 0.25:
                self.make_prefab(name, reply["created"][0]["guid"])
            return reply
        action, accepted = f"{kind}-proposal", kind == "accept"
        params = {"name": self.proposal, **once} | ({} if accepted else {"reason": name})
        reply = self.send(kind, "editor-action", action=action, **params)
        self.decisions[self.proposal].append(params.get("reason"))
        if accepted:
            self.beside += self.proposed
        self.proposal, self.proposed = None, []
        assert reply["saved"] == (accepted and self.mode == "auto")
        return reply

    def make_prefab(self, name, guid):
        params = {"prefabAction": "create", "entityGuid": guid, "path": f"{name}.prefab.json"}
        once = {"proposal": self.proposal, "requestId": f"prefab {name}"}
        self.send("prefab", "editor-action", action="prefab", **params, **once)
        self.prefabs.add(name)

    def written_prefabs(self):
        return {file.name.partition(".")[0] for file in self.root.glob("n-*.prefab.json")}

    def comment(self, text, once):
        send = partial(self.send, "comment", "editor-action")
        reply = send(action="comment", proposal=self.proposal, text=text, **once)
        is_resolved = self.comments[self.proposal][text] = self.random.random() < 0.5
        return send(action="resolve-comment", id=reply["id"]) if is_resolved else reply

    def push(self, edit):
        self.done.append(edit)
        self.undoable, self.undone = min(self.undoable + 1, 1000), []

    def follow(self, kind, reply):
        if kind == "save":
            assert reply["saved"]
            return
        assert reply["did"] == bool(self.undoable if kind == "undo" else self.undone)
        if reply["did"]:
            source, target = (
                (self.done, self.undone) if kind == "undo" else (self.undone, self.done)
            )
            target.append(source.pop())
            self.undoable += -1 if kind == "undo" else 1

    def edits(self, kind):
        return [edit for edit in self.done if isinstance(edit, kind)]

    def live(self, **where):
        return added(self.daemon.get("scene-state", name="n-", limit=1_000_000, **where).ok())

    def check(self):
        state = self.daemon.state()
        assert self.live() == self.edits(str)
        assert sorted(self.live(scenePath=BESIDE)) == sorted(self.beside)
        assert list(self.daemon.proposals()) == ([self.proposal] if self.proposal else [])
        if self.proposal:
            assert sorted(self.live(proposal=self.proposal)) == sorted(self.beside + self.proposed)
        listed = self.daemon.get("scan-assets", name="n-", type="prefab").ok()["assets"]
        accepted = self.prefabs & set(self.beside)
        assert {row["name"] for row in listed} == accepted >= self.written_prefabs()
        for name in list(self.comments)[-3:]:
            listed = self.daemon.get("comments", proposal=name).ok()
            said = [(row["text"], row["resolved"]) for row in listed["comments"]]
            assert said == list(self.comments[name].items())
            assert [row["reason"] for row in listed["decisions"]] == self.decisions[name]
        assert key_times(self.daemon.get("asset-def", path=CLIP)["data"]) == self.edits(int)
        assert added(self.daemon.stored(OTHER)) == self.filed
        assert (state["persistenceMode"], state["conflicts"], state["warnings"]) == (
            self.mode,
            [],
            [],
        )
        assert (state["undo"]["undoDepth"], state["undo"]["redoDepth"]) == (
            self.undoable,
            len(self.undone),
        )


@contextlib.contextmanager
def existing(file):
    file.touch()
    yield
    file.unlink()


def warns_of_the_log(reply):
    return any("recovery log" in warning for warning in reply["warnings"])


def kill(processes):
    for process in processes:
        process.kill()


def without_temporaries(files):
    return {name: text for name, text in files.items() if not name.endswith(".editor-tmp")}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--renderer", action="store_true", help="connect the reference renderer")
    arguments = parser.parse_args()
    tally = Counter()
    for seed, done in enumerate(range(0, arguments.kills, _KILLS_A_RUN), arguments.seed):
        with tempfile.TemporaryDirectory() as folder:
            kills = min(_KILLS_A_RUN, arguments.kills - done)
            tally += Harness(Path(folder), seed, arguments.renderer).run(kills)
        print(f"Seed {seed} held, at {done + kills} kills.", flush=True)
    for what, count in sorted(tally.items()):
        print(f"{count:7} {what}")
    print("No acknowledged edit was lost or applied twice, and no file was torn.")
