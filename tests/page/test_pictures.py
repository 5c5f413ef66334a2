"""`capture-view`: its cameras, cuts and labels, and the models that it draws."""

import select
import socket

import pytest
from pytest import approx

from tests.building.support import box, make
from tests.building.test_over_http import PLOT
from tests.exchange.test_import import draco_model, meshopt_model
from tests.geometry.support import Maker, Project, boxes_model, glb, instance, picture
from tests.page.support import GREEN, RED, capture, share
from tests.support import MAIN, add, cube, entity, eventually, scene, set_trait, write

FRONT = {"position": [0, 0, 10], "target": [0, 0, 0], "fov": 30}


@pytest.fixture
def studio(context, root, serve):
    """Serves these entities, with the bare page that takes pictures open on them."""

    def studio(*entities):
        write(root / MAIN, scene(*entities))
        daemon, page = serve("--mode", "manual"), context.new_page()
        with page.expect_websocket() as opening:
            page.goto(f"{daemon.url}/?capture=1")
        opening.value.wait_for_event("framereceived")
        return daemon

    yield studio
    for page in context.pages:
        page.close()


def solid(name, color, mesh="cube", parent=None, **pose):
    primitive = {"mesh": mesh, "color": color}
    return entity(name, parent, Transform=pose, Renderable3DPrimitive=primitive)


def reply(daemon, **params):
    return daemon.act("capture-view", width=320, height=240, **params).ok()


def names(rows):
    return sorted(row["name"] for row in rows)


def room():
    slabs = [
        cube(f"{axis}{side}", **{"sx": 9, "sy": 9, "sz": 9, axis: 4.5 * side, f"s{axis}": 0.2})
        for axis in "xyz"
        for side in (-1, 1)
    ]
    return [*slabs, solid("Red", RED, x=-1), solid("Green", GREEN, "sphere", x=1)]


def test_a_camera_is_placed_and_reported_and_things_are_hidden(studio):
    daemon = studio(entity("Group"), solid("Red", RED, parent="Group"), solid("Green", GREEN, z=-3))
    behind = FRONT | {"position": [0, 0, -13]}
    for params, seen, unseen in (
        (FRONT, RED, GREEN),
        (behind, GREEN, RED),
        (FRONT | {"hide": ["Group"]}, GREEN, RED),
    ):
        shown = capture(daemon, **params)
        assert (share(shown, seen) > 0.01, share(shown, unseen)) == (True, 0), params
    narrow, wide = (share(capture(daemon, **FRONT | {"fov": fov}), RED) for fov in (15, 30))
    assert narrow / wide == approx(4, rel=0.2)

    said = reply(daemon)
    assert (said["notDrawn"], said["cutAway"]) == ([], [])
    again = reply(daemon, **{name: said["camera"][name] for name in FRONT})
    assert again["camera"] == said["camera"]
    daemon.act("capture-view", hide=["Nobody"]).refused("entity_not_found")
    for wrong in ({"position": [1, 2]}, {"fov": 0}, {"position": [0, 0, 0], "target": [0, 0, 0]}):
        daemon.act("capture-view", **wrong).refused("invalid_request")


def test_a_closed_room_is_looked_into_and_a_cut_gets_caps_and_labels(studio):
    daemon = studio(*room())
    assert names(reply(daemon)["cutAway"]) == ["x1", "y1", "z1"]
    assert share(capture(daemon), RED) > 0.002
    assert share(capture(daemon, focus="Green"), GREEN) > 0.1

    # Seen from above, a cube whose top is cut off has no face left that looks up.
    cut = {"view": "top", "cutHeight": 0.2}
    assert share(capture(daemon, focus="Red", **cut), RED) > 0.4
    assert {"Red", "Green"} <= set(reply(daemon, labels=True, **cut)["labels"])
    assert capture(daemon, labels=True, **cut) != capture(daemon, **cut)


def test_the_page_starts_inside_a_closed_room(start):
    _, tab = start(*room())
    eventually(lambda: share(tab.picture(), GREEN) > 0.005)


