"""Scenes, a client, clocks and the floors that the figures are divided by."""

import asyncio
import contextlib
import http.client
import multiprocessing
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import uuid
from itertools import count
from pathlib import Path

import aiohttp
import orjson
import psutil

from tests.support import Daemon, set_trait, write

CRATE = Path(__file__).parents[1] / "scenes/models/crate.glb"
HEADING = "| Work | Entities | Figure | Against | Ratio | Target | |\n|---|--:|--:|---|--:|---|---|"
_unused_numbers = count(1000)


def report(what, size, figure, floor, floor_name, *, most=None, least=None, unit="ms"):
    ratio, scale = figure / floor, {"ms": 1e3, "MB": 1e-6, "/s": 1}[unit]
    target = f"<= {most}" if most else f">= {least}" if least else ""
    missed = (most and ratio > most) or (least and ratio < least)
    verdict = "MISSED" if missed else "met" if target else ""
    measured, against = (f"{value * scale:,.2f} {unit}" for value in (figure, floor))
    cells = what, f"{size:,}", measured, f"{floor_name}, {against}", f"{ratio:.2f}", target, verdict
    print(f"| {' | '.join(cells)} |", flush=True)


def guid(number):
    return str(uuid.UUID(int=number * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128))


def scene_text(size):
    """About 530 bytes an entity, in groups of a hundred."""

    def entity(n):
        attributes = {"name": f"Entity {n}", "parentId": guid(n - n % 100) if n % 100 else ""}
        traits = {
            "Transform": {"x": n % 317 + 0.25, "y": 1.5, "z": n // 317 + 0.75, "ry": 0.785},
            "Renderable3DPrimitive": {"mesh": "cube", "color": n * 9973 % 2**24, "size": 1.25},
            "EntityAttributes": attributes | {"layer": "3d", "guid": guid(n)},
        }
        return {"id": n + 1, "name": attributes["name"], "traits": traits}

    document = {"id": str(uuid.uuid4()), "version": 12, "entities": [*map(entity, range(size))]}
    return orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


@contextlib.contextmanager
def serving(files, *flags, mode="manual"):
    """Yields a daemon on a new project, which has these contents by path."""
    with tempfile.TemporaryDirectory() as folder:
        for path, content in files.items():
            write(Path(folder, path.lstrip("/")), content)
        daemon = Daemon(folder, "--mode", mode, *flags)
        try:
            yield daemon.start()
        finally:
            daemon.stop()


def upload_crate(daemon):
    """Returns the path of its prefab."""
    reply = daemon.request("POST", "/api/upload-asset?name=crate.glb", CRATE.read_bytes())
    return reply.ok()["prefab"]


def edit_body(size, ops=1, **params):
    """A request that moves random entities of `scene_text(size)`."""
    moves = [set_trait(guid(random.randrange(size)), x=next(_unused_numbers)) for _ in range(ops)]
    return orjson.dumps({"ops": moves, **params})


class Caller:
    """One kept-alive `http.client` connection."""

    def __init__(self, port):
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=300)

    def send(self, route, body=None):
        self.connection.request("GET" if body is None else "POST", f"/api/{route}", body)
        response = self.connection.getresponse()
        text = response.read()
        assert response.status == 200, text
        return text

    def post(self, route, **body):
        return orjson.loads(self.send(route, orjson.dumps(body)))

    def edits(self, size, runs, **params):
        """A work for `medians`, whose bodies are ready before the clock starts."""
        bodies = [edit_body(size, **params) for _ in range(runs)]
        return lambda run: self.send("scene-mutate", bodies[run])


def seconds(work, *arguments):
    start = time.perf_counter()
    _result = work(*arguments)  # freed after the clock has stopped
    return time.perf_counter() - start


def medians(runs, *works):
    """Each work gets the run's number.

    They take turns, so that a busy moment hits them alike. A turn is a tenth of the runs,
    because a server that is woken for a single request is slower than its floor.
    """
    times, streak = [[] for _ in works], max(runs // 10, 1)
    for start in range(0, runs, streak):
        for work, taken in zip(works, times, strict=True):
            taken += (seconds(work, run) for run in range(start, min(start + streak, runs)))
    return [statistics.median(taken) for taken in times]


def report_growth(what, daemon, size, ops_of):
    """Times the batch `ops_of(size)` against one a quarter as long. Each is the best of three."""

    def cost(length):
        ops = ops_of(length)
        taken = seconds(lambda: daemon.mutate(*ops).ok())
        daemon.act("undo").ok()
        return taken

    few, many = map(min, zip(*((cost(size // 4), cost(size)) for _ in range(3)), strict=True))
    report(what, size, many, few, "a quarter", most=5)


def resident(daemon):
    """The bytes of memory that the daemon holds."""
    return psutil.Process(daemon.process.pid).memory_info().rss


def _poll(port, begun, over, slowest):
    caller = Caller(port)
    caller.send("editor-state")
    begun.set()
    while not over.wait(0.005):
        slowest.value = max(slowest.value, seconds(caller.send, "editor-state"))


def slowest_state_during(daemon, job):
    """How long the job takes, and the slowest `editor-state` of another process meanwhile."""
    begun, over = multiprocessing.Event(), multiprocessing.Event()
    slowest = multiprocessing.Value("d")
    poller = multiprocessing.Process(target=_poll, args=(daemon.port, begun, over, slowest))
    poller.start()
    try:
        begun.wait()
        taken = seconds(job)
    finally:
        over.set()
        poller.join()
    return taken, slowest.value


def raw_write(file, text):
    temporary = file.with_suffix(".new")
    with open(temporary, "wb") as stream:
        stream.write(text)
        stream.flush()
        os.fsync(stream.fileno())
    os.replace(temporary, file)


def node_baseline(file):
    if shutil.which("node"):
        script = Path(__file__).with_name("baseline.mjs")
        output = subprocess.check_output(["node", script, file, "5"])
        return statistics.median(map(float, output.split())) / 1000
    return None


def jq_baseline(file):
    def edit(_):
        with open(file.with_suffix(".new"), "wb") as output:
            subprocess.run(
                ["jq", ".entities[9].traits.Transform.x = 1", file], stdout=output, check=True
            )
        os.replace(file.with_suffix(".new"), file)

    return medians(3, edit)[0] if shutil.which("jq") else None


@contextlib.contextmanager
def peer(*arguments):
    """Yields the first line that it prints."""
    command = [sys.executable, "-m", "benchmarks.peers", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline()
        finally:
            process.kill()


@contextlib.contextmanager
def websocket(url):
    """Yields a function that waits for the next change on `/ws/watch`."""

    async def connect():
        http = aiohttp.ClientSession()
        return http, await http.ws_connect(f"{url}/ws/watch", max_msg_size=0)

    async def next_of(kind):
        while not (await socket.receive_str(timeout=60)).startswith(f'{{"type":"{kind}"'):
            pass

    with asyncio.Runner() as runner:
        http, socket = runner.run(connect())
        try:
            runner.run(next_of("snapshot"))
            yield lambda: runner.run(next_of("change"))
        finally:
            runner.run(http.close())
