"""Asks git about the project. Everything here blocks."""

import subprocess
from pathlib import Path


def current_branch(root: Path) -> str | None:
    """The branch's name. None outside a repository, on a detached HEAD, or with no git."""
    command = ["git", "branch", "--show-current"]
    try:
        answer = subprocess.run(
            command, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, timeout=5
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return answer.stdout.decode(errors="replace").strip() or None
