"""Tracks and references follow a rename or a move, or the edit is refused."""

import pytest

from editor_backend.scene.prefabs.identity import derived_guid
from tests.references.project import (
    CREW_FILE,
    INTRO_FILE,
    NOD_FILE,
    ROBOT_FILE,
    WAVE,
    WAVE_FILE,
    bindings,
    clip,
    move,
    paths_in,
    plays,
    rename,
)
from tests.scene.lamps import prefab, row
from tests.support import (
    MAIN,
    OTHER,
    add,
    entity,
    project_files,
    remove,
    scene,
    set_trait,
    write,
)


def test_a_rename_and_its_tracks_are_one_undo_entry(root, daemon):
    before, bound = project_files(root), bindings(root)
    assert daemon.mutate(rename("Arm", "Wing"), dryRun=True).ok()["warnings"] == []
    assert project_files(root) == before
    assert daemon.mutate(rename("Arm", "Wing")).ok()["warnings"] == []
    assert paths_in(daemon.stored(WAVE_FILE)) == ["Wing", "Wing/Hand", "Leg"]
    assert paths_in(daemon.stored(INTRO_FILE))[0] == "Puppet/Wing"
    assert daemon.state()["undo"]["undoDepth"] == 1
    daemon.act("undo").ok()
    assert project_files(root) == before
    daemon.act("redo").ok()
    assert bindings(root) == bound and project_files(root) != before


@pytest.mark.parametrize("flags", [(), ("--headless",)])
def test_tracks_follow_a_swap_a_group_and_an_ungroup(root, serve, flags):
    daemon, bound = serve(*flags), bindings(root)
    for ops, paths in (
        ([rename("g-arm", "Leg"), rename("g-leg", "Arm")], ["Leg", "Leg/Hand", "Arm"]),
        ([add("Group", "Puppet"), move("g-arm", "Group")], ["Group/Leg", "Group/Leg/Hand", "Arm"]),
        ([move("g-arm", "Puppet"), remove("Group")], ["Leg", "Leg/Hand", "Arm"]),
    ):
        assert daemon.mutate(*ops, path=MAIN).ok()["warnings"] == []
        assert paths_in(daemon.stored(WAVE_FILE)) == paths and bindings(root) == bound


def test_a_proposal_holds_the_tracks_until_it_is_accepted(root, daemon):
    before, bound = project_files(root), bindings(root)
    daemon.act("propose", name="Swap").ok()
    daemon.mutate(rename("g-arm", "Leg"), rename("g-leg", "Arm"), proposal="Swap").ok()
    assert paths_in(daemon.asset(WAVE_FILE, proposal="Swap")) == ["Leg", "Leg/Hand", "Arm"]
    assert project_files(root) == before
    entry = daemon.act("accept-proposal", name="Swap").ok()["entry"]
    assert bindings(root) == bound and project_files(root) != before
    daemon.act("revert-edit", entry=entry).ok()
    assert project_files(root) == before


def test_accepting_is_refused_if_the_clip_has_been_shared_since(root, daemon):
    daemon.act("propose", name="Wings").ok()
    daemon.mutate(rename("g-arm", "Wing"), proposal="Wings").ok()
    daemon.mutate({"op": "duplicateEntity", "entity": "Puppet"}).ok()
    daemon.act("accept-proposal", name="Wings").refused("in_use")
    daemon.act("accept-proposal", name="Wings", force=True).ok()


@pytest.mark.parametrize("sharer", [MAIN, "closed.scene.json", "twin.prefab.json"])
def test_a_clip_that_others_share_needs_force_and_is_left_alone(root, daemon, sharer):
    if sharer == MAIN:
        daemon.mutate(add("Twin", Animator=plays(WAVE)), add("Arm2", "Twin")).ok()
    elif "scene" in sharer:
        write(root / sharer, scene(entity("Twin", Animator=plays(WAVE)), id="s-closed"))
    else:
        write(root / sharer, prefab("p-twin", 12, row(1, "Twin", 0, Animator=plays(WAVE))))
    before = project_files(root)
    for extra in ({"dryRun": True}, {}):
        reply = daemon.mutate(rename("Hand", "Claw"), **extra).refused("in_use")
        assert reply["usedBy"] == [f"/{sharer}"] and "'Twin'" in reply["breaks"][0]
    assert project_files(root) == before and "Hand" in daemon.rows()
    assert "'Twin'" in daemon.mutate(rename("Hand", "Claw"), force=True).ok()["warnings"][0]
    assert daemon.read(WAVE_FILE) == before[WAVE_FILE] and "Claw" in daemon.rows()


