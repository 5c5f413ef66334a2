"""An uploaded .zip becomes a folder: all of it, or nothing."""

import io
import json
import zipfile

import pytest

from tests.exchange.pascal.support import document, item, node
from tests.exchange.test_over_http import upload
from tests.geometry.support import table_model
from tests.support import project_files


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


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
    assert upload(daemon, "Villa.zip", zipped(files)).ok()["scene"] == "/Villa/a.scene.json"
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
