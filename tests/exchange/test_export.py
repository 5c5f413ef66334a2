"""An export is valid glTF, and says by value what the scene says."""

import io
import math

import numpy as np
from PIL import Image
from pytest import approx

from editor_backend.exchange.export import export_glb
from editor_backend.geometry.bounds import Bounds
from editor_backend.geometry.primitives import PRIMITIVES
from editor_backend.gltf.model import Model
from tests.exchange.support import validated
from tests.exchange.test_import_again import chair
from tests.geometry.support import instance, json_of, picture, shape
from tests.support import entity, house


def exported(project, *rows):
    return export_glb([project.shapes(*rows)])


def nodes(content):
    return Model("/out.glb", content, None).nodes


def with_material(project, name, **values):
    project.put(f"/{name}.mat.json", {"id": name, **values})
    return entity(name, Renderable3DPrimitive={"material": name})


def test_a_scene_of_everything_is_valid_and_has_the_scene_s_bounds(project, tmp_path):
    image = project.bring("/a.webp", picture("red", "WEBP")).guid
    maps = dict.fromkeys(("texture", "alphaTexture", "normalTexture", "metalnessTexture"), image)
    scenes = [[shape("A", mesh, size=1.5, x=1, rx=0.4, ry=1, sx=-1)] for mesh in PRIMITIVES]
    scenes.append(house()["entities"])
    for row in (row for row in scenes[-1] if "Site" in row["traits"]):
        row["traits"]["Site"] = {"polygon": [[-9, -9], [20, -9], [20, 20]]}
    scenes.append(
        [
            shape("Big", size=2, sx=3, ry=0.3),
            shape("Child", "cone", "Big", rz=1, y=2),
            instance("Chair", project.prefab("/c.glb", chair("Seat", "Back")), z=4, ry=2),
            with_material(
                project, "Odd", **maps, flipY=True, textureRepeat=2, roughness=7, opacity="x"
            ),
            with_material(project, "Glow", emissive=255, emissiveIntensity=3, flatShading=True),
            with_material(project, "Flat", type="unlit", alphaTest=0.3, texture="missing"),
            entity("Wall", Wall={"start": [0, 0], "end": [-9, 1], "material": "Odd"}),
            entity("Spot", Light={"lightType": "spot", "angle": 9, "intensity": -1, "distance": 4}),
            entity("Eye", Camera={"fov": -400, "near": 0, "far": 0}),
            entity("Plan", Camera={"projection": "orthographic"}, Transform={"sx": 0}),
        ]
    )
    results = [exported(project, *rows) for rows in scenes]
    boxes = validated(tmp_path, *(result.content for result in results), exported(project).content)
    for rows, result, box in zip(scenes, results, boxes, strict=False):
        said = (*result.reply["bounds"]["min"], *result.reply["bounds"]["max"])
        assert box == approx(said, abs=1e-3) and said == approx(project.bounds(*rows))


def test_a_colour_is_linear_in_the_file_and_comes_back_unchanged(project):
    colors = [0x808080, 0x010203, 0xFEFF00]
    rows = [entity(f"C{c}", Renderable3DPrimitive={"color": c}) for c in colors]
    content = exported(project, *rows).content
    factor = json_of(content)["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"]
    assert factor == approx([0.2159] * 3 + [1], abs=5e-5)
    made = [path for path in project.bring("/back.glb", content).files if ".mat." in path]
    assert [project.json(path)["color"] for path in made] == colors


def test_a_spot_looks_at_its_target_alone_or_with_children(project):
    light = {"lightType": "spot", "targetX": 5, "angle": 0.5, "penumbra": 0.2}
    spot = entity("Spot", "Rig", Transform={"ry": 2, "sz": -2}, Light=light)
    rig = entity("Rig", Transform={"y": 5, "rx": 1, "sx": 3})
    for rows in ([rig, spot], [rig, spot, shape("Shade", parent="Spot")]):
        content = exported(project, *rows).content
        (world,) = (node.world for node in nodes(content) if "extensions" in node.json)
        assert -world[:3, 2] / np.linalg.norm(world[:3, 2]) == approx(
            [0.7071, -0.7071, 0], abs=1e-4
        )
        assert world[:3, 3] == approx([0, 5, 0])
        (written,) = json_of(content)["extensions"]["KHR_lights_punctual"]["lights"]
        assert written["spot"] == {"innerConeAngle": 0.4, "outerConeAngle": 0.5}


