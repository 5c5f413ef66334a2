"""File names that every system can hold, and that the engine can fetch.

The engine puts a file's path into a URL as it is. So `#` and `?` cut the path short, `%` starts an
escape and a backslash becomes a slash. It also asks for accents in their composed form.
"""

import re
import unicodedata

_BREAKS_URL = re.compile(r"[#?%\\\x00-\x1f]")
_UNFIT = re.compile(r'[/:*"<>|\s]|^\.|\.$')
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)
_MAX_NAME_BYTES = 90


def composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def folded(name: str) -> str:
    """Is equal for two names that macOS or Windows takes for the same file."""
    return composed(name).casefold()


def fetchable_name(name: str) -> str:
    """The name with no more changed than the engine needs."""
    return _BREAKS_URL.sub("_", composed(name))


def url_fault(path: str) -> str | None:
    """The first character of a path that the engine's URL for it can't hold."""
    found = _BREAKS_URL.search(path)
    return found[0] if found else None


def file_name(name: str) -> str:
    """A file's name for something that may be called anything, such as a material."""
    short = name.encode(errors="replace")[:_MAX_NAME_BYTES].decode(errors="ignore")
    name = _UNFIT.sub("_", fetchable_name(short)) or "_"
    return f"_{name}" if _DEVICE.match(name) else name


def model_name(path: str) -> str:
    """A file such as sofa/model.glb or sofa/scene.gltf goes by the name of its folder."""
    folder, name = ["", *path.split("/")][-2:]
    stem = name.rpartition(".")[0]
    is_named_by_folder = stem.lower() in ("model", "scene") and folder not in ("", "models")
    return folder if is_named_by_folder else stem
