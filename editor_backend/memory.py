"""Hands freed memory back to the system."""

import ctypes
import sys


def trim() -> None:
    """glibc keeps what a large scene's parsing freed, which would add half again to our size."""
    if sys.platform == "linux" and (malloc_trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        malloc_trim(0)
