"""A random walk over everything that can happen to a project, checked against the laws.

python -m tests.model.walk --seeds 100
"""

import argparse
import random
import tempfile
from functools import partial
from pathlib import Path

from editor_backend.api.registry import ACTIONS, CALLS
from tests.model.laws import ASSETS, PREFAB, SCENES, Laws, guids
from tests.support import (
    Daemon,
    add,
    assert_sound,
    by_guid,
    cube,
    eventually,
    remove,
    set_trait,
    write,
    write_project,
)

SMOKE, SPIN, INTRO, OAK = ASSETS
_NOT_SAVED = {"scene_wipe_blocked", "merge_conflict"}
_ON_CONFLICT = [None, "skip", "overwrite"]
_SQUARE = [[0, 0], [3, 0], [3, 3], [0, 3]]
WEIGHTS = {}
MUTATING = {call.name for call in CALLS if call.scope != "read"}


def move(weight):
    def register(method):
        WEIGHTS[method.__name__] = weight
        return method

    return register


class Walk:
    def __init__(self, daemon, seed):
        self.daemon, self.random, self.laws = daemon, random.Random(seed), Laws(daemon)
        self.pick = self.random.choice
        self.checkpoints, self.trail, self.called, self.step = {}, [], set(), 0

    def run(self, steps):
        # Each walk favours a few moves, so that rare sequences of them come up.
        weights = [weight * self.pick([1, 1, 1, 8]) for weight in WEIGHTS.values()]
        return self.take(self.random.choices(list(WEIGHTS), weights, k=steps))

    def tour(self):
        """Takes every move in turn, until each call has succeeded."""
        for _ in range(60):
            if self.called < MUTATING:
                self.take(self.random.sample(list(WEIGHTS), len(WEIGHTS)))
        return self

    def take(self, moves):
        try:
            self.switch_mode()
            for name in moves:
                self.step += 1
                self.trail.append(name)
                getattr(self, name)()
                # What may empty a scene on purpose must not excuse whatever follows it.
                if name in ("clear", "checkpoint_or_restore") and self.random.random() < 0.3:
                    self.remove_everything()
        except AssertionError as error:
            error.add_note("\n".join(map(str, self.trail[-40:])))
            raise
        return self

    @property
    def now(self):
        return self.laws.now

    def scene(self):
        """An open scene, and the parameters that name it."""
        path = self.pick(self.now.scenes)
        return path, {} if path == self.now.active else {"scenePath": path}

    def entity(self, path):
        return self.pick(list(by_guid(self.now.live[path])) or ["nobody"])

    def pick_call(self, calls):
        """Each is a tuple that starts with a name. Those that never succeeded go first."""
        return self.pick([call for call in calls if call[0] not in self.called] or calls)

    def send(self, name, /, **params):
        reply = (self.daemon.act if name in ACTIONS else self.daemon.post)(name, **params)
        self.trail.append(f"  {name} {params} -> {reply.get('error') or reply['warnings']}")
        self.called |= {name} if reply["ok"] else set()
        return reply

    def call(self, name, /, target, refusals=(), *, writes=None, meant=None, **params):
        """Without `writes`, the call follows the mode or a random `save`."""
        if writes is None:
            params["save"] = self.pick([None, None, None, True, False])
            auto = self.now.state["persistenceMode"] == "auto"
            writes = auto if params["save"] is None else params["save"]
        reply = self.send(name, **params)
        self.laws.see()
        if not reply["ok"]:
            assert reply["code"] in {*refusals, *(_NOT_SAVED if writes else ())}, reply
        if meant and reply.get("mutationApplied") is not False:
            self.laws.mean(target, self.now.live[target])
        self.laws.reply_is_true(reply, target, writes)
        return reply

    def edit(self, name, /, target, refusals=("entity_not_found",), **params):
        reply = self.call(name, target, refusals, **params)
        self.laws.took_an_edit(target)
        return reply

    @move(5)
    def set_a_field(self):
        (path, where), x = self.scene(), self.random.randrange(3)
        guid = self.entity(path)
        if self.edit("scene-mutate", path, ops=[set_trait(guid, x=x)], **where)["ok"]:
            assert by_guid(self.now.live[path])[guid]["Transform"].get("x", 0) == x

    @move(4)
    def build(self):
        path, where = self.scene()
        one, other = self.entity(path), self.entity(path)
        name, params = self.pick_call(
            [
                ("create-entity", {"spec": {"kind": "primitive"}, "parentGuid": one}),
                ("create-entity", {"spec": {"kind": "light"}}),
                ("duplicate-entity", {"guid": one}),
                ("reparent-entity", {"guid": one, "parentGuid": self.pick([other, ""])}),
                ("prefab", {"prefabAction": "instantiate", "path": "lamp.prefab.json"}),
                ("delete-entities", {"guids": [one]}),
                ("create-entity", {"spec": {"kind": "room", "polygon": _SQUARE}}),
            ]
        )
        if len(self.now.live[path]["entities"]) < 40 or name == "delete-entities":
            reply = self.edit(name, path, ("entity_not_found", "invalid_op"), **params, **where)
            assert self.laws.changed() or not reply["ok"] or name == "reparent-entity"

    @move(1)
    def select_or_drop(self):
        path, where = self.scene()
        guid = self.entity(path)
        if self.pick([True, False]):
            self.edit("drop-entities", path, guids=[guid], **where)
        else:
            self.call("set-selection", None, ["entity_not_found"], guid=guid, writes=False, **where)
            assert not self.laws.changed()

    @move(3)
    def work_on_an_instance(self):
        path, where = self.scene()
        rows = self.now.live[path]["entities"]
        if not (instances := [row["guid"] for row in rows if "PrefabInstance" in row["traits"]]):
            self.edit("prefab", path, prefabAction="instantiate", path=PREFAB, **where)
            return
        guid, refusals = self.pick(instances), ("invalid_op", "entity_not_found")
        bulb = {"instance": guid, "member": "Bulb"}
        op = self.pick([set_trait(bulb, z=self.step), add(f"m{self.step}", bulb), remove(bulb)])
        self.edit("scene-mutate", path, refusals, ops=[op], **where)
        action = self.pick(["apply", "apply", "revert", "detach", "replace"])
        other = {"path": PREFAB} if action == "replace" else {}
        self.edit("prefab", path, refusals, prefabAction=action, entityGuid=guid, **other, **where)

    @move(0.5)
    def make_a_prefab(self):
        (path, where), file = self.scene(), f"made/{self.step}.prefab.json"
        making = {"prefabAction": "create", "entityGuid": self.entity(path), "path": file}
        self.edit(
            "prefab", path, ("invalid_op", "entity_not_found"), writes=True, **making, **where
        )

    @move(0.5)
    def make_move_and_delete_a_file(self):
        first, second = "new/a.mat.json", "new/b.mat.json"
        for name, params, written in [
            ("create-asset", {"type": "material", "path": first}, [first]),
            ("move-file", {"from": first, "to": second}, [first, second]),
            ("delete-asset", {"path": second}, [second]),
        ]:
            self.call(name, None, writes=True, **params).ok()
            assert not self.laws.changed() and self.laws.written() == [f"/{p}" for p in written]

    @move(1)
    def move_a_document_and_back(self):
        path = self.pick([*SCENES, *ASSETS])
        away = path.replace(".", "-away.", 1)
        if (reply := self.send("move-file", **{"from": path, "to": away}))["ok"]:
            self.send("move-file", **{"from": away, "to": path}).ok()
        else:
            assert reply["code"] == "unsaved_changes" and self.now.unsaved(path)
        self.laws.see()
        self.laws.nothing_happened()

    @move(0.2)
    def export_and_import(self):
        _, where = self.scene()
        self.call("export-scene", None, to="out/a.glb", overwrite=True, writes=True, **where).ok()
        assert not self.laws.changed() and set(self.laws.written()) <= {"/out/a.glb"}
        upload = "/api/upload-asset?name=b.glb&folder=out&overwrite=1"
        if self.daemon.request("POST", upload, self.now.files["/out/a.glb"])["ok"]:
            self.called.add("upload-asset")
            self.send("import-asset", path="out/b.glb").ok()
        self.laws.see()
        assert not self.laws.changed() and all(p.startswith("/out/") for p in self.laws.written())

    @move(2)
    def remove_everything(self):
        path, where = self.scene()
        rows = by_guid(self.now.live[path]).items()
        roots = [guid for guid, traits in rows if not traits["EntityAttributes"].get("parentId")]
        self.edit("scene-mutate", path, ops=[*map(remove, roots)], **where)
        if self.pick([True, False]):
            self.save_all()

    @move(3)
    def edit_an_asset(self):
        n = self.random.randrange(1, 4)
        key = {"trait": "Transform", "field": "x", "time": n, "value": self.step}
        signal = {"trackType": "signal", "item": {"t": n, "action": "go"}}
        name, path, params = self.pick_call(
            [
                ("particle-set", SMOKE, {"path": SMOKE, "def": {"duration": n}}),
                ("anim-set-clip", SPIN, {"clipPath": SPIN, "clip": {"duration": n}}),
                ("asset-patch", OAK, {"path": OAK, "patch": {self.pick(["color", "name"]): None}}),
                ("asset-patch", OAK, {"path": OAK, "patch": {"color": n, "roughness": n / 4}}),
                ("anim-add-key", SPIN, {"clipPath": SPIN, **key}),
                ("timeline-set", INTRO, {"timelinePath": INTRO, "timeline": {"duration": n}}),
                ("timeline-add-clip", INTRO, {"timelinePath": INTRO, **signal}),
            ]
        )
        self.edit(name, path, **params)

    @move(1)
    def drop_asset_edits(self):
        path = self.pick([*filter(self.now.unsaved, ASSETS), SMOKE])
        if self.now.unsaved(path):
            self.call("discard-asset-edits", None, paths=[path], writes=False).ok()
        else:
            data = {"duration": self.step + 1}
            self.call("asset-write", path, path=path, type="particle", data=data, writes=True).ok()
        assert not self.now.unsaved(path)
        self.laws.history_unknown(path)

    @move(5)
    def undo_or_redo(self):
        action, (path, where) = self.pick(["undo", "undo", "redo"]), self.scene()
        reply = self.call(action, None, ["merge_conflict"], force=True, **where)
        self.laws.took_a_step(action, reply, [path] if where else [path, *ASSETS])
        assert not (reply["saved"] and any(map(self.now.unsaved, self.laws.changed())))

    @move(3)
    def save_all(self):
        reply = self.call("save-all", None, ["invalid_request"], writes=True)
        if reply["ok"] and reply["saved"]:
            assert not self.now.state["unsavedChanges"] and not self.laws.changed()
        for path in self.laws.changed():  # a refused wipe puts the stored scene back
            assert not self.now.unsaved(path)
            self.laws.took_an_edit(path, among_others=True)

    @move(1)
    def revert(self):
        path, where = self.scene()
        if path:
            self.edit("revert-scene", path, **where).ok()
            assert not self.now.unsaved(path) and not self.laws.written()

    @move(1)
    def switch_mode(self):
        self.send("persistence", mode=self.pick(["auto", "manual", "manual"])).ok()
        self.laws.see()
        assert not self.laws.written()

    @move(2)
    def checkpoint_or_restore(self):
        path, where = self.scene()
        own = [name for name, (of, _) in self.checkpoints.items() if of == path]
        if not path:
            return
        if not own or self.random.random() < 0.3:
            name = f"c{self.step}"
            self.call("checkpoint", None, name=name, writes=False, **where).ok()
            self.checkpoints[name] = path, self.now.live[path]
            return
        name = self.pick(own)
        if self.edit("restore-checkpoint", path, name=name, meant=True, **where)["ok"]:
            assert by_guid(self.now.live[path]) == by_guid(self.checkpoints[name][1])

    @move(0.3)
    def delete_checkpoint(self):
        if len(self.checkpoints) > 1:
            name = self.pick(list(self.checkpoints))
            self.call("delete-checkpoint", None, name=name, writes=False).ok()
            del self.checkpoints[name]

    @move(0.5)
    def clear(self):
        path, where = self.scene()
        reply = self.call("clear-scene", path, reason="to start again", meant=True, **where)
        if reply.get("mutationApplied") is not False:
            self.laws.history_ended(path)
            if path and reply["ok"]:
                self.checkpoints[reply["checkpoint"]] = path, self.laws.before.live[path]
        # Only the last twenty are kept.
        kept = {row["name"] for row in self.daemon.get("checkpoints")["checkpoints"]}
        self.checkpoints = {
            name: self.checkpoints[name] for name in self.checkpoints if name in kept
        }

    @move(1)
    def switch_scene(self):
        left, force = self.now.active, self.pick([True, False])
        calls = [("load-scene", path) for path in SCENES] * 2 + [("new-scene", "")]
        name, to = self.pick_call(calls)
        if to in self.now.live:
            return
        params = {"path": to} if to else {}
        if self.call(name, None, ["unsaved_changes"], force=force, writes=False, **params)["ok"]:
            assert force or not left or not self.laws.before.unsaved(left)
            assert self.now.active == to and not (to and self.now.unsaved(to))
            self.laws.history_ended(left)

    @move(1)
    def edit_a_closed_scene(self):
        for path in sorted(set(SCENES) - self.now.live.keys()):
            some = list(by_guid(self.now.stored(path))) or ["nobody"]
            op = self.pick([add(f"f{self.step}"), remove(self.pick(some))])
            self.call("scene-mutate", path, ["entity_not_found"], ops=[op], path=path, writes=True)
            assert not self.laws.changed()

    @move(2)
    def edit_outside(self):
        path, where = self.scene()
        if not path:
            return
        document, name = self.now.stored(path), f"o{self.step}"
        plain = [entity for entity in document["entities"] if "prefab" not in entity]
        for entity in self.random.sample(plain, min(len(plain), 2)):
            entity["traits"].setdefault("Transform", {})["x"] = self.random.randrange(3)
        document["entities"].append(cube(name))
        write(self.daemon.root / path[1:], document)
        self.daemon.mutate(save=False, **where).ok()  # any call takes it in first
        self.laws.see()
        self.laws.took_an_edit(path)
        before, live = self.laws.before, by_guid(self.now.live[path])
        assert self.now.stored(path) == document and f"g-{name}" in live
        assert before.unsaved(path) or not self.now.unsaved(path)
        assert guids(before.live[path]) <= live.keys()

    @move(2)
    def resolve(self):
        path, where = self.scene()
        keep = self.pick(["live", "disk"])
        reply = self.edit("resolve-conflicts", path, keep=keep, **where)
        assert not reply.get("remaining") and (keep == "disk" or not self.laws.changed())

    @move(1)
    def edit_an_asset_outside(self):
        path = self.pick(ASSETS)
        write(self.daemon.root / path[1:], self.now.stored(path) | {"note": self.step})
        eventually(lambda: self.daemon.asset(path).get("note") == self.step or self.conflicts(path))
        self.daemon.act("resolve-conflicts", keep="disk", scenePath=path, save=False)
        self.laws.see()
        assert self.now.live[path] == self.laws.before.live[path] | {"note": self.step}
        self.laws.history_unknown(path)

    def conflicts(self, path):
        return self.daemon.documents().get(path, {}).get("conflicts")

    @move(1.5)
    def open_or_close(self):
        path, flag = self.pick(SCENES), self.pick([True, False])
        if path not in self.now.live or self.pick([True, False]):
            self.call("open-document", None, path=path, activate=flag, writes=False).ok()
            assert self.now.active == (path if flag else self.laws.before.active)
        elif len(self.now.scenes) > 1:
            unsaved = self.now.unsaved(path)
            closing = {"path": path, "force": flag, "writes": False}
            if self.call("close-document", None, ["unsaved_changes"], **closing)["ok"]:
                assert (flag or not unsaved) and path not in self.now.live
                self.laws.history_ended(path)
        else:
            return
        assert not self.laws.changed()

    @move(1)
    def copy(self):
        (source, where), (to, _) = self.scene(), self.scene()
        if len(self.now.live[to]["entities"]) < 40:
            self.edit("copy-entities", to, guids=[self.entity(source)], to=to, **where)

    @move(2)
    def revert_an_entry(self):
        path, _ = self.scene()
        if entries := [row for row in self.daemon.history(scenePath=path) if not row["undone"]]:
            choice = {"entry": self.pick(entries)["entry"], "onConflict": self.pick(_ON_CONFLICT)}
            self.edit("revert-edit", path, ["merge_conflict"], force=True, **choice)

    @move(3)
    def review(self):
        (path, where), name = self.scene(), f"p{self.step}"
        proposals = self.daemon.proposals()
        own = [name for name, row in proposals.items() if row["scenePath"] == path]
        if not path:
            return
        if not own:
            self.call("propose", None, name=name, writes=False, **where).ok()
            ops = [add(name), self.pick([remove, partial(set_trait, x=1)])(self.entity(path))]
            self.call(
                "scene-mutate", None, ["entity_not_found"], ops=ops, proposal=name, writes=False
            )
            self.laws.nothing_happened()
        elif self.random.random() < 0.5:
            name, params = self.pick(
                [
                    ("scene-mutate", {"ops": [set_trait(self.entity(path), x=self.step)]}),
                    ("duplicate-entity", {"guid": self.entity(path)}),
                    ("undo", {}),
                    ("redo", {}),
                ]
            )
            self.call(name, None, ["entity_not_found"], proposal=own[0], writes=False, **params)
            self.laws.nothing_happened()
            assert_sound(self.daemon.document(proposal=own[0]))
        elif self.random.random() < 0.3:
            self.call("reject-proposal", None, name=own[0], writes=False).ok()
            self.call("restore-proposal", None, name=own[0], writes=False).ok()
            assert self.daemon.proposals()[own[0]]["counts"] == proposals[own[0]]["counts"]
        else:
            choice = {"name": own[0], "onConflict": self.pick(_ON_CONFLICT)}
            reply = self.edit("accept-proposal", path, ["merge_conflict"], **choice)
            assert reply.get("mutationApplied") is not False or own[0] in self.daemon.proposals()

    @move(0.25)
    def crash(self):
        if not (self.now.active or self.daemon.history(scenePath="")):
            return  # an untouched untitled scene gives way to the last one that has a file
        before = self.past_and_proposed()
        self.pick([self.daemon.crash_and_restart, self.daemon.kill_renderer, self.restart])()
        self.laws.see()
        self.laws.nothing_happened()
        assert self.past_and_proposed() == before

    def past_and_proposed(self):
        daemon, proposals = self.daemon, self.daemon.proposals()
        return (
            {path: daemon.history(scenePath=path) for path in self.now.scenes},
            {
                name: (daemon.get("diff", proposal=name), daemon.history(proposal=name))
                for name in proposals
            },
            proposals,
        )

    def restart(self):
        self.send("stop").ok()
        self.daemon.process.wait(30)
        self.daemon.start("--mode", self.now.state["persistenceMode"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--steps", type=int, default=150)
    arguments = parser.parse_args()
    for seed in range(arguments.first, arguments.first + arguments.seeds):
        with tempfile.TemporaryDirectory() as folder:
            print("seed", seed, flush=True)
            daemon = Daemon(write_project(Path(folder)), forked=True).start()
            try:
                Walk(daemon, seed).run(arguments.steps)
            finally:
                daemon.stop()
