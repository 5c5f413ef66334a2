"""Walks the registry, so that no action escapes undo or the persistence policy."""

import json

import pytest

from editor_backend.api.registry import ACTIONS, CALLS
from tests.support import MAIN, OTHER, add, project_files, set_trait, without_ids, write

ASSETS = ("fx/smoke.particle.json", "fx/spin.anim.json", "fx/intro.timeline.json")
SMOKE, SPIN, INTRO = ASSETS


def with_checkpoint(daemon):
    daemon.mutate(add("Extra"), save=False)
    daemon.act("checkpoint", name="extra").ok()
    daemon.act("undo", save=False)
    return {"name": "extra"}


def with_unsaved_edit(daemon):
    daemon.mutate(set_trait("Chair", z=8), save=False)
    return {}


def with_a_floor(daemon):
    floor = {"Transform": {"y": -2, "sx": 50, "sz": 50}, "Renderable3DPrimitive": {"mesh": "cube"}}
    daemon.mutate(add("Floor", **floor), set_trait("Table", y=5), save=True).ok()
    return {"guid": "g-table"}


def with_a_group(daemon):
    daemon.mutate(add("Bundle"), add("Stick", "Bundle"), save=True).ok()
    return {"guids": ["g-bundle"]}


def with_an_entry(daemon):
    daemon.mutate(set_trait("Chair", y=3), save=True).ok()
    return {"entry": daemon.history()[0]["entry"]}


def with_a_proposal(daemon):
    daemon.act("propose", name="idea").ok()
    daemon.mutate(add("Idea"), proposal="idea").ok()
    return {"name": "idea"}


def with_content(daemon):
    copied = daemon.post("copy-content", entities=["Crate"], scenePath=OTHER).ok()
    return {"content": copied["content"]}


def with_no_ids(daemon):
    write(daemon.root / MAIN, without_ids(daemon.stored()))
    return {}


def with_conflict(daemon):
    daemon.mutate(set_trait("Table", x=70), set_trait("Chair", x=71), save=False)
    document = daemon.stored()
    document["entities"][5]["traits"]["Transform"]["x"] = 72
    write(daemon.root / MAIN, document)
    return {"keep": "disk"}


EXAMPLES = {
    "scene-mutate": {"ops": [add("Rug"), set_trait("Table", x=4)]},
    "create-entity": {"spec": {"kind": "room", "polygon": [[0, 0], [1, 0], [0, 1]]}},
    "duplicate-entity": {"guid": "g-table"},
    "delete-entities": {"guids": ["g-table", "g-chair"]},
    "drop-entities": with_a_floor,
    "add-in-clear": {"prefab": "lamp.prefab.json", "at": [9, 0, 9]},
    "align-entities": {"guids": ["g-table", "g-sun"], "axis": "x"},
    "place": {"prefabs": ["lamp.prefab.json"], "grid": {"origin": [0, 0], "count": [2, 2]}},
    "snap": {"guid": "g-chair", "to": "g-table", "side": "front"},
    "look-at": {"guid": "g-table", "target": [9, 0, 0]},
    "fit-colliders": {"guids": ["g-table"]},
    "group-entities": {"guids": ["g-table"]},
    "ungroup-entities": with_a_group,
    "reparent-entity": {"guid": "g-chair", "parentId": 0},
    "prefab": {"prefabAction": "instantiate", "path": "lamp.prefab.json"},
    "copy-entities": {"guids": ["g-crate"], "scenePath": OTHER, "to": MAIN},
    "paste-entities": with_content,
    "upgrade-scene": with_no_ids,
    "revert-edit": with_an_entry,
    "accept-proposal": with_a_proposal,
    "asset-patch": {"path": SMOKE, "patch": {"name": "Steam"}},
    "revert-scene": with_unsaved_edit,
    "restore-checkpoint": with_checkpoint,
    "resolve-conflicts": with_conflict,
    "particle-set": {"path": SMOKE, "def": {"duration": 9}},
    "anim-set-clip": {"clipPath": SPIN, "clip": {"duration": 9}},
    "anim-add-key": {"clipPath": SPIN, "trait": "Transform", "field": "x", "time": 1, "value": 2},
    "timeline-set": {"timelinePath": INTRO, "timeline": {"duration": 9}},
    "timeline-add-clip": {
        "timelinePath": INTRO,
        "trackType": "signal",
        "item": {"t": 1, "action": "go"},
    },
    "clear-scene": {"reason": "to start again"},
    "load-scene": {"path": "other.scene.json"},
    "new-scene": {},
    "set-selection": {"guid": "g-table"},
    "checkpoint": {"name": "kept"},
    "delete-checkpoint": {"name": "kept"},
    "discard-asset-edits": {"all": True},
    "save-all": {},
    "open-document": {"path": OTHER},
    "close-document": {"path": OTHER},
    "propose": {"name": "idea"},
    "comment": {"proposal": "idea", "text": "Why?"},
    "resolve-comment": lambda daemon: {"id": daemon.get("comments")["comments"][0]["id"]},
    "reject-proposal": {"name": "idea"},
    "restore-proposal": {"name": "idea"},
}


