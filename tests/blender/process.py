"""A real Blender in a process of its own, with the add-on installed from its zip."""

import json
import os
import subprocess
import textwrap
from pathlib import Path

from editor_backend.cli.setup_blender import extension_zip

# `make test-all` makes this one. `bpy` pins its own numpy, so it can't be in ours.
_OWN = Path(__file__).parents[2] / ".venv" / "bpy" / "bin" / "python"
PYTHON = Path(os.environ.get("EDITOR_BACKEND_BPY") or _OWN)
MISSING = "There is no Python with bpy. Run `make test-all`, or name one in EDITOR_BACKEND_BPY."


class Blender:
    """Call it with code to run there, among the names of `inside.py`. It gives the last value."""

    def __init__(self, folder):
        (folder / "add-on.zip").write_bytes(extension_zip())
        self._process = subprocess.Popen(
            [PYTHON, "-I", Path(__file__).with_name("inside.py"), folder / "add-on.zip"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"BLENDER_USER_RESOURCES": str(folder / "user")},
            text=True,
        )

    def __call__(self, code, **names):
        print(json.dumps([textwrap.dedent(code), names]), file=self._process.stdin, flush=True)
        return self.answer()

    def answer(self):
        line = self._process.stdout.readline()
        assert line, "Blender has crashed."
        value, failure = json.loads(line)
        assert failure is None, failure
        return value

    def stop(self):
        self._process.kill()
        self._process.communicate()
