"""Watchers are sent the shapes that an edit altered, and no others."""

import random

from editor_backend.errors import Refusal
from editor_backend.jsontext.values import decode, encode
from editor_backend.scene.building.index import index_of
from editor_backend.scene.library import Library, Prefab
from editor_backend.scene.reading.rows import changed_rows, watch_rows
from editor_backend.scene.view import View
from tests.building.support import Plot, box, change, make, remove, room, wall


def all_rows(plot):
    """From a copy, which has an index of its own."""
    view = View(plot.scene.copy(), plot.library)
    rows = (row for e in view.scene.ordered() for row in watch_rows(view, e, resolved=True))
    return {row["key"]: decode(encode(row)) for row in rows}


def sent(plot):
    return changed_rows(plot.view, plot.inverse, resolved=True)


def test_a_moved_wall_resends_itself_its_openings_and_the_walls_that_it_meets():
    plot = Plot(*(room(f"R{x}", box(x, 0, x + 4, 3)) for x in (0, 4, 8)))
    plot.do(make("door", "D", "R0 Wall 4"), make("slab", "S", polygon=box(0, 0, 12, 3)))
    plot.do(change("R0 Wall 4", "Transform", x=-1))
    assert [row["name"] for row in sent(plot)["upsert"]] == [
        "R0",
        "R0 Wall 1",
        "R0 Wall 3",
        "R0 Wall 4",
        "S",
    ]
    plot.do(change("R0 Wall 4", "Wall", end=[0, -1]))
    assert [row["name"] for row in sent(plot)["upsert"]] == ["R0 Wall 1", "R0 Wall 4", "D"]
    plot.do(change("Building", "Transform", x=5), change("R4", "Zone", color=1))
    assert [row["name"] for row in sent(plot)["upsert"]] == ["Building", "R4"]


def random_op(dice, plot, name):
    def any_of(*traits):
        found = [e for e in plot.scene.ordered() if not traits or {*traits} & {*e.trait_names}]
        return dice.choice(found).guid if found else "level"

    def point():
        return dice.choices(range(5), k=2)

    x, z = point()
    polygon, home = box(x, z, x + 2, z + 2), any_of("Level", "Zone")
    return dice.choice(
        [
            room(name, polygon, shareWalls=dice.random() < 0.5) | {"parent": any_of("Level")},
            make("wall", name, home, start=point(), end=point()),
            make(dice.choice(["door", "window"]), name, any_of("Wall")),
            make(dice.choice(["slab", "roof"]), name, home, polygon=polygon),
            make("stair", name, home, start=point(), end=point()),
            make("level", name),
            change(any_of("Wall"), "Wall", end=point(), height=dice.choice([1, 3])),
            change(any_of("Zone"), "Zone", polygon=polygon),
            change(any_of("Level"), "Level", height=dice.choice([2, 3])),
            change(
                any_of(), "Transform", **{dice.choice(["x", "y", "sx", "rx"]): dice.randint(0, 2)}
            ),
            {"op": "reparentEntity", "entity": any_of(), "parent": any_of(), "keepWorld": False},
            {"op": "removeTrait", "entity": any_of(), "trait": dice.choice(["Wall", "Level"])},
            {"op": "duplicateEntity", "entity": any_of("Wall", "Door", "Zone")},
            remove(any_of("Wall", "Zone", "Door", "Stair")),
        ]
    )


def test_the_changes_add_up_to_a_fresh_snapshot():
    for seed in range(12):
        dice, plot = random.Random(seed), Plot(room("R", box(0, 0, 4, 4)), make("level", "Up"))
        rows = all_rows(plot)
        for step in range(25):
            try:
                plot.do(random_op(dice, plot, f"N{step}"))
            except Refusal:
                continue
            for undo in (False, True)[: 1 + (dice.random() < 0.2)]:
                if undo:
                    plot.inverse = plot.scene.apply(plot.inverse)
                change = decode(encode(sent(plot)))
                rows = {key: row for key, row in rows.items() if key not in change["remove"]}
                rows |= {row["key"]: row for row in change["upsert"]}
                assert rows == all_rows(plot), (seed, step)


def test_an_edit_of_a_layer_leaves_the_scene_beneath():
    plot = Plot(wall("A", [0, 0], [4, 0]))
    beneath, plot.scene = plot.scene, plot.scene.layered()
    plot.do(wall("B", [4, 0], [4, 3]))
    assert plot.solid("A").bounding_box()[3] == 4.05
    plot.scene = beneath
    assert plot.solid("A").bounding_box()[3] == 4


