"""Curved walls, fences, stairs that turn and roofs with wings, into Pascal and out of it."""

import math

import pytest
from pytest import approx

from editor_backend.exchange.pascal.exporting import export_pascal
from tests.building.support import Plot, box, change, make, wall
from tests.exchange.pascal.support import Imported, document, item, node
from tests.geometry.support import Maker, Project

ELL = [[0, 0], [6, 0], [6, 3], [3, 3], [3, 6], [0, 6]]
LINE = {"start": [1, 1], "end": [3, 3.5]}


def level(*nodes):
    return document(node("site_a", node("building_a", node("level_a", *nodes, height=3))))


def there_and_back(plot):
    file = export_pascal(plot.view)
    back = Imported(file.document)
    assert back.reply["warnings"] == back.reply["notDrawn"] == file.skipped == []
    assert back.exported() == file.document
    return back


def solid_named(plot, name, role):
    twins = (e.guid for e in plot.scene.ordered() if e.name == name and len(e.trait_names) > 2)
    return plot.solid(*twins, role=role)


def test_curves_fences_and_winding_stairs_are_drawn_as_pascal_has_them():
    source = level(
        node(
            "wall_a", node("door_a", position=[2, 1.05, 0]), start=[0, 0], end=[4, 0], curveOffset=1
        ),
        node("fence_a", start=[0, 5], end=[4, 5], curveOffset=-2, style="rail", height=1),
        node("fence_b", start=[0, 9], end=[4, 9], path=[[0, 9], [2, 11], [4, 9]]),
        node("stair_a", stairType="curved", position=[10, 0, 0], railingMode="left"),
        node("stair_b", node("sseg_a", kind="stair-segment"), stairType="spiral", sweepAngle=-7),
    )
    imported = Imported(source)
    assert imported.reply["warnings"] == imported.reply["notDrawn"] == []
    assert imported.box("wall_a")[2] == approx(-1.06) and imported.fills((2, 1, -1), "door_a")
    assert imported.box("fence_a")[4:] == approx((1, 7), abs=0.05)
    # The middle of the first span, by its handles of (2/3, 2/3) and (0.943, 0).
    assert [0.896447, 10.25] in imported["fence_b"]["Fence"]["path"]
    assert imported.fills((11, 0.1, -0.9), "stair_a") and not imported.fills(
        (11, 1, -0.9), "stair_a"
    )
    assert imported.fills((11, 2.9, 0.9), "stair_a")
    assert imported.solid("stair_a", role="railing").bounding_box()[3] < 11  # on the inside
    assert imported["stair_b"]["Stair"]["turn"] == "left"
    assert imported.exported() == source

    imported.do(change("wall_a", "Wall", curve=0.5), change("stair_a", "Stair", width=1.2))
    imported.do(change("fence_b", "Fence", path=[[0, 9], [2, 12], [4, 9]]))
    nodes = imported.exported()["nodes"]
    assert (nodes["wall_a"]["curveOffset"], nodes["fence_b"]["tangents"]) == (0.5, [[0, 0]] * 3)
    assert (nodes["stair_a"]["width"], nodes["stair_a"]["innerRadius"]) == approx((1.2, 0.8))


@pytest.mark.parametrize("shape", ["l", "u", "curved", "spiral"])
@pytest.mark.parametrize(("turn", "mirror"), [("left", 1), ("right", 1), ("left", -1)])
def test_a_stair_comes_back_with_its_treads_where_they_were(shape, turn, mirror):
    plot = Plot(make("level", "Up"), make("slab", "Floor", "Up", polygon=box(-9, -9, 9, 9)))
    plot.do(make("stair", "Stair", shape=shape, turn=turn, railing="left", **LINE))
    plot.do(change("Stair", "Transform", sx=mirror, ry=0.3))
    back = there_and_back(plot)
    ours, theirs = plot.solid("Stair", role="stair"), solid_named(back, "Stair", None)
    walk = plot.shape("Stair").walking_line[1:-1]
    world = plot.view.world(next(e for e in plot.scene.ordered() if e.name == "Stair"))
    for u, v in walk:
        x, z = world[0] * u + world[2] * v, world[8] * u + world[10] * v
        tops = [s.ray_cast((x, 9, z), (x, -1, z))[0].position[1] for s in (ours, theirs)]
        assert tops[0] == approx(tops[1], abs=1e-6)
    rails = plot.solid("Stair", role="railing"), solid_named(back, "Stair", "railing")
    assert (rails[0] ^ rails[1]).volume() > 0.5 * rails[1].volume()
    assert solid_named(back, "Floor", None).volume() == approx(plot.solid("Floor").volume())


