"""A random walk over everything that can happen to a project, checked against the laws.

python -m tests.model.walk --seeds 100 [--renderer]

What can happen is in `moves/`, which also says how to add a call.
"""

import argparse
import random
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

from editor_backend.api.registry import ACTIONS, CALLS
from tests.model.laws import Laws
from tests.model.moves import all_moves
from tests.support import Daemon, by_guid, write, write_project

MUTATING = {call.name for call in CALLS if call.scope != "read"}
_NOT_SAVED = {"scene_wipe_blocked", "merge_conflict"}
_AUTHORS = {"an agent": {}, "bob": {"actor": "bob"}, "a person": {"source": "human"}}
_MAY_END_A_PROPOSAL = ("accept-proposal", "reject-proposal", "redo")
_FULL_SCENE = 40


class Walk:
    """The daemon performs the edits, unless a renderer is connected to it."""

    def __init__(self, daemon, seed):
        self.daemon, self.random, self.laws = daemon, random.Random(seed), Laws(daemon)
        self.pick, self.moves, self.author = self.random.choice, all_moves(), "an agent"
        self.checkpoints, self.trail, self.called, self.step = {}, [], set(), 0

    def run(self, steps):
        # Each walk favours a few moves, so that rare sequences of them come up.
        weights = [weight * self.pick([1, 1, 1, 8]) for weight in self.moves.values()]
        return self.take(self.random.choices(list(self.moves), weights, k=steps))

    def tour(self):
        """Takes every move in turn, until each call has succeeded."""
        for _ in range(10):
            if self.called < MUTATING:
                self.take(self.random.sample(list(self.moves), len(self.moves)))
        return self

    def take(self, moves):
        try:
            for move in moves:
                self.step += 1
                self.author = self.pick([self.author, self.author, *_AUTHORS])
                self.trail.append(f"{move.__name__}, by {self.author}")
                move(self)
        except AssertionError as error:
            error.add_note("\n".join(self.trail[-40:]))
            raise
        return self

    # Choosing

    @property
    def now(self):
        return self.laws.now

    def chance(self, probability=0.5):
        return self.random.random() < probability

    def scene(self):
        """An open scene, and the parameters that name it. The untitled one is ""."""
        path = self.pick(self.now.scenes)
        return path, {} if path == self.now.active else {"scenePath": path}

    def entity(self, path):
        return self.pick(list(by_guid(self.now.content[path])) or ["nobody"])

    def has_room(self, path):
        return len(self.now.content[path]["entities"]) < _FULL_SCENE

    def pick_call(self, calls):
        """Each is a tuple that starts with a name. Those that never succeeded go first."""
        return self.pick([call for call in calls if call[0] not in self.called] or calls)

    # Calling

    def send(self, name, /, **params):
        """Makes a call, and checks no law."""
        reply = (self.daemon.act if name in ACTIONS else self.daemon.post)(name, **params)
        self.trail.append(f"  {name} {params} -> {reply.get('error') or reply['warnings']}")
        if reply["ok"]:
            self.called.add(name)
        return reply

    def call(self, name, target=None, refusals=(), /, *, writes=None, meant=False, **params):
        """Makes a call on the document `target`, and checks its reply and what it saved.

        `refusals` are the codes that it may get. `writes` is for a call that always or never
        writes; any other follows the mode, or `save`, which is random unless it is given.
        `meant` says that it may empty the scene.
        """
        is_automatic = False
        if writes is None:
            writes = params.setdefault("save", self.pick([None, None, None, True, False]))
        if writes is None:
            is_auto_mode = self.now.state["persistenceMode"] == "auto"
            writes = is_automatic = is_auto_mode and self.author != "a person"
        reply = self.send(name, **params, **_AUTHORS[self.author])
        self.laws.see(may_end_a_proposal=name in _MAY_END_A_PROPOSAL)
        if not reply["ok"]:
            breaks_a_building = reply["code"] == "invalid_op" and self._has_walls()
            expected = {*refusals, *(_NOT_SAVED if writes else ())}
            assert reply["code"] in expected or breaks_a_building, reply
        if meant and reply.get("mutationApplied") is not False:
            self.laws.mean(target, self.now.content[target])
        self.laws.reply_is_true(reply, writes or reply.get("route") == "file")
        if is_automatic:
            self.laws.saved_only_its_own(reply, self.author)
        else:
            self.laws.saved_everything(reply, target)
        self.laws.note_author(self.author)
        return reply

    def _has_walls(self):
        rows = (row for content in self.now.content.values() for row in content.get("entities", ()))
        return any("Wall" in row["traits"] for row in rows)

    def edit(self, name, target, refusals=("entity_not_found",), /, *, also=(), **params):
        """A `call` that is one undo entry. It may change `target`, and the documents in `also`."""
        reply = self.call(name, target, refusals, **params)
        allowed = [target, *also, *reply.get("alsoChanged", ())]
        self.laws.took_an_edit(reply.get("entry"), allowed)
        return reply

    def mutate(self, path, *ops, refusals=("entity_not_found",), **params):
        """An edit of a document that is open."""
        return self.edit("scene-mutate", path, refusals, ops=list(ops), scenePath=path, **params)

    def write_outside(self, path, content):
        """Replaces a file, as another program would."""
        self.trail.append(f"  {path} is written outside")
        write(self.daemon.root / path[1:], content)
        self.laws.see()
        self.laws.took_an_outside_change(path)


@contextmanager
def daemon_to_walk_on(folder, renderer=False):
    """It leaves out the count of each proposal's problems, which would take most of the time."""

    async def uncounted(workspace, proposals):
        return [None for _ in proposals]

    with mock.patch("editor_backend.api.history_reads.count_new_problems", uncounted):
        daemon = Daemon(write_project(folder), forked=True).start()
        try:
            yield daemon.connect_renderer() if renderer else daemon
        finally:
            daemon.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--steps", type=int, default=150)
    parser.add_argument("--renderer", action="store_true", help="connect the reference renderer")
    arguments = parser.parse_args()
    for seed in range(arguments.first, arguments.first + arguments.seeds):
        with tempfile.TemporaryDirectory() as folder:
            print("seed", seed, flush=True)
            with daemon_to_walk_on(Path(folder), arguments.renderer) as daemon:
                Walk(daemon, seed).run(arguments.steps)
