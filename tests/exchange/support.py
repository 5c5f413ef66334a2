"""Second opinions on a `.glb`."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.projects import REQUIRE_ALL

VALIDATOR = Path(__file__).parent / "validator"


def validated(folder, *contents):
    """Each file's bounds by glTF Transform, once the Khronos validator has found no error in it."""
    if not (VALIDATOR / "node_modules").is_dir():
        (pytest.fail if REQUIRE_ALL else pytest.skip)(f"Run `npm ci` in {VALIDATOR}.")
    files = [folder / f"checked-{number}.glb" for number in range(len(contents))]
    for file, content in zip(files, contents, strict=True):
        file.write_bytes(content)
    reports = json.loads(subprocess.check_output(["node", VALIDATOR / "check.js", *files]))
    assert not (errors := [error for report in reports for error in report["errors"]]), errors
    return [(*report["bounds"]["min"], *report["bounds"]["max"]) for report in reports]
