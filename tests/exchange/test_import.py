"""A model becomes the engine's files, and an instance of them is the model."""

import base64
import json
import math
import random

import DracoPy
import meshopt
import numpy as np
import pytest
from pytest import approx

from editor_backend.exchange.export import export_glb
from editor_backend.gltf import compression
from editor_backend.gltf.model import Model
from tests.exchange.support import as_three_js_sees_it, validated
from tests.exchange.test_export_for_viewers import box_of
from tests.geometry.support import (
    CUBE_FACES,
    CUBE_POINTS,
    Maker,
    boxes_model,
    glb,
    instance,
    json_of,
    picture,
)

UNIT = (0, 0, 0, 1, 1, 1)


def bounds(project, imported):
    return project.bounds(instance("A", imported.prefab_data["id"]))


def rows(imported):
    return {row["name"]: row for row in imported.prefab_data["entities"]}


def test_pieces_are_named_and_parented_as_by_the_engine(project):
    m = Maker()
    foot = m.node(m.boxes(), translation=[0, 2, 0])
    leg = m.node(m.boxes(), name="Leg.001 a", children=[m.node(children=[foot])])
    below = m.node(m.boxes(), name="Top")
    top = m.node(m.boxes(), m.boxes(), name="Top", children=[below])
    imported = project.bring("/models/My desk.glb", m.glb(leg, top, m.node(m.boxes())))
    parents = {
        name: row["traits"]["EntityAttributes"]["parentId"] for name, row in rows(imported).items()
    }
    assert parents == {
        "My desk": 0, "Leg001_a": 1, "Leg001_a__1": 2,
        "Top": 1, "Top__3": 1, "Top_1": 1, "mesh_5": 1,
    }  # fmt: skip
    sidecar, mesh = (
        project.json("/models/My desk.glb.meta.json"),
        project.json("/models/meshes/Top__3.mesh.json"),
    )
    assert (mesh["model"], mesh["mesh"], sidecar["version"]) == (sidecar["id"], "Top__3", 2)
    assert sidecar["generated"]["materials"] == ["/models/materials/mat_ffffff.mat.json"]
    drawn = rows(imported)["Top__3"]["traits"]["Renderable3D"]
    assert (drawn["mesh"], drawn["material"]) == (mesh["id"], mesh["material"])
    assert (imported.prefab, imported.triangles) == ("/models/My desk.prefab.json", 72)
    assert set(imported.files) == project.files.keys() - {"/models/My desk.glb"}


def test_nested_mirrored_and_sheared_nodes_stand_as_in_a_viewer_and_after_export(project, tmp_path):
    rng, models, found = random.Random(4), [], []
    for number in range(12):
        m, below = Maker(), {}
        for _ in range(4):
            turn = np.array([rng.gauss(0, 1) for _ in range(4)])
            pose = {
                "translation": [rng.uniform(-2, 2) for _ in range(3)],
                "rotation": list(turn / np.linalg.norm(turn)),
                "scale": [rng.choice((1, 1, -1, 2, 0.3)) for _ in range(3)],
            }
            pieces = [m.boxes() for _ in range(rng.randrange(not below, 3))]
            below = {"children": [m.node(*pieces, name=rng.choice(("", "Part")), **pose, **below)]}
        models.append(m.glb(*below["children"]))
        row = instance("A", project.prefab(f"/m{number}.glb", models[-1]))
        found += [project.bounds(row)] * 2
        models.append(export_glb([project.shapes(row)]).content)
    assert np.array(found) == approx(np.array(validated(tmp_path, *models)), abs=1e-3)


