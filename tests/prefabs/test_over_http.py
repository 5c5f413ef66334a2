"""Prefabs and members as a caller meets them, on both routes."""

import pytest

from tests.prefabs.workshop import member
from tests.scene.lamps import BULB, LAMP, NEW, OLD, bulb, lamp, street
from tests.support import MAIN, add, cube, entity, project_files, remove, scene, set_trait, write

LAMP_FILE, GLOW = "lamp.prefab.json", "Pole/Head/Bulb/Glow"


def instantiate(name, **transform):
    return {"op": "instantiatePrefab", "prefab": LAMP, "name": name, "transform": transform}


def members(daemon, **query):
    rows = daemon.get("scene-state", members=1, **query).ok()["entities"]
    owners = {row["guid"]: row["name"] for row in daemon.rows().values()}
    return {(owners[r["owner"]], r["member"]) if "owner" in r else r["name"]: r for r in rows}


def glows(daemon):
    return [row["traits"]["Light"]["intensity"] for row in members(daemon, name="Glow").values()]


def act(daemon, action, name="A", **params):
    guid = daemon.rows()[name]["guid"]
    return daemon.act("prefab", prefabAction=action, entityGuid=guid, **params)


@pytest.fixture(params=[OLD, NEW])
def lamps(request, root, serve):
    write(root / LAMP_FILE, lamp(request.param))
    write(root / "bulb.prefab.json", bulb(request.param))
    write(root / MAIN, scene(cube("Street"), version=request.param))
    daemon = serve()
    daemon.mutate(instantiate("A", x=4), instantiate("B")).ok()
    return daemon


def test_members_are_listed_filtered_measured_and_paged(lamps):
    lamps.mutate(
        set_trait(member(GLOW), "Light", intensity=5),
        {"op": "removeTrait", "entity": member("Pole/Head"), "trait": "Loot"},
        remove(member("Pole/Sign")),
        add("Moth", member("Pole/Head"), Renderable3DPrimitive={"size": 0.2}, Transform={"y": 3}),
    ).ok()
    rows = members(lamps, world=1, bounds=1)
    paths = ["Pole", "Pole/Head", "Pole/Head/Bulb", GLOW, "Pole/Head/Moth"]
    assert [key[1] for key in rows if key[0] == "A" and key != "A"] == paths
    assert rows["A", GLOW]["overridden"] == {"Light": ["intensity"]}
    assert rows["A", "Pole/Head"]["removedTraits"] == ["Loot"]
    assert rows["A"]["removedMembers"] == ["Pole/Sign"] and rows["A", "Pole/Head/Moth"]["added"]
    assert [rows["A", GLOW]["world"][axis] for axis in "xyz"] == [4.5, 1.75, 0]
    assert rows["A", "Pole/Head"]["bounds"] == {"min": [4, 1.25, -0.5], "max": [5, 5.1, 0.5]}
    assert lamps.rows(bounds=1)["A"]["bounds"]["max"][1] == 5.1

    assert list(members(lamps, where="Light.intensity>3")) == [("A", GLOW)]
    assert list(members(lamps, near="4.5,5,0", radius=0.1)) == [("A", "Pole/Head/Moth")]
    assert list(members(lamps, parent=rows["B", "Pole/Sign"]["guid"])) == [("B", "Pole/Sign/Bolt")]
    paged, cursor = [], {}
    while cursor != {"cursor": None}:
        page = lamps.get("scene-state", members=1, limit=4, **cursor).ok()
        paged, cursor = paged + page["entities"], {"cursor": page["nextCursor"]}
    assert [row["guid"] for row in paged] == [row["guid"] for row in rows.values()]
    assert lamps.get("validate-scene")["warnings"] == []


