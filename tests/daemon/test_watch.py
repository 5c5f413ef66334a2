import asyncio

import aiohttp
import pytest

from tests.support import add, lamp_prefab, remove, set_trait, write


@pytest.fixture
async def watch(manual):
    async with aiohttp.ClientSession() as http:
        yield lambda query="": http.ws_connect(f"{manual.url}/ws/watch{query}", max_msg_size=0)


async def next_of(socket, kind):
    while (message := await socket.receive_json(timeout=20))["type"] != kind:
        pass
    return message


def by_key(snapshot):
    return {row["key"]: row for row in snapshot["entities"]}


@pytest.mark.parametrize("query", ["", "?resolved=1"])
async def test_a_snapshot_plus_its_changes_equals_a_fresh_snapshot(manual, watch, query):
    socket = await watch(query)
    rows = by_key(await next_of(socket, "snapshot"))
    for call in (
        lambda: manual.mutate({"op": "instantiatePrefab", "prefab": "p-lamp"}, add("Rug", "Table")),
        lambda: manual.mutate(set_trait("Table", "EntityAttributes", guid="renamed")),
        lambda: manual.mutate(remove("Lamp"), remove("Table")),
        lambda: manual.act("undo"),
    ):
        revision = call().ok()["revision"]
        change = await next_of(socket, "change")
        rows = {key: row for key, row in rows.items() if key not in change["remove"]}
        rows |= {row["key"]: row for row in change["upsert"]}
        assert change["revision"] == revision
        assert rows == by_key(await next_of(await watch(query), "snapshot"))


async def test_resolved_rows_follow_prefabs_and_base_scenes_and_assets_stream_unsaved(
    manual, watch
):
    manual.mutate(
        {"op": "instantiatePrefab", "prefab": "p-lamp"},
        {"op": "setBaseScene", "baseScene": "s-other"},
    ).ok()
    socket = await watch("?resolved=1")
    rows = {row["name"]: row for row in (await next_of(socket, "snapshot"))["entities"]}
    assert (rows["Bulb"]["owner"], rows["Bulb"]["traits"]["Light"]["intensity"]) == (
        rows["Lamp"]["key"],
        1,
    )
    assert rows["Crate"]["baseScene"] == "/other.scene.json"
    manual.act("particle-set", path="fx/smoke.particle.json", **{"def": {"duration": 9}})
    assert (await next_of(socket, "asset"))["data"] == {"id": "a-smoke", "duration": 9}
    prefab = lamp_prefab()
    write(manual.root / "lamp.prefab.json", prefab | {"entities": prefab["entities"][:1]})
    assert "Bulb" not in [row["name"] for row in (await next_of(socket, "snapshot"))["entities"]]


async def test_a_watcher_that_stops_reading_is_dropped(manual, watch):
    socket = await watch()
    # These calls block the event loop, so nothing is read from the socket meanwhile.
    for n in range(25):
        manual.mutate(set_trait("Table", "Loot", note=str(n % 2) * 4_000_000)).ok()
        manual.act("undo").ok()
    async with asyncio.timeout(30):
        changes = [1 async for message in socket if '"type":"change"' in str(message.data)[:20]]
    assert len(changes) < 50