def test_the_members_of_a_prefab_meet_and_are_as_high_as_the_level():
    def row(local_id, parent, **traits):
        return {"localId": local_id, "traits": traits | {"EntityAttributes": {"parentId": parent}}}

    walls = [row(n, 1, Wall={"start": [0, 0], "end": end}) for n, end in ((2, [4, 0]), (3, [0, 4]))]
    hut = Prefab("/hut", {"id": "hut", "entities": [row(1, 0), *walls, row(4, 2, Door={})]})
    plot = Plot(library=Library({"hut": hut}))
    plot.do({"op": "instantiatePrefab", "prefab": "hut", "parent": "Level"})
    plot.do(change("Level", "Level", height=4))
    shapes = {row["key"][-2:]: row["shape"] for row in sent(plot)["upsert"] if "shape" in row}
    corners = shapes["/2"]["parts"][0]["positions"]
    assert (min(corners[0::3]), max(corners[1::3])) == (-0.05, 4) and 2.1 in corners[1::3]
    assert len(shapes["/4"]["parts"]) == 2


def test_the_rooms_of_an_instance_are_measured_at_its_scale():
    def row(local_id, parent, name, **traits):
        attributes = {"parentId": parent, "name": name}
        return {"localId": local_id, "traits": traits | {"EntityAttributes": attributes}}

    rows = [row(1, 0, "Flat"), row(2, 1, "Hall", Zone={"polygon": box(0, 0, 4, 3)})]
    plot = Plot(library=Library({"flat": Prefab("/flat", {"id": "flat", "entities": rows})}))
    plot.do({"op": "instantiatePrefab", "prefab": "flat", "parent": "Level", "name": "Flat"})
    plot.do(change("Building", "Transform", sx=2), change("Flat", "Transform", sz=3))
    level = plot.measure("Level")
    assert level["area"] == 72 and [zone["member"] for zone in level["zones"]] == ["Hall"]
    assert plot.measure({"instance": "Flat", "member": "Hall"})["perimeter"] == 34


def test_the_stairs_of_a_tower_follow_a_level_that_is_moved_past_others():
    plot = Plot(*(make("level", f"L{n}") for n in range(1, 13)))
    for n in range(1, 13):
        plot.do(make("slab", f"S{n}", f"L{n}", polygon=box(0, 0, 6, 4)))
        plot.do(make("stair", f"T{n}", f"L{n}", start=[1, 1], end=[5, 1]))
    rows = all_rows(plot)
    plot.do(change("L2", "Transform", y=29))
    rows |= {row["key"]: row for row in decode(encode(sent(plot)))["upsert"]}
    assert rows == all_rows(plot)
    assert [plot[name]["Transform"]["y"] for name in ("L3", "L11", "L2", "L12")] == [
        5,
        25,
        27.5,
        30,
    ]
    assert plot.solid("T1").bounding_box()[4] == 5 and plot.solid("T11").bounding_box()[4] == 27.5


def test_a_layer_that_catches_up_finds_what_a_fresh_one_would():
    """It keeps its index unless the scene beneath has changed a building."""
    crate = {"op": "addEntity", "name": "Crate", "parent": "Level", "traits": {}}
    plot = Plot(wall("A", [0, 0], [4, 0]), crate, crate | {"name": "Ball"})
    beneath = plot.scene
    layer = plot.scene = beneath.layered()
    plot.do(make("wall", "B", "Crate", start=[4, 0], end=[4, 3]))
    beneath.reserve(layer.next_key, layer.next_rank)
    edits = [
        (change("Ball", "Transform", x=1), True),
        (change("Crate", "Transform", x=2), True),
        (wall("C", [6, 3], [9, 3]), False),
        (change("A", "Wall", end=[6, 0]), False),
        (remove("C"), False),
    ]
    for op, keeps_index in edits:
        index, plot.scene = index_of(View(layer, plot.library)), beneath
        plot.do(op)
        layer = plot.scene = layer.caught_up(plot.inverse.entities)
        fresh = Plot(entities=layer.document()["entities"])
        assert [plot.solid(name).bounding_box() for name in "AB"] == [
            fresh.bounds(name) for name in "AB"
        ]
        assert (index_of(plot.view) is index) == keeps_index
