"""Drives an installed Firefox over WebDriver BiDi. Playwright drives only a build of its own."""

import asyncio
import json
import os
import subprocess
from contextlib import asynccontextmanager, contextmanager, suppress

import aiohttp

KEYS = {"Enter": "\ue007", "Shift": "\ue008", "Control": "\ue009", "Meta": "\ue03d"}
KEYS |= {"Escape": "\ue00c", "ArrowDown": "\ue015", "Delete": "\ue017"}


@contextmanager
def x_display():
    """Even a headless Firefox has WebGL only with an X display."""
    with subprocess.Popen(["Xvfb", "-displayfd", "1"], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


@asynccontextmanager
async def firefox(profile, display):
    profile.mkdir()
    (profile / "user.js").write_text('user_pref("webgl.force-enabled", true);')
    flags = ["--headless", "--remote-debugging-port", "0", "--profile", profile]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    env = os.environ | {"DISPLAY": display}
    process = await asyncio.create_subprocess_exec("firefox-esr", *flags, env=env, **quiet)

    async def port():
        with suppress(OSError, ValueError):
            return json.loads((profile / "WebDriverBiDiServer.json").read_bytes())["ws_port"]

    try:
        address = f"ws://127.0.0.1:{await until(port, 120)}/session"
        async with aiohttp.ClientSession() as http, http.ws_connect(address) as socket:
            window = Window(socket)
            await window.begin()
            yield window
    finally:
        process.terminate()
        await process.wait()


async def until(check, seconds=30):
    async with asyncio.timeout(seconds):
        while not (result := await check()):
            await asyncio.sleep(0.05)
    return result


class Window:
    """Elements are given by their accessible name, or by a selector that begins with `[`."""

    def __init__(self, socket):
        self.socket, self.context, self.errors = socket, None, []

    async def begin(self):
        await self.send("session.new", capabilities={})
        await self.send("session.subscribe", events=["log.entryAdded"])
        self.context = (await self.send("browsingContext.getTree"))["contexts"][0]["context"]
        size = {"width": 1280, "height": 800}
        await self.send("browsingContext.setViewport", context=self.context, viewport=size)

    async def send(self, method, **params):
        await self.socket.send_json({"id": 1, "method": method, "params": params})
        while (message := await self.socket.receive_json())["type"] == "event":
            if message["params"]["type"] == "javascript" and message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    async def open(self, url):
        await self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    async def evaluate(self, code):
        call = {"expression": f"JSON.stringify(({code}) ?? null)", "awaitPromise": False}
        reply = await self.send("script.evaluate", target={"context": self.context}, **call)
        return json.loads(reply["result"]["value"])

    async def find(self, name):
        """The middle of the last such element, once there is one."""
        selector = name if name.startswith("[") else f'[aria-label="{name}"]'
        element = f"[...document.querySelectorAll({json.dumps(selector)})].at(-1)"
        box = await until(lambda: self.evaluate(f"{element}?.getBoundingClientRect()"))
        return {"x": int(box["x"] + box["width"] / 2), "y": int(box["y"] + box["height"] / 2)}

    async def perform(self, kind, *actions):
        source = {"type": kind, "id": kind, "actions": actions}
        await self.send("input.performActions", context=self.context, actions=[source])

    async def click(self, name, button=0, drag=0):
        at = await self.find(name)
        moves = [{"type": "pointerMove", **at, "x": at["x"] + drag}] if drag else []
        down, up = ({"type": kind, "button": button} for kind in ("pointerDown", "pointerUp"))
        await self.perform("pointer", {"type": "pointerMove", **at}, down, *moves, up)

    async def press(self, *chords):
        for chord in chords:
            keys = [KEYS.get(key, key) for key in chord.split("+")]
            downs = [{"type": "keyDown", "value": key} for key in keys]
            await self.perform("key", *downs, *({**it, "type": "keyUp"} for it in downs[::-1]))

    async def enter(self, name, text):
        await self.click(name)
        await self.press("Control+a", *text, "Enter")
