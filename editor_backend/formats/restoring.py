"""Reads a checkpoint as a version of the document that it restores."""

from typing import TypeVar, cast

from editor_backend.formats.codecs import StoredFile, reread_file
from editor_backend.jsontext.values import ABSENT, place
from editor_backend.scene.model import Patch, Scene

File = TypeVar("File", bound=StoredFile)


def restoring(
    scene: Scene, current: File, text: bytes, name: str, *others: Scene
) -> tuple[Patch, File]:
    """The patch to a checkpoint's text, and that text as a file. The scene keeps its own id.

    `current` is the scene as a file. Entities that only `others` still have get their keys back.
    """
    past, _ = reread_file(text, f"The checkpoint {name}", current, scene, *others)
    header = dict(past.header)
    place(header, ("id",), scene.header.get("id", ABSENT))
    if header != past.header:
        past = past.patched(Patch(header=header), Patch())
    return scene.patch_to(header, past), cast(File, past)
