"""An import keeps empty nodes and motions, knows its parts again, and names what it leaves out."""

import json
import math

import numpy as np
import pytest
from pytest import approx

from editor_backend.errors import Refusal
from editor_backend.exchange.export import export_glb
from tests.exchange.support import validated
from tests.exchange.test_export_for_viewers import played, puppet
from tests.exchange.test_import import bounds, rows
from tests.exchange.test_import_again import chair
from tests.geometry.support import CUBE_POINTS, Maker, glb, instance, json_of, picture


def animate(m, node, path, values, name="Go", interpolation="LINEAR"):
    times = m.accessor(np.linspace(0, 1, len(values)).astype("<f4"))
    sampler = {"input": times, "output": m.accessor(np.array(values, "<f4"))}
    channel = {"sampler": 0, "target": {"node": node, "path": path}}
    samplers = [sampler | {"interpolation": interpolation}]
    m.add("animations", name=name, samplers=samplers, channels=[channel])


def corners_at(content, time):
    model = played(content, "Go", time)
    return np.concatenate([m.positions for piece in model.pieces for m in model.posed(piece)])


def as_played(project, imported, time):
    """Where the corners of an instance are while its clip plays."""
    shapes = project.shapes(instance("A", imported.prefab_data["id"]))
    return corners_at(export_glb([shapes]).content, time)


def test_a_named_empty_node_is_a_row(project):
    m = Maker()
    socket = m.node(name="Socket", translation=[0, 1, 0])
    made = rows(project.bring("/a.glb", m.glb(m.node(m.boxes(), name="Body", children=[socket]))))
    traits = made["Socket"]["traits"]
    assert traits.keys() == {"Transform", "EntityAttributes"} and traits["Transform"]["y"] == 1
    assert traits["EntityAttributes"]["parentId"] == made["Body"]["localId"]


def test_of_two_namesakes_only_the_one_with_the_channel_moves(project):
    m = Maker()
    first, second = (m.node(m.boxes(), name="Arm", translation=[x, 0, 0]) for x in (0, 5))
    animate(m, second, "translation", [[5, 0, 0], [5, 4, 0]])
    imported = project.bring("/a.glb", m.glb(first, second))
    assert imported.clips == ["Go"] and imported.warnings == []
    expected = np.concatenate([CUBE_POINTS, CUBE_POINTS + np.array((5, 1, 0))])
    assert as_played(project, imported, 0.25) == approx(expected, abs=1e-3)
    assert project.bring("/a.glb").writes == {}


@pytest.mark.parametrize("axis", [(0, 1, 0), (1, 0, 0), (0.6, 0.48, 0.64)])
def test_a_turn_of_a_nameless_group_plays_as_in_a_viewer(project, axis):
    m = Maker()
    pivot = m.node(children=[m.node(m.boxes(), name="Blade", translation=[2, 0, 0])])
    turns = [[*np.multiply(axis, math.sin(half)), math.cos(half)] for half in (0, 1, 2)]
    animate(m, pivot, "rotation", turns)
    imported = project.bring("/a.glb", m.glb(pivot))
    for time in (0.1, 0.4, 0.85):
        points, turn, unit = CUBE_POINTS + np.array((2, 0, 0)), 4 * time, np.array(axis, float)
        along = np.outer(points @ unit, unit)
        expected = (
            along + (points - along) * math.cos(turn) + np.cross(unit, points) * math.sin(turn)
        )
        assert as_played(project, imported, time) == approx(expected, abs=0.02)


def test_a_stepped_motion_jumps(project):
    m = Maker()
    node = m.node(m.boxes(), name="Body")
    animate(m, node, "translation", [[0, 0, 0], [3, 0, 0], [1, 0, 0]], interpolation="STEP")
    imported = project.bring("/a.glb", m.glb(node))
    xs = [as_played(project, imported, time)[0, 0] for time in (0.45, 0.55, 0.95)]
    assert xs == approx([0, 3, 3])


def test_a_rigged_model_lists_its_clips(project):
    assert project.bring("/p.glb", puppet()).clips == ["Rise", "Swell"]


def stool(*names, lift=0):
    """Each letter has a shape of its own, whatever the rest of its name."""
    m = Maker()
    sizes = {"S": 1, "C": 1, "B": 2, "L": 3, "A": 4}
    parts = [(name, m.boxes(((0, 0, 0), (sizes[name[0]], 1, 1)))) for name in names]
    return m.glb(*(m.node(part, name=name, translation=[0, lift, 0]) for name, part in parts))


