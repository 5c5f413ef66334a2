import math
import random

import pytest
from pytest import approx

from editor_backend.exchange.pascal.exporting import export_pascal
from editor_backend.exchange.pascal.importing import import_pascal
from editor_backend.jsontext.values import clone, encode
from editor_backend.scene.editing.upgrading import engine_faults
from editor_backend.scene.refs import find
from tests.building.support import Plot, box, change, make, remove, room
from tests.exchange.pascal.support import Imported, document, house, item, node, pane_model
from tests.support import write


@pytest.fixture
def imported():
    return Imported(house())


def test_each_node_is_an_entity_that_stands_where_pascal_puts_it(imported):
    assert {entity.guid for entity in imported.scene.ordered()} == house()["nodes"].keys()
    for name, (x0, y0, z0, x1, y1, z1) in {
        "door_a": (1.89, 0, 1.55, 2.11, 2.1, 2.45),
        "window_a": (1.89, 1, 3.5, 2.11, 2, 4.5),
        "item_pane": (1.99, 1, 5.5, 2.01, 2, 6.5),
        "item_shelf": (1.1, 2.2, 2.5, 3.1, 2.7, 3.5),
        "slab_a": (0, -0.05, 0, 6, 0, 8),
        "item_lamp": (0.5, 2.5, 0, 1.5, 3, 2),
        "item_vase": (3, 1, 2.5, 5, 1.5, 3.5),
        "sseg_a": (9.5, 0, 0, 10.5, 1.5, 2),
        "sseg_c": (10.5, 1.5, 2, 12.5, 3, 3),
        "fence_a": (-0.04, 0, -3.04, 4.04, 1.8, -2.96),
    }.items():
        assert imported.box(name) == approx((x0 + 100, y0, z0, x1 + 100, y1, z1), abs=1e-6), name
    assert imported.fills((103, 9.72, 1.1), "rseg_a") and imported.fills((103, 3.9, 6.9), "rseg_a")
    assert imported.box("roof_old")[4] == approx(5.25, abs=0.2)
    assert imported.measure("wall_a")["area"] == approx(7 * 3 - 1.89 - 1 - 0.8 * 0.8)
    assert [row["guid"] for row in imported.reply["notDrawn"]] == ["guide_a"]
    assert imported.reply["scene"] == "/plans/house.scene.json"


def test_an_untouched_scene_is_exported_as_it_came(imported):
    assert imported.exported() == house() and export_pascal(imported.view).skipped == []


@pytest.mark.parametrize(
    ("edit", "fields"),
    [
        (change("wall_a", "Wall", end=[3, 9]), {"end": [3, 9]}),
        (change("wall_a", "Transform", x=1), {"start": [3, 1], "end": [3, 8]}),
        (change("wall_a", "Wall", thickness=0.3), {"thickness": 0.3}),
        (change("door_a", "Door", at=1.5), {"position": [1.5, 1.05, 0]}),
        (change("door_a", "Door", hinge="end"), {"hingesSide": "right"}),
        (change("door_a", "Door", swing="left"), {"swingDirection": "outward"}),
        (change("wall_a", "Transform", y=0.5), {"supportOffset": 0.5, "height": 3}),
        (change("zone_a", "Zone", color="#00ff00"), {"color": "#00ff00"}),
        (change("item_table", "Transform", x=5), {"position": [5, 0, 4]}),
        (change("item_pane", "Transform", z=7), {"position": [6, 1, 0]}),
        (change("item_pane", "EntityAttributes", isActive=False), {"visible": False}),
        (change("slab_a", "EntityAttributes", name="Floor"), {"name": "Floor"}),
        (change("level_0", "Level", height=3.5), {"height": 3.5}),
        (change("building_a", "Transform", ry=2), {"rotation": [0, 2, 0]}),
        (change("rseg_a", "Roof", pitch=math.pi / 6), {"pitch": 30}),
        (change("roof_old", "Transform", z=2), {"position": [20, 0, 2]}),
        (change("sseg_c", "Stair", width=2), {"width": 2}),
        (change("stair_a", "Transform", x=12), {"position": [12, 0, 0]}),
    ],
)
def test_after_one_edit_only_that_node_differs(imported, edit, fields):
    imported.do(edit)
    expected = house()
    expected["nodes"][edit["entity"]] |= fields
    assert imported.exported() == expected


