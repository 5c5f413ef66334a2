"""A user's renderer on the socket, from one that answers `{}` to one that misbehaves."""

import asyncio
import json
import subprocess
import sys

import aiohttp
import pytest

from tests.daemon.test_every_action import EXAMPLES
from tests.support import MAIN, add, cube, eventually, project_files, set_trait


class Renderer:
    def __init__(self, daemon, socket):
        self.daemon, self.socket = daemon, socket

    async def send(self, **fields):
        await self.socket.send_json({"jsonrpc": "2.0", **fields})

    async def receive(self, method):
        while (message := await self.socket.receive_json(timeout=20)).get("method") != method:
            pass
        return message

    async def serve(self, call, method, **answer):
        """Makes the HTTP call, answers the request that it causes, and returns both."""
        reply = asyncio.ensure_future(asyncio.to_thread(call))
        request = await self.receive(method)
        await self.send(id=request["id"], **(answer or {"result": {}}))
        return request["params"], await reply


@pytest.fixture
async def connect(serve, root):
    (root / "editor.toml").write_text("renderer_timeout = 2")
    daemon = serve("--headless")
    async with aiohttp.ClientSession() as http:

        async def hello():
            renderer = Renderer(daemon, await http.ws_connect(f"{daemon.url}/ws/renderer"))
            await renderer.send(
                id=1,
                method="hello",
                params={"protocol": 1, "name": "mine", "scenePath": f"/{MAIN}"},
            )
            renderer.welcome = await renderer.socket.receive_json()
            return renderer

        yield hello


RELAYED = [
    *("create-entity", "duplicate-entity", "delete-entities", "reparent-entity", "prefab"),
    *("undo", "redo", "save-all", "load-scene", "set-selection", "discard-asset-edits"),
    *("particle-set", "anim-set-clip", "anim-add-key", "timeline-set", "timeline-add-clip"),
]


async def test_actions_are_relayed_flat_and_exactly_five_carry_the_mode(connect):
    renderer = await connect()
    daemon, files = renderer.daemon, project_files(renderer.daemon.root)
    assert "already connected" in (await connect()).welcome["error"]["message"]
    params, reply = await renderer.serve(
        lambda: daemon.mutate(add("A")),
        "apply-scene-ops",
        result={"extra": 1, "saved": True, "changed": 1, "created": []},
    )
    assert params == {"ops": [add("A")], "scenePath": f"/{MAIN}"}
    assert (reply["extra"], reply["saved"], reply["route"]) == (1, False, "live")
    assert "did not report" in reply["warnings"][0] and project_files(daemon.root) == files

    carrying = set()
    for name in RELAYED:
        body = {"action": name, **EXAMPLES.get(name, {})}
        params, reply = await renderer.serve(
            lambda body=body: daemon.request(
                "POST", "/api/editor-action", json.dumps(body).encode()
            ),
            name,
        )
        assert reply.ok()
        carrying |= {name} if params.get("_persistenceMode") == "auto" else set()
    assert carrying == {
        "particle-set",
        "anim-set-clip",
        "anim-add-key",
        "timeline-set",
        "timeline-add-clip",
    }
    _, reply = await renderer.serve(
        lambda: daemon.act("undo"), "undo", error={"code": -32601, "message": "no"}
    )
    reply.refused("unsupported_action")


async def test_reported_changes_are_saved_guarded_and_recovered(connect):
    renderer = await connect()
    daemon, said = renderer.daemon, {"changed": 1, "created": []}
    original, document = daemon.read(), daemon.stored()
    document["entities"].append(cube("Rug"))
    _, reply = await renderer.serve(
        lambda: daemon.mutate(add("Rug")), "apply-scene-ops", result=said | {"document": document}
    )
    assert reply["saved"] and daemon.stored() == document
    _, reply = await renderer.serve(
        lambda: daemon.act("undo"), "undo", result={"did": True, "changes": {"remove": ["g-rug"]}}
    )
    assert reply["saved"] and daemon.read() == original
    _, reply = await renderer.serve(
        lambda: daemon.mutate(), "apply-scene-ops", result=said | {"document": {"entities": []}}
    )
    reply.refused("scene_wipe_blocked")
    assert (await renderer.receive("replace-scene"))["params"]["document"] == daemon.stored()

    await renderer.send(method="changed", params={"changes": {"upsert": [cube("By hand")]}})
    eventually(lambda: daemon.state()["unsavedChanges"])
    daemon.crash_and_restart()
    restored = await (await connect()).receive("replace-scene")
    assert restored["params"]["document"]["entities"][-1]["name"] == "By hand"
    assert daemon.read() == original


