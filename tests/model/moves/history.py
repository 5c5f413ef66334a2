"""Going back: undo, reverts, checkpoints and clearing."""

from tests.model.laws import ASSETS, PREFAB, SCENES
from tests.model.moves import move
from tests.model.moves.editing import SMOKE, remove_everything
from tests.support import add, by_guid, remove

ON_CONFLICT = [None, "skip", "overwrite"]
# The second is for a call that would change nothing.
NOT_PICKED = ["merge_conflict", "invalid_request"]


def step(walk, action, path=None, **params):
    """An undo or a redo, in `path` or wherever the daemon takes it to be meant."""
    where = {} if path is None else {"scenePath": path}
    refusals = ["merge_conflict", "no_live_world", "not_open"]
    refusals += [] if where else ["invalid_request"]
    reply = walk.call(action, None, refusals, force=True, **where, **params)
    if reply.get("route") == "file" and not where:
        path = next(p for p in (*SCENES, PREFAB) if p == reply["scenePath"])
    walk.laws.took_a_step(action, reply, [walk.now.active, *ASSETS] if path is None else [path])
    return reply


@move(6)
def undo_or_redo(walk):
    path = walk.pick([None, None, None, *walk.now.scenes, walk.pick([*SCENES, PREFAB])])
    for _ in range(walk.pick([1, 1, 3])):
        step(walk, walk.pick(["undo", "undo", "redo"]), path)


@move(1.5)
def edit_a_closed_scene(walk):
    for path in sorted(set(SCENES) - walk.now.live.keys()):
        op, before = walk.pick([add(f"f{walk.step}"), remove(walk.entity(path))]), walk.now
        reply = walk.mutate(path, op, writes=True)
        if reply["ok"] and walk.chance():
            after = walk.now
            for action, expected in (("undo", before), ("redo", after))[: walk.pick([1, 2])]:
                step(walk, action, walk.pick([None, path]), save=None).ok()
                assert (walk.now.files, walk.now.live) == (expected.files, expected.live)


@move(2)
def revert_an_entry(walk):
    path, _ = walk.scene()
    if entries := [row for row in walk.daemon.history(scenePath=path) if not row["undone"]]:
        row = walk.pick(entries)
        choice = {"entry": row["entry"], "onConflict": walk.pick(ON_CONFLICT), "force": True}
        walk.edit("revert-edit", path, NOT_PICKED, also=row["paths"], **choice)


@move(1)
def revert_to_the_file(walk):
    path, where = walk.scene()
    if path:
        walk.edit("revert-scene", path, **where).ok()
        assert not walk.now.unsaved(path) and not walk.laws.written()


@move(1)
def drop_asset_edits(walk):
    if "discard-asset-edits" not in walk.called:
        walk.edit("asset-patch", SMOKE, path=SMOKE, patch={"name": "Mist"}, save=False)
    path = walk.pick([*filter(walk.now.unsaved, ASSETS), SMOKE])
    if walk.now.unsaved(path):
        walk.call("discard-asset-edits", paths=[path], writes=False).ok()
    else:
        data = {"duration": walk.step + 3}
        walk.call("asset-write", path, path=path, type="particle", data=data, writes=True).ok()
    assert not walk.now.unsaved(path)
    walk.laws.histories.end(path)


@move(2)
def checkpoint_or_restore(walk):
    path, where = walk.scene()
    own = [name for name, (of, _) in walk.checkpoints.items() if of == path]
    if not path:
        return
    if not own or walk.chance(0.3):
        name = f"c{walk.step}"
        walk.call("checkpoint", name=name, writes=False, **where).ok()
        walk.checkpoints[name] = path, walk.now.live[path]
        return
    name = walk.pick(own)
    if walk.edit("restore-checkpoint", path, name=name, meant=True, **where)["ok"]:
        assert by_guid(walk.now.live[path]) == by_guid(walk.checkpoints[name][1])
    if walk.chance(0.3):  # what may empty a scene must not excuse whatever follows it
        remove_everything(walk)


@move(0.3)
def delete_checkpoint(walk):
    if len(walk.checkpoints) > 1:
        name = walk.pick(list(walk.checkpoints))
        walk.call("delete-checkpoint", name=name, writes=False).ok()
        del walk.checkpoints[name]


@move(0.5)
def clear(walk):
    path, where = walk.scene()
    clearing = {"reason": "to start again", "save": walk.chance(), **where}
    reply = walk.call("clear-scene", path, meant=True, **clearing)
    if reply.get("mutationApplied") is not False:
        walk.laws.took_a_clear(path, walk.author)
        if path and reply["ok"]:
            walk.checkpoints[reply["checkpoint"]] = path, walk.laws.before.live[path]
    if walk.chance(0.3):
        remove_everything(walk)
