import math

import numpy as np
import pytest
from pytest import approx

from editor_backend.scene.building.shapes import reshaped
from editor_backend.scene.refs import find
from tests.building.support import Plot, box, change, make, room, wall


@pytest.mark.parametrize("way", [1, -1])
def test_a_curved_wall_takes_openings_along_its_arc(way):
    plot = Plot(wall("W", [-2, 0], [2, 0], curve=2 * way, thickness=0.2))
    plot.do(make("door", "Door", "W"), make("window", "Window", "W", at=math.pi / 2, width=1))
    measured = plot.measure("W")
    assert measured["length"] == approx(math.tau) and plot["Door"]["Door"]["at"] == approx(math.pi)
    assert measured["area"] == approx(math.tau * 2.5 - 0.9 * 2.1 - 1.5)
    assert measured["volume"] == approx(measured["area"] * 0.2, rel=0.005)
    assert plot.fills((0, 2.3, -2 * way), "W") and not plot.fills((0, 1, -2 * way), "W")
    pane = -(2**0.5), 1.5, -(2**0.5) * way
    assert plot.fills(pane, "Window") and not plot.fills(pane, "W")
    assert plot.do(make("window", "Last", "W", at=5.5, width=1)) == []
    assert "leaves the wall" in plot.refused(change("Last", "Window", at=6))


@pytest.mark.parametrize("curve", [0.3, 1, 2, -0.8])
def test_a_curved_wall_closes_a_room_and_its_floor_and_roof_follow(curve):
    plot = Plot(
        room("R", box(0, 0, 4, 3), thickness=0.2), make("slab", "Floor"), make("roof", "Roof")
    )
    assert plot.do(change("R Wall 1", "Wall", curve=curve)) == []
    followers = {find(plot.scene, name).key for name in ("R", "Floor", "Roof", "R Wall 2")}
    assert followers <= reshaped(plot.view, plot.inverse)
    radius = (4 / abs(curve) + abs(curve)) / 2
    angle = 4 * math.atan(curve / 2)
    area = 12 + radius**2 * (angle - math.sin(angle)) / 2
    assert plot.measure("R")["area"] == approx(area, abs=0.01) == plot.measure("Floor")["area"]
    walls = [f"R Wall {n}" for n in (1, 2, 3, 4)]
    assert sum(plot.solid(w).volume() for w in walls) == approx(
        plot.solid(*walls).volume(), rel=1e-3
    )
    house = plot.solid("Roof", "Floor", *walls)
    outward = np.random.default_rng(1).normal(size=(200, 3)) * 1000
    assert all(house.ray_cast((2, 2, 2), tuple(far)) for far in outward)


def test_a_partition_stops_at_the_face_of_a_curved_wall_and_blocks_a_door_there():
    plot = Plot(wall("W", [-2, 0], [2, 0], curve=2, thickness=0.2), wall("T", [0, 1], [0, -2]))
    assert plot.solid("T").bounding_box()[2] == approx(-1.9)
    plot.do(make("door", "Door", "W", at=1))
    plot.hold("Door", "Door", at=math.pi)
    assert any("runs into the door" in fault for fault in plot.faults())


def test_two_half_circles_make_a_round_tower():
    plot = Plot(wall("A", [-2, 0], [2, 0], curve=2), wall("B", [2, 0], [-2, 0], curve=2))
    assert plot.solid("A", "B").volume() == approx(4 * math.pi * 0.25, rel=0.005)
    assert plot.faults() == []


@pytest.mark.parametrize("curve", [0, 1])
def test_each_side_of_a_wall_has_its_own_finish(curve):
    plot = Plot(wall("W", [0, 0], [4, 0], curve=curve, color=3), wall("Next", [4, 0], [4, 3]))
    plot.do(make("door", "Door", "W"))
    whole = plot.solid("W").volume()
    assert len(plot.shape("W").parts) == 1
    plot.do(change("W", "Wall", leftColor="#ff0000"))
    left, right = plot.shape("W").parts
    assert (left.finish.color, right.finish.color) == (0xFF0000, 3)
    assert left.mesh.positions[:, 2].min() == approx(-curve - 0.05)
    assert right.mesh.positions[:, 2].min() == approx(-curve)
    assert plot.solid("W").volume() == approx(whole, rel=1e-4)


@pytest.mark.parametrize("curve", [0, 1])
def test_swapping_the_ends_of_a_wall_changes_nothing_that_is_seen(curve):
    plot = Plot(wall("W", [0, 0], [4, 0], curve=curve), change("W", "Wall", leftColor=7))
    sizes = {"width": 0.4, "height": 0.4, "depth": 0.2}
    plot.do(make("door", "Door", "W", at=1), make("wallmount", "Box", "W", at=3, **sizes))
    before = {name: plot.bounds(name) for name in ("W", "Door", "Box")}
    leaf = np.ravel(plot.shape("Door").symbol[0])
    plot.do(change("W", "Wall", start=[4, 0], end=[0, 0]))
    assert {name: plot.solid(name).bounding_box() for name in before} == before
    assert np.ravel(plot.shape("Door").symbol[0]) == approx(leaf)
    assert (plot["W"]["Wall"]["rightColor"], "leftColor" in plot["W"]["Wall"]) == (7, False)


def test_what_hangs_on_a_wall_bends_with_it():
    plot = Plot(wall("W", [-2, 0], [2, 0]))
    plot.do(make("wallmount", "Hook", "W"), change("W", "Wall", curve=1))
    assert plot["Hook"]["Transform"]["z"] == approx(-0.95)


def test_specs_for_furnishings_mounts_ceilings_and_hinges():
    plot = Plot(wall("W", [0, 0], [0, 4], thickness=0.2))
    sizes = {"width": 1, "height": 0.7, "depth": 0.3}
    plot.do(
        make("furnishing", "Box", **sizes),
        make("wallmount", "Cupboard", "W", at=1, side="left", **sizes),
        make("wallmount", "Hook", "W", sill=2),
        make("ceiling", "Lid", polygon=box(0, 0, 2, 2), height=2.2),
        make("door", "Door", "W", at=3, hinge="end", swing="left"),
    )
    assert plot.bounds("Box") == (-0.5, 0, -0.15, 0.5, 0.7, 0.15)
    assert plot.bounds("Cupboard") == (0.1, 1.4, 0.5, 0.4, 2.1, 1.5)
    assert plot["Hook"]["Transform"] == approx({"x": -0.1, "y": 2, "z": 2, "ry": -math.pi / 2})
    assert plot.bounds("Lid") == (0, 2.19, 0, 2, 2.2, 2)
    assert np.ravel(plot.shape("Door").symbol[0]) == approx([0.1, 3.4, 0.9, 3.4])
    assert "Wall as its parent" in plot.refused(make("wallmount", "M"))
    assert "from 0 to 4" in plot.refused(make("wallmount", "M", "W", at=5))
    assert "a depth" in plot.refused(make("furnishing", "F", width=1))