async def test_garbage_late_and_duplicate_replies_harm_nothing(connect):
    renderer = await connect()
    daemon, original = renderer.daemon, renderer.daemon.read()
    for garbage in (
        "",
        "{",
        "[]",
        "[" * 9999,
        '{"id":{}}',
        '{"id":99,"result":{}}',
        '{"method":"changed","params":3}',
    ):
        await renderer.socket.send_str(garbage)
    for result in (
        3,
        {"document": 3},
        {"document": {"entities": [3]}},
        {"changes": {"upsert": [{}]}},
    ):
        _, reply = await renderer.serve(
            lambda: daemon.mutate(add("A")), "apply-scene-ops", result=result
        )
        reply.refused("renderer_timeout", applied=None)

    daemon.mutate(add("Late"), requestId="r").refused("renderer_timeout", applied=None)
    request = await renderer.receive("apply-scene-ops")
    assert daemon.read() == original
    for name in ("Late", "Duplicate"):
        await renderer.send(
            id=request["id"],
            result={"changed": 1, "created": [], "changes": {"upsert": [cube(name)]}},
        )
    assert daemon.mutate(add("Late"), requestId="r").ok()["saved"]
    assert [entity["name"] for entity in daemon.stored()["entities"][7:]] == ["Late"]

    reply = asyncio.ensure_future(asyncio.to_thread(daemon.mutate, add("Dropped")))
    await renderer.receive("apply-scene-ops")
    await renderer.socket.close()
    (await reply).refused("renderer_timeout", applied=None)
    assert daemon.mutate(add("After")).ok()["route"] == "file" and b"Dropped" not in daemon.read()


def check_renderer(daemon):
    command = [sys.executable, "-m", "editor_backend", "check-renderer", daemon.root]
    return subprocess.run(command, capture_output=True, text=True, timeout=120)


async def test_check_renderer_names_what_a_lazy_renderer_gets_wrong(connect):
    renderer = await connect()
    files = project_files(renderer.daemon.root)

    async def agree_to_everything():
        async for message in renderer.socket:
            if "id" in (request := message.json()):
                await renderer.send(id=request["id"], result={})

    agreeing = asyncio.create_task(agree_to_everything())
    result = await asyncio.to_thread(check_renderer, renderer.daemon)
    agreeing.cancel()
    assert result.returncode == 1 and "FAIL  refuses a parent cycle" in result.stdout
    assert project_files(renderer.daemon.root) == files


def test_the_reference_renderer_run_by_hand_passes_the_check_and_resyncs_after_a_drop(serve):
    daemon = serve("--headless", "--mode", "manual")
    command = [
        sys.executable,
        "-m",
        "renderer_stub",
        "--url",
        daemon.url,
        "--scene",
        "other.scene.json",
    ]
    with subprocess.Popen(command) as renderer:
        try:
            eventually(lambda: daemon.state()["scenePath"] == "/other.scene.json")
            assert "10 of 10" in check_renderer(daemon).stdout
            daemon.mutate(set_trait("Crate", x=3)).ok()
            daemon.crash_and_restart("--headless", "--port", str(daemon.port))
            eventually(lambda: daemon.state()["scenePath"] == "/other.scene.json")
            assert daemon.transform("Crate") == {"x": 3} and daemon.act("undo")["did"]
        finally:
            renderer.kill()
