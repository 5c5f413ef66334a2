"""Reads the values of rows and assets, which a file may hold in any type."""

from typing import Any

from ..mirror_state import Json

Color = tuple[float, float, float, float]

_LARGEST = 1e30  # Blender's numbers have 32 bits.


def fields(value: Any) -> Json:
    return value if type(value) is dict else {}


def number(values: Json, name: str, default: float) -> float:
    value = values.get(name)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return default
    return min(max(value, -_LARGEST), _LARGEST)


def text(values: Json, name: str) -> str:
    value = values.get(name)
    return value if isinstance(value, str) else ""


def color(values: Json, name: str, default: int = 0xFFFFFF) -> Color:
    """Linear, from a packed sRGB colour."""
    packed = round(min(max(number(values, name, default), 0), 0xFFFFFF))
    channels = ((packed >> shift & 255) / 255 for shift in (16, 8, 0))
    red, green, blue = (
        c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels
    )
    return red, green, blue, 1
