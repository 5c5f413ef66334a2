"""Entities, prefabs and the reads that check the work."""

import math

import pytest

from tests.support import (
    MAIN,
    add,
    cube,
    entity,
    eventually,
    lamp_prefab,
    remove,
    scene,
    set_trait,
    write,
)


def lamp(name, parent=None, **transform):
    return {
        "op": "instantiatePrefab",
        "prefab": "lamp.prefab.json",
        "name": name,
        "parent": parent,
        "transform": transform,
    }


def test_a_two_storey_house_takes_two_calls(daemon):
    daemon.act("clear-scene", reason="a new house").ok()
    ops = [{"op": "addEntity", "name": "Upstairs", "spec": {"kind": "level"}}]
    for number in range(6):
        x, name = number % 3 * 4, f"Room {number}"
        polygon = [[x, 0], [x + 4, 0], [x + 4, 3], [x, 3]]
        spec = {"kind": "room", "polygon": polygon, "shareWalls": True}
        ops.append(
            {"op": "addEntity", "name": name, "spec": spec}
            | ({"parent": "Upstairs"} if number > 2 else {})
        )
        ops.append(lamp(f"Lamp {number}", name, x=x + 2, y=0.5, z=1))
    assert daemon.mutate(*ops).ok()["warnings"] == []

    rows = daemon.rows(bounds=1, world=1)
    assert rows["Upstairs"]["traits"]["Level"]["level"] == 1
    assert rows["Room 5"]["bounds"] == {"min": [8, 2.5, -0.05], "max": [12.05, 5.5, 3.05]}
    assert rows["Lamp 4"]["world"]["y"] == 3
    assert daemon.get("scene-state", trait="Wall")["totalCount"] == 20
    assert list(daemon.rows(near="6,3,1", radius=0.4)) == ["Lamp 4"]
    assert list(daemon.rows(where="Transform.x>=10")) == ["Lamp 2", "Lamp 5"]
    assert daemon.get("validate-scene")["warnings"] == []


def test_mistakes_say_how_to_put_them_right_and_change_nothing(manual):
    manual.mutate(add("Twin", "Site"), {"op": "addEntity", "name": "Twin"}).ok()
    before = manual.state()
    for op, code, advice in [
        (set_trait("Table", "Transfrom", x=1), "invalid_op", "'Transform'"),
        (set_trait("Sun", "Light", colour=1), "invalid_op", "'color'"),
        (set_trait("Table", position=[1, 2, 3]), "invalid_op", "x, y, z"),
        (set_trait("Table", x=True), "invalid_op", "a number"),
        (set_trait("Sun", "Light", lightType="laser"), "invalid_op", "'spot'"),
        (set_trait({"guid": "Table"}, x=1), "entity_not_found", "g-table"),
        (set_trait("Table", "Renderable3D", material="oak.mat.json"), "invalid_op", "GUID"),
        ({"op": "addEntity", "spec": {"kind": "particle", "effect": "fx/a"}}, "invalid_op", "GUID"),
        (set_trait("Twin", x=1), "ambiguous_entity", "g-twin"),
        (set_trait("Site", "EntityAttributes", parentId="g-chair"), "invalid_op", "cycle"),
        (set_trait("Site", "EntityAttributes", parentId="nobody"), "invalid_op", "parentId"),
        (set_trait("Site", "EntityAttributes", guid="g-sun"), "invalid_op", "taken"),
        ({"op": "reparentEntity", "entity": "Table", "parent": "Chair"}, "invalid_op", "cycle"),
        ({"op": "removeTrait", "entity": "Table", "trait": "Transform"}, "invalid_op", "can't be"),
        ({"op": "addEntity", "spec": {"kind": "wall", "start": [0, 0]}}, "invalid_op", "an end"),
        ({"op": "addEntity", "spec": {"kind": "room"}}, "invalid_op", "polygon"),
        ({"op": "addEntity", "nmae": "A"}, "invalid_op", "'name'"),
        ({"op": "removeEntity", "select": {}}, "invalid_op", "needs a filter"),
        ({"op": "instantiatePrefab", "prefab": "lmap.prefab.json"}, "not_found", "/lamp.prefab"),
    ]:
        reply = manual.mutate(set_trait("Chair", x=9), op).refused(code)
        assert advice in reply["error"] and reply["opIndex"] == 1, reply
    assert manual.state() == before


def test_values_take_plain_spellings_and_unknown_ones_are_kept_with_a_warning(manual):
    reply = manual.mutate(
        set_trait("Sun", "Light", color="#ff8800", castShadow="true", glow=1),
        set_trait("Sun", "Hero"),
    )
    traits = manual.rows()["Sun"]["traits"]
    assert traits["Light"] == {"intensity": 2, "color": 0xFF8800, "castShadow": True, "glow": 1}
    assert traits["Hero"] is True and len(reply["warnings"]) == 2


def test_reparenting_keeps_the_world_pose_and_world_space_sets_it(manual):
    manual.mutate(
        set_trait("Table", ry=math.pi / 2, rx=0.3, sx=2, sy=2, sz=2), set_trait("Sun", x=5, rz=1)
    )
    before = manual.rows(world=1)["Sun"]["world"]
    manual.act("reparent-entity", guid="g-sun", parentGuid="g-chair").ok()
    assert manual.rows(world=1)["Sun"]["world"] == pytest.approx(before, abs=1e-9)
    manual.mutate(set_trait("Sun", y=7) | {"space": "world"}).ok()
    assert manual.rows(world=1)["Sun"]["world"] == pytest.approx(before | {"y": 7}, abs=1e-9)


