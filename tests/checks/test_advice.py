"""Each kind of advice: when it is given, and when it isn't."""

import pytest

from editor_backend.checks.advice import find_advice, with_boxes
from editor_backend.checks.inspection import Inspection
from editor_backend.checks.problem import Problem
from editor_backend.geometry import limits
from editor_backend.geometry.shapes import Shapes
from editor_backend.scene.library import Library, Prefab
from editor_backend.scene.refs import locate
from tests.building.support import Plot, box, change, make, remove, room, wall
from tests.geometry.support import Project, instance
from tests.plans.support import furniture, spaces_of
from tests.support import cube, entity, lamp_prefab

HALL, DEN = room("Hall", box(0, 0, 4, 3)), room("Den", box(4, 0, 7, 3))
FRONT, INNER = make("door", "Front", "Hall Wall 1", at=1), make("door", "Inner", "Hall Wall 2")


def advice(plot, *kinds):
    problems, is_whole = find_advice(Inspection(spaces_of(plot)))
    assert is_whole
    rows = [(p.kind, p.target.name, *([p.other.name] if p.other else [])) for p in problems]
    return sorted(row for row in rows if not kinds or row[0] in kinds)


def two_storeys(*ops):
    return Plot(
        room("Hall", box(0, 0, 6, 3)),
        FRONT,
        make("level", "Upper"),
        make("slab", "Floor", "Upper", polygon=box(0, 0, 6, 3)),
        make("room", "Loft", "Upper", polygon=box(0, 0, 6, 3)),
        *ops,
    )


def test_a_room_needs_a_door_and_a_way_to_it():
    plot = Plot(HALL, DEN, make("window", "Pane", "Hall Wall 3", sill=0, height=2.1))
    assert advice(plot) == [("no_door", "Den"), ("no_door", "Hall")]
    plot.do(INNER)
    assert advice(plot) == [("unreachable", "Den"), ("unreachable", "Hall")]
    plot.do(FRONT)
    assert advice(plot) == []
    plot.do(remove("Inner"))
    assert advice(plot) == [("no_door", "Den")]


@pytest.mark.parametrize(
    ("fields", "is_left"),
    [
        ({"end": [2, 0]}, True),
        ({"start": [3.5, 0]}, True),
        ({"height": 1}, True),
        ({"end": [3.2, 0], "height": 2}, False),
    ],
)
def test_a_mount_floats_once_its_wall_ends_before_it(fields, is_left):
    line = {"start": [0, 0], "end": [4, 0]}
    plot = Plot(make("wall", "Side", **line), make("wallmount", "Hook", "Side", at=3))
    assert advice(plot) == []
    plot.do(change("Side", "Wall", **fields))
    assert advice(plot) == ([("floating", "Hook", "Side")] if is_left else [])


def test_an_open_plan_and_a_patio_need_no_door_of_their_own():
    zones = (
        make("zone", "Nook", polygon=box(2, 1, 4, 3)),
        make("zone", "Patio", polygon=box(0, 3, 4, 6)),
    )
    assert advice(Plot(HALL, FRONT, *zones)) == []


def test_a_storey_needs_a_stair_that_gets_there():
    plot = two_storeys()
    assert advice(plot) == [("no_door", "Loft"), ("unreachable", "Upper")]
    plot.do(make("stair", "Stair", start=[1, 2.4], end=[5, 2.4]))
    assert advice(plot) == []
    plot.do(change("Stair", "Stair", height=1.2))
    assert ("unreachable", "Upper") in advice(plot)


def test_a_thing_of_a_base_scene_blocks_a_door_even_if_it_has_the_doors_key():
    (own,) = spaces_of(Plot(HALL, FRONT))
    key = locate(own.shapes.view, "Front").key
    rows = [*(entity(f"E{n}") for n in range(1, key)), cube("Crate", x=1, y=0.5, z=0.6)]
    problems, _ = find_advice(Inspection([own, *Project().indexed(*rows)]))
    assert [p.other.name for p in problems if p.kind == "door_blocked"] == ["Crate"]


def test_only_what_is_in_its_swing_blocks_a_door():
    rug = furniture("Rug", 1, 0.6, size=(1.5, 0.02, 1))
    plot = Plot(HALL, FRONT, rug, furniture("Wardrobe", 1, 0.6, size=(1, 2.4, 0.6)))
    assert advice(plot) == [("door_blocked", "Front", "Wardrobe")]
    plot.do(change("Front", "Door", swing="left"))
    assert advice(plot) == []
    # Inside the swing's box, but past its arc.
    plot.do(change("Front", "Door", swing="right"), remove("Wardrobe"))
    plot.do(furniture("Vase", 1.35, 0.8, size=(0.1, 0.5, 0.1)))
    assert advice(plot) == []


def test_headroom_in_a_room_through_a_door_and_on_a_stair():
    plot = two_storeys(make("stair", "Stair", start=[1, 2.4], end=[5, 2.4]))
    plot.do(furniture("Beam", 2.5, 2.4, y=2.1, size=(0.3, 0.15, 0.8)))
    plot.do(change("Front", "Door", height=1.8), change("Upper", "Level", height=1.9))
    assert advice(plot) == [
        ("floating", "Beam", "Stair"),
        ("headroom", "Front"),
        ("headroom", "Loft"),
        ("headroom", "Stair", "Beam"),
    ]
    plot.do(make("roof", "Roof", "Upper", polygon=box(0, 0, 6, 3), shape="gable"))
    assert ("headroom", "Loft") not in advice(plot)


@pytest.mark.parametrize(("length", "steps", "steep"), [(3.5, 14, 0), (2, 14, 1), (4, 9, 1)])
def test_a_stair_is_steep_by_its_pitch_or_its_steps(length, steps, steep):
    plot = Plot(make("stair", "Stair", start=[0, 0], end=[length, 0]))
    plot.do(change("Stair", "Stair", steps=steps))
    assert advice(plot) == [("steep_stair", "Stair")] * steep


def test_an_overlap_is_not_a_part_an_inset_or_a_joint():
    plot = Plot(
        wall("North", [0, 0], [4, 0]),
        wall("West", [0, 0], [0, 4]),
        furniture("Counter", 2, 2),
        furniture("Sink", 2, 2, y=0.9, size=(0.4, 0.15, 0.4)),
        furniture("Drawer", 0, 0, size=(0.3, 0.5, 1.1)) | {"parent": "Counter"},
    )
    assert advice(plot) == []
    plot.do(furniture("Crate", 1, 0.3), furniture("Stool", 2.7, 2))
    assert advice(plot) == [("overlap", "Crate", "North"), ("overlap", "Stool", "Counter")]


def test_primitives_that_are_moved_as_one_group_are_one_thing():
    plot = Plot(entities=[entity("Cloud"), cube("Left", "Cloud"), cube("Right", "Cloud", x=0.5)])
    assert advice(plot, "overlap") == [("overlap", "Right", "Left")]
    plot.do(change("Cloud", "Transform", y=9))
    assert advice(plot, "overlap") == []


def test_what_is_too_large_to_measure_is_placed_at_its_origin(monkeypatch):
    library = Library(prefabs={"p-lamp": Prefab("/lamp.prefab.json", lamp_prefab())})
    view = Plot(entities=[instance("Lamp", "p-lamp", x=3)], library=library).view
    monkeypatch.setattr(limits, "MAX_MEMBERS", 1)
    problem = Problem("bad_prefab", "", locate(view, "Lamp"))
    (found,) = with_boxes(Shapes(view, Project().models), [problem])
    assert found.row()["bounds"] == {"min": [3, 0, 0], "max": [3, 0, 0]}
