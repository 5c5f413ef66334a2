"""A model moves and goes as one thing, and the daemon knows what uses what."""

import json
import subprocess
import sys

import pytest

from editor_backend.scene.prefabs.identity import guid_of_seed
from tests.exchange.test_import_again import chair
from tests.exchange.test_over_http import upload
from tests.geometry.support import Maker, picture
from tests.support import project_files, set_trait, write


def write_kit(folder, *names):
    """Each model is a `.gltf` and a `.bin`, and they have one image between them."""
    write(folder / "atlas.png", picture("red", size=(6, 8)))
    for name in names:
        m = Maker()
        pbr = {
            "baseColorTexture": {
                "index": m.add("textures", source=m.add("images", uri="atlas.png"))
            }
        }
        material = m.add("materials", name="Kit", pbrMetallicRoughness=pbr)
        document = m.document(m.node(m.boxes(material=material), name=name))
        document["buffers"][0]["uri"] = f"{name}.bin"
        write(folder / f"{name}.gltf", document)
        write(folder / f"{name}.bin", m.binary)


@pytest.fixture
def kit(root, serve):
    write_kit(root / "kit", "arch", "bench")
    daemon = serve()
    assert daemon.post("import-asset", path="kit").ok()["importedCount"] == 2
    return daemon


def inside(daemon, folder):
    names = (name for name in project_files(daemon.root) if name.startswith(f"{folder}/"))
    return sorted(name.removeprefix(f"{folder}/") for name in names if "textures/" not in name)


def own_files(stem, name=None):
    endings = (".decoded.glb", ".decoded.glb.meta.json", ".gltf", ".prefab.json")
    return [f"{name or stem}.bin", *(stem + e for e in endings), f"meshes/{name or stem}.mesh.json"]


def move(daemon, source, to):
    return daemon.post("move-file", **{"from": source, "to": to})


def place(daemon, prefab, name="It", **params):
    daemon.act("prefab", prefabAction="instantiate", path=prefab, name=name, **params).ok()


@pytest.mark.parametrize("ending", [".gltf", ".decoded.glb", ".prefab.json"])
def test_a_model_moves_whole_by_any_of_its_names_and_is_the_same_on_the_next_import(kit, ending):
    place(kit, "kit/arch.prefab.json")
    move(kit, f"kit/arch{ending}", f"props/gate{ending}").ok()
    assert inside(kit, "props") == sorted([*own_files("gate", "arch"), "atlas.png"])
    assert inside(kit, "kit") == sorted(
        [*own_files("bench"), "atlas.png", "materials/Kit.mat.json"]
    )
    assert kit.rows(bounds=1)["It"]["bounds"]["max"] == [1, 1, 1]
    assert kit.post("import-asset", path="props/gate.decoded.glb").ok()["written"] == []
    assert kit.get("scan-assets")["importable"] == []


def test_a_folder_moves_with_its_open_documents_and_no_move_breaks_a_model(kit):
    kit.act("open-document", path="kit/arch.prefab.json").ok()
    before = project_files(kit.root)
    move(kit, "kit/atlas.png", "atlas.png").refused("in_use")
    move(kit, "kit/arch.gltf", "kit/bench.gltf").refused("already_exists")
    for to in ("kit/in", "kit #2", ".hidden"):
        move(kit, "kit", to).refused("invalid_request")
    move(kit, "/", "all").refused("invalid_request")
    kit.post("delete-asset", path="/").refused("invalid_request")
    assert project_files(kit.root) == before

    names = inside(kit, "kit")
    assert move(kit, "kit", "art/set").ok()["fileCount"] == len(names) + 2
    assert inside(kit, "art/set") == names and not (kit.root / "kit").exists()
    assert kit.get("editor-state", scenePath="art/set/arch.prefab.json").ok()
    assert kit.post("import-asset", path="art/set").ok()["writtenCount"] == 0


def test_a_deleted_model_takes_along_what_nothing_else_uses(kit):
    place(kit, "kit/bench.prefab.json")
    source = kit.read("kit/arch.gltf")
    trash = kit.post("delete-asset", path="kit/arch.prefab.json").ok()["trash"]
    assert kit.read(trash.replace(".prefab.json", ".gltf")) == source
    assert inside(kit, "kit") == sorted(
        [*own_files("bench"), "atlas.png", "materials/Kit.mat.json"]
    )
    for path in ("kit/bench.gltf", "kit/bench.prefab.json", "kit"):
        assert "/main.scene.json" in kit.post("delete-asset", path=path).refused("in_use")["usedBy"]
    kit.act("undo", force=True).ok()
    kit.post("delete-asset", path="kit/bench.gltf").ok()
    assert not any(name.startswith("kit/") for name in project_files(kit.root))


