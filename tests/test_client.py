"""The Python client against real daemons."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from editor_backend.client import Client, NoDaemon, Refusal, connect, find
from tests.projects import kill_daemon, small_project, stored
from tests.support import set_trait


@pytest.fixture
def root(tmp_path):
    with small_project(tmp_path / "my project") as root:
        yield root


@pytest.fixture(scope="module")
def editor(tmp_path_factory):
    with small_project(tmp_path_factory.mktemp("shared")) as root, connect(root, actor="me") as c:
        yield c


def publish(root, text):
    (root / ".editor").mkdir(exist_ok=True)
    (root / ".editor" / "daemon.json").write_text(text)


def test_an_edit_is_tried_compared_undone_redone_and_saved(editor):
    assert editor.set_mode("manual").mode == "manual"
    assert editor.mutate([set_trait("Box", y=2)]).saved is False
    assert [(row.name, row.after) for row in editor.diff().diff.changed] == [("Box", 2)]
    assert editor.undo().did and not editor.state().unsavedChanges
    assert editor.redo().did and editor.save().saved
    assert stored(editor.root / "main.scene.json")["Box"]["Transform"] == {"y": 2}
    assert {event["actor"] for event in editor.call("editor-journal")["editor"][-3:]} == {"me"}


def test_entities_follows_the_pages(editor):
    rows = editor.entities(path="levels/two.scene.json", limit=1, near=(0, 0, 0), radius=1)
    assert [row.name for row in rows] == ["Box", "Cone"]


def test_a_refusal_keeps_its_code_and_details(editor):
    with pytest.raises(Refusal) as caught:
        editor.mutate([set_trait("Box", x=1), set_trait("Bocks", x=1)])
    assert (caught.value.code, caught.value.applied) == ("entity_not_found", False)
    assert caught.value.details["opIndex"] == 1
    with pytest.raises(Refusal, match="Did you mean 'scene-state'"):
        editor.call("scene_state")


def test_threads_share_one_client(editor):
    def name_of(guid):
        return editor.call("scene-state", guid=guid)["entities"][0]["name"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(name_of, ["g-box", "g-ball"] * 20)) == ["Box", "Ball"] * 20


def test_a_proxy_in_the_environment_is_not_used(editor, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        with Client(editor.url, timeout=5) as client:
            assert client.state().rendererConnected


def test_another_projects_daemon_on_the_port_is_not_taken_for_ours(editor, root):
    publish(root, json.dumps({"url": editor.url, "pid": 1}))
    assert find(root) is None
    with pytest.raises(NoDaemon, match="another project") as caught:
        Client(editor.url, root=root).mutate([set_trait("Box", x=9)])
    assert not caught.value.sent


@pytest.mark.parametrize("text", ["", "{", "[]", '{"url":5}', '{"url":"nowhere"}'])
def test_a_damaged_announcement_means_no_daemon(root, text):
    publish(root, text)
    assert find(root) is None


def test_a_crashed_daemon_is_noticed_and_replaced(root):
    # The daemon must not pick up a project's own modules.
    (root / "click.py").write_text("raise SystemExit('imported from the project')")
    with connect(root) as first:
        pid = first.call("identity")["pid"]
        kill_daemon(root)
        with pytest.raises(NoDaemon):
            first.state()
    assert find(root) is None
    with connect(root) as second:
        assert second.call("identity")["pid"] != pid


def test_a_daemon_that_cannot_start_says_why(root):
    (root / "editor.toml").write_text("not toml")
    with pytest.raises(NoDaemon, match=r"editor\.toml"):
        connect(root)


def test_checkpoints_and_prefabs(root, daemon):
    with connect(root) as editor:
        editor.add_checkpoint("Plain")
        editor.prefab("create", entityGuid="g-ball", path="ball.prefab.json")
        assert next(editor.entities(name="Ball")).prefab
        editor.restore_checkpoint("Plain")
        assert next(editor.entities(name="Ball")).prefab is None
        assert [checkpoint.name for checkpoint in editor.checkpoints()] == ["Plain"]
        editor.delete_checkpoint("Plain")
        assert editor.checkpoints() == []

        editor.mutate(
            [
                {
                    "op": "addEntity",
                    "name": "Wall",
                    "spec": {"kind": "wall", "start": [0, 0], "end": [4, 0]},
                }
            ]
        )
        assert editor.measure("Wall").length == 4
        assert editor.revert(next(editor.history()).entry).changed == 1
        assert list(editor.entities(name="Wall")) == []
