"""An import takes nothing else's place, and a second one keeps GUIDs and edits."""

import json
import random

import pytest

from editor_backend.errors import Refusal
from editor_backend.gltf import compression
from tests.exchange.test_import import draco_model, meshopt_model
from tests.geometry.support import Maker, Project, boxes_model, glb, instance, json_of, picture


def chair(*names, color="red", roughness=0.5, y=0, material="Wood"):
    m = Maker()
    pbr = {"baseColorTexture": m.texture(picture(color)), "roughnessFactor": roughness}
    wood = m.add("materials", name=material, pbrMetallicRoughness=pbr)
    return m.glb(*(m.node(m.boxes(material=wood), name=n, translation=[0, y, 0]) for n in names))


def guids(project):
    return {path: project.json(path)["id"] for path in project.files if path.endswith(".json")}


def test_models_in_one_folder_keep_their_own_files_whatever_the_case(project):
    project.put("/b.prefab.json", {"id": "mine", "entities": []})
    project.bring("/a.glb", chair("Seat", "seat"))
    before = dict(project.files)
    second = project.bring("/b.glb", chair("Seat", y=3, material="WOOD"))
    assert project.files.items() >= before.items() and second.prefab == "/b_2.prefab.json"
    assert len({path.casefold() for path in project.files}) == len(project.files)
    assert project.bounds(instance("B", second.prefab_data["id"]))[1] == 3
    assert project.bring("/a.glb").writes == project.bring("/b.glb").writes == {}


def test_a_changed_model_keeps_every_guid_and_the_user_s_edits(project):
    project.bring("/a.glb", chair("Seat", "Back"))
    project.put(
        path := "/materials/Wood.mat.json", project.json(path) | {"color": 7, "note": "mine"}
    )
    prefab = project.json("/a.prefab.json")
    prefab["entities"][1]["traits"]["Collider3D"] = {}
    prefab["entities"].append(
        {"localId": 4, "name": "Mine", "traits": {"EntityAttributes": {"parentId": 3}}}
    )
    project.put("/a.prefab.json", prefab)
    project.files["/moved/Seat.mesh.json"] = project.files.pop("/meshes/Seat.mesh.json")
    before = guids(project)

    imported = project.bring("/a.glb", chair("Arm", "Seat", color="blue", roughness=0.9, y=2))
    assert guids(project).items() > before.items()
    assert guids(project).keys() - before.keys() == {"/meshes/Arm.mesh.json"}
    assert project.json(path).items() >= {"color": 7, "note": "mine", "roughness": 0.9}.items()
    assert (
        picture("blue") in project.files.values() and picture("red") not in project.files.values()
    )
    rows = {row["name"]: row for row in project.json("/a.prefab.json")["entities"]}
    numbers = {name: row["localId"] for name, row in rows.items()}
    assert numbers.pop("Arm") > 4 and numbers == {"A": 1, "Seat": 2, "Back": 3, "Mine": 4}
    assert "Collider3D" in rows["Seat"]["traits"] and rows["Seat"]["traits"]["Transform"]["y"] == 2
    assert rows["Mine"]["traits"]["EntityAttributes"]["parentId"] == 3
    assert "Renderable3D" not in rows["Back"]["traits"]
    assert "/meshes/Back.mesh.json" in str(imported.warnings)


def test_what_the_engine_imported_is_taken_over_as_it_is(project):
    project.bring("/a.glb", chair("Seat"))
    sidecar = project.json("/a.glb.meta.json") | {"modelCache": {"hash": "x"}}
    del sidecar["editorImport"]
    project.put("/a.glb.meta.json", sidecar)
    project.put(path := "/materials/Wood.mat.json", project.json(path) | {"color": 7})
    before = guids(project)
    assert project.bring("/a.glb", chair("Seat", y=2)).writes.keys() == {
        "/a.glb.meta.json",
        "/a.prefab.json",
    }
    assert project.bring("/a.glb").writes == {} and guids(project) == before
    assert project.json("/a.glb.meta.json")["modelCache"] == {"hash": "x"}
    assert project.bounds(instance("A", before["/a.prefab.json"]))[1] == 2