def test_a_sun_with_no_target_shines_as_the_engine_reads_its_angles(project):
    (sun,) = nodes(
        exported(project, entity("Sun", Transform={"rx": -1, "ry": 0.5}, Light={})).content
    )
    assert -sun.world[:3, 2] == approx([-0.2590, -0.8415, -0.4742], abs=1e-4)


def test_a_sheared_shape_is_measured_and_written_as_the_engine_draws_it(project, tmp_path):
    rows = entity("P", Transform={"x": 1, "sx": 3}), shape("C", parent="P", y=1, ry=math.pi / 4)
    drawn = approx((-0.5731, 0.5, -1.5731, 2.5731, 1.5, 1.5731), abs=1e-4)
    assert project.bounds(*rows) == drawn
    assert validated(tmp_path, exported(project, *rows).content) == [drawn]


def test_hierarchy_and_names_stay_and_what_is_left_out_is_listed(project):
    off = entity("Off", "Räum", EntityAttributes={"isActive": False})
    result = exported(
        project,
        entity("Räum", Camera={"fov": 60}),
        shape("Box", parent="Räum"),
        off,
        shape("Below", parent="Off"),
        entity("Sky", Light={"lightType": "ambient"}),
        entity("Lost", Renderable3D={"mesh": "gone"}),
        entity("Smoke", ParticleEmitter={}),
        shape("Far", x=1e300),
    )
    tree = {node.name: node.parent and node.parent.name for node in nodes(result.content)}
    assert tree == {"Räum": None, "Box": "Räum", "Sky": None, "Lost": None, "Smoke": None}
    assert json_of(result.content)["cameras"][0]["perspective"]["yfov"] == approx(math.pi / 3)
    reasons = {row["name"]: row["reason"] for row in result.reply["skipped"]}
    assert reasons.keys() == {"Off", "Sky", "Lost", "Smoke", "Far"}
    assert "ambient" in reasons["Sky"] and "ParticleEmitter" in reasons["Smoke"]


def test_one_subtree_stands_in_its_world_pose_even_if_sheared(project, tmp_path):
    rows = (
        shape("P", x=3, sx=4, ry=0.6),
        shape("C", parent="P", ry=0.7),
        shape("D", parent="C", y=1),
    )
    shapes = project.shapes(*rows)
    child = shapes.view.scene.linked("g-c")
    (box,) = validated(tmp_path, export_glb([shapes], child).content)
    assert box == approx(Bounds(shapes).of(child), abs=1e-5)
    (box,) = validated(tmp_path, export_glb([shapes]).content)
    assert box == approx(Bounds(shapes).of_scene(), abs=1e-5)


def test_separate_roughness_and_metalness_maps_are_packed(project):
    rough, metal = (project.bring(f"/{n}.png", picture((n, n, n))).guid for n in (40, 200))
    row = with_material(project, "M", roughnessTexture=rough, metalnessTexture=metal, metalness=1)
    image = Model("/out.glb", exported(project, row).content, None).gltf.image(0)
    assert Image.open(io.BytesIO(image)).getpixel((0, 0))[1:] == (40, 200)


def test_a_thousand_instances_share_the_model(project, tmp_path):
    prefab = project.prefab(
        "/c.glb", chair(*(f"A part with a long name {n}" for n in range(8)), y=1)
    )
    rows = [instance(f"Chair {n}", prefab, x=n / 7, z=n / 3, ry=n) for n in range(1000)]
    one, few, many = (exported(project, *rows[:count]) for count in (1, 3, 1000))
    assert len(json_of(few.content)["accessors"]) == len(json_of(one.content)["accessors"])
    assert few.reply["nodes"] == 27 and "one node each" in many.reply["warnings"][0]
    assert len(many.content) - len(one.content) < 500_000
    assert validated(tmp_path, many.content)[0] == approx(project.bounds(*rows), abs=1e-3)
