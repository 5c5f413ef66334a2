"""The module that `setup modoki` writes, in Node, between a real daemon and a stand-in engine."""

import json
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote

import pytest
from click.testing import CliRunner

from editor_backend.cli import main
from editor_backend.server.page import has_page
from tests.building.support import box, make, room
from tests.projects import REQUIRE_ALL
from tests.support import LAMP, OTHER, add, eventually, remove, set_trait, write, write_project

HERE = Path(__file__).parent
THREE = HERE.parents[1] / "viewer/node_modules/three"
PAINT, SPARKS = (f"00000000-0000-4000-8000-00000000000{n}" for n in (1, 2))


@pytest.fixture
def root(tmp_path):
    if not (shutil.which("node") and has_page()):
        (pytest.fail if REQUIRE_ALL else pytest.skip)("It needs Node and the built page.")
    return write_project(tmp_path / "game" / "runtime")


def setup(*arguments, exits=0):
    result = CliRunner().invoke(main, ["setup", "modoki", *map(str, arguments)])
    assert result.exit_code == exits, result.output
    return result.output


class Game:
    def __init__(self, process):
        self._process = process

    def __call__(self, expression):
        print(expression, file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def start(self, daemon, scene="/main.scene.json", **options):
        self(f"void (globalThis.live = follow({json.dumps(daemon.url)}, {json.dumps(options)}))")
        self(f"engine.sceneManager.loadScene({json.dumps(scene)})")
        self.shows("live.connected")

    def shows(self, condition):
        eventually(lambda: self(f"Boolean({condition})"))

    def traits(self, name):
        return self(f"named({json.dumps(name)})?.held")


@pytest.fixture
def game(root):
    setup(folder := root.parent)
    shutil.copy(root / "editor-backend-live.ts", folder / "live.mjs")
    shutil.copy(HERE / "game.mjs", folder)
    package = folder / "node_modules/@modoki/engine"
    write(package / "package.json", {"type": "module", "exports": {"./runtime": "./engine.js"}})
    shutil.copy(HERE / "engine.js", package)
    (folder / "node_modules/three").symlink_to(THREE)
    command = ["node", "--experimental-websocket", "--no-warnings", folder / "game.mjs"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        yield Game(run)


def test_setup_keeps_the_settings_and_can_be_run_again(root):
    config, module = root / "editor.toml", root / "editor-backend-live.ts"
    config.write_bytes(b"\xef\xbb\xbf# mine\r\n[traits.Health]\r\nhp = 1\r\n")
    assert 'if (import.meta.env.DEV) import("./editor-backend-live")' in setup(root.parent)
    again = json.loads(setup(root, "--origin", "http://127.0.0.1:5173/", "--json"))
    assert again["originsAdded"] == []
    setup(root.parent, "--origin", "http://localhost:4000")
    settings = config.read_text()
    assert '["http://localhost:5173", "http://127.0.0.1:5173", "http://localhost:4000"]' in settings
    assert "# mine" in settings and settings.index("allowed") < settings.index("[traits")
    assert "no origin" in setup(root.parent, "--origin", "localhost:4000", exits=2)
    assert "no runtime folder" in setup(root / "fx", exits=1)
    module.write_text("mine")
    assert "a file of yours" in setup(root.parent, exits=1) and module.read_text() == "mine"


def test_an_edit_changes_only_what_was_edited(game, manual):
    manual.mutate(add("Ball", RigidBody3D={}, Health={"hp": 5}), add("Coin")).ok()
    game.start(manual)
    game("Object.assign(named('Ball').held.Transform, {y: 7}), named('Coin').destroy()")
    game("seen.touched.clear()")
    manual.mutate(set_trait("Coin", x=1), set_trait("Ball", x=3)).ok()
    game.shows("named('Ball').held.Transform.x === 3")
    ball = game.traits("Ball")
    assert ball["Transform"]["y"] == 7 and 0 < ball["RigidBody3D"]["linearDamping"] < 1e-6
    assert game("seen.touched.size") == 1 and game.traits("Coin") is None

    manual.mutate(add("Vase", "Ball"), remove("Table"), set_trait("Sun", "Health", hp=2)).ok()
    game.shows("named('Vase') && !named('Chair') && named('Sun').held.Health.hp === 2")
    assert game.traits("Vase")["EntityAttributes"]["parentId"] == game("named('Ball').id()")
    manual.act("undo").ok()
    game.shows("!named('Vase') && named('Chair') && !named('Sun').held.Health")
    assert game.traits("Chair")["EntityAttributes"]["parentId"] == game("named('Table').id()")

    manual.crash_and_restart("--port", str(manual.port), "--mode", "manual")
    manual.mutate(set_trait("Chair", z=4)).ok()
    game.shows("named('Chair').held.Transform.z === 4")
    assert game.traits("Ball") == ball and game("seen.loads.length") == 2


def test_prefab_material_and_particle_edits_show(game, root, serve):
    write(root / "paint.mat.json", {"id": PAINT, "color": 1})
    write(root / "sparks.particle.json", {"id": SPARKS, "duration": 1})
    daemon = serve("--mode", "manual")
    daemon.act("prefab", prefabAction="instantiate", path=LAMP).ok()
    game.start(daemon)
    daemon.act("open-document", path=LAMP, activate=True).ok()
    daemon.mutate(set_trait("Bulb", y=5), scenePath=LAMP).ok()
    game.shows("named('Bulb').held.Transform.y === 5")
    daemon.act("asset-patch", path="paint.mat.json", patch={"color": 2}).ok()
    daemon.act("asset-patch", path="sparks.particle.json", patch={"duration": 3}).ok()
    game.shows(f"seen.assets.get('{SPARKS}').duration === 3")
    game(f"engine.registerAsset('{PAINT}', '/paint.mat.json')")
    game("seen.frameCallbacks.forEach((run) => run())")
    assert '{"color":2}' in unquote(game(f"seen.paths.get('{PAINT}')"))
    assert game("seen.loads.length") == 2


def test_a_building_has_meshes_and_colliders_but_for_its_doors_and_its_bake(game, manual):
    game.start(manual)
    manual.mutate(room("Den", box(5, 0, 9, 3)), make("door", "Door", "Den Wall 1")).ok()
    game.shows("named('Door leaf')")
    assert "Collider3D" not in game.traits("Door leaf") and not game.traits("Site site")
    for name in ("Den Wall 1 wall", "Den zone", "Door frame"):
        assert game.traits(name)["Collider3D"] == {"shape": "trimesh"}
    meshes, names = game("seen.meshes.size"), game("names()")

    manual.mutate(set_trait("Den Wall 3", "Wall", height=3)).ok()
    mesh = "seen.meshes.get(named('Den Wall 3 wall').held.Renderable3D.mesh)"
    game.shows(f"Math.max(...{mesh}.attributes.position.array.filter((_, n) => n % 3 == 1)) == 3")
    manual.post("export-scene", to="baked.prefab.json").ok()
    manual.act("prefab", prefabAction="instantiate", path="baked.prefab.json", name="Baked").ok()
    manual.mutate(set_trait("Level", "EntityAttributes", isActive=False)).ok()
    game.shows("!named('Door frame').held.Collider3D")
    assert sorted(game("names()")) == sorted([*names, "Baked"])
    assert game("seen.meshes.size") == meshes
    manual.act("undo").ok()
    game.shows("named('Door frame').held.Collider3D")


def test_it_follows_the_scene_that_the_game_loads_and_a_proposal_until_that_is_settled(
    game, manual
):
    manual.act("propose", name="Tidy").ok()
    manual.mutate(add("Vase"), proposal="Tidy").ok()
    game.start(manual, proposal="Tidy")
    assert game.traits("Vase")
    manual.act("reject-proposal", name="Tidy").ok()
    game.shows("!named('Vase') && live.connected")

    game(f"engine.sceneManager.loadScene('/{OTHER}')")
    eventually(lambda: f"/{OTHER}" in manual.documents())
    manual.mutate(set_trait("Crate", x=6), scenePath=OTHER).ok()
    game.shows("named('Crate')?.held.Transform.x === 6")
    game("engine.sceneManager.loadScene(engine.sceneManager.getCurrent().path)")
    game.shows("named('Crate')?.held.Transform.x === 6")
    assert game("[seen.meshes.size, warnings]") == [0, []]
    assert manual.state()["scenePath"] == "/main.scene.json"


def test_it_says_why_it_is_refused_and_keeps_out_of_the_engines_editor(game, serve):
    daemon = serve("--token", "sesame")
    assert game(f"(location.hash = '#/editor', follow('{daemon.url}'))") is None
    game(f"void (location.hash = '', globalThis.live = follow('{daemon.url}'))")
    game("engine.sceneManager.loadScene('/main.scene.json')")
    game.shows("warnings.some((text) => text.includes('token'))")
    game("live.close()")
    game.start(daemon, token="sesame")
    assert game.traits("Chair")