def test_a_model_that_comes_back_as_draco_keeps_its_meshes_and_prefab(project):
    project.bring("/a.glb", boxes_model())
    before = guids(project)
    project.bring("/a.glb", draco_model())
    assert guids(project).keys() - before.keys() == {"/a.decoded.glb.meta.json"}
    assert guids(project).items() > before.items()


def test_a_copy_of_a_model_and_its_sidecar_leaves_the_original_s_files(project):
    project.files["/b.glb.meta.json"] = b'{"id":"first"}'
    project.bring("/a.glb", chair("Seat"))
    before = {path: content for path, content in project.files.items() if "/b." not in path}
    project.files["/b.glb.meta.json"] = project.files["/a.glb.meta.json"]
    project.bring("/b.glb", chair("Seat", roughness=0.1))
    assert project.files.items() >= before.items()
    assert len(set(guids(project).values())) == len(guids(project))


def altered(change):
    m = Maker()
    document = m.document(m.node(m.boxes()))
    change(document)
    return glb(document, m.binary)


def linking(uri):
    return altered(lambda document: document["buffers"][0].update(uri=uri))


def draco_bomb():
    content = draco_model()
    at = content.index(b"DRACO") + 12
    return content[:at] + b"\xff\xff\xff\xff\x07" + content[at + 5 :]


@pytest.mark.parametrize(
    ("content", "code", "words"),
    [
        (boxes_model()[:-40], "unreadable_file", "cut short"),
        (b"", "unreadable_file", "isn't a GLB"),
        (b"version https://git-lfs.github.com/spec/v1", "unreadable_file", "LFS"),
        (linking("../../secret.bin"), "path_outside_root", "outside"),
        (linking("..%2F..%5Csecret.bin"), "path_outside_root", "outside"),
        (linking("/models/a.bin"), "path_outside_root", "outside"),
        (linking("https://example.invalid/a.bin"), "path_outside_root", "URL"),
        (linking("gone.bin"), "not_found", "/models/gone.bin"),
        (altered(lambda d: d["accessors"][0].update(count=10**9)), "too_large", "512 MiB"),
        (altered(lambda d: d["accessors"][0].update(count=999)), "unreadable_file", "past the end"),
        (altered(lambda d: d["nodes"][0].update(children=[0])), "unreadable_file", "ancestor"),
        (altered(lambda d: d["nodes"][0].pop("mesh")), "invalid_asset", "no triangles"),
        (draco_bomb(), "too_large", "512 MiB"),
    ],
    ids=lambda value: value if type(value) is str else "",
)
def test_a_bad_model_is_refused_by_its_cause(project, content, code, words):
    with pytest.raises(Refusal, match=words) as refused:
        project.bring("/models/a.glb", content)
    assert refused.value.code == code


def test_any_damage_to_the_json_gives_an_import_or_a_refusal():
    rng, outcomes = random.Random(6), set()
    for content in (chair("Seat", "Back"), draco_model(), meshopt_model()) * 120:
        document = holder = json_of(content)
        binary = content[content.index(b"BIN\0") + 4 :]
        while True:
            key = rng.choice(list(holder) if type(holder) is dict else range(len(holder)))
            if type(holder[key]) not in (dict, list) or not holder[key] or rng.random() < 0.15:
                break
            holder = holder[key]
        holder[key] = rng.choice(
            [None, -1, 3, 1.5, 1e300, "x", [], {}, [[]], True, compression.DRACO]
        )
        try:
            imported = Project().bring("/a.glb", glb(document, binary))
            outcomes.add(type(json.loads(imported.writes[imported.prefab])))
        except Refusal:
            outcomes.add(Refusal)
    assert outcomes == {dict, Refusal}
