"""Runs probe.js in a browser tab that follows a daemon."""

import base64
import functools
import io
import os
import subprocess
from pathlib import Path

from PIL import Image

MODULES = Path(__file__).parents[2] / "viewer" / "node_modules"


@functools.cache
def script():
    command = [MODULES / ".bin" / "esbuild", "--bundle", "--format=esm", "--log-level=error"]
    source, env = Path(__file__).with_suffix(".js"), os.environ | {"NODE_PATH": str(MODULES)}
    return subprocess.check_output([*command, source], env=env, text=True)


def image_at(url):
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).convert("RGB")


class Probe:
    def __init__(self, page, daemon):
        self.page, self.daemon = page, daemon
        page.goto(f"{daemon.url}/api/identity")
        page.add_script_tag(content=script(), type="module")
        page.wait_for_function("window.stage !== undefined")

    def run(self, expression, argument=None):
        """Once the stream has caught up. `it` stands for `argument`."""
        self.page.evaluate("reach", self.daemon.state()["revision"])
        return self.page.evaluate(f"(it) => {expression}", argument)

    def picture(self):
        return image_at(self.run("picture()"))

    def color_at(self, x, y=0):
        return self.picture().getpixel((round(80 + 20 * x), round(40 - 20 * y)))
