import asyncio

import aiohttp
import pytest

from editor_backend.store.watcher import hints
from tests.faults.system import NO_EVENTS, OUT_OF_WATCHES, linux_only
from tests.support import MAIN, cube, eventually, scene, write


@linux_only
@pytest.mark.parametrize("system", [OUT_OF_WATCHES, NO_EVENTS], ids=["no watches", "no events"])
async def test_without_events_files_are_polled_and_the_state_says_so(serve, system):
    daemon = serve(launcher=system)

    def says_so():
        write(daemon.root / "oak.mat.json", {"id": "a-oak"})
        return any("polled" in warning for warning in daemon.state()["warnings"])

    eventually(says_so, 60)
    async with aiohttp.ClientSession() as http, http.ws_connect(f"{daemon.url}/ws/watch") as watch:
        await watch.receive_json()
        write(daemon.root / MAIN, scene(cube("Unheard")))
        while "Unheard" not in await watch.receive_str(timeout=30):
            pass
    write(daemon.root / "new/folder/ash.mat.json", {"id": "a-ash"})
    eventually(lambda: daemon.get("asset-def", path="a-ash").status == 200)


async def test_where_events_work_nothing_is_said(tmp_path):
    warnings, heard = [], set()

    async def follow():
        async for paths in hints(lambda: {tmp_path, tmp_path / "gone"}, warnings.append):
            heard.update(paths or ())

    following = asyncio.create_task(follow())
    for number in range(70):  # over four polls
        write(tmp_path / f"{number}.json", {})
        await asyncio.sleep(0.1)
    following.cancel()
    assert warnings == [] and tmp_path / "40.json" in heard