def test_a_shared_clip_follows_when_all_its_players_do(root, daemon):
    daemon.mutate({"op": "duplicateEntity", "entity": "Puppet"}).ok()
    bound = bindings(root)
    hands = {"op": "setTrait", "select": {"name": "Hand"}, "trait": "EntityAttributes"}
    daemon.mutate(hands | {"fields": {"name": "Claw"}}).ok()
    assert paths_in(daemon.stored(WAVE_FILE))[1] == "Arm/Claw" and bindings(root) == bound


def test_what_no_path_can_reach_needs_force_and_a_removal_warns(daemon):
    for op in (
        move("Hand", None),
        rename("Hand", "Left/Right"),
        rename("Leg", "Arm"),
        rename({"instance": "Rob", "member": "Head/Eye"}, "Lens"),
    ):
        daemon.mutate(op).refused("in_use")
    daemon.act("reparent-entity", guid="g-hand", parentGuid="").refused("in_use")
    daemon.act("reparent-entity", guid="g-hand", parentGuid="", force=True).ok()
    (warning,) = daemon.mutate(remove("Leg")).ok()["warnings"]
    assert "finds nothing at 'Leg'" in warning


@pytest.mark.parametrize("route", ["live", "proposal", "file"])
def test_regrouping_a_prefab_carries_tracks_and_references_in_every_file(root, serve, route):
    daemon = serve("--headless") if route == "file" else serve()
    before, bound, where = project_files(root), bindings(root), {"scenePath": ROBOT_FILE}
    assert len(bound) == 17
    if route != "file":
        daemon.act("open-document", path=ROBOT_FILE).ok()
    if route == "proposal":
        daemon.act("propose", name="Regroup", **where).ok()
        where["proposal"] = "Regroup"
    assert daemon.mutate(move("Head", "Body"), **where).ok()["warnings"] == []
    if route == "proposal":
        assert daemon.act("accept-proposal", name="Regroup").ok()["warnings"] == []
    assert paths_in(daemon.stored(NOD_FILE)) == ["Body/Head", "Body/Head/Eye"]
    assert bindings(root) == bound and b"@member:2.4.2.3" in daemon.read(CREW_FILE)
    if route != "file":
        daemon.act("undo", scenePath=ROBOT_FILE).ok()
        assert project_files(root) == before


def test_a_scene_follows_the_members_of_the_scene_that_it_rests_on(root, serve):
    aim = entity("Aimer", Aim={"at": derived_guid("g-far", "2.3")})
    write(root / "top.scene.json", scene(aim, id="s-top", baseScene="s-other"))
    daemon = serve("--headless")
    daemon.mutate(move("Eye", "Body"), path=ROBOT_FILE).ok()
    assert derived_guid("g-far", "4.3").encode() in daemon.read("top.scene.json")
    daemon.mutate(set_trait("Far", "EntityAttributes", guid="g-new"), path=OTHER).ok()
    assert derived_guid("g-new", "4.3").encode() in daemon.read("top.scene.json")


def test_a_timeline_follows_an_entity_that_becomes_a_member(daemon):
    item = {"t": 1, "action": "grab", "params": {"at": "g-hand"}}
    daemon.act("timeline-add-clip", timelinePath=INTRO_FILE, trackType="signal", item=item).ok()
    daemon.act("prefab", prefabAction="create", entityGuid="g-arm", path="arm.prefab.json").ok()
    (marker,) = daemon.stored(INTRO_FILE)["tracks"][-1]["markers"]
    assert marker["params"]["at"] == daemon.rows(members=1)["Hand"]["guid"] != "g-hand"


@pytest.mark.parametrize("where", [{}, {"proposal": "Kit"}])
def test_making_a_prefab_that_would_break_a_track_needs_force(root, daemon, where):
    """The wall that the two rooms share stays in the scene, out of reach of the Hall's clip."""
    for name, x in (("Hall", 0), ("Den", 4)):
        room = {"kind": "room", "polygon": [[x, 0], [x + 4, 0], [x + 4, 3], [x, 3]]}
        daemon.mutate({"op": "addEntity", "name": name, "spec": room}).ok()
    rows = daemon.rows()
    hall = rows["Hall"]["guid"]
    walls = [
        name for name, row in rows.items() if row["parentGuid"] == hall and "Wall" in row["traits"]
    ]
    slide = "dddddddd-0000-4000-8000-000000000009"
    daemon.post(
        "asset-write", type="animation", path="slide.anim.json", data=clip(slide, *walls)
    ).ok()
    daemon.mutate(set_trait("Hall", "Animator", **plays(slide))).ok()
    if where:
        daemon.act("propose", name="Kit").ok()
    before = project_files(root)
    call = {"prefabAction": "create", "entityGuid": hall, "path": "hall.prefab.json", **where}
    assert "loses its target" in daemon.act("prefab", **call).refused("in_use")["breaks"][0]
    assert project_files(root) == before
    warnings = daemon.act("prefab", **call, force=True).ok()["warnings"]
    assert sum("loses its target" in warning for warning in warnings) == 1


