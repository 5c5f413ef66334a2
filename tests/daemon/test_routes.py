"""The routing table, one-step undo, and the persistence policy."""

import difflib
import hashlib
import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.scene.strategies import SPELLINGS, hand_formatted, numbered, plain_ops
from tests.support import (
    MAIN,
    add,
    as_text,
    cube,
    house,
    lamp_prefab,
    project_files,
    remove,
    scene,
    set_trait,
    write,
)

BATCH = [
    add("Rug", "Kitchen"),
    set_trait("Table", x=5),
    set_trait("Chair", x=6),
    set_trait("Sun", "Light", intensity=3),
]


def test_a_batch_in_manual_mode_is_one_undo_entry_and_a_small_diff(manual):
    before, world = manual.read(), manual.rows()
    reply = manual.mutate(*BATCH).ok()
    assert (reply["route"], reply["saved"], reply["changed"], reply["graphHash"]) == (
        "live",
        False,
        4,
        None,
    )
    assert reply["created"] == [{"op": 0, "id": 8, "guid": "g-rug", "name": "Rug"}]
    (event,) = manual.get("editor-journal")["editor"]
    assert (event["type"], event["payload"]["count"], event["payload"]["ops"][1]["guid"]) == (
        "!batch",
        4,
        "g-table",
    )
    assert manual.read() == before

    assert manual.act("undo")["did"] and manual.rows() == world
    assert not manual.state()["unsavedChanges"]
    manual.act("redo").ok()
    saved = manual.act("save-all").ok()
    assert (saved["saved"], saved["version"], saved["graphHash"]) == (
        True,
        1,
        hashlib.sha256(manual.read()).hexdigest(),
    )
    lines = difflib.ndiff(before.decode().splitlines(), manual.read().decode().splitlines())
    assert sorted(line[1:].strip() for line in lines if line[0] == "-") == [
        '"intensity": 2',
        '"x": 1,',
        '"x": 2',
    ]


def test_every_route_gives_the_same_bytes(serve, root, tmp_path):
    for path in (root / "closed.scene.json", tmp_path / "headless" / MAIN):
        write(path, (root / MAIN).read_bytes())
    live, headless = serve(), serve("--headless", "--mode", "manual", root=tmp_path / "headless")
    replies = [
        live.mutate(*BATCH),
        live.mutate(*BATCH, path="./closed.scene.json"),
        headless.mutate(*BATCH),
    ]
    assert [(reply["route"], reply["saved"]) for reply in replies] == [
        ("live", True),
        ("file", True),
        ("file", True),
    ]
    assert live.read() == live.read("closed.scene.json") == headless.read()
    headless.mutate(set_trait("Table", x=0), save=False).refused("no_live_world")
    assert headless.act("undo").ok()["route"] == "file" and headless.read() != live.read()


def test_the_routes_agree_on_random_batches_and_undo_restores(daemon):
    @settings(max_examples=25)
    @given(st.lists(st.lists(plain_ops, min_size=1, max_size=3), max_size=6))
    def check(batches):
        for path in (MAIN, "closed.scene.json"):
            write(daemon.root / path, numbered(house()))
        daemon.act("load-scene", path=MAIN, force=True).ok()
        original = daemon.read()
        for ops in batches:
            live, file = daemon.mutate(*ops), daemon.mutate(*ops, path="closed.scene.json")
            assert (live.get("code"), live.get("changed")) == (
                file.get("code"),
                file.get("changed"),
            )
            assert daemon.read() == daemon.read("closed.scene.json")
        final = daemon.read()
        for action, expected in (("undo", original), ("redo", final)):
            while daemon.act(action).ok()["did"]:
                pass
            assert daemon.read() == expected

    check()