def test_apply_is_one_entry_over_both_files_and_follows_the_mode(lamps):
    lamps.mutate(set_trait(member(GLOW), "Light", intensity=5), set_trait("A", sx=2)).ok()
    before = project_files(lamps.root)
    assert act(lamps, "apply", member=GLOW, trait="Light", field="intensity").ok()["saved"]
    assert glows(lamps) == [5, 5] and "overridden" not in members(lamps)["A", GLOW]
    changed = {path for path, text in project_files(lamps.root).items() if text != before[path]}
    assert changed == {MAIN, LAMP_FILE}
    lamps.act("undo").ok()
    assert project_files(lamps.root) == before

    lamps.manual()
    assert not act(lamps, "apply").ok()["saved"] and project_files(lamps.root) == before
    assert (glows(lamps), lamps.transform("B")) == ([5, 5], {"sx": 2})
    lamps.crash_and_restart()
    assert (glows(lamps), lamps.transform("A")) == ([5, 5], {"sx": 2, "x": 4})
    lamps.act("undo").ok()
    assert glows(lamps) == [5, 2]
    act(lamps, "revert").ok()
    assert (glows(lamps), lamps.transform("A")) == ([2, 2], {"x": 4})


def test_apply_works_on_closed_files_and_in_a_proposal(lamps):
    lamps.mutate(set_trait(member(GLOW), "Light", intensity=5)).ok()
    before, guid = project_files(lamps.root), lamps.rows()["A"]["guid"]
    lamps.act("propose", name="bright").ok()
    act(lamps, "apply", proposal="bright").ok()
    proposed = members(lamps, name="Glow", proposal="bright").values()
    assert [row["traits"]["Light"]["intensity"] for row in proposed] == [5, 5]
    assert glows(lamps) == [5, 2] and project_files(lamps.root) == before
    lamps.act("reject-proposal", name="bright").ok()

    lamps.act("load-scene", path="other.scene.json").ok()
    reply = lamps.act("prefab", prefabAction="apply", entityGuid=guid, scenePath=MAIN).ok()
    assert (reply["route"], reply["saved"]) == ("file", True)
    lamps.act("load-scene", path=MAIN).ok()
    assert glows(lamps) == [5, 5]


def test_a_prefab_is_edited_as_a_scene_is_and_names_the_scenes_that_lose_an_override(lamps):
    lamps.mutate(set_trait(member("Pole/Sign/Bolt"), x=1)).ok()
    text = lamps.read(LAMP_FILE)
    assert lamps.mutate(set_trait("Sign", z=9), path=LAMP_FILE).ok()["route"] == "file"
    assert lamps.read(LAMP_FILE).count(b"\n") == text.count(b"\n") + 2
    assert members(lamps)["B", "Pole/Sign"]["traits"]["Transform"] == {"z": 9}

    lamps.manual().act("open-document", path=LAMP_FILE).ok()
    lamps.act("load-scene", path="other.scene.json").ok()
    (warning,) = lamps.mutate(remove("Sign"), add("Flag"), path=LAMP_FILE).ok()["warnings"]
    assert MAIN in warning and "'A'" in warning and "Transform" in warning
    lamps.act("load-scene", path=MAIN).ok()
    assert ("B", "Flag") in members(lamps) and ("B", "Pole/Sign") not in members(lamps)
    (fault,) = lamps.get("validate-scene")["warnings"]
    assert "fits nothing in the prefab" in fault
    lamps.mutate(remove("Lamp"), path=LAMP_FILE).refused("invalid_op")
    lamps.mutate({"op": "instantiatePrefab", "prefab": LAMP}, path="bulb.prefab.json").refused(
        "invalid_op"
    )
    lamps.act("undo", scenePath=LAMP_FILE).ok()
    assert lamps.get("validate-scene")["warnings"] == []


