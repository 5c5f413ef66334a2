"""What follows when a file is renamed, and where a file can't go."""

from tests.support import MAIN, lamp_prefab, project_files, scene, write

LAMP, LANTERN = "/lamp.prefab.json", "/lantern.prefab.json"


def rename(daemon):
    return daemon.post("move-file", **{"from": LAMP, "to": LANTERN, "name": "Lantern"}).ok()


def names(daemon):
    stored = daemon.asset(LANTERN)
    rows = [(row["name"], row["traits"]["EntityAttributes"]["name"]) for row in stored["entities"]]
    return stored["name"], *rows


def test_a_prefabs_root_takes_the_new_name_and_its_instances_keep_theirs(daemon):
    daemon.act("prefab", prefabAction="instantiate", path=LAMP).ok()
    daemon.act("open-document", path=LAMP).ok()
    reply = rename(daemon)
    assert (reply["warnings"], reply["unsavedChanges"]) == ([], False)
    assert names(daemon) == ("Lantern", ("Lantern", "Lantern"), ("Bulb", "Bulb"))
    assert list(daemon.rows(scenePath=LANTERN)) == ["Lantern", "Bulb"]
    assert "Lamp" in daemon.rows()
    assert daemon.get("validate-scene")["warnings"] == []


def test_a_root_with_a_name_of_its_own_keeps_it(root, serve):
    write(root / LAMP[1:], lamp_prefab() | {"name": "Reading light"})
    daemon = serve()
    assert rename(daemon)["warnings"] == []
    assert names(daemon) == ("Lantern", ("Lamp", "Lamp"), ("Bulb", "Bulb"))


def test_a_root_that_names_an_instance_in_the_game_keeps_its_name(root, serve):
    as_the_engine_writes = {"id": 1, "name": "Lamp", "prefab": "p-lamp", "guid": "g", "traits": {}}
    write(root / "other.scene.json", scene(id="s-other") | {"entities": [as_the_engine_writes]})
    daemon = serve()
    (warning,) = rename(daemon)["warnings"]
    assert "still named 'Lamp', because an instance in /other.scene.json" in warning
    assert names(daemon) == ("Lantern", ("Lamp", "Lamp"), ("Bulb", "Bulb"))


def test_no_asset_goes_where_nothing_would_find_it(daemon):
    before, table = project_files(daemon.root), daemon.rows(scenePath=MAIN)["Table"]["guid"]
    for reply in (
        daemon.post("move-file", **{"from": LAMP, "to": ".old/lamp.prefab.json"}),
        daemon.post("create-asset", type="material", path="node_modules/a.mat.json"),
        daemon.act("prefab", prefabAction="create", entityGuid=table, path=".x/a.prefab.json"),
    ):
        assert "never looked for" in reply.refused("invalid_request")["error"]
    assert project_files(daemon.root) == before