@pytest.mark.parametrize(
    "again",
    [
        stool("Cushion", "Back"),
        stool("Back", "Leg", "Cushion"),
        stool("Cushion", "Back", lift=0.5),
    ],
)
def test_a_renamed_part_keeps_its_number_its_mesh_and_so_its_overrides(project, again):
    seat = rows(project.bring("/a.glb", stool("Seat", "Back")))["Seat"]
    imported = project.bring("/a.glb", again)
    cushion = rows(imported)["Cushion"]
    assert "Seat" not in rows(imported) and cushion["localId"] == seat["localId"]
    assert cushion["traits"]["Renderable3D"] == seat["traits"]["Renderable3D"]
    placed = instance("A", imported.prefab_data["id"])
    placed["overrides"][str(seat["localId"])] = {"Transform": {"y": 2}}
    assert project.bounds(placed)[4] == 3


def test_a_part_that_takes_another_s_place_in_the_list_gets_none_of_its_overrides(project):
    seat = rows(project.bring("/a.glb", stool("Seat", "Back")))["Seat"]
    imported = project.bring("/a.glb", stool("Leg", "Back"))
    assert seat["localId"] not in [row["localId"] for row in rows(imported).values()]
    assert "no longer has 'Seat'" in str(imported.warnings)


def test_parts_that_two_branches_add_get_different_numbers(project):
    project.bring("/a.glb", stool("Seat"))
    base, numbers = dict(project.files), set()
    for name in ("Arm", "Leg"):
        project.files = dict(base)
        numbers.add(rows(project.bring("/a.glb", stool("Seat", name)))[name]["localId"])
    assert len(numbers) == 2


def test_no_file_gets_a_name_that_the_engine_cannot_fetch(project):
    project.files["/Textures/old.png"] = picture("blue")
    imported = project.bring("/a #1.glb", chair("50% Seat?", material="Material #30"))
    assert not set("#?%") & set("".join(imported.files))
    assert "/materials/Material__30.mat.json" in imported.files
    assert {path.split("/")[1] for path in imported.files if ".png" in path} == {"Textures"}
    assert project.bring("/a #1.glb").writes == {}
    for path, content in (("/b#/a.glb", chair("Seat")), ("/c#.png", picture("red"))):
        with pytest.raises(Refusal, match="can't fetch"):
            project.bring(path, content)


@pytest.mark.parametrize(
    ("path", "block", "first", "second"),
    [
        ("/a.glb", "modelCache", chair("Seat"), chair("Seat", y=1)),
        ("/a.png", "textureCache", picture("red"), picture("blue")),
    ],
    ids=["model", "image"],
)
def test_replacing_a_file_drops_the_engine_s_cache_block(project, path, block, first, second):
    project.bring(path, first)
    project.put(sidecar := f"{path}.meta.json", project.json(sidecar) | {block: {"hash": "x"}})
    assert project.bring(path).writes == {}
    project.changed_at = lambda asked: int(asked == path)
    assert "converted copy" in str(project.bring(path, second).warnings)
    assert block not in project.json(sidecar)


def test_a_changed_image_of_a_model_drops_its_cache_block(project):
    (image,) = (path for path in project.bring("/a.glb", chair("S")).files if path.endswith("png"))
    project.put(sidecar := f"{image}.meta.json", project.json(sidecar) | {"textureCache": {}})
    project.bring("/a.glb", chair("S", color="blue"))
    assert "textureCache" not in project.json(sidecar)


def test_a_static_model_that_requires_ktx2_gets_a_copy_that_does_not(project, tmp_path):
    m, ktx2 = Maker(), "KHR_texture_basisu"
    image = m.add("images", mimeType="image/ktx2", bufferView=m.view(b"\xabKTX 20\xbb"))
    use = {"index": m.add("textures", extensions={ktx2: {"source": image}})}
    material = m.add("materials", pbrMetallicRoughness={"baseColorTexture": use})
    m.json["extensionsUsed"] = m.json["extensionsRequired"] = [ktx2]
    imported = project.bring("/a.glb", m.glb(m.node(m.boxes(material=material))))
    assert ktx2 not in json.dumps(json_of(copy := project.files["/a.decoded.glb"]))
    assert validated(tmp_path, copy) == [(0, 0, 0, 1, 1, 1)] and "KTX2" in imported.warnings[0]


