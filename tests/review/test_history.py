"""Reading history, and taking back one entry of it."""

import pytest

from tests.support import MAIN, OAK, OTHER, add, assert_sound, project_files, remove, set_trait


def entry(daemon, *ops, **params):
    number = daemon.mutate(*ops, **params).ok()["entry"]
    assert number == daemon.history()[0]["entry"]
    return number


def test_entries_are_newest_first_paged_plainly_worded_and_survive_a_kill(manual):
    entry(manual, set_trait("Table", x=5), *map(add, "ABCDE"), actor="ann", label="Furnish")
    entry(manual, remove("Chair"), source="human")
    manual.act("asset-patch", path=OAK, patch={"color": 1}).ok()
    manual.act("undo").ok()
    entries = manual.history()
    assert [(row["source"], row["actor"], row["undone"]) for row in entries] == [
        ("agent", None, True),
        ("human", None, False),
        ("agent", "ann", False),
    ]
    assert entries[2]["label"] == "Furnish" and "more" in entries[2]["summary"]
    assert "Chair" in entries[1]["summary"] and entries[0]["paths"] == [f"/{OAK}"]
    first = manual.get("history", limit=2).ok()
    assert first["entries"] + manual.history(cursor=first["nextCursor"]) == entries
    assert manual.crash_and_restart().history() == entries
    assert len(manual.history(scenePath=OAK)) == 1
    assert entry(manual, add("Rug")) > entries[0]["entry"]
    assert manual.history(scenePath=OTHER) == []
    filed = manual.mutate(add("Barrel"), scenePath=OTHER).ok()["entry"]
    assert [row["entry"] for row in manual.history(scenePath=OTHER)] == [filed]


def test_the_diff_of_an_entry_is_what_it_changed_whatever_came_later(manual):
    number = entry(manual, set_trait("Table", x=5), add("Rug"), remove("Chair"))
    expected = manual.get("diff")["diff"]
    entry(manual, remove("Rug"), set_trait("Table", x=6, z=1))
    assert manual.get("diff", entry=number).ok()["diff"] == expected
    manual.act("undo"), manual.act("undo")
    reply = manual.get("diff", entry=number, rows=1).ok()
    assert reply["diff"] == expected
    assert {row["name"] for row in reply["rows"]["before"]} == {"Table", "Chair"}
    manual.get("diff", entry=999).refused("not_found")


def test_the_second_of_three_batches_is_dropped_alone_as_one_entry(daemon):
    entry(daemon, add("A"))
    second = entry(daemon, add("B"), set_trait("Table", x=5), remove("Chair"))
    entry(daemon, add("C"), set_trait("Table", z=7))
    before = daemon.read()
    assert daemon.act("revert-edit", entry=second).ok()["saved"]
    assert list(daemon.rows())[5:] == ["Table", "Chair", "A", "C"]
    assert daemon.transform("Table") == {"x": 1, "y": 0.5, "z": 7} and len(daemon.history()) == 4
    assert daemon.act("undo").ok()["saved"] and daemon.read() == before


def test_a_part_of_an_entry_is_taken_back_with_what_it_needs(manual):
    number = entry(manual, add("A"), add("B"), remove("Table"))
    manual.act("revert-edit", entry=number, entities=["g-a", "g-chair"]).ok()
    assert list(manual.rows())[5:] == ["Table", "Chair", "B"]
    assert not manual.act("revert-edit", entry=number, entities=["g-nobody"])["ok"]


def test_someone_elses_entry_needs_force_and_undo_points_to_ones_own(manual):
    anns = entry(manual, add("A"), actor="ann")
    bobs = entry(manual, add("B"), actor="bob")
    error = manual.act("undo", actor="ann").refused("not_your_edit")["error"]
    assert "revert-edit" in error and str(anns) in error
    manual.act("revert-edit", entry=bobs, actor="ann").refused("not_your_edit")
    manual.act("revert-edit", entry=anns, actor="ann").ok()
    manual.act("revert-edit", entry=bobs, actor="ann", force=True).ok()
    assert not manual.state()["unsavedChanges"]


@pytest.mark.parametrize(("choice", "x", "kept"), [("skip", 6, True), ("overwrite", 1, False)])
def test_later_work_on_the_same_field_or_built_on_it_conflicts(manual, choice, x, kept):
    number = entry(manual, set_trait("Table", x=5, z=5), add("Shelf"), add("Rug"))
    entry(manual, set_trait("Table", x=6), add("Book", "Shelf"))
    before = manual.document()
    rows = manual.act("revert-edit", entry=number).refused("merge_conflict")["conflicts"]
    assert manual.document() == before and len(rows) == 2
    assert [(r["live"], r["wanted"]) for r in rows if r["field"] == "x"] == [(6, 1)]
    manual.act("revert-edit", entry=number, onConflict=choice).ok()
    names = manual.rows()
    assert manual.transform("Table") == {"x": x, "y": 0.5} and "Rug" not in names
    assert ("Shelf" in names, "Book" in names) == (kept, kept)
    assert_sound(manual.document())


def test_reverting_follows_the_wipe_guard_and_applies_once(daemon):
    first = entry(daemon, add("Rug"))
    entry(daemon, remove("Kitchen"))
    daemon.act("revert-edit", entry=first).refused("scene_wipe_blocked")
    second = entry(daemon, add("Mat"))
    daemon.act("revert-edit", entry=second, requestId="r").ok()
    assert daemon.crash_and_restart().act("revert-edit", entry=second, requestId="r")["repeated"]
    assert len(daemon.history()) == 4


def test_an_assets_entry_is_taken_back_key_by_key(daemon):
    for fields in ({"color": 1}, {"roughness": 0.5}):
        daemon.act("asset-patch", path=OAK, patch=fields).ok()
    assert daemon.act("revert-edit", entry=daemon.history()[1]["entry"]).ok()["saved"]
    assert daemon.stored(OAK) == {"id": "a-oak", "color": 0x996633, "roughness": 0.5}


@pytest.mark.parametrize("last", ["a write with no undo", "an edit in another tab"])
def test_a_bare_undo_that_would_miss_an_agents_last_work_is_refused(daemon, last):
    daemon.act("open-document", path=OTHER).ok()
    entry(daemon, add("Rug"))
    if last == "an edit in another tab":
        daemon.mutate(add("Barrel"), scenePath=OTHER).ok()
    else:
        daemon.post("asset-write", path=OAK, type="material", data={"color": 1}).ok()
    before = project_files(daemon.root)
    assert f"/{MAIN} as scenePath" in daemon.act("undo").refused("invalid_request")["error"]
    assert project_files(daemon.root) == before
    daemon.act("undo", scenePath=MAIN).ok()
    assert "Rug" not in daemon.rows()