@pytest.mark.parametrize("path", [MAIN, "closed.scene.json"])
def test_a_failed_batch_leaves_no_trace(manual, path):
    write(manual.root / "closed.scene.json", house())
    manual.mutate(set_trait("Table", y=1), source="human")
    manual.mutate(set_trait("Table", y=2))
    manual.act("undo")

    def everything():
        return (
            manual.state(),
            manual.rows(path=path),
            manual.get("editor-journal"),
            project_files(manual.root),
        )

    before = everything()
    reply = manual.mutate(*BATCH, remove("Tabel"), path=path).refused("entity_not_found")
    assert reply["opIndex"] == 4 and "'Table'" in reply["error"]
    assert everything() == before
    manual.mutate(*BATCH, path=path).ok()


@pytest.mark.parametrize("path", [MAIN, "other.scene.json"])
def test_eight_writers_lose_nothing_and_each_saved_is_true(daemon, path):
    def writer(number):
        for name in (f"w{number}-{n}" for n in range(15)):
            assert daemon.mutate(add(name), path=path).ok()["saved"]
            assert f'"{name}"'.encode() in daemon.read(path)

    before = len(daemon.stored(path)["entities"])
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(writer, range(8)))
    assert len(daemon.stored(path)["entities"]) == before + 120


def test_a_person_saves_explicitly_and_a_later_save_says_what_it_took(daemon):
    before = daemon.read()
    assert not daemon.mutate(set_trait("Table", x=9), source="human")["saved"]
    assert not daemon.mutate(set_trait("Chair", x=9), save=False)["saved"]
    assert daemon.read() == before
    reply = daemon.mutate(set_trait("Chair", y=1), save=True)
    assert reply["saved"] and "earlier unsaved edits" in reply["warnings"][0]
    assert daemon.stored() == daemon.document()


def test_a_call_that_changes_nothing_pushes_and_writes_nothing(daemon):
    before, state = os.stat(daemon.root / MAIN), daemon.state()
    for reply in (daemon.mutate(set_trait("Table", x="1")), daemon.act("save-all")):
        assert (reply["saved"], reply["version"]) == (True, None)
    assert (os.stat(daemon.root / MAIN).st_ino, daemon.state()) == (before.st_ino, state)


def test_whose_edit_may_be_undone(manual):
    manual.mutate(set_trait("Table", x=2), source="human")
    manual.act("undo").refused("not_your_edit")
    manual.mutate(set_trait("Table", x=3), actor="one")
    manual.act("undo", actor="two").refused("not_your_edit")
    assert manual.act("undo", source="human")["did"] and manual.act("undo", force=True)["did"]


def test_only_edits_of_the_same_fields_coalesce(manual):
    for x in (2, 3, 4):
        manual.mutate(set_trait("Table", x=x), coalesceKey="drag")
    manual.mutate(set_trait("Table", y=9), coalesceKey="drag")
    manual.act("undo")
    assert manual.transform("Table") == {"x": 4, "y": 0.5}
    manual.act("undo")
    assert manual.transform("Table") == {"x": 1, "y": 0.5}


def test_set_base_scene_always_writes_and_the_live_world_follows(manual):
    base = {"op": "setBaseScene", "baseScene": "other.scene.json"}
    original = manual.read()
    manual.mutate(set_trait("Table", x=2))
    manual.mutate(base).refused("unsaved_changes")
    manual.act("undo")
    reply = manual.mutate(base, set_trait("Table", x=7)).ok()
    assert (reply["route"], reply["saved"], manual.stored()["baseScene"]) == (
        "file",
        True,
        "s-other",
    )
    assert manual.transform("Table")["x"] == 7 and not manual.state()["unsavedChanges"]
    cycle = {"op": "setBaseScene", "baseScene": "s-main"}
    assert "cycle" in manual.mutate(cycle, path="other.scene.json").refused("invalid_op")["error"]
    manual.act("undo", save=True).ok()
    assert manual.read() == original


