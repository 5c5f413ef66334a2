"""Overlapping is going into each other, and nothing less."""

import math
import random

import pytest
from pytest import approx

from editor_backend.geometry.overlaps import overlaps
from tests.geometry.support import CUBE_FACES, boxes_model, instance, shape, table_model
from tests.support import entity

CENTRED = (-0.5, -0.5, -0.5), (1, 1, 1)


def depths(project, *rows, tolerance=0.01, key=None):
    spaces = project.indexed(*rows)
    only = spaces[0].shapes.view.scene.entities.get(key)
    pairs, truncated = overlaps(spaces, only, tolerance, 200, lambda: False)
    assert not truncated
    return {"".join(sorted((p["aName"], p["bName"]))): p["depth"] for p in pairs}


@pytest.mark.parametrize(
    ("pose", "depth"),
    [
        ({"x": 1}, 0),
        ({"x": 0.995}, 0),
        ({"x": 0.98}, 0.02),
        ({"x": 0.8, "y": 0.3}, 0.2),
        ({}, 1),
        ({"sx": 0.2, "sy": 0.2, "sz": 0.2}, 0.6),
        ({"x": 1.1, "ry": math.pi / 4}, 0.1071),
        ({"x": 1, "z": 1, "ry": math.pi / 4}, 0),
        ({"x": 0.7, "sx": -1}, 0.3),
    ],
)
def test_two_cubes_as_shapes_and_as_models(project, pose, depth):
    model = project.prefab("/cube.glb", boxes_model(CENTRED))
    expected = approx({"AB": depth} if depth else {}, rel=0.03)
    assert depths(project, shape("A"), shape("B", **pose)) == expected
    assert depths(project, instance("A", model), instance("B", model, **pose)) == expected


def test_balls_overlap_by_their_radii_less_their_distance(project):
    rng = random.Random(5)
    for _ in range(8):
        at = [rng.uniform(0.3, 0.75) for _ in range(3)]
        depth = 1 - math.hypot(*at)
        found = depths(
            project, shape("A", "sphere"), shape("B", "sphere", x=at[0], y=at[1], z=at[2])
        )
        assert found == approx({"AB": depth} if depth > 0.01 else {}, abs=0.003)


def test_a_chair_under_a_table_is_clear_until_it_meets_a_leg_or_the_top(project):
    table = instance("T", project.prefab("/t.glb", table_model()))
    assert depths(project, table, shape("C", size=0.7, y=0.35)) == {}
    assert depths(project, table, shape("C", size=0.7, y=0.38)) == approx({"CT": 0.03}, abs=0.002)
    assert "CT" in depths(project, table, shape("C", size=0.4, x=0.8, y=0.2, z=0.3))
    assert depths(project, shape("R", "torus"), shape("P", size=0.3, sz=9)) == {}


def test_thin_things_that_cross_with_no_corner_inside(project):
    rod = shape("R", "cylinder", sx=0.04, sy=9, sz=0.04, rx=0.7, rz=0.6, x=0.01)
    assert "RS" in depths(project, rod, shape("S", sx=9, sy=0.03, sz=9, rz=-0.3))


def test_a_statue_with_no_underside_sinks_into_its_plinth(project):
    sides = CUBE_FACES[[0, 1, 2, 3, 6, 7, 8, 9, 10, 11]]
    statue = project.prefab("/s.glb", boxes_model(CENTRED, faces=sides))
    plinth = shape("P", sx=3, sz=3)
    assert depths(project, plinth, instance("S", statue, y=1)) == {}
    assert depths(project, plinth, instance("S", statue, y=0.9)) == approx({"PS": 0.1})


def test_walls_at_a_corner_flat_things_and_hidden_things_are_no_overlap(project):
    walls = [entity(n, Wall={"start": [0, 0], "end": e}) for n, e in (("V", [4, 0]), ("W", [0, 4]))]
    zone = entity("Z", Zone={"polygon": [[0, 0], [4, 0], [4, 4]]})
    off = shape("Off")
    off["traits"]["EntityAttributes"]["isActive"] = False
    assert depths(project, *walls, zone, off, shape("C", x=2, z=0.4)) == approx({"CV": 0.15})


def test_tolerance_subject_limit_and_deadline(project):
    rows = shape("A"), shape("B", x=0.9), shape("C", x=1.5)
    assert depths(project, *rows, tolerance=0.2) == {"BC": 0.4}
    assert depths(project, *rows, key=1) == {"AB": 0.1}
    assert depths(project, shape("A"), shape("B", x=1), tolerance=0) == {}
    pairs, truncated = overlaps(project.indexed(*rows), None, 0.01, 1, lambda: False)
    assert (len(pairs), truncated) == (1, True)
    assert overlaps(project.indexed(*rows), None, 0.01, 9, lambda: True) == ([], True)
