from tests.support import MAIN, add, project_files, set_trait, write

SMOKE, SPIN, INTRO = "/fx/smoke.particle.json", "/fx/spin.anim.json", "/fx/intro.timeline.json"


def set_smoke(daemon, **definition):
    return daemon.act("particle-set", path=SMOKE, **{"def": definition})


def add_key(daemon, time, value, trait="Transform", field="x"):
    return daemon.act(
        "anim-add-key", clipPath=SPIN, trait=trait, field=field, time=time, value=value
    )


def test_save_all_saves_the_rest_when_one_asset_fails_and_keeps_that_one_parked(manual):
    manual.mutate(add("Rug"))
    set_smoke(manual, duration=9).ok()
    add_key(manual, 0, 1).ok()
    write(manual.root / SMOKE[1:], {"id": "a-smoke", "duration": 3})
    reply = manual.act("save-all").refused("save_failed", applied=True)
    assert (reply["assets"]["saved"], [row["path"] for row in reply["assets"]["failed"]]) == (
        [SPIN],
        [SMOKE],
    )
    assert manual.stored() == manual.document() and manual.stored(SMOKE[1:])["duration"] == 3
    assert manual.state()["dirtyAssetPaths"] == [SMOKE]
    manual.act("save-all", overwrite=True).ok()
    assert manual.stored(SMOKE[1:]) == {"id": "a-smoke", "duration": 9}


def test_in_auto_mode_an_asset_action_writes_that_asset_alone(daemon):
    daemon.mutate(add("Rug"), save=False)
    before = project_files(daemon.root)
    assert set_smoke(daemon, duration=9)["saved"]
    assert [path for path, text in project_files(daemon.root).items() if text != before[path]] == [
        SMOKE[1:]
    ]
    write(daemon.root / SMOKE[1:], {"id": "a-smoke", "duration": 3})
    labels = [daemon.act("undo", save=False)["label"] for _ in range(2)]
    assert labels == ["Edit smoke.particle.json", "Add Rug"]
    assert daemon.asset(SMOKE)["duration"] == 3
    daemon.act("particle-set", path=SMOKE, _persistenceMode="auto", **{"def": {"a": 1}}).refused(
        "invalid_request"
    )


def test_keys_and_items_go_in_by_time(serve):
    daemon = serve("--headless")
    for time, value in ((2, 4), (0, 0), (1, 9), (1.00005, 1)):
        assert add_key(daemon, time, value).ok()["route"] == "file"
    add_key(daemon, 0, "#ff0000", "Light", "color").ok()
    moves, tints = daemon.stored(SPIN[1:])["tracks"]
    assert [(k["t"], k["v"], k["outTangent"]) for k in moves["keys"]] == [
        (0, 0, 1),
        (1, 1, 2),
        (2, 4, 3),
    ]
    assert (tints["type"], tints["keys"][0]["v"]) == ("color", 0xFF0000)

    def add_span(start, end):
        return daemon.act(
            "timeline-add-clip",
            timelinePath=INTRO,
            trackType="activation",
            item={"start": start, "end": end},
        )

    assert "end after start" in add_span(2, 1).refused("invalid_asset")["error"]
    add_span(3, 4).ok()
    add_span(1, 2).ok()
    (track,) = daemon.stored(INTRO[1:])["tracks"]
    assert [span["start"] for span in track["spans"]] == [1, 3]
    set_smoke(daemon).refused("invalid_asset")
    assert "minimum" in set_smoke(daemon, duration=-1).refused("invalid_op")["error"]


def test_file_calls_write_in_manual_mode_but_never_over_unsaved_edits(manual):
    set_smoke(manual, duration=9)
    direct = {"path": SMOKE, "type": "particle", "data": {"id": "other", "duration": 1}}
    manual.post("asset-write", **direct).refused("unsaved_changes")
    manual.post("asset-write", **direct | {"type": "material"}).refused("wrong_kind")
    assert manual.post("asset-write", **direct, discardUnsaved=True).ok()["saved"]
    manual.act("save-all").ok()
    assert manual.stored(SMOKE[1:]) == {"id": "a-smoke", "duration": 1}
    assert not manual.state()["undo"]["canUndo"]

    for kind, name in (("material", "new/a.mat.json"), ("scene", "new/a.scene.json")):
        assert (
            manual.post("create-asset", type=kind, path=name).ok()["guid"]
            == manual.stored(name)["id"]
        )
        manual.post("create-asset", type=kind, path=name).refused("already_exists")
    assert [row["path"] for row in manual.get("scan-assets", name="new/")["assets"]] == [
        "/new/a.mat.json",
        "/new/a.scene.json",
    ]


def test_discarding_puts_an_asset_back(manual):
    set_smoke(manual, duration=9)
    assert manual.get("asset-def", path="a-smoke")["data"]["duration"] == 9
    assert manual.get("diff")["diff"]["counts"]["assets"] == 1
    assert manual.act("discard-asset-edits", paths=[SMOKE[1:]])["discarded"] == [SMOKE]
    assert manual.get("asset-def", path=SMOKE)["data"]["duration"] == 2
    assert not manual.act("undo")["did"]


def test_the_open_scene_follows_its_file_and_a_used_asset_is_not_deleted(daemon):
    daemon.mutate(set_trait("Table", "Renderable3DPrimitive", material="a-oak"), save=False)
    assert daemon.post("delete-asset", path="oak.mat.json").refused("in_use")["usedBy"] == [
        f"/{MAIN}"
    ]
    move = {"from": MAIN, "to": "moved/home.scene.json"}
    daemon.post("move-file", **move).refused("unsaved_changes")
    daemon.act("save-all")
    daemon.post("move-file", **move).ok()
    assert daemon.act("undo", force=True).ok()["scenePath"] == "/moved/home.scene.json"
    text = daemon.read("oak.mat.json")
    assert daemon.read(daemon.post("delete-asset", path="oak.mat.json").ok()["trash"]) == text
    assert not (daemon.root / MAIN).exists() and not (daemon.root / "oak.mat.json").exists()


def test_edits_after_an_outside_change_are_undoable_and_never_pass_for_saved(manual):
    manual.mutate(add("Rug"))
    set_smoke(manual, duration=3)
    write(manual.root / SMOKE[1:], {"id": "a-smoke", "duration": 9})
    set_smoke(manual, duration=4)
    manual.act("undo").ok()
    assert manual.get("asset-def", path=SMOKE)["data"]["duration"] == 3 and "Rug" in manual.rows()
    original = {"def": {"name": "Smoke", "duration": 2}}
    manual.act("particle-set", path=SMOKE, save=True, **original).refused(
        "save_failed", applied=True
    )
    assert manual.state()["dirtyAssetPaths"] == [SMOKE]


def test_a_corrupt_asset_can_be_written_over_and_keeps_its_id(daemon):
    write(daemon.root / "oak.mat.json", b"{oops")
    daemon.post("asset-write", path="oak.mat.json", type="material", data={"color": 1}).ok()
    assert daemon.stored("oak.mat.json") == {"id": "a-oak", "color": 1}
    assert [file.read_bytes() for file in daemon.root.glob(".editor/trash/*/*")] == [b"{oops"]


def test_deleting_the_open_scene_does_not_move_the_session_to_a_copy(daemon):
    write(daemon.root / "copy.scene.json", daemon.read())
    assert daemon.post("delete-asset", path=MAIN).ok()["unsavedChanges"]
    assert daemon.state()["scenePath"] == f"/{MAIN}"
