"""What many documents and proposals mean under a renderer that holds one scene."""

from tests.daemon.test_own_renderer import connect  # noqa: F401
from tests.support import MAIN, OAK, OTHER, add, cube, eventually


async def test_other_documents_stay_on_the_file_route(connect):  # noqa: F811
    renderer = await connect()
    daemon = renderer.daemon
    eventually(daemon.documents)
    daemon.act("open-document", path=OTHER).refused("no_renderer")
    daemon.act("close-document", path=MAIN).refused("no_renderer")
    assert daemon.mutate(add("Box"), scenePath=OTHER).ok()["route"] == "file"
    assert daemon.act("undo", scenePath=OTHER).ok()["route"] == "file"
    params, reply = await renderer.serve(
        lambda: daemon.act("asset-patch", path=OAK, patch={"color": 1}),
        "asset-patch",
        result={"asset": {"id": "a-oak", "color": 1}},
    )
    assert params["patch"] == {"color": 1} and reply["saved"] and daemon.stored(OAK)["color"] == 1


async def test_it_hears_of_a_proposal_only_when_that_is_accepted(connect):  # noqa: F811
    renderer = await connect()
    daemon = renderer.daemon
    eventually(daemon.documents)
    stored = daemon.read()
    daemon.act("propose", name="cosy").ok()
    daemon.mutate(add("Rug"), proposal="cosy").ok()
    assert daemon.act("accept-proposal", name="cosy").ok()["saved"]
    told = await renderer.socket.receive_json(timeout=20)
    assert (told["method"], told["params"]["document"]) == ("replace-scene", daemon.stored())
    daemon.act("revert-edit", entry=daemon.history()[0]["entry"]).ok()
    assert (await renderer.receive("replace-scene"))["params"]["document"] == daemon.stored()
    assert daemon.read() == stored


async def test_accepting_never_replaces_edits_that_it_has_not_reported(connect):  # noqa: F811
    renderer = await connect()
    daemon, said = renderer.daemon, {"changed": 1, "created": []}
    eventually(daemon.documents)
    daemon.act("propose", name="cosy").ok()
    daemon.mutate(add("Rug"), proposal="cosy").ok()
    await renderer.serve(lambda: daemon.mutate(add("Own")), "apply-scene-ops", result=said)
    daemon.act("accept-proposal", name="cosy").refused("unsaved_changes")
    document = daemon.stored()
    document["entities"].append(cube("Own"))
    await renderer.serve(lambda: daemon.act("save-all"), "save-all", result={"document": document})
    daemon.act("accept-proposal", name="cosy").ok()
    assert {"Own", "Rug"} <= daemon.rows().keys()


async def test_the_other_documents_wait_for_a_renderer_that_holds_many(connect):  # noqa: F811
    daemon = (await connect()).daemon.crash_and_restart("--mode", "manual")
    daemon.act("open-document", path=OTHER).ok()
    daemon.mutate(add("Box"), scenePath=OTHER).ok()
    daemon.crash_and_restart("--headless")
    await connect()
    assert list(eventually(daemon.documents)) == [f"/{MAIN}"]
    assert daemon.state()["unsavedScenes"] == [f"/{OTHER}"]
    assert "Box" in daemon.crash_and_restart("--port", "0").rows(scenePath=OTHER)
