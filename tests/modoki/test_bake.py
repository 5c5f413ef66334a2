"""Baking a scene's buildings into a prefab."""

import asyncio
import json
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from pytest import approx

from editor_backend.api.problems import _stale_bakes
from editor_backend.cli import main
from editor_backend.scene.entity import make_entity
from editor_backend.scene.library import Library, Prefab
from editor_backend.scene.model import Scene
from editor_backend.scene.view import View
from tests.building.support import box, make, room, wall
from tests.support import LAMP, OTHER, project_files, remove, set_trait, write

BAKED = "baked/main-buildings.prefab.json"
BRICK = "00000000-0000-4000-8000-000000000001"


@pytest.fixture
def house(root, serve):
    write(root / "brick.mat.json", {"id": BRICK, "color": 0xAA3322})
    daemon = serve()
    door, post = make("door", "Door", "Den Wall 1"), {"material": BRICK}
    twins = [wall("Screen", [x, 8], [x, 9], **post) for x in (0, 2, 4)]
    daemon.mutate(room("Den", box(5, 0, 9, 3)), door, *twins, set_trait("Level", y=1)).ok()
    return daemon


def bake(daemon, *arguments):
    result = CliRunner().invoke(main, ["bake", "--root", str(daemon.root), *arguments])
    assert result.exit_code == 0, result.output
    return result.output


def members(daemon):
    rows = daemon.get("scene-state", members=1, full=1, bounds=1).ok()["entities"]
    return {row["guid"]: row for row in rows if row.get("owner")}


def hits(daemon, x, **options):
    ray = {"origin": f"{x},2,-1", "direction": "0,0,1", **options}
    return [hit["point"][2] for hit in daemon.get("raycast", **ray).ok()["hits"]]


def test_a_bake_has_the_buildings_with_colliders_and_shows_only_in_the_game(house):
    seen, stats = hits(house, 6), house.get("stats").ok()["triangles"]
    assert "Put it into /main.scene.json (saved)" in bake(house)
    rows = {row["name"]: row["traits"] for row in house.stored(BAKED)["entities"]}
    assert "Table" not in rows and "Collider3D" not in rows["Door_leaf"]
    assert rows["Den_Wall_1"]["Collider3D"] == rows["Den"]["Collider3D"] == {"shape": "trimesh"}
    assert rows["Screen"]["Renderable3D"]["material"] == BRICK
    assert house.get("validate-scene").ok()["warnings"] == []
    assert house.get("validate-scene", scenePath=BAKED).ok()["warnings"] == []
    # The wall stops a ray, and the door lets it through to the far wall.
    assert hits(house, 6, against="colliders")[0] == approx(-0.05)
    assert hits(house, 7, against="colliders")[0] == approx(2.95)
    assert (hits(house, 6), house.get("stats").ok()["triangles"]) == (seen, stats)
    skipped = house.post("export-scene", to="all.glb").ok()["skipped"]
    assert "Baked Buildings" not in [row["name"] for row in skipped]

    files = project_files(house.root)
    assert "is up to date" in bake(house)
    house.post("import-asset", path="baked").ok()
    assert project_files(house.root) == files

    house.mutate(set_trait("Baked Buildings", x=20)).ok()
    house.act("prefab", prefabAction="instantiate", path=BAKED, scenePath=OTHER).ok()
    assert hits(house, 26)[0] == hits(house, 6, scenePath=OTHER)[0] == approx(-0.05)


def test_baking_again_keeps_guids_and_overrides_with_their_walls(house):
    bake(house)
    before = members(house)
    screens = [row["guid"] for row in house.get("scene-state", name="Screen").ok()["entities"]]
    last = next(guid for guid, row in before.items() if approx(row["bounds"]["max"][0]) == 4.05)
    house.mutate(
        set_trait(last, "Collider3D", friction=0.9),
        remove(screens[0]),
        set_trait(screens[1], "Wall", start=[4, 8], end=[4, 9], height=1),
        set_trait(screens[2], "Wall", start=[6, 8], end=[6, 10]),
    ).ok()
    house.post("move-file", **{"from": BAKED, "to": "models/home.prefab.json"}).ok()
    reply = json.loads(bake(house, "--json"))
    assert reply["path"] == "/models/home.prefab.json" and "placed" not in reply
    after = members(house)
    assert len(before.keys() - after.keys()) == 1 and not after.keys() - before.keys()
    assert after[last]["bounds"]["max"] == approx([6.05, 3.5, 10])
    assert after[last]["traits"]["Collider3D"] == {"shape": "trimesh", "friction": 0.9}


def test_checks_name_a_bake_once_its_buildings_have_changed(house):
    def stale(**where):
        problems = house.get("checks", **where).ok()["problems"]
        return [problem["name"] for problem in problems if problem["kind"] == "stale_bake"]

    bake(house)
    house.mutate(set_trait("Table", x=3)).ok()
    assert stale() == []
    house.mutate(set_trait("Den Wall 2", "Wall", thickness=0.3)).ok()
    assert stale() == ["Baked Buildings"]
    house.act("propose", name="p").ok()
    assert stale(proposal="p") == []
    bake(house)
    assert stale() == []
    house.mutate(remove("Level")).ok()
    assert stale() == ["Baked Buildings"]


def test_looking_for_stale_bakes_expands_no_other_instance(monkeypatch):
    lamps = Scene(entities=[make_entity(1, 1, {"guid": "g", "prefab": "p", "traits": {}})])
    library = Library().with_prefab(Prefab(LAMP, {"id": "p", "entities": [{"traits": {}}]}))
    monkeypatch.delattr(View, "traits")
    assert asyncio.run(_stale_bakes(SimpleNamespace(scene=lamps, library=library))) == []


def test_a_bake_replaces_nothing_but_a_bake(house):
    house.post("export-scene", to="mine.glb").ok()
    house.post("export-scene", to=BAKED).ok()
    files = project_files(house.root)
    for to in (LAMP, "mine.prefab.json"):
        house.post("export-scene", to=to, overwrite=True).refused("already_exists")
    house.post("export-scene", to=BAKED, scenePath=OTHER).refused("already_exists")
    house.post("export-scene", to="x.prefab.json", scenePath=OTHER).refused("invalid_request")
    house.post("export-scene", to=BAKED, only="Den").refused("invalid_request")
    assert project_files(house.root) == files