def test_a_copy_refers_to_its_own_parts_and_a_removal_warns_of_what_dangles(manual):
    manual.mutate(set_trait("Table", "Joint", to=["g-chair", "g-sun"]))
    copy = manual.act("duplicate-entity", guid="g-table").ok()
    (chair,) = manual.get("scene-state", parent=copy["guid"])["entities"]
    assert manual.rows()[copy["name"]]["traits"]["Joint"]["to"] == [chair["guid"], "g-sun"]
    assert len(manual.mutate(remove("Sun"))["warnings"]) == 2
    assert manual.mutate({"op": "removeEntity", "select": {"name": "chair"}})["changed"] == 1
    assert "Chair" not in manual.rows()


def test_an_instances_edits_go_to_its_overrides_and_a_changed_prefab_shows_through(manual):
    manual.mutate(lamp("L", x=3), set_trait("L", "Renderable3DPrimitive", size=2)).ok()
    entry = manual.document()["entities"][-1]
    assert list(entry["traits"]) == ["PrefabInstance"]
    assert entry["overrides"]["1"]["Transform"] == {"x": 3}
    prefab = lamp_prefab()
    prefab["entities"][0]["traits"]["Renderable3DPrimitive"]["mesh"] = "cone"
    write(manual.root / "lamp.prefab.json", prefab)
    eventually(
        lambda: manual.rows()["L"]["traits"]["Renderable3DPrimitive"] == {"mesh": "cone", "size": 2}
    )
    manual.mutate({"op": "removeTrait", "entity": "L", "trait": "Renderable3DPrimitive"}).ok()
    assert manual.document()["entities"][-1]["removedTraits"] == {"1": ["Renderable3DPrimitive"]}


def test_creating_and_detaching_a_prefab_keeps_what_is_drawn(manual):
    manual.mutate(lamp("Desk lamp", "Table", y=1)).ok()
    box, stored = manual.rows(bounds=1)["Table"]["bounds"], manual.read()
    create = {"prefabAction": "create", "entityGuid": "g-table", "path": "set.prefab.json"}
    manual.act("prefab", **create, save=False).refused("no_live_world")
    assert not manual.act("prefab", **create).ok()["saved"]
    assert (manual.read(), len(manual.stored("set.prefab.json")["entities"])) == (stored, 3)
    assert "Chair" not in manual.rows() and manual.rows(bounds=1)["Table"]["bounds"] == box
    manual.act("prefab", prefabAction="detach", entityGuid="g-table").ok()
    rows = manual.rows(bounds=1)
    assert (rows["Table"]["bounds"], rows["Chair"]["parentGuid"], rows["Desk lamp"]["prefab"]) == (
        box,
        "g-table",
        "p-lamp",
    )


def test_later_formats_and_cycles_between_files_are_harmless(serve, root):
    looped = lamp_prefab()
    looped["entities"].append({"localId": 3, "name": "Again", "prefab": "p-lamp", "traits": {}})
    write(root / "lamp.prefab.json", looped)
    instance = {"name": "L", "prefab": "p-lamp", "guid": "g-l", "traits": {}, "moved": {"2": 1}}
    faulty = [
        entity("A", "B"),
        entity("B", "A"),
        cube("Orphan", "Gone"),
        cube("Twin", x="far"),
        cube("Twin"),
    ]
    write(root / MAIN, scene(instance, *faulty, version=21, baseScene="s-other"))
    write(root / "other.scene.json", scene(cube("Crate", x=50), id="s-other", baseScene="s-main"))
    daemon = serve()
    daemon.mutate(set_trait("L", x=1), set_trait("A", x=1), set_trait("Orphan", x=1)).ok()
    assert daemon.stored()["entities"][0]["members"] == {"/": {"traits": {"Transform": {"x": 1}}}}
    assert daemon.get("scene-state", bounds=1, world=1).ok()["bounds"]["max"][0] == 50.5
    daemon.act("prefab", prefabAction="detach", entityGuid="g-l").ok()
    assert daemon.rows()["Bulb"]["parentGuid"] == "g-l"
    warnings = " ".join(daemon.get("validate-scene")["warnings"])
    for fault in (
        "base scenes form a cycle",
        "contains itself",
        "version 21",
        "duplicate GUID",
        "missing parent",
        "parent cycle",
        "should be a number",
    ):
        assert fault in warnings


def test_a_missing_numeric_parent_is_never_given_out_again(serve, root):
    def row(number, name, parent):
        return {"id": number, "name": name, "traits": {"EntityAttributes": {"parentId": parent}}}

    write(
        root / MAIN, scene(row(1, "A", 0), row(3, "B", 0), row(4, "Lost", 2), row(5, "Orphan", 6))
    )
    daemon = serve("--headless")
    daemon.mutate(
        add("Brief"), remove("Brief"), {"op": "reparentEntity", "entity": "Lost", "parent": "B"}
    ).ok()
    assert {name: row["parentId"] for name, row in daemon.rows().items()} == {
        "A": 0,
        "B": 0,
        "Lost": 3,
        "Orphan": 0,
    }
