"""/page/three.js, driven through the example app on an origin of its own."""

import functools
import http.server
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect
from pytest import approx

from tests.building.support import make
from tests.exchange.test_import import draco_model
from tests.geometry.support import Project, instance
from tests.page.conftest import UNPAINTED
from tests.page.probe import image_at
from tests.page.support import GREEN, RED, share
from tests.support import MAIN, add, cube, entity, eventually, remove, scene, set_trait, write

REPOSITORY = Path(__file__).parents[2]
BOX = """(guid) => {
  const object = guid ? live.object(guid) : live.group;
  const box = object && new THREE.Box3().setFromObject(object);
  return box ? [...box.min, ...box.max] : null;
}"""


class Quiet(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def origin(root):
    handler = functools.partial(Quiet, directory=REPOSITORY)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        origin = f"http://127.0.0.1:{server.server_port}"
        write(root / "editor.toml", f'allowed_origins = ["{origin}"]'.encode())
        yield origin
        server.shutdown()


@pytest.fixture
def open_app(context, origin):
    page, errors = context.new_page(), []
    page.set_viewport_size({"width": 200, "height": 150})
    page.on("pageerror", lambda error: errors.append(error.stack))

    def open_app(daemon, query="", painted=False):
        if not painted:
            page.add_init_script(UNPAINTED)
        page.goto(f"{origin}/examples/three/?daemon={daemon.url}{query}")
        page.wait_for_function("window.live")
        return page

    yield open_app
    page.close()
    assert errors == []


def assert_boxes_agree(app, daemon):
    """For the whole scene, and for each entity and member."""
    state = daemon.get("scene-state", bounds=1, members=1).ok()
    measured = {"": state["bounds"]} | {row["guid"]: row["bounds"] for row in state["entities"]}
    for guid, box in measured.items():
        wanted = approx(box["min"] + box["max"], abs=0.005)
        eventually(lambda guid=guid, wanted=wanted: app.evaluate(BOX, guid) == wanted)
    return measured


def test_an_app_follows_edits_undo_prefabs_and_buildings_and_a_restart(root, serve, open_app):
    shapes = cube("Table", x=9, y=1, z=9), cube("Vase", "Table", y=2, sx=-1), cube("Far", x=30)
    lamp = instance("Lamp", "p-lamp", x=5, y=1, z=5)
    write(root / MAIN, scene(entity("Level", Level={}, Transform={"x": 3}), lamp, *shapes))
    daemon = serve("--mode", "manual")
    app = open_app(daemon)
    daemon.mutate(remove("Far")).ok()
    eventually(lambda: app.evaluate(BOX, "") == approx([4.5, 0.5, 4.5, 9.5, 3.5, 9.5]))

    daemon.mutate(make("wall", "Wall", "Level", start=[1, 1], end=[4, 1])).ok()
    assert len(assert_boxes_agree(app, daemon)) == 7
    app.evaluate("window.flag = new THREE.Group(), void live.object('g-vase').add(flag)")
    flag_at = "flag.getWorldPosition(new THREE.Vector3()).toArray()"

    daemon.mutate(set_trait("Table", x=12), add("Lid", "Vase", Renderable3DPrimitive={})).ok()
    daemon.act("open-document", path="lamp.prefab.json").ok()
    daemon.mutate(set_trait("Bulb", y=6), scenePath="lamp.prefab.json").ok()
    assert assert_boxes_agree(app, daemon)["g-lamp"]["max"][1] == 7.5
    assert app.evaluate(flag_at) == [12, 3, 9]

    daemon.mutate(remove("Table")).ok()
    eventually(lambda: app.evaluate(BOX, "g-vase") is None)
    daemon.act("undo").ok()
    eventually(lambda: app.evaluate("live.object('g-vase') === flag.parent"))

    port = daemon.port
    daemon.kill()
    eventually(lambda: not app.evaluate("live.connected"))
    daemon.start("--mode", "manual", "--port", str(port))
    daemon.mutate(set_trait("Table", z=2)).ok()
    eventually(lambda: app.evaluate(flag_at) == [12, 3, 2])

    app.evaluate("live.close()")
    assert app.evaluate("[live.group.parent, live.group.children, live.connected]") == [
        None,
        [],
        False,
    ]


def test_an_app_draws_a_model_under_a_token_and_its_material_s_edits(root, serve, open_app):
    project = Project()
    project.prefab("/thing.glb", draco_model())
    for path, content in project.files.items():
        write(root / path[1:], content)
    mesh = next(project.json(path)["id"] for path in project.files if path.endswith(".mesh.json"))
    write(root / "paint.mat.json", {"id": "a-paint", "type": "unlit", "color": RED})
    thing = entity("Thing", Renderable3D={"mesh": mesh, "material": "a-paint"})
    write(root / MAIN, scene(thing, entity("Glow", BloomPostFX={"enabled": True})))
    daemon = serve("--mode", "manual", "--token", "secret")
    daemon.headers["Authorization"] = "Bearer secret"
    app = open_app(daemon, "&token=secret", painted=True)
    assert [row["name"] for row in app.evaluate("live.notDrawn()")] == ["Glow"]

    def seen(color):
        frame = "new Promise(r => requestAnimationFrame(() => r(renderer.domElement.toDataURL())))"
        return share(image_at(app.evaluate(frame)), color, 0.6) > 0.01

    eventually(lambda: seen(RED))
    daemon.act("asset-patch", path="paint.mat.json", patch={"color": GREEN}).ok()
    eventually(lambda: seen(GREEN))
    app.mouse.click(100, 75)
    expect(app.locator("output")).to_have_text("Thing")

    refused = "(it) => follow(it[0], it[1]).ready.catch((error) => error.code)"
    assert app.evaluate(refused, [daemon.url, {"token": "wrong"}]) == "unauthorized"
    lost = {"token": "secret", "path": "none.scene.json"}
    assert app.evaluate(refused, [daemon.url, lost]) == "not_found"


def test_an_app_shows_a_proposal_and_plays_clips_only_as_it_is_told(root, serve, open_app):
    fan = entity("Fan", Rotate3D={"speed": 0.5})
    write(root / MAIN, scene(fan, cube("Blade", "Fan", x=2)))
    daemon = serve("--mode", "manual")
    daemon.act("propose", name="P").ok()
    daemon.mutate(set_trait("Blade", y=4), proposal="P").ok()
    app = open_app(daemon)
    app.evaluate("(url) => (window.other = follow(url, {proposal: 'P'})).ready", daemon.url)
    place = "(it) => window[it].object('g-blade').getWorldPosition(new THREE.Vector3()).toArray()"
    assert (app.evaluate(place, "live")[1], app.evaluate(place, "other")) == (0, [2, 4, 0])
    app.evaluate("other.update(Math.PI)")
    assert app.evaluate(place, "other") == approx([0, 4, -2])
    daemon.act("reject-proposal", name="P").ok()
    eventually(lambda: not app.evaluate("other.connected"))
