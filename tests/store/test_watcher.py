import asyncio
import shutil

import aiohttp
import pytest

from editor_backend.store import watcher
from tests.faults.system import NO_EVENTS, OUT_OF_WATCHES, linux_only
from tests.support import MAIN, cube, eventually, scene, write


@linux_only
@pytest.mark.parametrize("system", [OUT_OF_WATCHES, NO_EVENTS], ids=["no watches", "no events"])
async def test_without_events_changes_still_show(serve, system):
    quick = "from editor_backend.store import watcher\nwatcher.RESCAN_SECONDS = 0.2\n"
    daemon = serve(launcher=("-c", quick + system[1]))
    async with aiohttp.ClientSession() as http, http.ws_connect(f"{daemon.url}/ws/watch") as watch:
        await watch.receive_json()
        for name in ("Unheard", "Unseen"):
            write(daemon.root / MAIN, scene(cube(name)))
            while name not in await watch.receive_str(timeout=30):
                pass
    write(daemon.root / "new/folder/ash.mat.json", {"id": "a-ash"})
    eventually(lambda: daemon.get("asset-def", path="a-ash").status == 200)


@pytest.mark.parametrize("trees", [True, False], ids=["as on Windows", "as on Linux"])
async def test_events_name_the_files_of_wanted_folders_even_replaced_ones(
    tmp_path, monkeypatch, trees
):
    inner, skipped, asked_for = tmp_path / "a/b", tmp_path / "node_modules", []
    inner.mkdir(parents=True)
    skipped.mkdir()
    folders, awatch = {tmp_path, inner.parent, inner, tmp_path / "gone"}, watcher.awatch

    def noting(*paths, **options):
        asked_for.append(set(paths))
        return awatch(*paths, **options)

    monkeypatch.setattr(watcher, "awatch", noting)
    monkeypatch.setattr(watcher, "WATCHES_TREES", trees)
    monkeypatch.setattr(watcher, "RESCAN_SECONDS", 1000)
    hints, heard = watcher.hints(lambda: folders), set()
    async with asyncio.timeout(30):
        for watches, name in enumerate(("first.json", "second.json"), 1):
            while await anext(hints) is not None or len(asked_for) < watches:
                pass
            write(skipped / name, {})
            write(inner / name, {})
            while inner / name not in heard:
                heard |= await anext(hints) or set()
            shutil.rmtree(inner)
            inner.mkdir()
    await hints.aclose()
    assert not any(path.parent == skipped for path in heard)
    # Windows lets nobody rename a folder above a watched one.
    assert asked_for[0] == ({tmp_path} if trees else {tmp_path, inner.parent, inner})