def test_three_js_finds_each_piece_where_and_as_it_is_in_the_model(project, tmp_path):
    rng, m = random.Random(7), Maker()
    glass = {"baseColorFactor": [0.1, 0.5, 0.9, 0.4], "metallicFactor": 0.25}
    wood = {"baseColorTexture": m.texture(picture("red")), "roughnessFactor": 0.3}
    m.add("materials", name="Same", pbrMetallicRoughness=glass, alphaMode="BLEND", doubleSided=True)
    m.add("materials", name="Same", pbrMetallicRoughness=wood, emissiveFactor=[0.2, 0, 1])
    m.add("materials", alphaMode="MASK", normalTexture=m.texture(picture("blue")))

    def branch(depth):
        turn = np.array([rng.gauss(0, 1) for _ in range(4)])
        boxes = [((0, 0, 0), (rng.uniform(1, 2), 1, 1)) for _ in range(rng.randrange(3))]
        return m.node(
            *(m.boxes(box, material=rng.randrange(3)) for box in boxes),
            name=rng.choice(("", "Leg", "Leg", "a.b c", "脚")),
            translation=[rng.uniform(-2, 2) for _ in range(3)],
            rotation=list(turn / np.linalg.norm(turn)),
            scale=[rng.choice((1, 1, -1, 2, 0.3)) for _ in range(3)],
            children=[branch(depth - 1) for _ in range(2 * bool(depth))],
        )

    imported = project.bring("/m.glb", m.glb(branch(4)))
    viewer, prefab = as_three_js_sees_it(tmp_path, project, "/m.glb", imported)
    assert len(viewer) > 20
    for wanted, got in zip(viewer, prefab, strict=True):
        assert got == wanted | {"points": approx(wanted["points"], abs=1e-3)}


def test_materials_and_textures(project):
    m = Maker()
    data, colour = m.texture(picture("green"), "orm"), picture("red", "JPEG")
    pbr = {"baseColorFactor": [0.2159, 0.2159, 0.2159, 0.5], "metallicRoughnessTexture": data}
    pbr["baseColorTexture"] = m.texture(colour, sampler=m.add("samplers", wrapS=33071))
    fields = {"alphaMode": "BLEND", "doubleSided": True, "occlusionTexture": data}
    wood = m.add("materials", name="Old wood.1", pbrMetallicRoughness=pbr, **fields)
    cut = m.add("materials", name="con", alphaMode="MASK", emissiveFactor=[1, 0, 0])
    imported = project.bring("/a.glb", m.glb(m.node(m.boxes(material=wood), m.boxes(material=cut))))
    made, assets = project.json("/materials/Old_wood_1.mat.json"), project.library().assets
    assert (
        made.items()
        >= {"color": 0x808080, "opacity": 0.5, "transparent": True, "side": "double"}.items()
    )
    assert made["roughnessTexture"] == made["metalnessTexture"] == made["aoTexture"]
    base, rough = assets[made["texture"]], assets[made["aoTexture"]]
    assert base.data["texture"] == {"colorspace": "srgb", "wrapS": "clamp", "wrapT": "repeat"}
    assert rough.data["texture"]["colorspace"] == "linear" and rough.path.endswith(
        "_rough.png.meta.json"
    )
    assert project.files[base.path.removesuffix(".meta.json")].startswith(b"\x89PNG")
    other = project.json("/materials/_con.mat.json")
    assert (other["alphaTest"], other["emissive"], imported.warnings) == (0.5, 0xFF0000, [])


def draco_model():
    m = Maker()
    packed = DracoPy.encode(CUBE_POINTS, CUBE_FACES.astype("u4"))
    (position,) = DracoPy.decode(packed).attributes
    ends = {"min": [0, 0, 0], "max": [1, 1, 1]}
    extension = {"bufferView": m.view(packed), "attributes": {"POSITION": position["unique_id"]}}
    primitive = {
        "attributes": {
            "POSITION": m.add("accessors", componentType=5126, type="VEC3", count=8, **ends)
        },
        "indices": m.add("accessors", componentType=5123, type="SCALAR", count=36),
        "extensions": {compression.DRACO: extension},
    }
    m.json["extensionsUsed"] = m.json["extensionsRequired"] = [compression.DRACO]
    return m.glb(m.node(primitive, name="Body"))


