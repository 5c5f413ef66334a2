"""How big a model may be."""

from editor_backend.errors import Refusal

MAX_UNPACKED_BYTES = 512 << 20
MAX_PIECES = 10_000
MAX_NODES = 100_000
MAX_TRIANGLES = 20_000_000
MAX_PIXELS = 8192 * 8192
MAX_IMAGE_BYTES = 2 << 30
MAX_KEYS = 1_000_000
# For the import of a folder, which is held in memory until all of it can be written.
MAX_FOLDER_FILES = 5000
MAX_FOLDER_BYTES = 2 << 30


def too_large(path: str, what: str) -> Refusal:
    return Refusal("too_large", f"{path} {what}, which is the limit. Simplify or split it.")


class Allowance:
    """Counts the bytes that a file says it unpacks to, before they are made."""

    def __init__(self, path: str) -> None:
        self._path, self._left = path, MAX_UNPACKED_BYTES

    def spend(self, size: int) -> None:
        if type(size) is not int or size < 0:
            raise ValueError("a count isn't a whole number")
        self._left -= size
        if self._left < 0:
            raise too_large(self._path, f"would unpack to over {MAX_UNPACKED_BYTES >> 20} MiB")