def test_undo_never_takes_back_the_tracks_of_a_rename_that_stays(root, daemon):
    daemon.act("asset-patch", path=WAVE_FILE, patch={"duration": 3}).ok()
    daemon.mutate(rename("Arm", "Wing")).ok()
    bound = bindings(root)
    daemon.act("load-scene", path=OTHER).ok()
    daemon.crash_and_restart()
    assert [daemon.act("undo").ok()["did"] for _ in range(2)] == [True, False]
    assert bindings(root) == bound and "duration" not in daemon.stored(WAVE_FILE)


@pytest.mark.parametrize(
    ("action", "params"),
    [
        ("revert-scene", {}),
        ("restore-checkpoint", {"name": "before"}),
        ("load-scene", {"path": OTHER, "force": True}),
        ("close-document", {"path": MAIN, "force": True}),
    ],
)
def test_dropping_a_rename_takes_its_tracks_back_too(root, manual, action, params):
    before = project_files(root)
    manual.act("checkpoint", name="before").ok()
    manual.mutate(rename("Arm", "Wing")).ok()
    manual.act(action, **params).ok()
    assert paths_in(manual.asset(WAVE_FILE)) == ["Arm", "Arm/Hand", "Leg"]
    assert not manual.state()["unsavedChanges"] and project_files(root) == before
    if "force" in params:
        assert not manual.act("undo").ok()["did"]


def test_half_of_an_unsaved_rename_cannot_be_discarded(root, manual):
    manual.mutate(rename("Arm", "Wing")).ok()
    manual.act("discard-asset-edits", all=True).refused("in_use")
    manual.act("undo").ok()
    manual.act("asset-patch", path=WAVE_FILE, patch={"duration": 9}).ok()
    manual.mutate(add("Rug")).ok()
    assert manual.act("discard-asset-edits", all=True).ok()["discarded"]


def test_an_edit_that_gave_an_old_track_its_target_is_undone_with_a_warning(daemon):
    daemon.mutate(remove("Leg"), add("Cube", "Puppet")).ok()
    daemon.mutate(rename("Cube", "Leg")).ok()
    assert "would find nothing" in daemon.act("undo").ok()["warnings"][0]
    assert "Cube" in daemon.rows()


@pytest.mark.parametrize("is_held", [False, True])
def test_a_track_that_another_program_has_only_just_written_follows_too(root, daemon, is_held):
    daemon.mutate(add("Foot", "Puppet")).ok()
    if is_held:
        daemon.act("asset-patch", path=INTRO_FILE, patch={"duration": 9}).ok()
    tracks = [*daemon.stored(INTRO_FILE)["tracks"], {"type": "activation", "target": "Puppet/Foot"}]
    write(root / INTRO_FILE, daemon.stored(INTRO_FILE) | {"tracks": tracks})
    assert daemon.mutate(rename("Foot", "Paw")).ok()["alsoChanged"] == [f"/{INTRO_FILE}"]
    assert daemon.stored(INTRO_FILE)["tracks"][-1]["target"] == "Puppet/Paw"


@pytest.mark.parametrize("aimed_at", ["Puppet/Paw", "Puppet/Arm/Claw"])
def test_an_undo_that_would_strand_a_later_track_needs_force(root, daemon, aimed_at):
    daemon.mutate(add("Foot", "Puppet"), add("Finger", "Arm")).ok()
    entry = daemon.mutate(rename("Foot", "Paw"), rename("Finger", "Claw")).ok()["entry"]
    tracks = [*daemon.stored(INTRO_FILE)["tracks"], {"type": "activation", "target": aimed_at}]
    write(root / INTRO_FILE, daemon.stored(INTRO_FILE) | {"tracks": tracks})
    before, bound = project_files(root), bindings(root)
    reply = daemon.act("undo", scenePath=MAIN).refused("in_use")
    assert reply["usedBy"] == [f"/{INTRO_FILE}"] and repr(aimed_at) in reply["breaks"][0]
    assert project_files(root) == before

    daemon.act("revert-edit", entry=entry).ok()
    assert "Foot" in daemon.rows() and set(bindings(root).values()) == set(bound.values())
    daemon.act("undo", scenePath=MAIN).ok()
    (warning,) = daemon.act("undo", scenePath=MAIN, force=True).ok()["warnings"]
    assert repr(aimed_at) in warning and "Foot" in daemon.rows()
