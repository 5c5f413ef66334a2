"""Scenes to test on, and a real daemon process to test against."""

import http.client
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from editor_backend.api.registry import ACTIONS, CALLS
from editor_backend.contract import results
from tests.forking import CAN_FORK, Forked

MAIN, OTHER, LAMP = "main.scene.json", "other.scene.json", "lamp.prefab.json"
SMOKE, SPIN, OAK = "fx/smoke.particle.json", "fx/spin.anim.json", "oak.mat.json"
_ROUTES = {(call.method, call.url): call for call in CALLS if call.name not in ACTIONS}


def entity(name, parent=None, guid=None, **traits):
    """Its GUID is `g-` and its name in lower case. `parent` is a name too."""
    attributes = {"name": name, "guid": guid or f"g-{name.lower()}"}
    if parent:
        attributes["parentId"] = f"g-{parent.lower()}"
    attributes |= traits.pop("EntityAttributes", {})
    return {"name": name, "traits": {"Transform": {}, **traits, "EntityAttributes": attributes}}


def cube(name, parent=None, **transform):
    return entity(name, parent, Transform=transform, Renderable3DPrimitive={"mesh": "cube"})


def scene(*entities, **header):
    """Its entities get numeric ids, as in a scene that we create, unless some have one already."""
    if not any("id" in row for row in entities):
        entities = [{"id": number, **row} for number, row in enumerate(entities, 1)]
    return {"id": "s-main", "version": 12, "resources": [], **header, "entities": list(entities)}


def without_ids(document):
    """As our earlier releases wrote a scene, and as newer engines do."""
    rows = [{key: row[key] for key in row if key != "id"} for row in document["entities"]]
    return document | {"entities": rows}


def house(**header):
    return scene(
        entity("Site", Site={}),
        entity("Building", "Site", Building={}),
        entity("Level", "Building", Level={"level": 0, "height": 2.5}),
        entity("Sun", Light={"intensity": 2}),
        entity("Kitchen", "Level", Zone={"polygon": [[0, 0], [4, 0], [4, 3], [0, 3]]}),
        cube("Table", "Kitchen", x=1, y=0.5),
        cube("Chair", "Table", x=2),
        **header,
    )


def lamp_prefab():
    def row(local_id, name, parent, **traits):
        attributes = {"name": name, "parentId": parent, "guid": ""}
        return {
            "localId": local_id,
            "name": name,
            "traits": traits | {"EntityAttributes": attributes},
        }

    rows = [
        row(1, "Lamp", 0, Transform={}, Renderable3DPrimitive={"mesh": "cylinder"}),
        row(2, "Bulb", 1, Transform={"y": 2}, Renderable3DPrimitive={"mesh": "sphere"}, Light={}),
    ]
    return {"id": "p-lamp", "version": 2, "name": "Lamp", "rootLocalId": 1, "entities": rows}


def by_guid(document):
    """Each entity's traits. An instance has its GUID beside them, and its overrides count too."""
    rows = {}
    for row in document["entities"]:
        overrides = row.get("overrides", {}).get("1", {})
        traits = {"Transform": {}, "EntityAttributes": {}} | overrides | row["traits"]
        rows[row.get("guid") or traits["EntityAttributes"]["guid"]] = traits
    return rows


def assert_sound(document):
    """No duplicate GUID, no orphan and no cycle."""
    rows = by_guid(document)
    assert len(rows) == len(document["entities"]), "a GUID is there twice"
    for guid in rows:
        above = set()
        while guid := rows[guid]["EntityAttributes"].get("parentId"):
            assert guid in rows and guid not in above, f"{guid} is missing or its own ancestor"
            above.add(guid)


def as_text(document):
    return (json.dumps(document, indent=2, ensure_ascii=False) + "\n").encode()


def write(file, content):
    """Saves as an editor does, by renaming over the file."""
    file = Path(file)
    file.parent.mkdir(parents=True, exist_ok=True)
    temporary = file.with_name(file.name + ".new")
    temporary.write_bytes(content if isinstance(content, bytes) else as_text(content))
    temporary.replace(file)


def write_project(root):
    write(root / MAIN, house(installedPlugins=["trees"]))
    write(root / "other.scene.json", scene(cube("Crate"), id="s-other"))
    write(root / "lamp.prefab.json", lamp_prefab())
    write(root / "fx/smoke.particle.json", {"id": "a-smoke", "name": "Smoke", "duration": 2})
    write(root / "fx/spin.anim.json", {"id": "a-spin", "duration": 2, "tracks": []})
    write(root / "fx/intro.timeline.json", {"id": "a-intro", "duration": 5, "tracks": []})
    write(root / "oak.mat.json", {"id": "a-oak", "color": 0x996633})
    return root


def project_files(root):
    files = (file for file in root.rglob("*") if ".editor" not in file.parts and file.is_file())
    return {file.relative_to(root).as_posix(): file.read_bytes() for file in files}


def set_trait(ref, trait="Transform", **fields):
    return {"op": "setTrait", "entity": ref, "trait": trait, "fields": fields}


