"""Bounds are the tight box of the turned shape."""

import math

import msgspec
import numpy as np
import pytest
from pytest import approx

from editor_backend.geometry.bounds import Bounds
from editor_backend.geometry.primitives import PRIMITIVES, primitive
from editor_backend.geometry.shapes import Shapes
from editor_backend.geometry.surface import dot, normals_of
from editor_backend.scene.view import View
from tests.geometry.support import boxes_model, instance, shape
from tests.support import entity


@pytest.mark.parametrize("mesh", ["sphere", "cylinder"])
def test_a_turned_round_shape_keeps_its_width(project, mesh):
    assert project.bounds(shape("A", mesh, ry=math.pi / 4)) == approx([-0.5] * 3 + [0.5] * 3)


@pytest.mark.parametrize("name", PRIMITIVES)
def test_the_triangles_fill_the_box_to_a_millimetre_and_face_outwards(name):
    mesh = primitive(name)
    for direction in np.random.default_rng(1).normal(size=(50, 3)):
        direction /= np.linalg.norm(direction)
        along = mesh.positions @ direction
        assert (along.min(), along.max()) == approx(mesh.span(*direction), abs=1e-3)
    corners = mesh.positions[mesh.triangles]
    assert (dot(normals_of(corners), mesh.normals[mesh.triangles].sum(1)) > 0).all()
    volumes = {"sphere": math.pi / 6, "cylinder": math.pi / 4, "cone": math.pi / 12, "plane": 0}
    volumes |= {"torus": math.pi**2 / 36, "capsule": math.pi * 5 / 96}
    volume = dot(normals_of(corners), corners[:, 0]).sum() / 6
    assert volume == approx(volumes.get(name, 1), rel=0.01)


def test_a_project_s_own_defaults_count(project):
    view = project.shapes(entity("A", Renderable3DPrimitive={})).view
    trait = view.library.traits["Renderable3DPrimitive"]
    size = msgspec.structs.replace(trait.fields["size"], default=3)
    trait = msgspec.structs.replace(trait, fields=trait.fields | {"size": size})
    traits = view.library.traits | {"Renderable3DPrimitive": trait}
    library = msgspec.structs.replace(view.library, traits=traits)
    shapes = Shapes(View(view.scene, library), project.models)
    assert Bounds(shapes).of_scene() == (-1.5, -1.5, -1.5, 1.5, 1.5, 1.5)


def test_a_turned_model_is_measured_by_its_vertices(project):
    apart = boxes_model(((0, 0, 0), (0.1, 1, 0.1)), ((1, 0, 1), (0.1, 1, 0.1)))
    box = project.bounds(instance("A", project.prefab("/a.glb", apart), ry=math.pi / 4))
    assert box == approx((0, 0, -0.0707, 1.5556, 1, 0.0707), abs=1e-4)


def test_what_is_hidden_has_a_box_but_adds_to_no_other(project):
    off, unseen = shape("Off", parent="Group", x=5), shape("Unseen", parent="Group", x=9)
    off["traits"]["EntityAttributes"]["isActive"] = False
    unseen["traits"]["Renderable3DPrimitive"]["isVisible"] = False
    shapes = project.shapes(shape("Group"), off, shape("Below", parent="Off", x=1), unseen)
    bounds = Bounds(shapes)
    assert [bounds.of(e)[3] for e in shapes.view.scene.ordered()] == [0.5, 6.5, 6.5, 9.5]
    assert bounds.of_scene()[3] == 0.5


def test_a_changed_model_is_read_again_and_a_broken_one_is_named(project):
    row = instance("A", project.prefab("/a.glb", boxes_model()))
    assert project.bounds(row)[3] == 1
    project.files["/a.glb"] = boxes_model(((0, 0, 0), (2, 1, 1)))
    assert project.bounds(row)[3] == 2
    project.files["/a.glb"] = boxes_model()[:-9]
    shapes = project.shapes(row)
    assert Bounds(shapes).of_scene() is None
    (fault,) = shapes.faults.values()
    assert "/a.glb" in fault and "cut short" in fault