def test_setting_a_prefabs_field_names_the_instances_that_will_not_show_it(lamps):
    lamps.mutate(set_trait(member(GLOW), "Light", intensity=5, color="#d01010")).ok()
    assert list(members(lamps, where="Light.color=#d01010")) == [("A", GLOW)]
    bulbs = members(lamps, where=f"PrefabInstance.source={BULB}").values()
    assert [(row["member"], row["prefab"]) for row in bulbs] == [("Pole/Head/Bulb", BULB)] * 2

    def warnings(*ops, path="bulb.prefab.json"):
        return lamps.mutate(*ops, path=path).ok()["warnings"]

    assert warnings(set_trait("Glow", "Light", distance=3), set_trait("Bulb", y=1)) == []
    assert warnings(set_trait("Lamp", x=1), path=LAMP_FILE) == []
    (warning,) = warnings(set_trait("Glow", "Light", intensity=3))
    assert f"'A' in /{MAIN} overrides Light.intensity" in warning


def test_moving_or_renaming_a_row_takes_references_and_tracks_along(lamps):
    show = "0a0a0a0a-0000-4000-8000-000000000001"
    track = {"id": show, "tracks": [{"name": "Blink", "target": "Pole/Head"}]}
    lamps.post("asset-write", path="show.timeline.json", type="timeline", data=track).ok()
    bolt = members(lamps)["A", "Pole/Sign/Bolt"]["guid"]
    lamps.mutate(set_trait("Street", "Wire", to=bolt), set_trait("B", "Director", timeline=show))
    move = {"op": "reparentEntity", "entity": "Bolt", "parent": "Pole"}
    rename = set_trait("Head", "EntityAttributes", name="Shade")
    assert lamps.mutate(move, rename, path=LAMP_FILE).ok()["warnings"] == []
    rows = members(lamps, full=1)
    assert rows["Street"]["traits"]["Wire"]["to"] == rows["A", "Pole/Bolt"]["guid"]
    assert lamps.stored("show.timeline.json")["tracks"][0]["target"] == "Pole/Shade"


def test_setting_the_markers_source_replaces_the_prefab(lamps):
    lamps.mutate(set_trait(member("Pole"), y=7)).ok()
    (warning,) = lamps.mutate(set_trait("A", "PrefabInstance", source=BULB)).ok()["warnings"]
    assert "Transform.y on 'Pole'" in warning
    assert (lamps.rows()["A"]["prefab"], lamps.transform("A")) == (BULB, {"x": 4})
    act(lamps, "replace", path=LAMP_FILE).ok()
    assert lamps.rows()["A"]["prefab"] == LAMP


def test_a_redo_that_brings_an_instance_of_a_deleted_prefab_says_so(daemon):
    act(daemon, "create", "Table", path="set.prefab.json").ok()
    daemon.act("undo").ok()
    daemon.post("delete-asset", path="set.prefab.json").ok()
    warnings = daemon.act("redo").ok()["warnings"]
    assert any("'Table'" in warning and "missing" in warning for warning in warnings)


def test_copies_reach_another_version_whole_and_name_what_they_left_behind(lamps):
    version = NEW + OLD - lamps.stored()["version"]
    write(lamps.root / "other.scene.json", street(version, entity("Yard")) | {"id": "s-other"})
    glow = members(lamps)["A", GLOW]["guid"]
    lamps.mutate(
        set_trait(member(GLOW), "Light", intensity=5),
        add("Panel", "A", Wire={"to": glow, "from": "g-street", "note": "just words"}),
    ).ok()
    guid = lamps.rows()["A"]["guid"]
    reply = lamps.act("copy-entities", guids=[guid], to="other.scene.json", parent="g-yard").ok()
    (warning,) = reply["warnings"]
    assert "'Street'" in warning and reply["created"][0]["guid"] != guid
    lamps.act("load-scene", path="other.scene.json").ok()
    rows = members(lamps, full=1)
    (panel,) = members(lamps, name="Panel").values()
    assert panel["traits"]["Wire"]["to"] == rows["A", GLOW]["guid"] != glow
    assert (glows(lamps), rows["A"]["parentGuid"]) == ([5], "g-yard")
    assert ("overrides" in lamps.stored("other.scene.json")["entities"][1]) == (version == OLD)
