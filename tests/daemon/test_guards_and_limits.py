import http.client
import json
import sys

import psutil
import pytest

from tests.support import MAIN, add, cube, project_files, scene, set_trait, write


def raw(daemon, method, path, headers):
    connection = http.client.HTTPConnection("127.0.0.1", daemon.port, timeout=20)
    try:
        connection.request(method, path, headers=headers)
        return connection.getresponse()
    finally:
        connection.close()


def test_host_origin_and_cors(serve, root):
    (root / "editor.toml").write_text('allowed_origins = ["http://localhost:5173"]')
    daemon = serve("--headless")
    for path in ("/api/identity", "/ws/watch", "/ws/renderer", "/"):
        for headers in (
            {"Host": "example.com"},
            {"Origin": "http://example.com"},
            {"Origin": "null"},
            {"Origin": "http://localhost:1"},
        ):
            daemon.request("GET", path, headers=headers).refused("forbidden_origin")
    assert (
        "Access-Control-Allow-Origin"
        not in daemon.request("GET", "/api/identity", headers={"Origin": daemon.url}).ok().headers
    )
    preflight = raw(daemon, "OPTIONS", "/api/scene-mutate", {"Origin": "http://localhost:5173"})
    assert (preflight.status, preflight.headers["Access-Control-Allow-Origin"]) == (
        204,
        "http://localhost:5173",
    )


def test_a_token_guards_every_route_and_trades_for_a_cookie(serve):
    daemon = serve("--token", "s3cret")
    for path in ("/api/identity", "/ws/watch", "/ws/renderer", "/", "/?token=wrong", "/nowhere"):
        daemon.request("GET", path, headers={"Authorization": "Bearer wrong"}).refused(
            "unauthorized"
        )
    traded = raw(daemon, "GET", "/?token=s3cret", {})
    cookie = traded.headers["Set-Cookie"]
    assert (traded.status, traded.headers["Location"]) == (303, "/") and "HttpOnly" in cookie
    daemon.request("GET", "/api/identity", headers={"Cookie": cookie.partition(";")[0]}).ok()
    daemon.headers = {"Authorization": "Bearer s3cret"}
    assert daemon.mutate(add("A")).ok()["route"] == "live"


def test_no_path_leads_outside_or_to_a_foreign_file(daemon, tmp_path):
    write(tmp_path / "outside.scene.json", scene(cube("A")))
    (daemon.root / "door").symlink_to(tmp_path)
    (daemon.root / "notes.txt").write_text("mine")
    (daemon.root / "notes.scene.json").symlink_to(daemon.root / "notes.txt")
    for path, code in [
        ("../outside.scene.json", "path_outside_root"),
        ("door/outside.scene.json", "path_outside_root"),
        (".editor/a.scene.json", "path_outside_root"),
        ("notes.scene.json", "wrong_kind"),
        ("", "wrong_kind"),
        ("a\0.scene.json", "invalid_request"),
    ]:
        daemon.mutate(add("B"), path=path).refused(code)
        daemon.get("scene-state", path=path).refused(code)
        daemon.act("save-all", path=path, overwrite=True).refused(code)
        daemon.post("move-file", **{"from": MAIN, "to": path}).refused(code)
    for path in ("x" * 300 + ".scene.json", "notes.txt/a.scene.json"):
        daemon.act("save-all", path=path).refused("save_failed")
        daemon.post("create-asset", type="scene", path=path).refused("save_failed")


def test_bad_requests_and_each_limit_get_a_clear_refusal(daemon):
    before = project_files(daemon.root)
    for body in (
        b"{",
        b"[]",
        b"\xff",
        b'{"ops":[NaN]}',
        b'{"ops":3}',
    ):
        daemon.request("POST", "/api/scene-mutate", body).refused("invalid_request")
    assert "'undo'" in daemon.act("udno").refused("invalid_request")["error"]
    daemon.request("POST", "/api/scene-mutate?dryRun=1", {"ops": [add("A")]}).refused(
        "invalid_request"
    )
    daemon.get("scene-state", limit="many").refused("invalid_request")
    daemon.get("nothing").refused("not_found")
    assert "/api/editor-action" in daemon.post("undo").refused("not_found")["error"]
    daemon.request("POST", "/api/scene-mutate", b"\xef\xbb\xbf" + b'{"ops":[]}').ok()

    daemon.request(
        "POST", "/api/scene-mutate", b"", {"Content-Length": str((64 << 20) + 1)}
    ).refused("too_large")
    daemon.mutate(*[{}] * 100_001).refused("too_large")
    daemon.request("POST", "/api/scene-mutate", b"[" * 1_000_000).refused("too_large")
    # Within a request's depth, but the file that it made could not be read again.
    daemon.mutate(set_trait("Table", "Loot", deep=json.loads("[" * 124 + "]" * 124))).refused(
        "too_large"
    )
    assert project_files(daemon.root) == before
    with open(daemon.root / "huge.scene.json", "wb") as sparse:
        sparse.truncate((2 << 30) + 1)
    daemon.act("load-scene", path="huge.scene.json").refused("too_large")


@pytest.mark.slow
def test_a_chain_of_20000_parents_is_edited_read_copied_and_removed(manual):
    names = [f"n{n}" for n in range(20_000)]
    manual.mutate(
        *(
            add(name, parent, Transform={"x": 1})
            for name, parent in zip(names, [None, *names], strict=False)
        )
    ).ok()
    assert manual.rows(guid="g-n19999", world=1, bounds=1)["n19999"]["world"]["x"] == 20_000
    manual.mutate({"op": "reparentEntity", "entity": "n0", "parent": "n19999"}).refused(
        "invalid_op"
    )
    manual.act("duplicate-entity", guid="g-n0").ok()
    assert manual.act("delete-entities", guid="g-n0")["deleted"] == 20_000


@pytest.mark.slow
def test_a_small_call_cannot_grow_a_scene_without_bound(manual):
    manual.mutate(set_trait("Chair", "Loot", note="x" * 1_000_000)).ok()
    doubling = [{"op": "duplicateEntity", "entity": "Table", "name": f"c{n}"} for n in range(30)]
    nesting = [{"op": "reparentEntity", "entity": f"c{n}", "parent": "Table"} for n in range(30)]
    manual.mutate(*(op for pair in zip(doubling, nesting, strict=True) for op in pair)).refused(
        "too_large"
    )
    assert manual.state()["entityCount"] == 7


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_the_worst_requests_are_refused_under_a_cap_on_memory(daemon):
    process = psutil.Process(daemon.process.pid)
    process.rlimit(
        psutil.RLIMIT_AS, (process.memory_info().vms + (600 << 20), psutil.RLIM_INFINITY)
    )
    for body in (b'{"ops":[' + b"{}," * 22_000_000 + b"{}]}", b"[" * (64 << 20)):
        daemon.request("POST", "/api/scene-mutate", body).refused("too_large")
    daemon.mutate(add("A")).ok()
