"""How long an edit takes, from its request until a three.js app has it, at two sizes of scene.

The app is the built /page/three.js in Node. It draws no frame: that cost is the app's own.
"""

import contextlib
import json
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

from benchmarks.tools import HEADING, guid, report, scene_text, serving
from editor_backend.server.page import FOLDER
from tests.support import MAIN, write

SIZES = 1_000, 10_000
MODULES = Path(__file__).parents[1] / "viewer" / "node_modules"


def main():
    print(HEADING)
    with tempfile.TemporaryDirectory() as name, contextlib.ExitStack() as running:
        folder, scenes = Path(name), []
        for size in SIZES:
            daemon = running.enter_context(serving({MAIN: scene_text(size)}))
            scenes.append(
                {"url": daemon.url, "guids": [guid(n) for n in range(1, size, size // 50)]}
            )
        shutil.copy(FOLDER / "three.js", folder)
        script = shutil.copy(Path(__file__).with_suffix(".mjs"), folder)
        write(folder / "package.json", {"type": "module"})
        (folder / "node_modules").symlink_to(MODULES)
        command = ["node", "--experimental-websocket", script, json.dumps(scenes)]
        small, large = json.loads(subprocess.check_output(command))
    for edit in small:
        few, many = (statistics.median(times[edit]) for times in (small, large))
        report(f"One {edit}, until three.js has it", SIZES[1], many, few, "at 1,000", most=1.5)


if __name__ == "__main__":
    main()
