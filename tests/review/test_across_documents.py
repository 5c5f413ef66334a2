"""Changes that merge cleanly in each document, and yet lean on another or on each other."""

import pytest

from tests.support import LAMP, MAIN, OAK, OTHER, add, lamp_prefab, remove, set_trait, write

P = {"proposal": "cosy"}
BULB = {"instance": "Lamp", "member": "Bulb"}


def instantiate(prefab=LAMP):
    return {"op": "instantiatePrefab", "prefab": prefab}


@pytest.fixture
def lamp(daemon):
    """The GUID of an instance, with a proposal begun."""
    guid = daemon.mutate(instantiate()).ok()["created"][0]["guid"]
    daemon.act("propose", name="cosy").ok()
    return guid


def test_an_instance_whose_overrides_were_applied_brings_just_those_rows(daemon, lamp):
    daemon.mutate(set_trait(BULB, "Light", intensity=7), add("Cord", BULB)).ok()
    daemon.act("prefab", prefabAction="apply", entityGuid=lamp, **P).ok()
    daemon.mutate(add("Shade"), scenePath=LAMP, **P).ok()
    assert daemon.act("accept-proposal", name="cosy", entities=[lamp]).ok()["remaining"] == 1
    rows = daemon.rows(members=1)
    assert rows["Bulb"]["traits"]["Light"] == {"intensity": 7}
    assert "Cord" in rows and "Shade" not in rows


def test_an_instance_that_only_moved_leaves_its_prefab_proposed(daemon, lamp):
    daemon.mutate(set_trait("Lamp", x=1), set_trait(BULB, y=4), **P).ok()
    daemon.mutate(set_trait("Bulb", x=3, y=3), scenePath=LAMP, **P).ok()
    assert daemon.act("accept-proposal", name="cosy", entities=[lamp]).ok()["remaining"] == 1
    assert daemon.transform("Bulb", members=1) == {"y": 4}


def test_an_override_of_a_new_row_conflicts_once_another_row_has_its_number(daemon, lamp):
    daemon.mutate(add("Shade"), scenePath=LAMP, **P).ok()
    daemon.mutate(set_trait(BULB | {"member": "Shade"}, x=5), **P).ok()
    number, prefab = daemon.rows(scenePath=LAMP, **P)["Shade"]["id"], lamp_prefab()
    traits = {"Transform": {}, "EntityAttributes": {"name": "Cord", "parentId": 1}}
    prefab["entities"].append({"localId": number, "name": "Cord", "traits": traits})
    write(daemon.root / LAMP, prefab)
    assert daemon.proposals()["cosy"]["conflicts"] == 2
    refused = daemon.act("accept-proposal", name="cosy").refused("merge_conflict")
    assert [row["name"] for row in refused["conflicts"]] == ["Lamp", "Shade"]
    daemon.act("accept-proposal", name="cosy", onConflict="skip").ok()
    daemon.act("accept-proposal", name="cosy", onConflict="skip").refused("merge_conflict")
    assert daemon.transform("Cord", members=1) == {}
    stored = {row["name"]: row["localId"] for row in daemon.stored(LAMP)["entities"]}
    assert stored["Cord"] == number < stored["Shade"]


def test_no_accept_makes_a_prefab_contain_itself(root, serve):
    write(root / "post.prefab.json", lamp_prefab() | {"id": "p-post"})
    daemon, before = serve(), (root / LAMP).read_bytes()
    daemon.act("propose", name="cosy").ok()
    daemon.mutate(instantiate("post.prefab.json"), scenePath=LAMP, **P).ok()
    daemon.mutate(instantiate(), scenePath="post.prefab.json").ok()
    for choice in (None, "skip", "overwrite"):
        daemon.act("accept-proposal", name="cosy", onConflict=choice).refused("merge_conflict")
    assert daemon.read(LAMP) == before


def test_accepting_names_what_no_longer_fits(daemon):
    wall = {"kind": "wall", "start": [0, 0], "end": [6, 0]}
    made = daemon.mutate({"op": "addEntity", "name": "Wall", "spec": wall}, add("Vase")).ok()
    target = daemon.act("duplicate-entity", guid=made["created"][1]["guid"]).ok()["guid"]
    daemon.act("propose", name="cosy").ok()
    door = {"op": "addEntity", "parent": "Wall", "spec": {"kind": "door", "at": 5}}
    daemon.mutate(door, remove(target), **P).ok()
    daemon.mutate(set_trait("Wall", "Wall", end=[3, 0]), set_trait("Sun", "Aim", at=target)).ok()
    accepted = daemon.act("accept-proposal", name="cosy", onConflict="skip").ok()
    assert "leaves the wall" in accepted["skipped"][0]["reason"]
    assert f"dangling reference to '{target}'" in " ".join(accepted["warnings"])


