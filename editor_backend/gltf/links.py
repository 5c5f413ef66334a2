"""The other files that a model points to: its buffers and images."""

import posixpath
import re
from typing import Any
from urllib.parse import unquote

from editor_backend.jsontext.values import as_list, as_object

MODELS = (".glb", ".gltf")


def linked_path(model: str, uri: str) -> str | None:
    """The path that a model's `uri` means. None if it is a URL, or leads out of the project."""
    name = unquote(uri).replace("\\", "/")
    if re.match(r"[A-Za-z][A-Za-z0-9+.-]*:|/", name):
        return None
    target = posixpath.normpath(posixpath.join(posixpath.dirname(model).lstrip("/"), name))
    return None if target.split("/")[0] == ".." else f"/{target}"


def stem_of(uri: str) -> str:
    """The name of a file without its folder and suffix. Empty if the URI holds the data itself."""
    return "" if uri.startswith("data:") else uri.rpartition("/")[2].rpartition(".")[0]


def uris_in(gltf: dict[str, Any]) -> list[str]:
    """Those that name a file, and don't hold the data themselves."""
    items = (*as_list(gltf.get("buffers")), *as_list(gltf.get("images")))
    uris = (as_object(item).get("uri") for item in items)
    return [*dict.fromkeys(u for u in uris if type(u) is str and not u.startswith("data:"))]
