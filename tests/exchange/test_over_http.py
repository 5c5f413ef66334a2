"""Imports and exports through a real daemon and the command line."""

import json
import socket
import subprocess
import sys
from urllib.parse import urlencode

import pytest
from pytest import approx

from tests.exchange.support import validated
from tests.geometry.support import Maker, boxes_model, json_of, picture, table_model
from tests.support import add, project_files, set_trait, write


def upload(daemon, name, content, **query):
    return daemon.request(
        "POST", f"/api/upload-asset?{urlencode({'name': name, **query})}", content
    )


def painted(roughness, size=1):
    maker = Maker()
    pbr = {"roughnessFactor": roughness, "baseColorTexture": maker.texture(picture("red"))}
    material = maker.add("materials", name="Paint", pbrMetallicRoughness=pbr)
    body = maker.boxes(((0, 0, 0), (size, 1, 1)), material=material)
    return maker.glb(maker.node(body, name="Body"))


def tree(root):
    return project_files(root), {path for path in root.rglob("*") if ".editor" not in path.parts}


def test_an_upload_says_what_it_wrote_and_happens_once(daemon):
    before, model = project_files(daemon.root), painted(0.5)
    reply = upload(daemon, "Süß box.glb", model, requestId="r").ok()
    new = {f"/{name}" for name in project_files(daemon.root).keys() - before.keys()}
    assert set(reply["written"]) == set(reply["files"]) == new
    assert (reply["prefab"], reply["triangles"]) == ("/models/Süß box.prefab.json", 12)
    assert daemon.read("models/Süß box.glb") == model
    daemon.act("prefab", prefabAction="instantiate", path=reply["prefab"], name="It").ok()
    assert daemon.rows(bounds=1)["It"]["bounds"] == reply["bounds"]
    assert daemon.get("validate-scene").ok()["warnings"] == []

    daemon.crash_and_restart()
    again = upload(daemon, "Süß box.glb", model, requestId="r").ok()
    assert (again["repeated"], again["written"]) == (True, reply["written"])
    upload(daemon, "Süß box.glb", painted(1), requestId="r").refused("invalid_request")
    same = daemon.post("import-asset", path=reply["path"]).ok()
    assert (same["written"], same["prefabGuid"]) == ([], reply["prefabGuid"])


def test_a_new_version_needs_overwrite_and_keeps_unsaved_edits_and_the_old_bytes(manual):
    upload(manual, "box.glb", painted(0.5)).ok()
    material = "/models/materials/Paint.mat.json"
    manual.act("asset-patch", path=material, patch={"color": "#802020"}).ok()
    upload(manual, "box.glb", painted(0.25, 2)).refused("already_exists")
    reply = upload(manual, "box.glb", painted(0.25, 2), overwrite=1).ok()
    assert reply["bounds"]["max"] == [2, 1, 1]
    assert painted(0.5) in map(manual.read, reply["trash"])
    now = manual.get("asset-def", path=material).ok()
    assert (now["data"]["color"], now["data"]["roughness"], now["unsaved"]) == (
        0x802020,
        0.25,
        True,
    )


def test_a_model_moves_and_goes_to_the_trash_with_its_sidecar(daemon):
    made = upload(daemon, "box.glb", painted(0.5)).ok()
    daemon.act("prefab", prefabAction="instantiate", path=made["prefab"], name="It").ok()
    write(daemon.root / "taken.glb.meta.json", {"id": "other"})
    for to, code in (("taken.glb", "already_exists"), ("box.png", "wrong_kind")):
        daemon.post("move-file", **{"from": made["path"], "to": to}).refused(code)
    daemon.post("move-file", **{"from": made["path"], "to": "art/crate.glb"}).ok()
    assert daemon.rows(bounds=1)["It"]["bounds"] == made["bounds"]

    refusal = daemon.post("delete-asset", path="art/crate.glb").refused("in_use")
    assert {"/art/crate.prefab.json", "/main.scene.json"} <= set(refusal["usedBy"])
    trash = daemon.post("delete-asset", path="art/crate.glb", force=True).ok()["trash"]
    assert daemon.read(trash) == painted(0.5)
    assert daemon.stored(f"{trash}.meta.json")["id"] == made["guid"]
    assert daemon.rows(bounds=1)["It"]["bounds"] is None


