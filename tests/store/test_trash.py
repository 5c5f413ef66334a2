import os
import time

from editor_backend.store import trash
from tests.support import OAK, write

DAY = 24 * 60 * 60


def deleted(root, days_ago, size, name=None):
    """The file is sparse, and older than its deletion."""
    file = root / (f"{trash.FOLDER}/{name}/a.glb" if name else trash.new_place("/a.glb"))
    write(file, b"")
    os.truncate(file, size)
    os.utime(file, (0, 0))
    os.utime(file.parent, (time.time() - days_ago * DAY,) * 2)
    return file


def test_the_last_30_days_stay_whatever_their_size(tmp_path):
    recent, old = deleted(tmp_path, 29.9, 3 << 30), deleted(tmp_path, 30.1, 1)
    users_own = deleted(tmp_path, 400, 1, name="keep")
    trash.trim(tmp_path)
    assert (recent.exists(), old.exists(), users_own.exists()) == (True, False, True)


def test_a_deletion_removes_the_oldest_ones_only_until_the_trash_fits(daemon):
    files = [deleted(daemon.root, days, 400 << 20) for days in (40, 900, 50, 60)]
    text = daemon.read(OAK)
    assert daemon.read(daemon.post("delete-asset", path=OAK).ok()["trash"]) == text
    assert [file.exists() for file in files] == [True, False, True, False]
