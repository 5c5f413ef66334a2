"""Equal instances share their work, and measure just as their members would as entities."""

import math
import random

import pytest
from pytest import approx

from editor_backend.errors import Refusal
from editor_backend.exchange import export_items
from editor_backend.exchange.export import export_glb
from editor_backend.geometry import drop as dropping
from editor_backend.geometry import limits
from editor_backend.geometry.drop import drop
from editor_backend.geometry.index import Space
from editor_backend.geometry.overlaps import overlaps
from editor_backend.geometry.rays import near, raycast
from editor_backend.geometry.shapes import Shapes
from editor_backend.gltf.model import Model
from editor_backend.scene.entity import make_entity
from editor_backend.scene.model import Patch
from editor_backend.scene.view import View
from tests.geometry.support import instance, shape
from tests.support import entity


def put_prefab(project, guid, members):
    """Each member is its parent's localId and its traits. The first has the localId 2."""
    rows = [{"localId": 1, "name": guid, "traits": {"Transform": {}}}]
    for local_id, (parent, traits) in enumerate(members, 2):
        attributes = {"name": f"M{local_id}", "parentId": parent}
        rows.append({"localId": local_id, "traits": traits | {"EntityAttributes": attributes}})
    project.put(f"/{guid}.prefab.json", {"id": guid, "rootLocalId": 1, "entities": rows})
    return guid


def cubes(project, count):
    row = [{"Transform": {"x": n * 2}, "Renderable3DPrimitive": {}} for n in range(count)]
    return put_prefab(project, "row", [(1, traits) for traits in row])


def random_pose(dice, uneven):
    pose = {axis: dice.uniform(-2, 2) for axis in ("x", "y", "z", "rx", "ry")}
    return pose | ({"sx": dice.uniform(0.5, 2), "sz": -1} if uneven else {})


@pytest.mark.parametrize("seed", range(6))
def test_an_instance_measures_as_its_members_do_when_they_are_entities(project, seed):
    dice, members = random.Random(seed), []
    for n in range(14):
        drawn = {"mesh": dice.choice(("cube", "cube", "cone")), "size": dice.uniform(0.3, 1)}
        traits = {"Transform": random_pose(dice, seed % 3 == 1), "Renderable3DPrimitive": drawn}
        members.append((dice.randint(1, min(n + 1, 4)), traits))
    prefab, pose = put_prefab(project, "p", members), random_pose(dice, seed % 3 == 2)
    others = [shape("Floor", y=-20, sx=99, sz=99), shape("Box", size=3, x=pose["x"], z=pose["z"])]
    packed = [instance("M1", prefab, **pose), *others]
    loose = [entity(f"M{n}", f"M{up}", **traits) for n, (up, traits) in enumerate(members, 2)]
    loose = [entity("M1", Transform=pose), *others, *loose]
    assert project.bounds(packed[0]) == approx(project.bounds(loose[0], *loose[3:]))

    def measures(rows):
        spaces, rays = project.indexed(*rows), random.Random(seed)
        shapes = spaces[0].shapes
        root, _, box, *_ = shapes.view.scene.ordered()
        found = [drop(spaces, [each])[0].rise for each in (root, box)]
        pairs, _ = overlaps(spaces, box, 0.01, 99, lambda: False)
        found.append(max((pair["depth"] for pair in pairs), default=0))
        for _ in range(25):
            point = [pose[axis] + rays.uniform(-2, 2) for axis in "xyz"]
            found.append(raycast(spaces, point, (0, -1, 0), math.inf, 1)[0]["distance"])
            close = near(shapes, shapes.view.scene.subtree(root), point, 0.5, True)
            found.append(any(each is not root or root.prefab for each in close))
        return found

    assert measures(packed) == approx(measures(loose), abs=1e-4)


def test_a_member_that_is_moved_out_is_measured_under_its_new_parent(project):
    moved = instance("A", cubes(project, 2), z=5, ry=1) | {"moved": {"3": "g-shelf"}}
    (space,) = project.indexed(moved, entity("Shelf", Transform={"x": 20, "y": 3}))

    def height_at(x, shapes):
        hits = raycast([Space(shapes, space.index)], (x, 9, 0), (0, -1, 0), math.inf, 1)
        return [hit["point"][1] for hit in hits]

    assert height_at(22, space.shapes) == [3.5]
    view = space.shapes.view
    inverse = view.scene.apply(Patch({2: make_entity(2, 2, entity("Shelf", Transform={"x": 40}))}))
    space.index.follow(shapes := Shapes(View(view.scene, view.library), project.models), inverse)
    assert (height_at(22, shapes), height_at(42, shapes)) == ([], [0.5])


