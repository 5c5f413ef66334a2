"""An uploaded .zip becomes a folder: all of it, or nothing."""

import io
import json
import stat
import unicodedata
import zipfile

import pytest
from click.testing import CliRunner

from editor_backend.cli import main
from tests.exchange.pascal.support import document, item, node
from tests.exchange.test_over_http import upload
from tests.geometry.support import Maker, picture, table_model
from tests.support import project_files


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def with_raw_name(raw):
    """A model under a name that isn't marked as UTF-8."""
    return zipped({"?" * len(raw): table_model()}).replace(b"?" * len(raw), raw)


def with_listing_changed(content, offset, value):
    """Changes some bytes of the first file's row in the archive's table of contents."""
    at = content.index(b"PK\1\2") + offset
    return content[:at] + value + content[at + len(value) :]


def decomposed(name):
    return unicodedata.normalize("NFD", name)


def prefabs_of(reply):
    return [row["prefab"] for row in reply.ok()["imported"]]


def test_only_a_kits_models_are_kept_and_a_new_version_needs_overwrite(daemon):
    kit = {"Kit/möbel/desk.glb": table_model(), "Kit/editor.toml": "mode = 'auto'"}
    kit |= {"Kit/package.json": "{}", "__MACOSX/Kit/._desk.glb": "junk", "Kit/empty/": ""}
    reply = upload(daemon, "Kit.zip", zipped(kit)).ok()
    assert [row["prefab"] for row in reply["imported"]] == ["/models/Kit/möbel/desk.prefab.json"]
    assert [path.name for path in (daemon.root / "models/Kit").iterdir()] == ["möbel"]

    before = project_files(daemon.root)
    newer = zipped({"a.glb": table_model(), "möbel\\desk.glb": table_model() + b"    "})
    upload(daemon, "Kit.zip", newer).refused("already_exists")
    assert project_files(daemon.root) == before
    assert upload(daemon, "Kit.zip", newer, overwrite=1).ok()["importedCount"] == 2


def test_houses_find_their_models_in_the_archive(daemon):
    sofa = item("item_sofa", src="/items/sofa/model.glb")
    house = json.dumps(document(node("site_a", node("building_a", node("level_a", sofa)))))
    files = {"a.json": house, "b.json": house, "items/sofa/model.glb": table_model()}
    reply = upload(daemon, "Villa.zip", zipped(files)).ok()
    assert reply["scene"] == "/Villa/a.scene.json" and "/Villa/b.scene.json" in reply["written"]
    for path in ("Villa/a.scene.json", "Villa/b.scene.json"):
        (sofa,) = (
            row for row in daemon.rows(scenePath=path, bounds=1).values() if row.get("prefab")
        )
        assert sofa["bounds"]["max"][0] - sofa["bounds"]["min"][0] == pytest.approx(2)


def test_a_bad_archive_leaves_nothing(daemon):
    good, before = {"a.glb": table_model()}, project_files(daemon.root)
    for content, code in [
        (zipped(good)[:-30], "unreadable_file"),
        (zipped(good, zipfile.ZIP_BZIP2), "unreadable_file"),
        (zipped(good | {"b.glb": table_model()[:200]}), "unreadable_file"),
        (zipped(good | {"../b.glb": table_model()}), "path_outside_root"),
        (zipped({"notes.txt": "Nothing"}), "not_found"),
    ]:
        upload(daemon, "Kit.zip", content).refused(code)
    assert not upload(daemon, "Kit.zip", zipped(good | {"a.glb/b.glb": table_model()}))["ok"]
    assert project_files(daemon.root) == before


def test_names_are_read_as_utf8_or_refused(daemon):
    finder = with_raw_name(decomposed("Möbel/Stühle/桌子.glb").encode())
    assert prefabs_of(upload(daemon, decomposed("Möbel.zip"), finder)) == [
        "/models/Möbel/Stühle/桌子.prefab.json"
    ]
    for name, encoding in (
        ("Tür", "cp850"),
        ("стол", "cp866"),
        ("桌子", "gbk"),
        ("ソファ", "cp932"),
    ):
        reply = upload(daemon, "Kit.zip", with_raw_name(f"{name}.glb".encode(encoding)))
        assert "UTF-8" in reply.refused("unreadable_file")["error"]


@pytest.mark.parametrize("spell", [str, decomposed])
def test_a_gltf_finds_its_files_however_it_spells_an_accent(daemon, spell):
    maker = Maker()
    texture = {"index": maker.add("textures", source=0)}
    material = maker.add("materials", pbrMetallicRoughness={"baseColorTexture": texture})
    document = maker.document(maker.node(maker.boxes(material=material)))
    document["buffers"][0]["uri"] = spell("Tür.bin")
    document["images"] = [{"uri": spell("grün.png")}, {"uri": "small.ktx2"}]
    files = {"Tür.gltf": json.dumps(document), "Tür.bin": maker.binary, "small.ktx2": b"KTX 20"}
    files["grün.png"] = picture("green")
    content = zipped({decomposed(name): data for name, data in files.items()})
    assert prefabs_of(upload(daemon, "Kit.zip", content)) == ["/models/Kit/Tür.prefab.json"]


def test_what_a_folders_import_passes_over_is_no_obstacle(daemon):
    link = zipfile.ZipInfo("latest.glb")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    files = {"/": "", "a.glb": table_model(), link: "a.glb", "node_modules/x/b.png": picture("red")}
    reply = upload(daemon, "Kit#2.zip", zipped(files | {"a.fbx": "same", "fbx/sofa.fbx": "only"}))
    assert prefabs_of(reply) == ["/models/Kit_2/a.prefab.json"]
    (warning,) = reply["warnings"]
    assert warning == "These must be converted to .glb first: /models/Kit_2/fbx/sofa.fbx."
    assert not (daemon.root / "models/Kit_2/fbx").exists()


def test_a_refusal_names_its_cause(daemon):
    good, before = {"a.glb": table_model()}, project_files(daemon.root)
    for content, code, words in [
        (with_listing_changed(zipped(good), 8, b"\1"), "unreadable_file", "has a password"),
        (with_listing_changed(zipped(good), 24, b"\0\0\0\x7f"), "too_large", "512 MiB"),
        (with_listing_changed(zipped(good), 24, b"\1\0\0\0"), "unreadable_file", "damaged"),
        (zipped(good)[:-30], "unreadable_file", "cut short"),
        (zipped(good, zipfile.ZIP_LZMA), "unreadable_file", "Deflate"),
        (zipped({}), "not_found", "Kit.zip holds nothing"),
        (zipped({"sofa.fbx": "only"}), "not_found", "Convert other models"),
        (zipped({"C:\\Kit\\a.glb": table_model()}), "path_outside_root", "leads out"),
        (zipped(good | {"A.glb": table_model() + b"    "}), "invalid_request", "'A.glb'"),
    ]:
        assert words in upload(daemon, "Kit.zip", content, overwrite=1).refused(code)["error"]
    assert project_files(daemon.root) == before


def test_the_command_unpacks_an_archive_that_lies_in_the_project(daemon):
    (archive := daemon.root / "Kit.zip").write_bytes(zipped({"a.glb": table_model()}))
    result = CliRunner().invoke(main, ["import", "--root", str(daemon.root), str(archive)])
    assert result.exit_code == 0 and "/models/Kit/a.prefab.json" in result.output