def test_a_draco_model_gets_a_decoded_copy(project, tmp_path):
    imported = project.bring("/a.glb", original := draco_model())
    assert project.files["/a.glb"] == original and b"draco" not in project.files["/a.decoded.glb"]
    assert (
        project.json("/meshes/Body.mesh.json")["model"]
        == project.json("/a.decoded.glb.meta.json")["id"]
    )
    assert bounds(project, imported) == approx(UNIT, abs=1e-3)
    assert validated(tmp_path, project.files["/a.decoded.glb"])[0] == approx(UNIT, abs=1e-3)
    assert project.bring("/a.glb").writes == {}


def meshopt_model():
    m, points = Maker(), np.pad(CUBE_POINTS * 32767, ((0, 0), (0, 1))).astype("<i2")
    packed = meshopt.encode_gltf_buffer(points, "ATTRIBUTES")
    place = {
        "buffer": 0,
        "byteLength": len(packed),
        "byteStride": 8,
        "count": 8,
        "mode": "ATTRIBUTES",
    }
    view = m.view(packed, byteStride=8, extensions={compression.MESHOPT[0]: place})
    fields = {"normalized": True, "min": [0] * 3, "max": [32767] * 3, "bufferView": view}
    position = m.add("accessors", componentType=5122, type="VEC3", count=8, **fields)
    primitive = {"attributes": {"POSITION": position}, "indices": m.accessor(CUBE_FACES.ravel())}
    return m.glb(m.node(primitive, scale=[2, 2, 2]))


def test_quantised_meshopt_data_is_measured_and_exported(project):
    imported = project.bring("/a.glb", meshopt_model())
    assert (bounds(project, imported), imported.triangles) == (approx((0, 0, 0, 2, 2, 2)), 12)
    reply = export_glb([project.shapes(instance("A", imported.prefab_data["id"]))]).reply
    assert (reply["triangles"], reply["skipped"], imported.warnings) == (12, [], [])


def test_a_gltf_with_files_beside_it_is_packed(project, tmp_path):
    m = Maker()
    use = {"index": m.add("textures", source=m.add("images", uri="../maps/oak%20veneer.png"))}
    material = m.add("materials", pbrMetallicRoughness={"baseColorTexture": use})
    document = m.document(m.node(m.boxes(material=material)))
    document["buffers"][0]["uri"] = (
        "data:application/octet-stream;base64," + base64.b64encode(m.binary).decode()
    )
    project.files["/maps/oak veneer.png"] = picture("red")
    imported = project.bring("/models/a.gltf", b"\xef\xbb\xbf" + json.dumps(document).encode())
    assert (
        bounds(project, imported)
        == validated(tmp_path, project.files["/models/a.decoded.glb"])[0]
        == UNIT
    )
    assert any(path.startswith("/models/textures/oak") for path in imported.files)


@pytest.mark.parametrize(
    "moved", [{"scale": [2, 3]}, {"offset": [0.5, 0], "rotation": math.pi / 2}]
)
def test_moved_texture_coordinates_tile_or_are_baked(project, moved):
    m = Maker()
    use = m.texture(picture("red")) | {"extensions": {"KHR_texture_transform": moved}}
    material = m.add("materials", name="M", pbrMetallicRoughness={"baseColorTexture": use})
    project.bring("/a.glb", m.glb(m.node(m.boxes(material=material))))
    assert project.json("/materials/M.mat.json").get("textureRepeat") == moved.get("scale")
    if "offset" in moved:
        copy = Model("/a.glb", project.files["/a.decoded.glb"], project.read)
        u, v = CUBE_POINTS[:, :2].T
        assert copy.mesh(copy.pieces[0]).uvs == approx(np.stack([0.5 + v, -u], 1), abs=1e-6)