def names(*scopes):
    return [
        call.name
        for call in CALLS
        if call.scope in scopes and (call.name in ACTIONS or call.scope == "scene")
    ]


def prepare(daemon, name):
    example = EXAMPLES[name]
    params = example(daemon) if callable(example) else example
    return lambda: (daemon.act if name in ACTIONS else daemon.post)(name, **params).ok()


def live(daemon):
    return [daemon.document(), *(daemon.get("asset-def", path=path)["data"] for path in ASSETS)]


def on_disk(daemon):
    return [json.loads(daemon.read(path)) for path in (MAIN, *ASSETS)]


@pytest.mark.parametrize("mode", ["auto", "manual"])
def test_every_live_mutation_is_one_entry_truthfully_saved_and_exactly_undone(serve, mode):
    daemon = serve("--mode", mode)
    for name in names("scene", "asset"):
        send = prepare(daemon, name)
        world, files, before = live(daemon), project_files(daemon.root), daemon.state()
        reply = send()
        after = daemon.state()
        assert live(daemon) != world, name
        assert after["undo"]["undoDepth"] == before["undo"]["undoDepth"] + 1, name
        assert after["revision"] == reply["revision"] > before["revision"], name
        assert reply["saved"] == (mode == "auto"), name
        assert after["unsavedChanges"] == (live(daemon) != on_disk(daemon)), name
        if mode == "auto":
            assert live(daemon) == on_disk(daemon), name
        else:
            assert project_files(daemon.root) == files, name
            assert after["unsavedChanges"] or name == "revert-scene"

        assert daemon.act("undo").ok()["saved"] == (mode == "auto"), name
        assert live(daemon) == world, name
        if not before["unsavedChanges"]:
            assert project_files(daemon.root) == files, name
        if mode == "manual":
            assert daemon.state()["conflicts"] == before["conflicts"], name
            daemon.act("resolve-conflicts", keep="live").ok()
        daemon.act("save-all").ok()


def test_every_reset_ends_the_scenes_history_but_not_an_assets(manual):
    prepare(manual, "particle-set")()
    for name in names("reset"):
        manual.act("load-scene", path=MAIN, force=True).ok()
        manual.mutate(add(name), save=True).ok()
        files = project_files(manual.root)
        prepare(manual, name)()
        state = manual.state()
        assert (state["undo"]["undoDepth"], state["dirtyAssetPaths"]) == (1, [f"/{SMOKE}"]), name
        assert project_files(manual.root) == files


def test_the_other_actions_leave_history_and_files_alone(daemon):
    order = ["set-selection", "checkpoint", "delete-checkpoint", "discard-asset-edits", "save-all"]
    order += ["open-document", "close-document", "propose", "reject-proposal", "restore-proposal"]
    order += ["comment", "resolve-comment"]
    assert sorted(order) == sorted(names("session"))
    files = project_files(daemon.root)
    for name in order:
        prepare(daemon, name)()
    state = daemon.state()
    assert (state["undo"]["canUndo"], state["unsavedChanges"], state["selection"]) == (
        False,
        False,
        ["g-table"],
    )
    assert project_files(daemon.root) == files
