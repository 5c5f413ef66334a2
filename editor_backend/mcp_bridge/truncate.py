"""Keeps a result small enough for an agent's context, and says what was left out."""

from collections.abc import Awaitable, Callable
from itertools import islice
from typing import Any, NamedTuple

from editor_backend.contract.base import Json
from editor_backend.jsontext.values import encode

# In bytes of UTF-8, which is never less than the characters however a client counts them.
MAX_TEXT = 24_000
DEFAULT_ROWS = 100
# No row is short enough for a longer page to fit.
_MOST_ROWS = 500
_ROOM_FOR_NOTE = 1_000
_NOT_ROWS = ("warnings", "importable")


class _Limits(NamedTuple):
    items: int
    keys: int
    characters: int
    depth: int


_TIGHTER = (
    *(_Limits(items, 200, 2_000, 32) for items in (1_000, 300, 100, 50, 20, 10)),
    _Limits(10, 30, 1_000, 8),
    _Limits(3, 20, 500, 5),
    _Limits(1, 10, 200, 3),
    _Limits(0, 0, 200, 1),
)


def as_text(result: Json) -> str:
    return encode(result).decode()


def _fullness(result: Json) -> float:
    """The share of the room that a result takes. Above 1, it doesn't fit."""
    return len(encode(result)) / (MAX_TEXT - _ROOM_FOR_NOTE)


async def fitted_page(read: Callable[[int], Awaitable[Json]], wanted: Any) -> Json:
    """Reads a page that fits. It asks again for fewer rows, so that the cursor skips none."""
    if wanted is None:
        wanted = DEFAULT_ROWS
    rows = min(wanted, _MOST_ROWS) if type(wanted) is int else wanted
    page = await read(rows)
    shortened = rows != wanted and len(page.get("editor", ())) == rows
    while (fullness := _fullness(page)) > 1 and rows > 1:
        rows, shortened = max(1, int(min(rows, _row_count(page)) / fullness * 0.9)), True
        page = await read(rows)
    if page.get("nextCursor"):
        total = f" of {page['totalCount']}" if "totalCount" in page else ""
        page["cut"] = (
            f"This page has {_row_count(page)}{total} rows. For more, call again with the same "
            "arguments and nextCursor as cursor."
        )
    elif shortened and "editor" in page:
        page["cut"] = f"Only {rows} events fit. Page with since, or filter by type or source."
    return page


def _row_count(page: Json) -> int:
    lists = page.get("diff", page).items()
    return sum(
        len(rows) for name, rows in lists if isinstance(rows, list) and name not in _NOT_ROWS
    )


def truncated_traits(reply: Json) -> Json:
    """Names every trait. The commonest come first, and keep their fields while there is room."""
    traits = reply["traits"]
    short = {name: {"description": trait.get("description")} for name, trait in traits.items()}
    note = {"cut": "Some traits are listed without fields. Give describe_schema a trait for them."}
    for name, trait in traits.items():
        if _fullness(reply | note | {"traits": short | {name: trait}}) > 1:
            return reply | note | {"traits": short}
        short[name] = trait
    return reply


def truncated(result: Json) -> Json:
    if _fullness(result) <= 1:
        return result
    for limits in _TIGHTER:
        cuts: list[str] = []
        short = {key: _clip(value, limits, key, 1, cuts) for key, value in result.items()}
        if _fullness(short) <= 1:
            break
    else:
        short = {key: short[key] for key in ("ok", "code", "error", "saved") if key in short}
    more = f" and {len(cuts) - 4} more places" if len(cuts) > 4 else ""
    note = f"Cut to fit, so don't write this back as a whole: {'; '.join(cuts[:4])}{more}."
    return short | {"cut": f"{note} {result.get('cut', '')}".strip()}


def _clip(value: Any, limits: _Limits, where: str, depth: int, cuts: list[str]) -> Any:
    if not isinstance(value, str | list | dict):
        return value
    if isinstance(value, str):
        most, unit = limits.characters, "characters"
    elif isinstance(value, list):
        most, unit = limits.items if depth <= limits.depth else 0, "items"
    else:
        most, unit = limits.keys if depth <= limits.depth else 0, "keys"
    if len(value) > most:
        cuts.append(f"{ascii(where)[1:-1][:80]} shows {most} of {len(value)} {unit}")
    if isinstance(value, str):
        return value if len(value) <= most else value[:most] + "…"
    if isinstance(value, list):
        return [
            _clip(item, limits, f"{where}[{index}]", depth + 1, cuts)
            for index, item in enumerate(value[:most])
        ]
    return {
        key: _clip(item, limits, f"{where}.{key}", depth + 1, cuts)
        for key, item in islice(value.items(), most)
    }