def test_curved_walls_their_openings_fences_and_a_hip_roof_over_an_l_come_back():
    plot = Plot(wall("Bay", **LINE, curve=-1), make("roof", "Roof", polygon=ELL, shape="hip"))
    plot.do(
        make("window", "Window", "Bay", at=1, width=0.8),
        make("railing", "Rail", start=[9, 0], end=[9, 3], curve=0.5),
        make("fence", "Fence", style="boards", color="#804020", **LINE),
        change("Fence", "Fence", path=[[0, 9], [4, 9], [4, 12]]),
    )
    back = there_and_back(plot)
    for name in ("Bay", "Window", "Rail", "Fence"):
        ours, theirs = plot.solid(name), solid_named(back, name, None)
        assert (ours ^ theirs).volume() == approx(ours.volume(), rel=1e-4), name
    ours, theirs = plot.solid("Roof"), solid_named(back, "Roof", None)
    for x, z in ((1, 1), (2.5, 2.6), (5, 1.2), (1.4, 5.9), (2, 4)):
        tops = [s.ray_cast((x, 9, z), (x, -1, z))[0].position[1] for s in (ours, theirs)]
        assert tops[0] == approx(tops[1], abs=1e-6)
    (window,) = (n for n in back.exported()["nodes"].values() if n["type"] == "window")
    assert window["position"][2] > 0 > window["rotation"][1] > -math.pi / 2


def test_parts_of_no_size_survive():
    source = level(
        node("stair_a", stairType="curved", sweepAngle=0, stepCount=0, width=-1),
        node("fence_a", start=[0, 0], end=[0, 0], path=[[0, 0], [0, 0]], tangents="none"),
        node("roof_a", node("rseg_a", kind="roof-segment", width=0, depth=0)),
    )
    assert Imported(source).exported() == source


def test_what_pascal_cannot_hold_is_named():
    plot = Plot(wall("W", **LINE), make("roof", "Roof", polygon=ELL))
    plot.do(change("W", "Wall", leftColor=5))
    assert [row["reason"] for row in export_pascal(plot.view).skipped] == [
        "It is written without its leftColor.",
        "It is written without its hips at its outer corners.",
    ]


def test_other_traits_of_a_part_and_parts_that_cannot_be_built_are_named():
    plot = Plot(*(wall(name, [0, z], [4, z]) for z, name in enumerate(("Lit", "Bare", "Tilted"))))
    plot.do(make("door", "Door", "Tilted", at=2), change("Lit", "Light", intensity=2))
    plot.hold("Bare", "Wall", start=[1, 1], end=[1, 1])
    plot.hold("Tilted", "Transform", rx=0.5)
    file = export_pascal(plot.view)
    assert {row["name"]: row["reason"] for row in file.skipped} == {
        "Lit": "It is written without its Light trait.",
        "Bare": "It can't be built as it is.",
        "Tilted": "It is tilted or flattened, which Pascal can't hold.",
        "Door": "It is tilted or flattened, which Pascal can't hold.",
    }
    assert "door" not in [each["type"] for each in file.document["nodes"].values()]


def test_what_an_item_s_model_loses_is_named():
    project, m = Project(), Maker()
    project.files["/plans/lamp.glb"] = m.glb(m.node(m.boxes()), m.node(camera=0))
    source = level(item("item_a", src="/lamp.glb"), item("item_b", src="/lamp.glb"))
    assert Imported(source, project).reply["warnings"] == [
        "/plans/lamp.glb: These parts of the model are left out: cameras."
    ]
