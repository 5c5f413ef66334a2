"""Dropping rests a shape on what is below it."""

import math
import random

import pytest
from pytest import approx

from editor_backend.geometry.drop import drop
from editor_backend.geometry.overlaps import overlaps
from tests.geometry.support import CUBE_FACES, boxes_model, instance, shape, table_model
from tests.support import entity

FLOOR = shape("Floor", sx=20, sz=20, y=-0.5)
GROUND = shape("Ground", "plane", size=20, rx=-math.pi / 2)


def land(project, *rows, names="A"):
    spaces = project.indexed(*rows)
    roots = [e for e in spaces[0].shapes.view.scene.ordered() if e.name in set(names)]
    return [(one.on and one.on.name, approx(one.rise, abs=1e-3)) for one in drop(spaces, roots)]


@pytest.mark.parametrize("below", [FLOOR, GROUND])
@pytest.mark.parametrize("mesh", ["cube", "sphere", "cone"])
@pytest.mark.parametrize("y", [3, 0.5, 0.2, -0.3])
def test_it_falls_stays_or_is_lifted(project, below, mesh, y):
    assert land(project, below, shape("A", mesh, y=y)) == [(below["name"], 0.5 - y)]


def test_with_nothing_below_it_stays(project):
    assert land(project, FLOOR, shape("A", x=30, y=3)) == [(None, 0)]
    assert land(project, FLOOR, shape("A", y=-3)) == [(None, 0)]
    assert land(project, FLOOR, entity("A")) == [(None, 0)]


def test_on_a_table_under_it_and_over_something(project):
    prefab = project.prefab("/t.glb", table_model())
    table = instance("Table", prefab)
    assert land(project, FLOOR, table, shape("A", size=0.2, y=2)) == [("Table", -1.15)]
    assert land(project, FLOOR, table, shape("A", size=0.2, y=0.4)) == [("Floor", -0.3)]
    assert land(project, FLOOR, table, shape("A", size=0.2, y=0.74)) == [("Table", 0.11)]
    low = shape("Low", size=0.4, y=0.2)
    assert land(project, FLOOR, low, instance("A", prefab, y=2)) == [("Floor", -2)]


def test_first_contact_may_be_a_tip_below_or_two_edges(project):
    assert land(project, shape("Tip", "cone"), shape("A", sx=5, sz=5, x=1, y=4)) == [("Tip", -3)]
    ridge, other = shape("Ridge", sx=9, rx=math.pi / 4), {"sz": 9, "rz": math.pi / 4}
    for y in (3, 1.2):
        assert land(project, ridge, shape("A", y=y, **other)) == [("Ridge", math.sqrt(2) - y)]


def test_a_wall_beside_it_is_neither_rested_on_nor_climbed(project):
    wall = shape("Wall", x=1, y=1.5, sy=3)
    assert land(project, FLOOR, wall, shape("A", y=9)) == [("Floor", -8.5)]
    assert land(project, FLOOR, wall, shape("A", x=0.05, y=1)) == [("Floor", -0.5)]
    assert land(project, FLOOR, wall, shape("A", size=0.2, x=1, y=1)) == [("Wall", 2.1)]


def test_a_ceiling_that_its_top_pokes_into_is_not_climbed(project):
    ceiling = shape("Ceiling", sx=9, sz=9, sy=0.2, y=2.6)
    assert land(project, GROUND, ceiling, shape("A", y=2.1)) == [("Ground", -1.6)]
    assert land(project, GROUND, ceiling, shape("A", y=2.5)) == [("Ceiling", 0.7)]
    assert land(project, GROUND, ceiling, shape("A", "sphere", y=2)) == [("Ground", -1.5)]
    assert land(project, ceiling, shape("A", y=2.1)) == [("Ceiling", 1.1)]
    spaces = project.indexed(GROUND, ceiling, shape("A", sy=2.6))
    (tall,) = drop(spaces, [spaces[0].shapes.view.scene.entities[3]])
    assert (tall.rise, [other.name for other in tall.clipped]) == (1.3, ["Ceiling"])


def test_several_stack_and_a_group_falls_whole(project):
    rows = FLOOR, shape("B", y=6), shape("A", y=3)
    assert land(project, *rows, names="AB") == [("Floor", -2.5), ("A", -4.5)]
    group = (
        entity("A", Transform={"y": 5}),
        shape("Top", parent="A"),
        shape("Leg", parent="A", y=-1),
    )
    assert land(project, FLOOR, *group) == [("Floor", -3.5)]


def test_it_overhangs_if_its_centre_is_neither_over_a_support_nor_between_two(project):
    def overhangs(*rows):
        spaces = project.indexed(FLOOR, *rows)
        return drop(spaces, [spaces[0].shapes.view.scene.ordered()[-1]])[0].overhangs

    left, right = shape("Left", y=0.5), shape("Right", x=3, y=0.495)
    found = [overhangs(left, shape("A", x=x, y=3)) for x in (0, 0.45, 0.5, 0.55, 2)]
    assert found == [False, False, False, True, False]
    plank = shape("A", x=1.5, y=3, sx=3)
    assert overhangs(left, plank) and not overhangs(left, right, plank)


def test_a_shape_with_no_underside_is_lifted_out(project):
    shell = project.prefab(
        "/s.glb", boxes_model(faces=CUBE_FACES[[0, 1, 2, 3, 6, 7, 8, 9, 10, 11]])
    )
    for below in (FLOOR, GROUND):
        assert land(project, below, instance("A", shell, y=-0.3)) == [(below["name"], 0.3)]


@pytest.mark.slow
def test_after_a_drop_it_touches_and_a_second_changes_nothing(project):
    rng = random.Random(2)
    for _ in range(10):
        lower, upper = (rng.choice(["cube", "cylinder", "cone", "capsule"]) for _ in range(2))
        base = shape("Base", lower, size=2, rx=rng.random(), rz=rng.random())
        pose = {"x": rng.uniform(-0.3, 0.3), "rx": rng.random(), "ry": rng.random()}

        def at(y):
            return project.indexed(base, shape("A", upper, y=y, **pose))  # noqa: B023

        def fall(y):
            spaces = at(y)
            return drop(spaces, [spaces[0].shapes.view.scene.entities[2]])[0].rise

        y = 5 + fall(5)
        assert fall(y) == approx(0, abs=2e-4)
        assert not overlaps(at(y), None, 0.001, 9, lambda: False)[0]
        assert overlaps(at(y - 0.03), None, 0.001, 9, lambda: False)[0]