def test_undoing_an_entry_of_two_documents_is_not_said_to_miss_it(daemon, lamp):
    daemon.mutate(set_trait(BULB, y=4)).ok()
    daemon.act("prefab", prefabAction="apply", entityGuid=lamp).ok()
    assert [daemon.act(step).ok()["warnings"] for step in ("undo", "redo")] == [[], []]


def test_a_deleted_file_is_a_conflict_and_no_unsaved_work_even_once_rejected(daemon):
    for name in ("cosy", "cold"):
        daemon.act("propose", name=name, scenePath=OTHER).ok()
        daemon.mutate(set_trait("Crate", x=3), proposal=name).ok()
    daemon.act("asset-patch", path=OAK, patch={"color": 1}, **P).ok()
    for path in (OTHER, OAK):
        daemon.post("delete-asset", path=path).ok()
    for name in ("cosy", "cold"):
        daemon.act("reject-proposal", name=name).ok()
    assert daemon.state()["unsavedScenes"] == []
    daemon.act("restore-proposal", name="cosy").ok()
    refused = daemon.act("accept-proposal", name="cosy").refused("merge_conflict")
    assert [row["path"] for row in refused["conflicts"]] == [f"/{OTHER}", f"/{OAK}"]
    assert list(daemon.proposals()) == ["cosy"] and not daemon.state()["unsavedChanges"]


def detach(daemon, guid, **where):
    daemon.act("prefab", prefabAction="detach", entityGuid=guid, **where).ok()


def names(daemon):
    """Of all that shows after the house."""
    return [row["name"] for row in daemon.get("scene-state", members=1)["entities"][7:]]


@pytest.mark.parametrize("policy", ["skip", "overwrite"])
@pytest.mark.parametrize("proposed", [False, True])
def test_an_override_conflicts_with_a_detach(daemon, lamp, proposed, policy):
    if proposed:
        detach(daemon, lamp, **P)
    daemon.mutate(set_trait(BULB, y=8), **({} if proposed else P)).ok()
    if not proposed:
        detach(daemon, lamp)
    daemon.act("accept-proposal", name="cosy").refused("merge_conflict")
    reply = daemon.act("accept-proposal", name="cosy", onConflict=policy)
    # Only a proposed detach can be forced. Otherwise nothing is left to accept.
    assert reply.get("code") == (None if proposed and policy == "overwrite" else "merge_conflict")
    stays_an_instance = proposed and policy == "skip"
    assert names(daemon) == ["Lamp", "Bulb"]
    assert daemon.transform("Bulb", members=1) == {"y": 8 if stays_an_instance else 2}
    assert ("overrides" in daemon.stored()["entities"][7]) == stays_an_instance


@pytest.mark.parametrize("chosen", ["Lamp", "Bulb"])
def test_a_detach_is_accepted_whole(daemon, lamp, chosen):
    detach(daemon, lamp, **P)
    daemon.act("reparent-entity", guid=lamp, parentGuid="g-sun").ok()
    guid = daemon.rows(**P)[chosen]["guid"]
    assert daemon.act("accept-proposal", name="cosy", entities=[guid]).ok()["remaining"] == 0
    assert (names(daemon), daemon.rows()["Lamp"]["parentGuid"]) == (["Lamp", "Bulb"], "g-sun")


def test_a_move_merges_with_a_replaced_prefab_and_a_members_override_does_not(root, serve):
    write(root / "post.prefab.json", lamp_prefab() | {"id": "p-post"})
    daemon = serve()
    lamp = daemon.mutate(instantiate()).ok()["created"][0]["guid"]
    for name, target in (("moved", "Lamp"), ("lifted", BULB)):
        daemon.act("propose", name=name).ok()
        daemon.mutate(set_trait(target, y=8), proposal=name).ok()
    daemon.act("prefab", prefabAction="replace", entityGuid=lamp, path="post.prefab.json").ok()
    daemon.act("accept-proposal", name="moved").ok()
    assert daemon.transform("Lamp") == {"y": 8}
    daemon.act("accept-proposal", name="lifted").refused("merge_conflict")


@pytest.mark.parametrize("keep", ["live", "disk"])
@pytest.mark.parametrize("detached", ["live", "disk"])
def test_an_override_conflicts_with_a_detach_in_the_file(daemon, lamp, detached, keep):
    def change(side, **how):
        if side == detached:
            detach(daemon, lamp, **how)
        else:
            daemon.mutate(set_trait(BULB, y=8), **how).ok()

    change("disk")
    theirs = daemon.read()
    daemon.act("undo").ok()
    change("live", save=False)
    write(daemon.root / MAIN, theirs)
    assert [row["name"] for row in daemon.state()["conflicts"]] == ["Lamp", "Bulb"]
    daemon.act("resolve-conflicts", keep=keep).ok()
    assert names(daemon) == ["Lamp", "Bulb"]
    assert daemon.transform("Bulb", members=1) == {"y": 2 if keep == detached else 8}
