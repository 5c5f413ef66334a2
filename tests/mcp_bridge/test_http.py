"""MCP by URL, on the daemon's own port."""

import base64
import http.client
import json
import subprocess
import sys
import time

from tests.mcp_bridge.agents import python_agent_of, typescript_agent
from tests.projects import stored
from tests.support import set_trait

HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "by hand", "version": "1"},
}
HEADERS = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


def post(daemon, method, params=None, *, query="", verb="POST", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", daemon.port, timeout=120)
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}}
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request(verb, f"/mcp{query}", json.dumps(message), HEADERS | headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def test_each_connection_is_an_actor_with_its_own_document(root, serve):
    url = f"{serve().url}/mcp"
    with python_agent_of(url) as first, typescript_agent(url=url) as second:
        second.ok("open_document", path="levels/two.scene.json")
        first.ok("set_transform", entity="Box", position=[1, 0, 0])
        second.ok("set_transform", entity="Box", position=[2, 0, 0])
        assert (first.names(), second.names()) == (["Box", "Ball"], ["Box", "Cone"])
        assert len(second.ok("get_scene_state", full=True, limit=1)["entities"]) == 1
        second.refusal("not_your_edit", "undo", scenePath="main.scene.json")
        second.refusal("entity_not_found", "mutate_scene", ops=[set_trait("Ball", x=1)])
    assert stored(root / "main.scene.json")["Box"]["Transform"]["x"] == 1
    assert stored(root / "levels" / "two.scene.json")["Box"]["Transform"]["x"] == 2


def test_a_file_and_a_point_arrive_as_they_do_over_stdio(root, url):
    with python_agent_of(url) as agent:
        agent.ok("create_entity", spec={"kind": "primitive"}, name="Cube")
        assert (
            agent.ok("raycast", origin=[0, 5, 0], direction=[0, -1, 0])["hits"][0]["distance"]
            == 4.5
        )
        agent.ok("export_scene", to="cube.glb")
        content = base64.b64encode((root / "cube.glb").read_bytes()).decode()
        path = agent.ok("upload_asset", name="again.glb", base64=content, overwrite=True)["path"]
    assert (root / path[1:]).read_bytes() == (root / "cube.glb").read_bytes()


def test_the_query_works_as_the_flags_do(root, serve):
    daemon = serve("--token", "sesame")
    with python_agent_of(f"{daemon.url}/mcp?review=1&tools=core&token=sesame") as agent:
        names = [tool.name for tool in agent.sdk("list_tools").tools]
        assert len(names) < 20 and "save_all" not in names
        assert agent.ok("mutate_scene", ops=[set_trait("Box", x=1)])["proposal"]
    assert stored(root / "main.scene.json")["Box"]["Transform"] == {}
    for query in ("?reveiw=1", "?review=yes", "?tools=few"):
        refused = post(daemon, "initialize", HELLO, query=query, Authorization="Bearer sesame")
        assert refused.status == 400 and "review=1" in refused.text


def test_the_daemons_guards_hold(root, serve):
    (root / "editor.toml").write_text('allowed_origins = ["http://tool.test"]')
    daemon, token = serve("--token", "sesame"), {"Authorization": "Bearer sesame"}
    assert post(daemon, "initialize", HELLO).status == 401
    assert post(daemon, "initialize", HELLO, Host="elsewhere.test", **token).status == 403
    assert post(daemon, "initialize", HELLO, Origin="http://elsewhere.test", **token).status == 403

    allowed = post(daemon, "initialize", HELLO, Origin="http://tool.test", **token)
    assert allowed.headers["Access-Control-Allow-Origin"] == "http://tool.test"
    assert "Mcp-Session-Id" in allowed.headers["Access-Control-Expose-Headers"]
    session = token | {"Mcp_Session_Id": allowed.headers["Mcp-Session-Id"]}
    assert post(daemon, "ping", {"pad": "x" * (4 << 20)}, **session).status == 413
    assert post(daemon, "ping", **token).status == 400
    assert post(daemon, "ping", **session).status == 200
    assert post(daemon, "", verb="DELETE", **session).status == 200
    assert post(daemon, "ping", **session).status == 404


def test_an_idle_connection_expires(root, serve):
    program = (
        "import sys; from editor_backend.server.mcp import endpoint;"
        "endpoint.IDLE_SECONDS = 0.1; from editor_backend.cli import main; main()"
    )
    daemon = serve(launcher=("-c", program))
    session = post(daemon, "initialize", HELLO).headers["Mcp-Session-Id"]
    deadline = time.monotonic() + 30
    while post(daemon, "ping", Mcp_Session_Id=session).status != 404:
        assert time.monotonic() < deadline
        time.sleep(0.3)


def test_the_daemon_starts_without_the_sdk():
    program = "import sys, editor_backend.daemon.running; sys.exit('mcp' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
