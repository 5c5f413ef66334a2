"""The stage under the page: keeping up with edits, reviews, hiding and rays."""

import random

import pytest

from editor_backend.geometry.primitives import PRIMITIVES
from tests.building.support import box, make
from tests.exchange.test_import import draco_model, meshopt_model
from tests.geometry.support import Maker, Project, boxes_model, instance, shape
from tests.page.probe import image_at
from tests.support import add, cube, entity, eventually, remove, set_trait, write

BLUE = {"mesh": "cube", "color": 0x0000FF}


def blue(name, parent=None, **transform):
    return entity(name, parent, Transform=transform, Renderable3DPrimitive=BLUE)


def hue(rgb):
    """Which channels stand out, as in "r" or "rg". Grey is ""."""
    return "".join(name for name, value in zip("rgb", rgb, strict=True) if value > min(rgb) + 35)


def crowd():
    """Enough to make a scene a large one, whose image is kept and patched."""
    specks = {"z": -9, "sx": 0.05, "sy": 0.05, "sz": 0.05}
    return [cube(f"C{n}", x=n % 60 / 8 - 3.7, y=n // 60 / 10 - 1.7, **specks) for n in range(2100)]


@pytest.mark.parametrize("is_large", [False, True])
def test_what_is_kept_up_equals_what_is_drawn_anew(probe_of, is_large):
    probe = probe_of(cube("N0"), *(crowd() if is_large else ()))
    chance, names = random.Random(3), ["N0"]
    kinds = [
        {"Renderable3DPrimitive": {"mesh": "sphere", "color": 0xFF8800}},
        {"Renderable3DPrimitive": BLUE},
        {"Renderable3D": {"mesh": "no-such-mesh"}},
        {"Renderable2D": {"color": 0x00FFFF}},
        {"Light": {"lightType": "ambient", "color": 0x400000}},
        {},
    ]

    def edit():
        name, other = chance.choice(names), chance.choice(names)
        pose = {axis: chance.uniform(-1.5, 1.5) for axis in "xyz"} | {"sx": chance.choice([1, -1])}
        names.append(new := f"N{len(names)}")
        ops = [
            add(new, chance.choice([None, other]), Transform=pose, **chance.choice(kinds)),
            add(new, Transform=pose, **chance.choice(kinds)),
            set_trait(name, **pose),
            set_trait(name, "EntityAttributes", parentId=f"g-{other.lower()}"),
            set_trait(name, "EntityAttributes", isActive=chance.random() < 0.6),
            remove(name),
        ]
        op = chance.choice(ops)
        if not probe.daemon.mutate(op)["ok"] or op["op"] != "addEntity":
            names.pop()
        if chance.random() < 0.1:
            probe.daemon.act("undo")

    for _ in range(8):
        for _ in range(10):
            edit()
            if chance.random() < 0.5:
                probe.run("picture()" if is_large else "stage.update()")
        kept, fresh = probe.run("keptAndFresh()")
        assert kept == fresh
    assert len(kept["tree"]) > 10


def test_an_edit_draws_only_what_it_changes(probe_of):
    crowd = [cube(f"N{n}", "Crowd", x=n) for n in range(300)]
    probe = probe_of(entity("Crowd"), *crowd, cube("Table"), cube("Vase", "Table"))
    assert probe.run("stage.update()") > 300
    for op, most in (
        (set_trait("N7", y=2), 1),
        (set_trait("Table", x=2), 2),
        (set_trait("Crowd", "EntityAttributes", name="People"), 1),
        (add("New", "People", Renderable3DPrimitive=BLUE), 2),
        (remove("N8"), 2),
    ):
        probe.daemon.mutate(op).ok()
        assert 1 <= probe.run("stage.update()") <= most, op
    assert probe.run("stage.update()") == 0


def test_in_a_large_scene_an_edit_takes_only_the_triangles_near_it(probe_of):
    probe = probe_of(*crowd())
    whole, still = probe.run("[triangles(), triangles()]")
    probe.daemon.mutate(set_trait("C900", y=1.9)).ok()
    assert still < probe.run("triangles()") < still + whole / 50


def test_an_edit_of_a_prefab_draws_only_that_member_of_each_instance(probe_of):
    lamps = [instance(f"Lamp {n}", "p-lamp", x=n) for n in range(50)]
    probe = probe_of(*lamps, *(cube(f"N{n}") for n in range(50)))
    probe.daemon.act("open-document", path="lamp.prefab.json").ok()
    probe.run("stage.update()")
    probe.daemon.mutate(set_trait("Bulb", y=1), scenePath="lamp.prefab.json").ok()
    assert eventually(lambda: probe.run("stage.update()")) == 50
    assert probe.run("corners(stage.boundsOfKeys(['g-lamp 7']))")[4] == 1.5


def test_the_page_draws_what_the_daemon_measures(root, probe_of):
    project, chance, m = Project(), random.Random(5), Maker()
    leg = m.node(m.boxes(), m.boxes(((2, 0, 0), (1, 3, 1))), name="Leg.1", scale=[-1, 2, 1])
    nested = m.glb(m.node(m.boxes(), name="Top", children=[leg], rotation=[0, 0.6, 0, 0.8]))
    models = {"Nested": nested, "Draco": draco_model(), "Meshopt": meshopt_model()}
    prefabs = {name: project.prefab(f"/{name}.glb", content) for name, content in models.items()}
    for path, content in project.files.items():
        write(root / path[1:], content)

    def pose():
        turn = {field: chance.uniform(-3, 3) for field in ("x", "y", "z", "rx", "ry", "rz")}
        return turn | {field: chance.choice([-0.7, 0.4, 1]) for field in ("sx", "sy", "sz")}

    probe = probe_of(
        *(shape(name, name, size=0.9, **pose()) for name in PRIMITIVES),
        *(instance(name, guid, **pose()) for name, guid in prefabs.items()),
        entity("Skewing", Transform=pose()),
        shape("Skewed", "cone", "Skewing", **pose()),
        entity("House", Transform=pose(), Level={}),
    )
    plan = {"parent": "House", "polygon": box(0, 0, 4, 3)}
    built = [make(kind, kind, **plan) for kind in ("room", "slab", "roof")]
    probe.daemon.mutate(*built, make("window", "Window", "room Wall 1")).ok()

    rows = probe.daemon.rows(bounds=1).values()
    measured = {row["name"]: row["bounds"] for row in rows if not row["parentId"]}
    drawn = probe.run("vertexBoxes()")
    assert drawn.keys() == measured.keys()
    for name, ends in measured.items():
        # The page's curves have facets.
        assert drawn[name] == pytest.approx(ends["min"] + ends["max"], abs=0.005), name


def test_a_proposal_shows_its_hole_in_a_wall_and_its_edit_of_a_prefab(probe_of):
    probe = probe_of(entity("Level", Level={}), instance("Lamp", "p-lamp", x=3, y=-2))
    daemon, lamp = probe.daemon, {"scenePath": "lamp.prefab.json", "proposal": "P"}
    daemon.mutate(make("wall", "Wall", "Level", start=[-3, 0], end=[1, 0])).ok()
    daemon.act("propose", name="P").ok()
    daemon.mutate(make("door", "Door", "Wall"), proposal="P").ok()
    daemon.mutate(set_trait("Bulb", y=3), **lamp).ok()
    rows = daemon.get("diff", proposal="P", rows=1).ok()["rows"]

    def met(side):
        probe.run("stage.review(it)", {"rows": rows, "side": side})
        looks = probe.run("[...stage.content.marked].map(({node: {row}}) => [row.name, row.look])")
        return probe.run("hit(-1, 1)?.node.row.name"), sorted(looks)

    assert met("before") == ("Wall", [["Bulb", "changed"]])
    assert met("after") == (None, [["Bulb", "changed"], ["Bulb", "left"], ["Door", "added"]])


def test_a_thumbnail_shows_the_asset_as_it_now_is(root, probe_of):
    project = Project()
    project.prefab("/box.glb", boxes_model())
    for path, content in project.files.items():
        write(root / path[1:], content)
    probe = probe_of()
    material = {"path": "/oak.mat.json", "type": "material", "guid": "a-oak"}
    prefab = {"path": "/box.prefab.json", "type": "prefab", "guid": None}

    def middle(asset):
        return image_at(probe.run("thumbnail(world, it)", asset)).getpixel((64, 64))

    assert min(middle(prefab)) > 100
    for color, expected in ((0x0000FF, "b"), (0x00FF00, "g")):
        probe.daemon.act("asset-patch", path="oak.mat.json", patch={"color": color}).ok()
        eventually(lambda expected=expected: hue(middle(material)) == expected)


def test_of_too_many_lamps_the_nearest_win_and_the_rest_are_named(probe_of):
    spot = {"lightType": "spot", "castShadow": True}
    probe = probe_of(*(entity(f"{n}", Transform={"x": n}, Light=spot) for n in range(18)))
    probe.run("[stage.update(), stage.light({shadows: true, around: {x: 17, y: 0, z: 0}})]")
    said = probe.run("stage.problems().map(({node, reason}) => [+node.row.name, reason])")
    assert sorted(n for n, reason in said if "Dark" in reason) == [0, 1]
    assert sorted(n for n, reason in said if "No shadow" in reason) == [*range(2, 13)]


def test_a_review_marks_each_kind_of_change_on_either_side(probe_of):
    moved = [entity("Cart", Transform={"x": -1}), blue("Load", "Cart")]
    probe = probe_of(blue("Old", x=-3), *moved, blue("Still", y=1.4))
    untouched = probe.picture()
    row = probe.run("Object.fromEntries(world.mirror.entities)")
    new = row["g-old"] | {"key": "g-new", "id": 99}
    new["traits"] = new["traits"] | {"Transform": {"x": 3}}
    cart = row["g-cart"] | {"traits": {"Transform": {"x": 1}}}
    rows = {"before": [row["g-old"], row["g-cart"]], "after": [cart, new]}

    def seen(side):
        probe.run("stage.review(it)", {"rows": rows, "side": side})
        return [hue(probe.color_at(x, 0.25)) for x in (-3, -1, 1, 3)]

    assert seen("before") == ["r", "b", "", ""]
    assert seen("after") == ["r", "rg", "b", "g"]
    assert probe.run("corners(stage.boundsOfKeys(['g-cart']))") == [-1.5, -0.5, -0.5, 1.5, 0.5, 0.5]
    assert probe.run("corners(stage.boundsOfKeys([]))")[::3] == [-3.5, 3.5]
    assert probe.run("[hit(-3, 0), hit(1, 0).node.row.name]") == [None, "Load"]

    probe.daemon.mutate(set_trait("Still", x=3)).ok()
    assert hue(probe.color_at(3, 1.4)) == "b"
    probe.daemon.act("undo").ok()
    probe.run("stage.review(null)")
    assert probe.picture() == untouched


def test_a_review_shows_either_side_of_a_material(probe_of):
    probe = probe_of(entity("Box", Renderable3DPrimitive={"material": "a-oak"}))
    change = {"pointer": "/color", "before": 0xFF0000, "after": 0x00FF00}
    assets = [{"path": "/oak.mat.json", "changes": [change]}]
    for side, expected in (("before", "r"), ("after", "g")):
        changes = {"rows": {"before": [], "after": []}, "assets": assets, "side": side}
        probe.run("stage.review(it)", changes)
        assert hue(probe.color_at(0)) == expected


def test_hidden_and_far_off_entities_stay_out_of_the_way(probe_of):
    upstairs = [entity("Upstairs"), blue("Front", "Upstairs", z=2)]
    probe = probe_of(*upstairs, cube("Back", sx=-1), cube("Stray", x=100_000))
    assert hue(probe.color_at(0)) == "b"
    assert probe.run("corners(stage.boundsOf([]))") == [-0.5, -0.5, -0.5, 0.5, 0.5, 2.5]
    probe.run("stage.hide(['g-upstairs'])")
    assert hue(probe.color_at(0)) == ""
    met = probe.run("[hit(0.1, 0.2)].flatMap((h) => [h.node.row.name, ...h.point, ...h.normal])")
    assert met == pytest.approx(["Back", 0.1, 0.2, 0.5, 0, 0, 1])
    probe.run("stage.hide([])")
    assert probe.run("hit(0, 0).node.row.name") == "Front"