def test_added_removed_and_copied_entities_are_listed_by_their_parents(imported):
    imported.do(remove("door_a"), make("door", "New", "wall_a", at=1))
    imported.do({"op": "duplicateEntity", "entity": "item_table"})
    nodes = imported.exported()["nodes"]
    door, table, vase = (node for name, node in nodes.items() if name not in house()["nodes"])
    assert nodes["wall_a"]["children"] == ["window_a", "item_pane", "item_shelf", door["id"]]
    assert (door["id"][:5], door["parentId"], "door_a" in nodes) == ("door_", "wall_a", False)
    assert table["children"] == [vase["id"]] and nodes["level_0"]["children"][-1] == table["id"]
    assert (vase["parentId"], vase["asset"]) == (table["id"], nodes["item_vase"]["asset"])


def test_a_copy_of_a_wall_has_ids_that_pascal_takes(imported):
    imported.do({"op": "duplicateEntity", "entity": "wall_a"})
    nodes = imported.exported()["nodes"]
    wall, *inside = (node for name, node in nodes.items() if name not in house()["nodes"])
    assert all(name == node["id"] for name, node in nodes.items())
    kinds = [node["id"].partition("_")[0] for node in (wall, *inside)]
    assert kinds == ["wall", "door", "window", "item", "item"]
    assert wall["children"] == [node["id"] for node in inside]
    assert {node["parentId"] for node in inside} == {wall["id"]}
    assert nodes["level_0"]["children"][-1] == wall["id"]


@pytest.mark.parametrize(
    ("fields", "hinge", "swing"),
    [
        ({}, "start", "right"),
        ({"hingesSide": "right"}, "end", "right"),
        ({"swingDirection": "outward"}, "start", "left"),
        ({"swingDirection": "outward", "rotation": [0, math.pi, 0]}, "end", "right"),
    ],
)
def test_a_door_opens_as_in_pascal(fields, hinge, swing):
    source = house()
    source["nodes"]["door_a"] |= fields
    imported = Imported(source)
    door = imported["door_a"]["Door"]
    assert (door.get("hinge", "start"), door.get("swing", "right")) == (hinge, swing)
    assert imported.exported() == source


def test_a_scene_of_our_own_comes_back_from_pascal_in_the_same_place():
    plot = Plot(room("R", box(0, 0, 4, 6)), make("level", "Up"), make("primitive", "Ball"))
    plot.do(
        make("door", "Door", "R Wall 2", at=1),
        make("window", "Window", "R Wall 1"),
        make("slab", "Slab", "Up", polygon=box(0, 0, 4, 6)),
        make("stair", "Stair", start=[1, 1], end=[3, 4]),
        make("roof", "Roof", "R", polygon=box(0, 0, 4, 6), shape="shed"),
        make("roof", "Odd", polygon=[[0, 0], [4, 0], [0, 3]], shape="hip"),
        make("wall", "Loose", start=[9, 0], end=[9, 3], color=1) | {"parent": None},
        change("R", "Transform", x=3, ry=0.5),
        change("Building", "Transform", z=-7, ry=2.5),
    )
    file = export_pascal(plot.view)
    assert [row["name"] for row in file.skipped] == ["Ball", "Odd", "Loose"]
    back = Imported(file.document)
    assert back.reply["warnings"] == [] and back.exported() == file.document
    for name in ("R Wall 1", "R Wall 3", "Door", "Window", "Slab", "Stair", "Roof", "Loose"):
        (twin,) = (e for e in back.scene.ordered() if e.name == name and len(e.trait_names) > 2)
        assert back.solid(twin.guid).bounding_box() == plot.bounds(name), name
        assert back.solid(twin.guid).volume() == approx(plot.solid(name).volume()), name


def test_each_oddity_is_a_warning_and_survives():
    source = document(node("level_a", node("wall_a", start=[0, 0], end=[4, 0], thickness="thin")))
    nodes = source["nodes"]
    nodes["wall_a"]["parentId"] = None
    nodes["level_a"]["children"] += ["wall_gone", node("zone_old", polygon=box(0, 0, 1, 1))[0]]
    nodes["item_lost"] = item("item_lost")[0] | {"parentId": "wall_gone"}
    nodes["item_loop"] = item("item_loop")[0] | {"parentId": "item_loop"}
    nodes |= {"junk": 7, "key": node("duct_a")[0]}
    imported = Imported(source)
    said = "\n".join(imported.reply["warnings"])
    for words in ("parentId is null", "'thin'", "child 'wall_gone'", "is missing", "own ancestors"):
        assert words in said
    assert all(
        words in said for words in ("'junk'", "its key", "older files", "not in the project")
    )
    assert imported.parent("wall_a") == imported.parent("zone_old") == "Level 1"
    assert imported.exported() == source
    imported.do(change("zone_old", "Zone", color=0))
    assert imported.exported()["nodes"]["level_a"]["children"][2]["color"] == "#000000"