def test_equal_instances_share_one_layout_and_an_edited_one_shares_the_rest(project):
    prefab = cubes(project, 20)
    rows = [instance(name, prefab, z=3 * n, ry=n) for n, name in enumerate("ABC")]
    rows[2]["overrides"]["2"] = {"Transform": {"y": 9}}
    shapes = project.shapes(*rows)
    a, b, c = (shapes.figure(each).members for each in shapes.view.scene.ordered())
    assert a is b and len(set(a.nodes) - set(c.nodes)) == 1
    assert project.bounds(*rows)[4] == 9.5


def test_a_prefab_s_walls_take_the_height_of_each_instance_s_level(project):
    prefab = put_prefab(project, "w", [(1, {"Wall": {"start": [0, 0], "end": [2, 0]}})])
    rows = [entity("Low", Level={"height": 2}), entity("High", Level={"height": 4})]
    for n, level in enumerate(("g-low", "g-low", "g-high")):
        rows.append(instance(f"W{n}", prefab, x=5 * n, ry=n))
        rows[-1]["traits"] = {"EntityAttributes": {"parentId": level}}
    shapes = project.shapes(*rows)
    figures = [shapes.figure(each) for each in shapes.view.scene.ordered() if each.prefab]
    assert [figure.boxes()[0][4] for figure in figures] == approx([2, 2, 4])
    assert figures[0].members is figures[1].members


def test_merged_instances_keep_their_shape_and_the_members_that_have_game_traits(project):
    members = [
        (1, {"Transform": {"x": n, "sx": -1}, "Renderable3DPrimitive": {}}) for n in range(40)
    ]
    members[7] = 3, {"Transform": {"y": 2}, "Collider3D": {"radius": 2}}
    prefab = put_prefab(project, "p", members)
    rows = [instance(f"I{n}", prefab, z=n, ry=n) for n in range(50)]
    result = export_glb([project.shapes(*rows)])
    model = Model("/out.glb", result.content, None)
    assert [node.name for node in model.nodes[:3]] == ["I0", "M3", "M9"]
    assert len({node.json["extras"]["guid"] for node in model.nodes}) == len(model.nodes) == 150
    assert model.nodes[2].json["extras"]["traits"] == {"Collider3D": {"radius": 2}}
    assert model.triangles == result.reply["triangles"] == 50 * 39 * 12
    assert "38 members" in result.reply["warnings"][0]
    box = result.reply["bounds"]
    assert (*box["min"], *box["max"]) == approx(project.bounds(*rows))


def refused(call, *args):
    with pytest.raises(Refusal) as caught:
        call(*args)
    assert caught.value.code == "too_large"
    return caught.value.message


def test_past_a_limit_a_call_is_refused_and_equal_instances_count_once(project, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMBERS", 50)
    rows = [instance(f"I{n}", cubes(project, 20), y=-n) for n in range(9)]
    spaces = project.indexed(*rows, shape("Beam", sx=99, y=5))
    first, *_, beam = spaces[0].shapes.view.scene.ordered()
    assert drop(spaces, [beam])[0].rise == approx(-4)

    monkeypatch.setattr("editor_backend.geometry.nearby.MAX_PARTS_IN_THE_WAY", 100)
    monkeypatch.setattr(dropping, "MAX_TRIANGLES", 100)
    monkeypatch.setattr(export_items, "MAX_NODES", 100)
    assert "100 parts" in refused(drop, spaces, [beam])
    assert "100 triangles" in refused(drop, spaces, [first])
    assert "100 nodes" in refused(export_glb, [project.shapes(*rows)])
    for n, row in enumerate(rows):
        row["overrides"]["2"] = {"Transform": {"y": n}}
    for call in (project.indexed, project.bounds, lambda *r: export_glb([project.shapes(*r)])):
        assert "50 members" in refused(call, *rows)
    monkeypatch.setattr(limits, "MAX_SECONDS", -1)
    assert "takes over" in refused(project.bounds, shape("A"))


def test_what_a_search_can_t_see_is_named(project):
    (space,) = project.indexed(shape("Far", x=1e13), instance("Lost", "gone"), shape("Fine"))
    far, lost = (space.index.faults[key] for key in (1, 2))
    assert "'Far'" in far and "No prefab" in lost and len(space.index.faults) == 2
    assert limits.some_warnings(list("abcdefghijklmnopqrstuvwxyz"))[-1].startswith("6 more")
