"""Reads numbers and colours from traits and assets, which may hold anything."""

from typing import Any

from editor_backend.contract.base import Json
from editor_backend.gltf.materials import linear_color
from editor_backend.jsontext.values import is_number

# glTF holds 32-bit numbers.
LARGEST = 1e30


def number(values: Json, key: str, default: float, low: float = 0, high: float = LARGEST) -> float:
    value: Any = values.get(key)
    return min(max(value, low), high) if is_number(value) else default


def color(values: Json, key: str, default: int) -> list[float]:
    return [round(c, 7) for c in linear_color(round(number(values, key, default, 0, 0xFFFFFF)))]
