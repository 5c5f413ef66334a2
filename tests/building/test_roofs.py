import math
import random

import numpy as np
import pytest
import shapely
from pytest import approx

from editor_backend.scene.building.plane import Line, signed_area
from editor_backend.scene.building.slopes import hip_faces
from tests.building.support import Plot, box, change, make, room, wall

ELL = [[0, 0], [6, 0], [6, 3], [3, 3], [3, 6], [0, 6]]


def roofed(polygon, shape, **spec):
    return Plot(make("roof", "Roof", polygon=polygon, shape=shape, pitch=math.pi / 4, **spec))


def height_at(plot, x, z):
    hits = plot.solid("Roof", role="roof").ray_cast((x, 50, z), (x, -50, z))
    return max(hit.position[1] for hit in hits)


def outline(seed):
    """A star, or rooms on a grid, where much happens at once. Some are turned and rounded."""
    dice = random.Random(seed)
    if seed % 4 == 0:
        count = dice.randint(5, 14)
        spokes = [((n + dice.random() * 0.8) * math.tau / count) for n in range(count)]
        return [
            [f(a) * r for f in (math.cos, math.sin)] for a in spokes for r in [dice.uniform(2, 9)]
        ]
    corners = [(dice.randint(0, 6), dice.randint(0, 6)) for _ in range(7)]
    rooms = [shapely.box(x, z, x + dice.randint(1, 4), z + dice.randint(1, 4)) for x, z in corners]
    house = max(shapely.get_parts(shapely.union_all(rooms)), key=lambda part: part.area)
    house = shapely.affinity.rotate(house.simplify(0), dice.uniform(0, 90) if seed % 2 else 0)
    points = shapely.orient_polygons(house).exterior.coords[:-1]
    return [[round(value, 3 if seed % 4 == 1 else 15) for value in point] for point in points]


@pytest.mark.parametrize("shape", ["hip", "gable"])
@pytest.mark.parametrize("polygon", [ELL, ELL[::-1], ELL[3:] + ELL[:3]])
def test_a_roof_over_an_l(shape, polygon):
    plot = roofed(polygon, shape)
    assert plot.solid("Roof").bounding_box()[4] == approx(4.141, abs=1e-3)
    assert height_at(plot, 2.5, 2.5) == approx(3.141, abs=1e-3)  # in the valley
    at_the_ends = [height_at(plot, 6, 1.5), height_at(plot, 1.5, 6)]
    assert at_the_ends == approx([4.141 if shape == "gable" else 2.641] * 2, abs=1e-3)
    assert plot.fills((6, 3.5, 1.5), "Roof") == (shape == "gable")
    assert plot.measure("Roof")["area"] == approx((6.6**2 - 9) * 2**0.5)


@pytest.mark.parametrize("shape", ["hip", "gable", "shed"])
@pytest.mark.parametrize(
    ("plain", "dotted"),
    [
        (box(0, 0, 7, 4), [[3.5, 0], [7, 0], [7, 4], [4, 4], [2, 4], [0, 4], [0, 0]]),
        (ELL, [[0, 0], [2, 0], [4, 0], *ELL[1:], [0, 3], [0, 0]]),
    ],
)
def test_extra_points_on_a_straight_side_change_nothing(shape, plain, dotted):
    one, other = (roofed(polygon, shape).solid("Roof") for polygon in (plain, dotted))
    assert (one ^ other).volume() == approx(one.volume()) == other.volume()


def test_the_slopes_tile_the_outline_and_each_rises_from_its_own_side():
    for seed in range(60):
        polygon = tuple(map(tuple, outline(seed)))
        faces = hip_faces([polygon])
        areas = [signed_area([summit[:2] for summit in face]) for face in faces]
        assert min(areas) > 0 and sum(areas) == approx(signed_area(polygon)), seed
        for face in faces:
            side = Line(face[0][:2], face[1][:2])
            assert [side.locate(s[:2])[1] for s in face] == approx([s[2] for s in face], abs=1e-4)


@pytest.mark.parametrize("shape", ["hip", "gable"])
def test_any_outline_gets_a_closed_roof_of_even_thickness_above_its_walls(shape):
    for seed in range(24):
        polygon = outline(seed)
        plot = roofed(polygon, shape, overhang=(0.3, 0, 0.5)[seed % 3])
        cover, measured = plot.solid("Roof", role="roof"), plot.measure("Roof")
        assert cover.volume() == approx(measured["area"] * 0.1, rel=1e-4), seed
        assert len(cover.decompose()) == 1, seed
        inside = shapely.Polygon(polygon)
        places = np.random.default_rng(seed).uniform(inside.bounds[:2], inside.bounds[2:], (20, 2))
        for x, z in places[shapely.contains_xy(inside, places)]:
            heights = [hit.position[1] for hit in cover.ray_cast((x, 50, z), (x, -50, z))]
            assert len(heights) == 2 and min(heights) > 2.5 - 1e-4, seed


def test_with_no_polygon_a_roof_or_slab_covers_its_level():
    plot = Plot(room("A", box(0, 0, 6, 3)), room("B", box(0, 3, 3, 6)), make("level", "Up"))
    plot.do(make("zone", "Terrace", polygon=box(3, 3, 6, 6), outdoor=True))
    plot.do(make("slab", "Floor"), make("roof", "Roof", "Up"), make("ceiling", "Lid", "B"))
    assert plot["Floor"]["Slab"]["polygon"] == plot["Roof"]["Roof"]["polygon"] == ELL
    assert plot["Lid"]["Ceiling"]["polygon"] == box(0, 3, 3, 6)


def test_a_loop_of_walls_is_covered_but_not_a_wall_that_sticks_out():
    corners = box(0, 0, 4, 3)
    plot = Plot(*(wall(f"W{n}", corners[n - 1], corners[n]) for n in range(4)))
    plot.do(wall("Spur", [4, 1], [9, 1]), make("slab", "Floor"))
    assert plot["Floor"]["Slab"]["polygon"] == corners


def test_a_gable_has_the_finish_of_its_walls_outer_side():
    plot = Plot(room("R", box(0, 0, 4, 3)), make("roof", "Roof"))
    plot.do(*(change(f"R Wall {n}", "Wall", leftColor=1, rightColor=2) for n in (1, 2, 3, 4)))
    assert [part.finish.color for part in plot.shape("Roof").parts if part.role == "wall"] == [1]
