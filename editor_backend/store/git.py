"""Asks git about the project. Everything here blocks."""

import os
import subprocess
from pathlib import Path

from editor_backend.errors import Refusal


def run_git(folder: Path, *arguments: str, advice: str = "", seconds: float | None = None) -> str:
    """Returns what git prints. If git fails, it refuses with `advice`, or else with git's words."""
    try:
        answer = subprocess.run(
            ["git", *arguments],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
        )
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        raise Refusal("not_found", f"git can't be run: {error}.") from None
    if answer.returncode:
        said = answer.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        raise Refusal("not_found", advice or f"git can't read {folder}: {said}")
    return os.fsdecode(answer.stdout)


def current_branch(root: Path) -> str | None:
    """The branch's name. None outside a repository, on a detached HEAD, or with no git."""
    try:
        name = run_git(root, "branch", "--show-current", seconds=5)
    except Refusal:
        return None
    return os.fsencode(name).decode(errors="replace").strip() or None
