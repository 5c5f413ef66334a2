"""`.editor/trash`, where deleted and overwritten files go. Each deletion has a folder there."""

import os
import re
import secrets
import shutil
import time
from contextlib import suppress
from pathlib import Path

from editor_backend.store.paths import STATE_FOLDER

FOLDER = f"{STATE_FOLDER}/trash"
KEPT_DAYS = 30
KEPT_BYTES = 1 << 30

_OUR_NAME = re.compile(r"\d{8}-\d{6}-[0-9a-f]{6}")


def new_place(key: str) -> str:
    """Where a file goes if it is deleted now, as a path from the project's root."""
    return f"{FOLDER}/{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}{key}"


def trim(root: Path) -> None:
    """Removes the oldest deletions until the trash fits in `KEPT_BYTES`. It blocks.

    A deletion of the last `KEPT_DAYS` days always stays, and so does whatever we didn't put there.
    """
    too_recent = time.time() - KEPT_DAYS * 24 * 60 * 60
    # A trash that can't be trimmed must not stop the deletion that came to use it.
    with suppress(OSError):
        ours = (path for path in (root / FOLDER).iterdir() if _OUR_NAME.fullmatch(path.name))
        # A file keeps its own time when it is moved here. Its folder has that of the deletion.
        deletions = sorted((folder.lstat().st_mtime, folder) for folder in ours)
        expired = [folder for deleted_at, folder in deletions if deleted_at < too_recent]
        if not expired:
            return
        sizes = {folder: _size(folder) for _, folder in deletions}
        excess = sum(sizes.values()) - KEPT_BYTES
        for folder in expired:
            if excess <= 0:
                return
            shutil.rmtree(folder, ignore_errors=True)
            excess -= sizes[folder]


def _size(folder: Path) -> int:
    files = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sum(os.lstat(file).st_size for file in files)
