"""Rays, nearness, and the index that they search."""

import math
import random

from pytest import approx

from editor_backend.geometry.index import Space, SpatialIndex
from editor_backend.geometry.rays import near, raycast
from editor_backend.geometry.shapes import Shapes
from editor_backend.scene.entity import make_entity
from editor_backend.scene.model import Patch
from editor_backend.scene.view import View
from tests.geometry.support import boxes_model, instance, shape, table_model
from tests.support import entity

DOWN, EAST, EVERYWHERE = (0, -1, 0), (1, 0, 0), (-1e9,) * 3 + (1e9,) * 3


def cast(world, origin, direction, reach=math.inf, limit=20):
    return raycast(world, origin, direction, reach, limit)


def test_hits_come_nearest_first_with_point_and_normal(project):
    world = project.indexed(shape("Floor", sx=9, sz=9, y=-0.5), shape("Ball", "sphere", y=2, sx=-1))
    ball, floor = cast(world, (0.3, 5, 0), (0, -7, 0))
    assert (ball["guid"], ball["name"], floor["name"]) == ("g-ball", "Ball", "Floor")
    assert ball["point"] == approx([0.3, 2.4, 0], abs=1e-3)
    assert ball["normal"] == approx([0.6, 0.8, 0], abs=0.04)
    assert (floor["point"], floor["normal"], floor["distance"]) == ([0.3, 0, 0], [0, 1, 0], 5)
    assert [hit["name"] for hit in cast(world, (0.45, 5, 0.45), DOWN)] == ["Floor"]
    assert [hit["name"] for hit in cast(world, (0, 5, 0), DOWN, reach=4)] == ["Ball"]
    assert cast(world, (0, 5, 0), (0, 1, 0)) == []


def test_a_ray_passes_between_a_model_s_legs(project):
    world = project.indexed(instance("Table", project.prefab("/t.glb", table_model())))
    assert cast(world, (-5, 0.3, 0), EAST) == []
    (leg,) = cast(world, (-5, 0.3, 0.45), EAST)
    assert (leg["guid"], leg["member"], leg["distance"]) == ("g-table", "Body", 4)


def test_the_limit_keeps_the_nearest_even_if_another_box_is_entered_first(project):
    ring = shape("Ring", "torus", size=30, x=10)
    world = project.indexed(ring, *(shape(f"C{n}", x=8 + 2 * n) for n in range(4)))
    assert [hit["name"] for hit in cast(world, (5, 0, 0), EAST, limit=2)] == ["C0", "C1"]


def test_the_index_follows_edits_at_their_cost_and_agrees_with_a_new_one(project):
    rng = random.Random(3)

    def row(n):
        parent = f"E{rng.randrange(n)}" if 0 < n < 40 and rng.random() < 0.5 else None
        return shape(f"E{n}", parent=parent, x=rng.uniform(-30, 30), z=rng.uniform(-30, 30))

    (space,) = project.indexed(*map(row, range(1200)))
    shapes, index = space.shapes, space.index
    scene, library = shapes.view.scene, shapes.view.library

    def change(changes):
        inverse = scene.apply(Patch(changes))
        index.follow(shapes := Shapes(View(scene, library), project.models), inverse)
        return shapes

    change({900: make_entity(900, 900, row(899))})
    assert index.measured == 1201
    for n in [rng.choice((rng.randrange(40), rng.randrange(1300))) for _ in range(150)]:
        shapes = change({n + 1: make_entity(n + 1, n, row(n)) if rng.random() < 0.7 else None})
    (fresh := SpatialIndex()).follow(shapes, Patch())
    for x in range(-60, 60, 2):
        slice_ = (x, -9, -99, x + 0.5, 9, 99)
        assert index.meeting(slice_) == fresh.meeting(slice_)
        followed, new = ([Space(shapes, each)] for each in (index, fresh))
        assert cast(followed, (-99, 0, x), EAST) == cast(new, (-99, 0, x), EAST)
    assert len(index.meeting(EVERYWHERE)) == len(scene.entities)


def test_the_index_notices_a_changed_model_file(project):
    (space,) = project.indexed(instance("A", project.prefab("/a.glb", boxes_model())))
    project.files["/a.glb"] = boxes_model(((4, 0, 0), (1, 1, 1)))
    space.index.follow(shapes := Shapes(space.shapes.view, project.models), Patch())
    assert cast([Space(shapes, space.index)], (4.5, 3, 0.5), DOWN)[0]["distance"] == 2


def test_a_changed_file_costs_only_the_entities_that_use_it(project):
    a, b = (project.prefab(f"/{name}.glb", boxes_model()) for name in "ab")
    row = {"localId": 2, "prefab": a, "traits": {"EntityAttributes": {"parentId": 1}}}
    project.put("/pair.prefab.json", {"id": "pair", "entities": [{"localId": 1}, row]})
    rows = instance("A", a), instance("B", b, x=5), instance("Pair", "pair", x=9)
    (space,) = project.indexed(*rows)

    def measured_again():
        before = space.index.measured
        space.index.follow(project.shapes(*rows), Patch())
        return space.index.measured - before

    project.put("/new.mat.json", {"id": "new"})
    project.prefab("/c.glb", boxes_model())
    assert measured_again() == 0
    project.files["/a.glb"] = boxes_model(((0, 0, 0), (1, 7, 1)))
    assert (measured_again(), measured_again()) == (2, 0)
    assert space.index.meeting((-99, 6, -99, 99, 6, 99)) == [1, 3]
    del project.files["/b.glb.meta.json"]
    assert measured_again() == 1
    assert space.index.meeting(EVERYWHERE) == [1, 3]


def test_near_measures_to_shapes_on_request_and_to_walls_and_zones_always(project):
    shapes = project.shapes(
        shape("Beam", sx=30),
        shape("Ball", "sphere", size=4, x=12.1, z=2.1),
        shape("Hall", size=99),
        entity("Wall", Wall={"start": [10, 0.5], "end": [20, 0.5]}),
        entity("Zone", Zone={"polygon": [[5, -5], [15, -5], [15, 5], [5, 5]]}),
        entity("Marker", Transform={"x": 10.2}),
    )

    def found(centre, by_shape):
        return [e.name for e in near(shapes, shapes.view.scene.ordered(), centre, 0.6, by_shape)]

    assert found((10, 0.1, 0), False) == ["Wall", "Zone", "Marker"]
    assert found((10, 0.1, 0), True) == ["Beam", "Hall", "Wall", "Zone", "Marker"]
    assert found((0, 0, 0), False) == ["Beam", "Hall"]
