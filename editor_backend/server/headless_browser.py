"""Runs a browser until stdin closes, which it does however the daemon ends.

`python -m editor_backend.server.headless_browser BROWSER ARGUMENT...`
"""

import contextlib
import os
import subprocess
import sys
import tempfile
import threading


def main(browser: str, *arguments: str) -> int:
    with tempfile.TemporaryDirectory(
        prefix="editor-backend-", ignore_cleanup_errors=True
    ) as profile:
        child = subprocess.Popen(
            [browser, f"--user-data-dir={profile}", *arguments], stdin=subprocess.DEVNULL
        )

        def end_with_the_daemon() -> None:
            os.read(sys.stdin.fileno(), 1)
            child.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(3)
            child.kill()

        threading.Thread(target=end_with_the_daemon, daemon=True).start()
        return child.wait()


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