def add(name, parent=None, **traits):
    traits = {**traits, "EntityAttributes": {"guid": f"g-{name.lower()}"}}
    return {"op": "addEntity", "name": name, "traits": traits, "parent": parent}


def remove(ref):
    return {"op": "removeEntity", "entity": ref}


def eventually(check, seconds=20):
    """Returns the first truthy result of `check`."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result


class Reply(dict):
    status = 0

    def ok(self):
        assert self.status == 200, self
        return self

    def refused(self, code, applied=False):
        assert (self.get("code"), self.get("mutationApplied")) == (code, applied), self
        return self


class Daemon:
    """`editor-backend serve` in a process. Every reply is checked against its declared shape.

    A `forked` one starts sooner, but shares memory with its parent, so it isn't for measuring.
    """

    def __init__(
        self, root, *flags, env=None, launcher=("-m", "editor_backend"), stderr=None, forked=False
    ):
        self.stderr, self.spawn = stderr, Forked if forked and CAN_FORK else subprocess.Popen
        self.root, self.flags, self.env, self.launcher = Path(root), flags, env, launcher
        self.headers, self._own_headers = {}, {}
        self.process = self.renderer = None

    def start(self, *flags):
        flags = flags or self.flags
        port = () if "--port" in flags else ("--port", str(self.port) if self.renderer else "0")
        self.process = self.spawn(
            [sys.executable, *self.launcher, "serve", self.root, *port, *flags],
            stdout=subprocess.PIPE,
            stderr=self.stderr,
            env=os.environ | (self.env or {}),
        )
        with self.process.stdout as output:
            self.url = output.readline().decode().strip()
        assert self.url.startswith("http://"), "the daemon did not start"
        self.port = urlsplit(self.url).port
        if "--token" not in flags:
            # Each request is a new connection, and this spares the look-up of its owner.
            published = json.loads((self.root / ".editor/daemon.json").read_bytes())
            self._own_headers = {"Authorization": f"Bearer {published['token']}"}
        return self

    def stop(self):
        self.kill_renderer()
        if self.process and self.process.poll() is None:
            self.process.terminate()
            try:
                self.process.wait(10)
            finally:
                self.process.kill()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def crash_and_restart(self, *flags):
        self.kill()
        return self.start(*flags)

    def connect_renderer(self, *flags):
        """Runs the reference renderer until `kill_renderer`. The daemon then keeps its port."""
        command = [sys.executable, "-m", "renderer_stub", "--url", self.url, *flags]
        with open(self.printed_by_renderer, "ab") as output:
            self.renderer = self.spawn(command, stdout=output)
        eventually(lambda: self.state()["renderer"])
        return self

    @property
    def printed_by_renderer(self):
        return self.root / ".editor" / "renderer.log"

    def kill_renderer(self):
        if renderer := self.renderer:
            self.renderer = None
            renderer.kill()
            renderer.wait()

    def request(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            data = body if isinstance(body, bytes | None) else json.dumps(body)
            connection.request(
                method, path, data, self._own_headers | self.headers | (headers or {})
            )
            response = connection.getresponse()
            reply = Reply(json.loads(response.read()))
        finally:
            connection.close()
        reply.status, reply.headers = response.status, response.headers
        assert reply.status != 500, reply
        if reply.status != 200:
            results.Failure.model_validate(reply)
        elif isinstance(body, dict) and body.get("action") in ACTIONS:
            ACTIONS[body["action"]].result.model_validate(reply)
        elif call := _ROUTES.get((method, path.partition("?")[0])):
            call.result.model_validate(reply)
        return reply

    def get(self, route, /, **query):
        return self.request("GET", f"/api/{route}?{urlencode(query)}")

    def post(self, route, /, **body):
        return self.request("POST", f"/api/{route}", body)

    def mutate(self, *ops, **params):
        return self.post("scene-mutate", ops=list(ops), **params)

    def act(self, action, /, **params):
        return self.post("editor-action", action=action, **params)

    def state(self):
        return self.get("editor-state").ok()

    def manual(self):
        self.post("persistence", mode="manual").ok()
        return self

    def rows(self, **query):
        """By name, with their trait values."""
        rows = self.get("scene-state", full=1, limit=100_000, **query).ok()["entities"]
        return {row["name"]: row for row in rows}

    def transform(self, name, **query):
        return self.rows(**query)[name]["traits"]["Transform"]

    def document(self, **where):
        """An open scene as it would be stored."""
        return self.mutate(dryRun=True, returnScene=True, save=False, **where).ok()["scene"]

    def asset(self, path, **query):
        return self.get("asset-def", path=path, **query).ok()["data"]

    def documents(self):
        return {row["path"]: row for row in self.state()["documents"]}

    def history(self, **query):
        return self.get("history", **query).ok()["entries"]

    def proposals(self):
        return {row["name"]: row for row in self.get("proposals").ok()["proposals"]}

    def read(self, path=MAIN):
        return (self.root / path.lstrip("/")).read_bytes()

    def stored(self, path=MAIN):
        return json.loads(self.read(path))