def test_a_floor_plan_has_solid_walls_open_doors_and_named_rooms(studio):
    daemon = studio(*PLOT, solid("Lawn", GREEN, y=-1, sx=80, sz=80))
    rooms = [
        make("room", name, "Level", polygon=box(x, 0, x + 4, 3), thickness=0.3, shareWalls=True)
        for name, x in (("Hall", 0), ("Küche", 4))
    ]
    daemon.mutate(*rooms, make("door", "Door", "Hall Wall 1")).ok()
    upstairs = make("room", "Attic", "Upper", polygon=box(0, 0, 8, 3))
    stool = {"Renderable3DPrimitive": {"size": 0.4}, "Transform": {"x": 7.6, "y": 0.2, "z": 1}}
    daemon.mutate(make("level", "Upper"), upstairs, add("Stool by the wall", **stool)).ok()
    assert reply(daemon, view="top", cutHeight=3.7, labels=True)["labels"] == ["Attic, 22.9 m²"]
    plan = {"view": "top", "cutHeight": 1.2, "width": 400, "height": 240}
    said, shown = daemon.act("capture-view", labels=True, **plan).ok(), capture(daemon, **plan)
    assert sorted(said["labels"]) == ["Hall, 10.0 m²", "Küche, 10.0 m²"]
    assert names(said["unlabelled"]) == ["Lawn", "Stool by the wall"]

    def is_ink(x, z):
        (middle_x, _, middle_z), scale = said["camera"]["target"], 120 / said["camera"]["orthoSize"]
        at = round(200 + (x - middle_x) * scale), round(120 + (z - middle_z) * scale)
        return max(shown.getpixel(at)) < 60

    assert all(is_ink(*at) for at in ((1, 0), (3, 0), (4, 1.5), (8, 3), (6, 0)))
    assert not any(is_ink(*at) for at in ((2, 0), (2, 2), (6, 1.5)))


def test_any_document_is_pictured_open_or_not_and_under_a_proposal(root, serve):
    write(root / MAIN, scene(solid("Box", RED)))
    write(root / "other.scene.json", scene(solid("Box", GREEN), id="s-other"))
    daemon = serve("--mode", "manual")

    def color(**params):
        shown = capture(daemon, **params)
        return [color for color in (RED, GREEN) if share(shown, color) > 0.01]

    assert color(scenePath="other.scene.json") == [GREEN]
    write(root / "other.scene.json", scene(solid("Box", RED), id="s-other"))
    assert color(scenePath="other.scene.json") == [RED]

    daemon.act("propose", name="green").ok()
    green = {"Transform": {"x": 2}, "Renderable3DPrimitive": {"color": GREEN}}
    daemon.mutate(add("New", **green), proposal="green").ok()
    assert (color(proposal="green"), color()) == ([RED, GREEN], [RED])

    lamp = {"scenePath": "lamp.prefab.json"}
    assert color(**lamp) == []
    assert reply(daemon, labels=True, only="Bulb", **lamp)["labels"] == ["Bulb"]
    daemon.act("open-document", path="lamp.prefab.json").ok()
    daemon.mutate(set_trait("Bulb", "Renderable3DPrimitive", color=GREEN), **lamp).ok()
    assert color(**lamp) == [GREEN]
    assert daemon.state()["scenePath"] == f"/{MAIN}"
    daemon.mutate({"op": "instantiatePrefab", "prefab": "p-lamp"}).ok()
    bulb = {"instance": "Lamp", "member": "Bulb"}
    assert (GREEN in color(focus=bulb), GREEN in color(hide=[bulb])) == (True, False)
    daemon.act("capture-view", scenePath="none.scene.json").refused("not_found")


def textured(color, size=1):
    m = Maker()
    texture = {"baseColorTexture": m.texture(picture(color)), "metallicFactor": 0}
    material = m.add("materials", name="Paint", pbrMetallicRoughness=texture)
    return m.glb(m.node(m.boxes(((0, 0, 0), (size,) * 3), material=material), name="Body"))


