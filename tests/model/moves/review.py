"""The life of a proposal."""

from tests.model.fields import assert_same_fields
from tests.model.laws import PREFAB, SCENES
from tests.model.moves import move
from tests.model.moves.history import NOT_PICKED, ON_CONFLICT, step
from tests.support import add, assert_sound, cube, remove, scene, set_trait

_MOST_PROPOSALS = 3


def propose(walk, path, *ops):
    """Returns its name."""
    name = f"p{walk.step}"
    walk.call("propose", name=name, scenePath=path, writes=False).ok()
    edit_in(walk, name, "scene-mutate", ops=list(ops))
    return name


def edit_in(walk, proposal, name, **params):
    refusals = ["entity_not_found", "not_your_edit"]
    reply = walk.call(name, None, refusals, proposal=proposal, writes=False, **params)
    walk.laws.nothing_happened()
    return reply


def accept(walk, name, refusals=NOT_PICKED, **params):
    path = walk.now.proposals[name]["scenePath"]
    return walk.edit("accept-proposal", path, refusals, also=[PREFAB], name=name, **params)


def _some_proposal(walk):
    """Its name, and the path of its scene. One is made if there is none."""
    if not walk.now.proposals:
        start_a_proposal(walk)
    name = walk.pick(list(walk.now.proposals))
    return name, walk.now.proposals[name]["scenePath"]


@move(1)
def start_a_proposal(walk):
    if len(walk.now.proposals) < _MOST_PROPOSALS:
        path = walk.pick(SCENES)
        guid = walk.entity(path)
        propose(walk, path, add(f"p{walk.step}"), walk.pick([remove(guid), set_trait(guid, x=1)]))


@move(1.5)
def edit_a_proposal(walk):
    name, path = _some_proposal(walk)
    call, params = walk.pick(
        [
            ("scene-mutate", {"ops": [set_trait(walk.entity(path), x=walk.step)]}),
            ("duplicate-entity", {"guid": walk.entity(path)}),
            ("undo", {}),
            ("redo", {}),
        ]
    )
    seen = walk.now.proposals[name]
    shown = walk.daemon.document(proposal=name)
    edit_in(walk, name, call, **params)
    assert_sound(edited := walk.daemon.document(proposal=name))
    if edited != shown:
        stale = {"expectedProposal": seen["revision"], "onConflict": "overwrite"}
        accept(walk, name, ["revision_conflict"], **stale).refused("revision_conflict")


@move(0.5)
def reject_a_proposal(walk):
    name, _ = _some_proposal(walk)
    row = walk.now.proposals[name]
    walk.call("reject-proposal", name=name, writes=False).ok()
    if walk.chance() or "restore-proposal" not in walk.called:
        walk.call("restore-proposal", name=name, writes=False).ok()
        assert walk.now.proposals[name] == row


@move(2)
def accept_a_proposal(walk):
    (name, path), choice = _some_proposal(walk), walk.pick(ON_CONFLICT)
    row, shown = walk.now.proposals[name], walk.daemon.document(proposal=name)
    reply = accept(walk, name, onConflict=choice, expectedProposal=row["revision"])
    if reply.get("mutationApplied") is False:
        assert len(reply.get("conflicts", ())) in (0, row["conflicts"])
        return
    assert choice or not row["conflicts"]
    if not reply["remaining"]:
        assert_same_fields(shown, walk.now.content[path])
    if path in walk.laws.changed() and walk.chance():
        undone = step(walk, "undo", path)
        if undone.get("mutationApplied") is not False:
            assert undone["proposedAgain"] == name
            assert_same_fields(shown, walk.daemon.document(proposal=name))


@move(0.5)
def another_scene_takes_the_path(walk):
    """As on another branch. The proposal waits for the file that has its scene's id."""
    name, path = _some_proposal(walk)
    if walk.now.unsaved(path):
        return
    original, shown = walk.now.files[path], walk.daemon.document(proposal=name)
    is_empty = not any(walk.now.proposals[name]["counts"].values())
    walk.write_outside(path, scene(cube("Stranger"), id="s-stranger"))
    assert is_empty or walk.now.proposals[name]["conflicts"]
    if PREFAB not in [row["path"] for row in walk.daemon.get("diff", proposal=name)["documents"]]:
        assert not accept(walk, name, onConflict=walk.pick(ON_CONFLICT))["ok"]
    walk.write_outside(path, original)
    assert_same_fields(shown, walk.daemon.document(proposal=name))


@move(0.5)
def save_as_a_backup(walk):
    """The proposals stay with the original."""
    path, backup = walk.now.active, f"/backup{walk.step}.scene.json"
    if path not in SCENES or walk.now.unsaved(path) or walk.daemon.renderer:
        return
    shown = {name: walk.daemon.document(proposal=name) for name in walk.now.proposals}
    walk.send("save-all", path=backup, scenePath=path).ok()
    walk.send("load-scene", path=path).ok()
    walk.send("delete-asset", path=backup).ok()
    walk.laws.see()
    walk.laws.histories.end(path)
    assert not walk.laws.changed() and not walk.laws.written()
    for name, document in shown.items():
        assert_same_fields(document, walk.daemon.document(proposal=name))


def _comments(walk, name):
    rows = walk.daemon.get("comments", proposal=name).ok()["comments"]
    return {row["id"]: (row["text"], row["resolved"]) for row in rows}


@move(0.5)
def discuss_a_proposal(walk):
    """A comment changes nothing else, and stays whatever becomes of its proposal."""
    name, path = _some_proposal(walk)
    said, text = _comments(walk, name), f"<{walk.step}>"
    about = {"entity": walk.entity(path)} if walk.chance() else {}
    reply = edit_in(walk, name, "comment", text=text, **about)
    if reply["ok"]:
        resolved = walk.chance() or "resolve-comment" not in walk.called
        walk.call("resolve-comment", id=reply["id"], resolved=resolved, writes=False).ok()
        walk.laws.nothing_happened()
        said[reply["id"]] = text, resolved
    walk.pick([accept_a_proposal, reject_a_proposal, edit_a_proposal])(walk)
    assert _comments(walk, name) == said