def test_strips_sparse_data_morphs_and_instancing(project):
    m = Maker()
    strip = {"mode": 5, "attributes": {"POSITION": m.accessor(CUBE_POINTS[:4])}}
    places, values = m.view(bytes([3])), m.view(np.array([0, 4, 0], "<f4").tobytes())
    sparse = {
        "count": 1,
        "indices": {"bufferView": places, "componentType": 5121},
        "values": {"bufferView": values},
    }
    strip["targets"] = [
        {"POSITION": m.add("accessors", componentType=5126, type="VEC3", count=4, sparse=sparse)}
    ]
    copies = {"attributes": {"TRANSLATION": m.accessor(np.array([[0, 0, 0], [5, 0, 0]], "<f4"))}}
    node = m.node(strip, extensions={"EXT_mesh_gpu_instancing": copies})
    m.json["meshes"][0]["weights"] = [0.5]
    imported = project.bring("/a.glb", m.glb(node))
    assert (bounds(project, imported), imported.triangles) == ((0, 0, 0, 5, 3, 1), 4)


def test_a_skinned_model_comes_whole_in_its_rest_pose(project, tmp_path):
    m = Maker()
    body = m.boxes(material=m.add("materials", name="Skin"))
    body["attributes"]["JOINTS_0"] = m.accessor(
        np.pad(CUBE_POINTS[:, 1:2], ((0, 0), (0, 3))).astype("u1")
    )
    body["attributes"]["WEIGHTS_0"] = m.accessor(np.tile(np.array([1, 0, 0, 0], "<f4"), (8, 1)))
    head = m.node(name="Head", translation=[0, 2, 0])
    hips = m.node(name="Hips", children=[head], translation=[1, 0, 0])
    skinned = m.node(body, name="Body", skin=m.add("skins", joints=[hips, head]), scale=[9, 9, 9])
    imported = project.bring("/man.glb", m.glb(hips, skinned))
    assert not any(".mesh." in path for path in imported.files)
    assert rows(imported)["Man"]["traits"]["SkinnedModel"] == {"model": imported.guid}
    assert rows(imported)["Head"]["traits"]["Bone"] == {"name": "Head"}
    renderer = rows(imported)["Body"]["traits"]["SkinnedMeshRenderer"]
    assert renderer["materials"] == {"Skin": project.json("/materials/Skin.mat.json")["id"]}
    exported = export_glb([project.shapes(instance("A", imported.prefab_data["id"]))]).content
    validated(tmp_path, exported)
    assert (
        bounds(project, imported) == box_of(Model("/b.glb", exported, None)) == (1, 0, 0, 2, 3, 1)
    )
    assert json_of(exported)["materials"][0]["name"] == "Skin"


@pytest.mark.parametrize(("size", "warns"), [(0.002, True), (0.3, False), (12, False), (180, True)])
def test_an_unlikely_size_gets_a_warning(project, size, warns):
    imported = project.bring("/a.glb", boxes_model(((0, 0, 0), (size,) * 3)))
    assert ("other units" in str(imported.warnings)) == warns


def test_images_and_environments_get_a_sidecar_and_keep_it(project):
    sky = (
        b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 8\n" + (b"\2\2\0\10" + b"\x88\x80" * 4) * 2
    )
    for path, content, kind in (
        ("/a.JPG", picture("red", "JPEG"), "image"),
        ("/s.hdr", sky, "environment"),
    ):
        imported = project.bring(path, content)
        assert (imported.type, project.json(f"{path}.meta.json")["id"]) == (kind, imported.guid)
        assert (project.bring(path).guid, project.bring(path).writes) == (imported.guid, {})
        with pytest.raises(Exception, match="cut short"):
            project.bring(path, content[:-9])


def test_a_node_chain_of_any_depth_is_read(project):
    m = Maker()
    node = m.node(m.boxes())
    for _ in range(3000):
        node = m.node(children=[node])
    assert bounds(project, project.bring("/a.glb", glb(m.document(node), m.binary))) == UNIT
