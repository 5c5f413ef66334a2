"""`setup blender`: packs the add-on as a Blender extension."""

import hashlib
import io
import zipfile
from base64 import urlsafe_b64encode
from importlib import metadata
from pathlib import Path

import click
import tomlkit

from editor_backend import __version__
from editor_backend.cli.common import print_json, reports
from editor_backend.cli.terminal import say
from editor_backend.store.atomic import write_atomically

_ZIP = "editor-backend-blender.zip"
_PACKAGE = Path(__file__).parents[1]
_SHARED = ("affine.py", "mirror_state.py")
_ENTRY = b"from .blender.panel import register, unregister\n"
_WHEEL = (
    b"Wheel-Version: 1.0\nGenerator: editor-backend\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
)


@click.command("blender")
@reports
def setup_blender(as_json: bool) -> None:
    """Write the Blender add-on, as a zip, into the current folder."""
    target = Path.cwd() / _ZIP
    write_atomically(target, extension_zip())
    if as_json:
        print_json({"ok": True, "path": str(target)})
        return
    say(f"Wrote {target}.")
    say("In Blender 4.2 or later, choose Edit > Preferences > Add-ons > Install from Disk.")
    say("Then press N in the 3D viewport, and connect in the tab Live scene.")


def extension_zip() -> bytes:
    sources = [*(_PACKAGE / name for name in _SHARED), *sorted(_PACKAGE.glob("blender/*.py"))]
    files = {file.relative_to(_PACKAGE).as_posix(): file.read_bytes() for file in sources}
    wheel_name, wheel = _pure_wheel("websockets")
    manifest = {
        "schema_version": "1.0.0",
        "id": "editor_backend",
        "version": __version__,
        "name": "editor-backend",
        "tagline": "See and edit a project's live scene",
        "maintainer": "editor-backend",
        "type": "add-on",
        "blender_version_min": "4.2.0",
        "license": ["SPDX:NOASSERTION"],
        "wheels": [f"./wheels/{wheel_name}"],
        "permissions": {
            "network": "Follows and edits the scene that the daemon serves",
            "files": "Reads the daemon's address, and exports models",
        },
    }
    files["blender_manifest.toml"] = tomlkit.dumps(manifest).encode()
    return _zipped(files | {"__init__.py": _ENTRY, f"wheels/{wheel_name}": wheel})


def _pure_wheel(name: str) -> tuple[str, bytes]:
    """An installed library as a wheel, without its optional compiled parts, so for any system."""
    library = metadata.distribution(name)
    info = f"{name}-{library.version}.dist-info"
    files = {
        file.as_posix(): file.read_binary()
        for file in library.files or ()
        if (file.parts[0] == name and file.suffix == ".py")
        or (file.parts[0] == info and file.name.startswith(("METADATA", "LICENSE")))
    }
    files[f"{info}/WHEEL"] = _WHEEL
    record = [f"{path},sha256={_digest(data)},{len(data)}\n" for path, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    return f"{name}-{library.version}-py3-none-any.whl", _zipped(files)


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


def _zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return buffer.getvalue()
