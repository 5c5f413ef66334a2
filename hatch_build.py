"""Bundles the page into the package. Without a working npm, the package is built without it."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

NPM_SECONDS = 600


class PageHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        is_built = (root / "editor_backend" / "page" / "index.html").is_file()
        if is_built and (root / "PKG-INFO").is_file():
            return  # An sdist brings its page along.
        problem = bundle(root / "viewer", editable=version == "editable")
        if problem:
            self.app.display_warning(
                f"The page was not built: {problem}\n"
                "The daemon works without it. To get it, install Node 20 or newer and reinstall."
            )


def bundle(viewer: Path, *, editable: bool) -> str | None:
    """Returns what went wrong, if anything did."""
    npm = shutil.which("npm")
    if npm is None:
        return "npm is not on PATH."
    # `npm ci` empties node_modules, and a developer's checkers must survive that.
    checkers = "--include=dev" if editable or (viewer / "node_modules").is_dir() else "--omit=dev"
    install = ["ci", checkers, "--ignore-scripts", "--no-audit", "--no-fund"]
    for arguments in (install, ["run", "build"]):
        try:
            subprocess.run(
                [npm, *arguments], cwd=viewer, check=True, capture_output=True, timeout=NPM_SECONDS
            )
        except subprocess.CalledProcessError as error:
            return f"npm {arguments[0]} failed.\n{error.stderr.decode(errors='replace')[-2000:]}"
        except (OSError, subprocess.TimeoutExpired) as error:
            return str(error)
    return None
