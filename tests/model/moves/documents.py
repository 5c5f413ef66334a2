"""Opening, closing and moving files, and stopping the daemon."""

from tests.model.laws import ASSETS, PREFAB, SCENES
from tests.model.moves import move
from tests.support import eventually


@move(2)
def switch_mode(walk):
    walk.send("persistence", mode=walk.pick(["auto", "manual"])).ok()
    walk.laws.see()
    assert not walk.laws.written()


@move(1)
def switch_scene(walk):
    left, force = walk.now.active, walk.chance()
    name, to = walk.pick_call([("load-scene", path) for path in SCENES] * 2 + [("new-scene", "")])
    if to in walk.now.live:
        return
    params = {"path": to} if to else {}
    if walk.call(name, None, ["unsaved_changes"], force=force, writes=False, **params)["ok"]:
        assert force or not left or not walk.laws.before.unsaved(left)
        assert walk.now.active == to and not (to and walk.now.unsaved(to))
        walk.laws.histories.end(left)


@move(1.5)
def open_or_close(walk):
    path, flag = walk.pick([*SCENES, *SCENES, PREFAB]), walk.chance()
    is_first = "close-document" not in walk.called
    opens = is_first or not walk.now.is_open(path) or walk.chance()
    if opens:
        activate = flag and path != PREFAB
        walk.call("open-document", path=path, activate=activate, writes=False).ok()
        assert walk.now.active == (path if activate else walk.laws.before.active)
        assert not walk.laws.changed()
    if (is_first or not opens) and set(walk.now.scenes) - {path}:
        unsaved = walk.now.unsaved(path)
        refusals = ["unsaved_changes", "in_use"] if walk.daemon.renderer else ["unsaved_changes"]
        if walk.call("close-document", None, refusals, path=path, force=flag, writes=False)["ok"]:
            assert (flag or not unsaved) and not walk.now.is_open(path)
            walk.laws.histories.end(path)
        assert walk.laws.changed() in ([], [path] if unsaved else [])


@move(0.5)
def make_move_and_delete_a_file(walk):
    first, second = "new/a.mat.json", "new/b.mat.json"
    for name, params, written in [
        ("create-asset", {"type": "material", "path": first}, [first]),
        ("move-file", {"from": first, "to": second}, [first, second]),
        ("delete-asset", {"path": second}, [second]),
    ]:
        walk.call(name, writes=True, **params).ok()
        assert not walk.laws.changed() and walk.laws.written() == [f"/{p}" for p in written]


@move(1)
def move_a_document_and_back(walk):
    path = walk.pick([*SCENES, *ASSETS])
    away = path.replace(".", "-away.", 1)
    if (reply := walk.send("move-file", **{"from": path, "to": away}))["ok"]:
        walk.send("move-file", **{"from": away, "to": path}).ok()
    else:
        assert reply["code"] == "unsaved_changes" and walk.now.unsaved(path)
    walk.laws.see()
    walk.laws.nothing_happened()


@move(0.2)
def export_and_import(walk):
    (_, where), laws = walk.scene(), walk.laws
    walk.call("export-scene", to="out/a.glb", overwrite=True, writes=True, **where).ok()
    assert not laws.changed() and set(laws.written()) <= {"/out/a.glb"}
    upload = "/api/upload-asset?name=b.glb&folder=out&overwrite=1"
    if walk.daemon.request("POST", upload, walk.now.files["/out/a.glb"])["ok"]:
        walk.called.add("upload-asset")
        walk.send("import-asset", path="out/b.glb").ok()
    laws.see()
    assert not laws.changed() and all(path.startswith("/out/") for path in laws.written())


@move(0.4)
def crash(walk):
    daemon, active = walk.daemon, walk.now.active
    if not (active or daemon.history(scenePath="")):
        return  # an untouched untitled scene gives way to the last one that has a file
    if daemon.renderer and active == PREFAB:
        return  # the scene of a renderer that connects becomes the active one
    before = _past_and_proposed(walk)
    way = walk.pick(["kill", "stop", "kill the renderer"] if daemon.renderer else ["kill", "stop"])
    walk.trail.append(f"  {way}")
    if way == "kill":
        daemon.crash_and_restart()
    elif way == "stop":
        walk.send("stop").ok()
        daemon.process.wait(30)
        daemon.start("--mode", walk.now.state["persistenceMode"])
    else:
        daemon.kill_renderer()
        eventually(lambda: not daemon.state()["renderer"])
        daemon.connect_renderer()
    eventually(lambda: not daemon.renderer or daemon.state()["renderer"])
    walk.laws.see()
    walk.laws.nothing_happened()
    assert _past_and_proposed(walk) == before


def _past_and_proposed(walk):
    daemon, proposals = walk.daemon, walk.now.proposals
    return (
        {path: daemon.history(scenePath=path) for path in walk.now.content},
        [(daemon.get("diff", proposal=name), daemon.history(proposal=name)) for name in proposals],
        proposals,
    )