def test_a_refused_or_broken_off_import_leaves_nothing(daemon, tmp_path):
    root, model = daemon.root, painted(0.5)
    (tmp_path / "secret.bin").write_bytes(bytes(64))
    for name, uri in (("out", "../secret.bin"), ("link", "link.bin")):
        buffers = [{"uri": uri, "byteLength": 64}]
        write(root / f"{name}.gltf", {"asset": {"version": "2.0"}, "buffers": buffers})
    (root / "link.bin").symlink_to(tmp_path / "secret.bin")
    write(root / "blocked/meshes", b"a file where a folder has to go")
    daemon.act("propose", name="p").ok()
    before = tree(root)

    upload(daemon, "cut.glb", model[:-50]).refused("unreadable_file")
    upload(daemon, "a.fbx", model).refused("wrong_kind")
    upload(daemon, "a.scene.json", b"{}").refused("wrong_kind")
    upload(daemon, "../a.glb", model).refused("invalid_request")
    upload(daemon, "a.glb", model, folder="node_modules").refused("invalid_request")
    upload(daemon, "a.glb", b"").refused("invalid_request")
    upload(daemon, "a.glb", model, folder="../out").refused("path_outside_root")
    upload(daemon, "a.glb", model, folder="blocked").refused("save_failed")
    upload(daemon, "a.glb", model, proposal="p").refused("no_live_world")
    for name in ("out.gltf", "link.gltf"):
        daemon.post("import-asset", path=name).refused("path_outside_root")
    daemon.post("import-asset", path="none.glb").refused("not_found")
    with socket.create_connection(("127.0.0.1", daemon.port)) as line:
        head = f"Host: 127.0.0.1:{daemon.port}\r\nContent-Length: {len(model) + 1}"
        line.sendall(
            f"POST /api/upload-asset?name=a.glb HTTP/1.1\r\n{head}\r\n\r\n".encode() + model
        )
    daemon.state()
    assert tree(root) == before


def test_an_export_has_the_unsaved_scene_and_replaces_a_file_only_when_told(manual, tmp_path):
    prefab = upload(manual, "table.glb", table_model()).ok()["prefab"]
    manual.mutate({"op": "instantiatePrefab", "prefab": prefab}, set_trait("Chair", y=9)).ok()
    reply = manual.post("export-scene", to="out/all.glb").ok()
    content, box = manual.read("out/all.glb"), {"min": [-1, 0, -0.5], "max": [4, 10, 3]}
    assert (reply["bounds"], reply["bytes"]) == (box, len(content))
    assert validated(tmp_path, content) == [approx((*box["min"], *box["max"]), abs=1e-3)]
    assert manual.state()["unsavedChanges"]

    manual.post("export-scene", to="out/all.glb", only="Chair").refused("already_exists")
    reply = manual.post("export-scene", to="out/all.glb", only="Chair", overwrite=True).ok()
    assert manual.read(reply["trash"]) == content
    assert json_of(manual.read("out/all.glb"))["nodes"][0]["translation"] == [3, 9.5, 0]
    manual.post("export-scene", to="lamp.glb", scenePath="lamp.prefab.json").ok()
    assert [node["name"] for node in json_of(manual.read("lamp.glb"))["nodes"]][:2] == [
        "Lamp",
        "Bulb",
    ]
    manual.post("export-scene", to="main.scene.json", overwrite=True).refused("wrong_kind")
    manual.post("export-scene", to="../a.glb").refused("path_outside_root")
    manual.post("export-scene", to="a.glb", only="Nobody").refused("entity_not_found")


@pytest.mark.slow
def test_the_commands_work_with_no_daemon_on_files_inside_and_outside(root, tmp_path):
    def run(*arguments):
        command = [sys.executable, "-m", "editor_backend", *map(str, arguments), "--root", root]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    maker = Maker()
    document = maker.document(maker.node(maker.boxes(), name="Body"))
    document["buffers"][0]["uri"] = "data/cube.bin"
    write(tmp_path / "cube.gltf", document)
    write(tmp_path / "data/cube.bin", maker.binary)
    write(tmp_path / "bad.glb", b"glTF")
    write(root / "art/own.glb", boxes_model())
    done = run("import", tmp_path / "bad.glb", tmp_path / "cube.gltf", root / "art/own.glb")
    assert done.returncode == 1 and "cut short" in done.stderr and "[3/3]" in done.stderr
    assert [line.partition(" (")[0] for line in done.stdout.splitlines()] == [
        "/models/cube.glb: /models/cube.prefab.json",
        "/art/own.glb: /art/own.prefab.json",
    ]
    done = run("export", root / "a.glb", "--scene", "models/cube.prefab.json", "--json")
    assert json.loads(done.stdout)["bounds"] == {"min": [0, 0, 0], "max": [1, 1, 1]}
    assert run("export", tmp_path / "a.glb").returncode == 2


def test_what_is_left_out_has_a_code_beside_its_row(daemon):
    daemon.mutate(add("Mist", Fog={})).ok()
    reply = daemon.post("export-scene", to="out.glb").ok()
    (row,) = (row for row in reply["skipped"] if row["name"] == "Mist")
    assert row.keys() == {"guid", "name", "reason"}
    coded = {"code": "only_in_extras", "text": row["reason"], "data": {"traits": ["Fog"]}}
    assert coded in reply["messages"]