def test_a_folder_goes_to_the_trash_unless_it_has_unsaved_work(kit):
    kit.post("persistence", mode="manual").ok()
    kit.act("asset-patch", path="kit/materials/Kit.mat.json", patch={"color": 1}).ok()
    kit.post("delete-asset", path="kit").refused("unsaved_changes")
    trash = kit.post("delete-asset", path="kit", discardUnsaved=True).ok()["trash"]
    kit.act("save-all").ok()
    assert (kit.root / trash / "atlas.png").exists() and not (kit.root / "kit").exists()


def test_usages_go_through_prefabs_and_count_unsaved_work(kit):
    place(kit, "kit/arch.prefab.json", save=False)
    found = kit.get("usages", path="kit/materials/Kit.mat.json").ok()["usedBy"]
    assert [
        (u["path"], u["direct"], [e["name"] for e in u.get("entities", ())]) for u in found
    ] == [
        ("/main.scene.json", False, ["It"]),
        ("/kit/arch.prefab.json", True, ["arch"]),
        ("/kit/bench.prefab.json", True, ["bench"]),
        ("/kit/meshes/arch.mesh.json", True, []),
        ("/kit/meshes/bench.mesh.json", True, []),
    ]
    assert [u["path"] for u in kit.get("usages", path="kit/arch.gltf")["usedBy"]] == [
        "/main.scene.json"
    ]
    assert kit.get("usages", path="kit/bench.prefab.json")["usedBy"] == []
    kit.get("usages", path="none.glb").refused("not_found")
    assert [row["path"] for row in kit.get("scan-assets", unused=1, name="kit/")["assets"]] == [
        "/kit/bench.decoded.glb",
        "/kit/bench.prefab.json",
        "/kit/meshes/bench.mesh.json",
    ]


def test_an_image_is_in_use_by_its_sprites(daemon):
    whole, sheet = (upload(daemon, f"{name}.png", picture("red")).ok() for name in "ab")
    sidecar = "textures/b.png.meta.json"
    write(daemon.root / sidecar, daemon.stored(sidecar) | {"sprites": [{"guid": "g-slice"}]})
    daemon.mutate(
        set_trait("Table", "Renderable2D", sprite=guid_of_seed(f"sprite:{whole['guid']}")),
        set_trait("Chair", "Renderable2D", sprite="g-slice"),
    ).ok()
    for image in (whole, sheet):
        daemon.post("delete-asset", path=image["path"]).refused("in_use")


def test_stats_count_each_use_and_each_texture_once(kit):
    kit.mutate({"op": "addEntity", "name": "Yard"}).ok()
    for name in ("arch", "arch", "bench"):
        kit.mutate(
            {"op": "instantiatePrefab", "prefab": f"kit/{name}.prefab.json", "parent": "Yard"}
        ).ok()
    stats = kit.get("stats", guid="Yard", top=1).ok()
    totals = [stats[key] for key in ("triangles", "draws", "meshes", "materials", "textureBytes")]
    assert totals == [36, 3, 2, 1, 256]
    assert stats["heaviest"]["meshes"] == [
        {"name": "/kit/meshes/arch.mesh.json", "uses": 2, "triangles": 24}
    ]
    assert stats["heaviest"]["materials"][0]["name"] == "/kit/materials/Kit.mat.json"
    assert stats["heaviest"]["textures"][0]["size"] == [6, 8]
    assert kit.get("stats")["triangles"] > 36


def test_importing_again_renames_a_file_that_the_engine_cannot_fetch(daemon):
    upload(daemon, "a.glb", chair("Seat")).ok()
    good, bad = "models/materials/Wood.mat.json", "models/materials/Wood_#30.mat.json"
    guid = daemon.stored(good)["id"]
    move(daemon, good, bad).ok()
    upload(daemon, "a.glb", chair("Seat", roughness=0.9), overwrite=1).ok()
    mended = daemon.stored("models/materials/Wood__30.mat.json")
    assert (mended["id"], mended["roughness"]) == (guid, 0.9) and not (daemon.root / bad).exists()


def test_an_upload_goes_into_a_folder_of_another_letter_case(daemon):
    (daemon.root / "Textures").mkdir()
    assert upload(daemon, "a.png", picture("red")).ok()["path"] == "/Textures/a.png"


def test_the_command_copies_a_folder_in_or_leaves_nothing(root, tmp_path):
    def run():
        command = [
            sys.executable,
            "-m",
            "editor_backend",
            "import",
            tmp_path / "kit",
            "--root",
            root,
        ]
        done = subprocess.run([*command, "--json"], capture_output=True, check=False)
        return json.loads(done.stdout)["imports"][0]

    write_kit(tmp_path / "kit", "arch")
    write(tmp_path / "kit/bad.glb", b"glTF")
    assert run()["code"] == "unreadable_file" and not (root / "models").exists()
    (tmp_path / "kit/bad.glb").unlink()
    assert run()["imported"] == [{"prefab": "/models/kit/arch.prefab.json", "size": [1, 1, 1]}]