def test_all_that_is_left_out_is_named(project):
    m = Maker()
    extensions = {"KHR_materials_specular": {}, "KHR_materials_ior": {"ior": 2}}
    body = m.boxes(material=m.add("materials", name="Gem", extensions=extensions))
    body["targets"] = [{"POSITION": m.accessor(CUBE_POINTS)}]
    m.json["extensionsUsed"] = [*extensions, "ACME_sparkle"]
    said = str(project.bring("/a.glb", m.glb(m.node(body), m.node(camera=0))).warnings)
    assert all(word in said for word in ("specular", "IOR", "morph", "cameras", "ACME_sparkle"))


def test_a_hidden_node_is_inactive_and_a_node_s_own_weights_count(project):
    m = Maker()
    body = m.boxes() | {"targets": [{"POSITION": m.accessor(CUBE_POINTS * np.float32((0, 3, 0)))}]}
    hidden = {"KHR_node_visibility": {"visible": False}}
    m.node(body, weights=[1])
    m.node(m.boxes(), name="Ghost", translation=[9, 0, 0], extensions=hidden)
    document = {key: value for key, value in m.document().items() if "scene" not in key}
    imported = project.bring("/a.glb", glb(document, m.binary))
    assert rows(imported)["Ghost"]["traits"]["EntityAttributes"]["isActive"] is False
    assert bounds(project, imported) == (0, 0, 0, 1, 4, 1)


def test_an_unknown_required_extension_is_refused_by_name(project):
    m = Maker()
    m.json["extensionsRequired"] = ["ACME_squeeze"]
    with pytest.raises(Refusal, match="ACME_squeeze"):
        project.bring("/a.glb", m.glb(m.node(m.boxes())))


def test_each_tiling_has_an_image_of_its_own_and_an_export_keeps_the_filter(project):
    m = Maker()
    use, parts = m.texture(picture("red"), sampler=m.add("samplers", magFilter=9728)), []
    for times in (2, 5):
        tiled = use | {"extensions": {"KHR_texture_transform": {"scale": [times, times]}}}
        pbr = {"baseColorTexture": tiled}
        parts.append(
            m.boxes(material=m.add("materials", name=f"M{times}", pbrMetallicRoughness=pbr))
        )
    imported = project.bring("/a.glb", m.glb(m.node(*parts)))
    assert len({project.json(f"/materials/M{n}.mat.json")["texture"] for n in (2, 5)}) == 2
    exported = export_glb([project.shapes(instance("A", imported.prefab_data["id"]))]).content
    assert [sampler["magFilter"] for sampler in json_of(exported)["samplers"]] == [9728]
    assert "nearest" in imported.warnings[0]


def test_whole_numbers_may_be_written_with_a_point(project, tmp_path):
    m = Maker()
    material = m.add("materials", pbrMetallicRoughness={"baseColorTexture": m.texture(picture(0))})
    body = m.node(m.boxes(material=material), name="Body")
    animate(m, body, "translation", [[0, 0, 0], [5, 4, 0]])
    document = m.document(m.node(children=[body]))
    document["buffers"][0]["uri"] = "a.bin"
    project.files["/a.bin"] = m.binary
    text = json.dumps(json.loads(json.dumps(document), parse_int=float))
    assert '"count": 36.0' in text
    imported = project.bring("/a.gltf", text.encode())
    assert (imported.triangles, imported.clips, imported.warnings) == (12, ["Go"], [])
    assert validated(tmp_path, project.files["/a.decoded.glb"]) == [(0, 0, 0, 1, 1, 1)]
    with pytest.raises(Refusal, match="isn't a whole number"):
        project.bring("/b.gltf", text.replace('"count": 36.0', '"count": 36.5').encode())


def test_an_image_that_was_copied_with_its_sidecar_gets_a_guid_of_its_own(project):
    first = project.bring("/a.png", picture("red")).guid
    # Of two files with one GUID, this project's library has the later.
    project.files = {"/b.png.meta.json": project.files["/a.png.meta.json"]} | project.files
    second = project.bring("/b.png", picture("blue")).guid
    assert second != first
    assert [project.bring(path).guid for path in ("/a.png", "/b.png")] == [first, second]
