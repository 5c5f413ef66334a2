"""Opens images within a limit, and writes them as PNG."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO

from PIL import Image

from editor_backend.errors import Refusal
from editor_backend.gltf.limits import MAX_PIXELS, too_large

_FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "GIF", "BMP")
_DAMAGED = (OSError, EOFError, SyntaxError, ValueError, struct.error)


@contextmanager
def opened(content: bytes, name: str) -> Iterator[Image.Image]:
    """Only the header is read until the block asks for pixels."""
    too_many = too_large(name, f"has over {MAX_PIXELS:,} pixels")
    try:
        with Image.open(BytesIO(content), formats=_FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise too_many
            yield image
    except Image.DecompressionBombError:
        raise too_many from None
    except _DAMAGED:
        raise Refusal("unreadable_file", f"{name} is cut short, or is not an image.") from None


def eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        image = image.point(lambda value: value / 257).convert("L")
    return image.convert("RGBA" if image.has_transparency_data else "RGB")


def png_of(image: Image.Image) -> bytes:
    written = BytesIO()
    eight_bit(image).save(written, "PNG", compress_level=3, icc_profile=None)
    return written.getvalue()


def media_type(content: bytes) -> str | None:
    """Of the two kinds of image that every glTF reader takes."""
    if content.startswith(b"\x89PNG"):
        return "image/png"
    return "image/jpeg" if content.startswith(b"\xff\xd8") else None


def as_png(content: bytes, name: str) -> bytes:
    with opened(content, name) as image:
        image.load()
        return content if image.format == "PNG" else png_of(image)
