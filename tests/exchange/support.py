"""Second opinions on a `.glb`."""

import json
import subprocess
from pathlib import Path

import pytest

from tests.projects import REQUIRE_ALL
from tests.support import write

VALIDATOR = Path(__file__).parent / "validator"


def as_three_js_sees_it(folder, project, model, imported):
    """Each mesh of the model, and each that the engine's rules make of its prefab."""
    if not (VALIDATOR.parents[2] / "viewer/node_modules").is_dir():
        (pytest.fail if REQUIRE_ALL else pytest.skip)("Run `npm ci` in viewer/.")
    for path, content in project.files.items():
        write(f"{folder}{path}", content)
    command = ["node", VALIDATOR / "compare.js", folder, model, *imported.files]
    return json.loads(subprocess.check_output(command)).values()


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