def test_no_damage_to_a_file_crashes_or_is_lost():
    junk = [
        None,
        0,
        -1,
        1e300,
        "",
        "x",
        [],
        [0, 0],
        [0, 0, 0],
        {},
        [[]],
        True,
        "wall_a",
        ["site_a"],
    ]
    for seed in range(60):
        dice, source = random.Random(seed), house()
        for made in dice.choices(list(source["nodes"].values()), k=12):
            target = (
                made["asset"] if type(made.get("asset")) is dict and dice.random() < 0.3 else made
            )
            if dice.random() < 0.2:
                target.pop(dice.choice(list(target) or ["src"]), None)
            else:
                target[dice.choice(list(target) or ["src"])] = clone(dice.choice(junk))
        imported = Imported(source)
        assert len(imported.scene.entities) == len(source["nodes"]), seed
        assert imported.exported() == source, seed
        for entity in imported.scene.ordered():
            imported.shape(entity.guid)


def test_a_broken_model_is_a_box_and_importing_again_keeps_the_first_scene(imported):
    files = imported.project.files
    first = files[imported.reply["scene"]]
    assert Imported(house(), imported.project).reply["files"][1:] == imported.reply["files"][1:]
    files["/plans/items/pane/model.glb"] = b"glTF, but not really"
    again = Imported(house(), imported.project)
    assert "Furnishing" in again["item_pane"] and "can't be used" in str(again.reply["warnings"])
    assert (
        files[imported.reply["scene"]] == first
        and again.reply["scene"] == "/plans/house_3.scene.json"
    )


def test_one_subtree_is_written_with_what_it_stands_in(imported):
    nodes = export_pascal(imported.view, find(imported.scene, "wall_a")).document["nodes"]
    wall = house()["nodes"]["wall_a"]
    assert nodes.keys() == {"site_a", "building_a", "level_0", "wall_a", *wall["children"]}
    assert nodes["wall_a"] == wall and nodes["level_0"]["children"] == ["wall_a"]


def test_a_house_goes_in_and_out_over_http(root, serve):
    write(root / "plans/house.json", b"\xef\xbb\xbf" + encode(house()))
    write(root / "scenes/house.json", house())
    write(root / "plans/items/pane/model.glb", pane_model())
    daemon = serve()
    for path in ("plans/house.json", "scenes/house.json"):
        assert "import-asset" in daemon.act("load-scene", path=path).refused("wrong_kind")["error"]
    made = daemon.post("import-asset", path="plans/house.json").ok()
    assert made["scene"] == "/plans/house.scene.json" and len(made["notDrawn"]) == 1
    daemon.act("load-scene", path=made["scene"]).ok()
    assert daemon.get("validate-scene")["warnings"] == []
    daemon.mutate(change("door_a", "Door", at=1.5)).ok()
    assert daemon.post("export-scene", to="scenes/out.pascal.json").ok()["skipped"] == []
    expected = house()
    expected["nodes"]["door_a"]["position"][0] = 1.5
    assert daemon.stored("scenes/out.pascal.json") == expected
    assert "out.pascal" not in str(daemon.get("scenes"))
    write(root / "graph.json", {"nodes": {"a": {"id": "a", "type": "add"}}})
    daemon.post("import-asset", path="graph.json").refused("wrong_kind")
    assert not (root / "graph.scene.json").exists()
    daemon.post("import-asset", path="oak.mat.json").refused("wrong_kind")


def test_an_imported_house_is_spelled_as_the_project_s_engine_reads_it(imported):
    source, project = house(), imported.project
    source["nodes"]["item_pane"] |= {"name": "Skylight", "visible": False}
    project.put("/plans/house.json", source)
    plan = project.plan()
    plan.scene_version = 9
    scene = plan.json(import_pascal("/plans/house.json", plan)["scene"])
    (pane,) = (entity for entity in scene["entities"] if entity["name"] == "Skylight")
    assert (scene["version"], pane["traits"]["PrefabInstance"]["rootInstanceId"]) == (9, pane["id"])
    assert pane["overrides"]["1"]["EntityAttributes"] == {"name": "Skylight", "isActive": False}


def test_a_box_on_a_modelled_item_keeps_its_parent_in_the_old_engine(imported):
    vase = item("item_vase", position=[1, 1, 0])
    table = item("item_table", vase, src="/items/pane/model.glb", position=[4, 0, 4])
    given = document(node("site_a", node("building_a", node("level_0", table, level=0))))
    made = Imported(given, imported.project)
    assert list(engine_faults(made.view)) == []
    below = [entity.name for entity in made.scene.subtree(find(made.scene, "item_table"))]
    assert sorted(below) == ["Item 1", "Item 2", "Model"]
    exported = export_pascal(made.view)
    assert exported.document["nodes"] == given["nodes"] and not exported.skipped
