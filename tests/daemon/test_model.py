"""Mixes everything that can happen to a scene, against a model of two dicts and two stacks."""

import json

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from tests.support import MAIN, cube, scene, set_trait, write

NAMES = ("A", "B", "C")
names, values, saves = (
    st.sampled_from(NAMES),
    st.integers(0, 2),
    st.sampled_from([None, None, True, False]),
)


def positions(document):
    return {entity["name"]: entity["traits"]["Transform"]["x"] for entity in document["entities"]}


class Model(RuleBasedStateMachine):
    def __init__(self, daemon):
        super().__init__()
        self.daemon, self.mode = daemon, "auto"
        self.live, self.undos, self.redos = dict.fromkeys(NAMES, 0), [], []
        self.store(self.live)
        daemon.act("load-scene", path=MAIN, force=True).ok()
        daemon.post("persistence", mode="auto")

    def store(self, disk):
        self.disk = dict(disk)
        write(self.daemon.root / MAIN, scene(*(cube(name, x=x) for name, x in disk.items())))

    def become(self, live):
        if live != self.live:
            self.undos, self.redos, self.live = [*self.undos, self.live], [], live

    def expect(self, reply, save):
        saving = self.mode == "auto" if save is None else save
        assert reply.ok()["saved"] == saving
        if saving:
            self.disk = dict(self.live)
        assert reply["unsavedChanges"] == (self.live != self.disk)

    @rule(name=names, x=values, save=saves)
    def edit(self, name, x, save):
        self.become(self.live | {name: x})
        self.expect(self.daemon.mutate(set_trait(name, x=x), save=save), save)

    @rule(action=st.sampled_from(["undo", "redo"]), save=saves)
    def step(self, action, save):
        source, target = (self.undos, self.redos) if action == "undo" else (self.redos, self.undos)
        reply = self.daemon.act(action, save=save, force=True)
        assert reply["did"] == bool(source)
        if source:
            target.append(self.live)
            self.live = source.pop()
            self.expect(reply, save)
        else:
            assert not reply["saved"] or self.live == self.disk

    @rule()
    def save_all(self):
        self.expect(self.daemon.act("save-all"), True)

    @rule()
    def revert(self):
        self.become(dict(self.disk))
        self.expect(self.daemon.act("revert-scene"), None)

    @rule(mode=st.sampled_from(["auto", "manual"]))
    def switch(self, mode):
        self.mode = self.daemon.post("persistence", mode=mode)["mode"]

    @rule(name=names, x=values, keep=st.sampled_from(["live", "disk"]))
    def edit_outside(self, name, x, keep):
        base, mine = self.disk[name], self.live[name]
        self.store(self.disk | {name: x})
        conflict = len({base, mine, x}) == 3
        if mine == base or (conflict and keep == "disk"):
            self.become(self.live | {name: x})
        if conflict:
            self.daemon.act("save-all").refused("merge_conflict")
        assert self.daemon.act("resolve-conflicts", keep=keep, save=False)["resolved"] == conflict

    @rule(dice=st.integers(0, 5))
    def crash(self, dice):
        if dice == 1:
            self.daemon.crash_and_restart()
        elif dice == 2:
            self.daemon.kill_renderer()

    @invariant()
    def agrees(self):
        state = self.daemon.state()
        assert positions(self.daemon.get("scene-state", full=1)) == self.live
        assert positions(json.loads(self.daemon.read())) == self.disk
        assert (state["unsavedChanges"], state["persistenceMode"]) == (
            self.live != self.disk,
            self.mode,
        )
        assert (state["undo"]["undoDepth"], state["undo"]["redoDepth"]) == (
            len(self.undos),
            len(self.redos),
        )


def test_the_daemon_follows_the_model(daemon):
    run_state_machine_as_test(
        lambda: Model(daemon), settings=settings(max_examples=12, stateful_step_count=40)
    )
