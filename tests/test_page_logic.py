"""Runs the page's unit tests, which need Node but no browser."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tests.projects import REQUIRE_ALL

VIEWER = Path(__file__).parent.parent / "viewer"


def test_the_unit_tests_of_the_page_pass():
    if not (shutil.which("node") and (VIEWER / "node_modules").is_dir()):
        (pytest.fail if REQUIRE_ALL else pytest.skip)("Run `npm ci` in viewer/ first.")
    result = subprocess.run(["node", "run-tests.js"], cwd=VIEWER, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
