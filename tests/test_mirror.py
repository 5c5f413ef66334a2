"""The two mirrors and their examples follow a real daemon, across a restart too."""

import asyncio
import shutil
import subprocess
import sys
from contextlib import aclosing
from pathlib import Path

import pytest

from editor_backend.errors import Refusal
from editor_backend.mirror import Mirror
from tests.projects import REQUIRE_ALL
from tests.support import add, eventually, remove, set_trait

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
COMMANDS = {
    "python": [sys.executable, EXAMPLES / "follow.py"],
    "node": ["node", "--experimental-websocket", "--no-warnings", EXAMPLES / "follow.mjs"],
}


@pytest.mark.parametrize("runtime", COMMANDS)
def test_the_example_follows_edits_and_a_restart(daemon, tmp_path, runtime):
    if runtime == "node" and not shutil.which("node"):
        (pytest.fail if REQUIRE_ALL else pytest.skip)("Node is not on PATH.")
    log = tmp_path / "printed"
    with log.open("wb") as output:
        example = subprocess.Popen([*COMMANDS[runtime], daemon.url], stdout=output)

    def prints(line):
        eventually(lambda: line in log.read_text().splitlines())

    try:
        prints("/main.scene.json: 7 entities")
        daemon.mutate(set_trait("Chair", y=3)).ok()
        prints("agent set Chair at 2, 3, 0")
        daemon.mutate(remove("Table")).ok()
        prints("5 entities are left")
        daemon.act("particle-set", path="fx/smoke.particle.json", **{"def": {"duration": 1}}).ok()
        prints("/fx/smoke.particle.json changed")
        daemon.crash_and_restart("--port", str(daemon.port))
        prints("waiting for the daemon")
        prints("/main.scene.json: 5 entities")
    finally:
        example.kill()
        example.wait()


async def test_a_mirror_that_followed_equals_one_that_has_just_joined(daemon):
    mirror, late = Mirror(daemon.url), Mirror(daemon.url)
    async with asyncio.timeout(30), aclosing(mirror.follow()) as messages:
        await anext(messages)
        daemon.mutate(add("Vase", "Table"), remove("Chair"), set_trait("Sun", y=9)).ok()
        daemon.post("delete-asset", path="oak.mat.json").ok()
        daemon.manual()
        while mirror.state["persistenceMode"] != "manual" or "/oak.mat.json" in mirror.assets:
            await anext(messages)
        async with aclosing(late.follow()) as first:
            await anext(first)
        assert "g-vase" in mirror.entities
        assert (mirror.entities, mirror.assets) == (late.entities, late.assets)
    assert not mirror.connected


async def test_a_missing_token_is_refused_rather_than_retried(serve):
    url = serve("--token", "sesame").url
    with pytest.raises(Refusal, match="token"):
        await anext(Mirror(url).follow())
    async with aclosing(Mirror(url, token="sesame").follow()) as messages:
        assert (await anext(messages))["type"] == "snapshot"


async def test_a_mirror_follows_a_proposal_until_it_is_gone(daemon):
    daemon.act("propose", name="Tidy", scenePath="other.scene.json").ok()
    daemon.mutate(add("Vase"), proposal="Tidy").ok()
    mirror = Mirror(daemon.url, proposal="Tidy")
    async with asyncio.timeout(30), aclosing(mirror.follow()) as messages:
        await anext(messages)
        assert set(mirror.entities) == {"g-crate", "g-vase"}
        daemon.act("reject-proposal", name="Tidy").ok()
        assert [message["type"] async for message in messages][-1] == "closed"
