"""`/files/`: only what the page draws, only from inside the project, and never as a page."""

import gzip
import os
import urllib.request
from urllib.parse import quote

from tests.support import write


def fetch(daemon, path):
    headers = daemon.headers | {"Accept-Encoding": "gzip"}
    request = urllib.request.Request(f"{daemon.url}/files/{quote(path)}", headers=headers)
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as response:
        return response.read(), response.headers


def test_a_file_is_served_under_the_token_and_cannot_run(root, serve):
    name, content = "модели/a b#?%20.PNG", b"<html><script>alert(1)</script>"
    write(root / name, content)
    write(root / f"{name}.gz", gzip.compress(b"stale"))
    daemon = serve("--token", "secret")
    daemon.request("GET", f"/files/{quote(name)}").refused("unauthorized")

    daemon.headers = {"Authorization": "Bearer secret"}
    body, headers = fetch(daemon, name)
    assert (body, headers["Content-Type"]) == (content, "image/png")
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert "sandbox" in headers["Content-Security-Policy"]
    assert headers["Cross-Origin-Resource-Policy"] == "same-origin"


def test_other_files_are_refused_by_their_cause(root, serve):
    for name in ("../outside.glb", "page.html", "logo.svg", ".env", "folder.glb/a.txt"):
        write(root / name, b"private")
    (root / "link.glb").symlink_to(root.parent / "outside.glb")
    (root / "disguised.png").symlink_to(root / ".env")
    os.mkfifo(root / "pipe.glb")
    daemon = serve()
    write(root / ".editor/kept.png", b"private")
    for code, paths in {
        "path_outside_root": ["..%2Foutside.glb", "link.glb", ".editor/kept.png"],
        "wrong_kind": ["page.html", "logo.svg", ".env", "disguised.png", "main.scene.json"],
        "not_found": ["gone.glb", "folder.glb", "pipe.glb", "a" * 300 + ".glb"],
        "invalid_request": ["a%00.glb"],
    }.items():
        for path in paths:
            daemon.request("GET", f"/files/{path}").refused(code)