def save(project, root):
    for path, content in project.files.items():
        write(root / path[1:], content)


def test_a_model_is_waited_for_and_follows_its_files(root, studio):
    project = Project()
    prefab = project.prefab("/box.glb", textured("red"))
    save(project, root)
    daemon = studio(instance("Box", prefab))
    small = share(capture(daemon, **FRONT), RED)
    assert small > 0.02

    write(root / "box.glb", textured("red", size=2))
    eventually(lambda: share(capture(daemon, **FRONT), RED) > 3 * small)
    write(next((root / "textures").glob("*.png")), picture("lime"))
    eventually(lambda: share(capture(daemon, **FRONT), GREEN) > 3 * small)

    (root / "box.glb").unlink()
    (lacking,) = eventually(lambda: reply(daemon)["notDrawn"])
    assert (lacking["guid"], lacking["reason"]) == ("g-box", "The file /box.glb is missing.")
    write(root / "box.glb", textured("red"))
    eventually(lambda: not reply(daemon)["notDrawn"])


def test_the_page_frames_a_model_once_it_knows_its_size(root, start):
    project = Project()
    prefab = project.prefab("/tower.glb", textured("red", size=40))
    save(project, root)
    _, tab = start(instance("Tower", prefab, x=-20, y=-20, z=-20))
    eventually(lambda: 0.1 < share(tab.picture(), RED) < 0.7)


def test_compressed_models_are_drawn_and_broken_ones_say_why(root, studio):
    with socket.create_server(("127.0.0.1", 0)) as elsewhere:
        m = Maker()
        remote = m.document(m.node(m.boxes()))
        remote["buffers"][0]["uri"] = f"http://127.0.0.1:{elsewhere.getsockname()[1]}/a.bin"
        models = {
            "Draco": (draco_model(), None),
            "Meshopt": (meshopt_model(), None),
            "Short": (boxes_model()[:-40], "cut short"),
            "Pointer": (b"version https://git-lfs.github.com/spec/v1", "LFS"),
            "Remote": (glb(remote), "outside the project"),
        }
        for name, (content, _) in models.items():
            write(root / f"{name}.glb", content)
            write(root / f"{name}.glb.meta.json", {"id": f"m-{name}"})
            write(root / f"{name}.mesh.json", {"id": f"p-{name}", "model": f"m-{name}"})
        write(root / "red.mat.json", {"id": "a-red", "color": RED})
        entities = [
            entity(name, Renderable3D={"mesh": f"p-{name}", "material": "a-red"})
            for name in (*models, "Unknown")
        ]
        daemon = studio(*entities)
        reasons = {row["name"]: row["reason"] for row in reply(daemon)["notDrawn"]}
        assert select.select([elsewhere], [], [], 0)[0] == []

    assert "no asset has that id" in reasons.pop("Unknown")
    for name, (_, words) in models.items():
        if words:
            assert words in reasons.pop(name)
        else:
            assert share(capture(daemon, only=name), RED) > 0.1
    assert reasons == {}


def test_a_timeline_is_pictured_and_scrubbed(root, serve, open_tab):
    spans = {"type": "activation", "target": "Ball", "spans": [{"start": 2, "end": 4}]}
    write(root / "fx/intro.timeline.json", {"id": "a-intro", "duration": 5, "tracks": [spans]})
    show = entity("Show", Director={"timeline": "a-intro"})
    write(root / MAIN, scene(show, solid("Ball", GREEN, parent="Show")))
    daemon = serve()
    tab = open_tab(daemon)
    assert [share(capture(daemon, time=t), GREEN) > 0 for t in (1, 3)] == [False, True]

    tab.select("Show")
    tab.page.get_by_role("slider", name="Clip time").fill("1")
    eventually(lambda: share(tab.picture(), GREEN) == 0)
    tab.button("Play clip").click()
    eventually(lambda: share(tab.picture(), GREEN) > 0.05)