def test_an_untitled_scene_needs_a_path_and_a_copy_gets_its_own_id(daemon):
    daemon.act("new-scene").ok()
    assert not daemon.mutate(add("A"))["saved"]
    daemon.act("load-scene", path=MAIN).refused("unsaved_changes")
    daemon.act("save-all").refused("invalid_request")
    daemon.act("save-all", path=MAIN).refused("already_exists")
    assert daemon.act("save-all", path="new/a.scene.json")["scenePath"] == "/new/a.scene.json"
    daemon.mutate(add("B"))
    daemon.act("save-all", path="new/b.scene.json").ok()
    assert daemon.stored("new/a.scene.json")["id"] != daemon.stored("new/b.scene.json")["id"]
    daemon.act("undo").ok()
    assert [len(daemon.stored(f"new/{name}.scene.json")["entities"]) for name in "ab"] == [5, 4]


def test_preconditions_and_dry_runs(manual):
    read = manual.get("scene-state")
    edit = set_trait("Table", x=2)
    for wrong in (
        {"expectedRevision": 99},
        {"expectedHash": "0"},
        {"expectedScene": "other.scene.json"},
    ):
        manual.mutate(edit, **wrong).refused("revision_conflict")
    (row,) = manual.mutate(edit, dryRun=True)["diff"]["changed"]
    assert [row[key] for key in ("guid", "trait", "field", "before", "after")] == [
        "g-table",
        "Transform",
        "x",
        1,
        2,
    ]
    manual.mutate(
        edit, expectedRevision=read["revision"], expectedHash=read["graphHash"], expectedScene=MAIN
    ).ok()
    assert manual.get("diff")["diff"]["changed"] == [row]


def test_a_write_keeps_permissions_and_follows_a_symlink(daemon):
    target = daemon.root / "other.scene.json"
    target.chmod(0o640)
    (daemon.root / "link.scene.json").symlink_to(target)
    assert daemon.mutate(add("A"), path="link.scene.json")["scenePath"] == "/other.scene.json"
    assert (daemon.root / "link.scene.json").is_symlink() and stat.S_IMODE(
        target.stat().st_mode
    ) == 0o640


def test_files_as_people_save_them_undo_to_their_exact_bytes(serve, root):
    daemon = serve(env={"LANG": "C", "LC_ALL": "C"})
    for name, spell in (SPELLINGS | {"by hand": hand_formatted}).items():
        folder = f"scènes à moi/{name}"
        write(root / folder / MAIN, spell(numbered(house(title="Café 家"), guids=False)))
        write(
            root / folder / "a.anim.json",
            SPELLINGS.get(name, as_text)({"id": name, "name": "é", "duration": 1.0}),
        )
        write(
            root / folder / "a.prefab.json",
            SPELLINGS.get(name, as_text)(lamp_prefab() | {"id": f"p {name}"}),
        )
        before = project_files(root)
        daemon.act("load-scene", path=f"{folder}/{MAIN}").ok()
        daemon.mutate(remove("Chair"), add("Thé", "Table"), set_trait("Sun", x=1)).ok()
        daemon.act("prefab", prefabAction="instantiate", path=f"{folder}/a.prefab.json").ok()
        daemon.act(
            "anim-add-key",
            clipPath=f"{folder}/a.anim.json",
            trait="Transform",
            field="x",
            time=0,
            value=1,
        ).ok()
        assert sum(text != before[path] for path, text in project_files(root).items()) == 2
        for _ in range(3):
            assert daemon.act("undo").ok()["saved"]
        assert project_files(root) == before, name


@pytest.mark.slow
def test_a_scene_of_53_mb_loads_saves_and_pages(serve, root):
    padding = {"note": "x" * 240}
    entities = [cube(f"e{n}", x=n) | padding for n in range(100_000)]
    write(root / MAIN, scene(*entities))
    original = (root / MAIN).read_bytes()
    assert len(original) > 53_000_000
    daemon = serve()
    assert daemon.mutate(set_trait("e50000", x=-1)).ok()["saved"]
    assert daemon.read() == original.replace(b'"x": 50000\n', b'"x": -1\n')
    first = daemon.get("scene-state")
    daemon.mutate(remove("e0"), save=False)
    assert daemon.get("scene-state", cursor=first["nextCursor"])["entities"][0]["name"] == "e200"
