"""Writes a schedule as CSV: a row for each room, door and window."""

import csv
import io
import re
from collections.abc import Iterator

from editor_backend.contract.base import Json
from editor_backend.geometry.shapes import Shapes
from editor_backend.plans.contents import Contents
from editor_backend.plans.drawing import printable
from editor_backend.plans.storeys import StoreyFinder, WorldElement, is_within
from editor_backend.scene.building.measures import measure
from editor_backend.scene.view import Target

_ROOM_MEASURES = ("netArea", "area", "wallArea", "perimeter")
_COLUMNS = (
    "level",
    "kind",
    "name",
    "tag",
    *_ROOM_MEASURES,
    "width",
    "height",
    "sill",
    "rooms",
    "guid",
)
# What a spreadsheet would run as a formula, or change into a date or another number.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")  # noqa: RUF001
_NUMBER_OR_DATE = re.compile(r"(?![1-9]\d{0,10}$)\d[\d\s.,:/%eE+-]*")


def schedule_rows(shapes: Shapes, only: Target | None) -> list[Json]:
    return [
        {"level": storey.name, "name": element.target.name, "guid": element.target.guid} | row
        for storey in StoreyFinder(shapes).storeys
        for element, row in _rows(Contents(shapes.view, storey))
        if only is None or is_within(shapes.view, element.target, only)
    ]


def _rows(contents: Contents) -> Iterator[tuple[WorldElement, Json]]:
    for room in contents.rooms:
        found = measure(contents.view, room.element.target)
        measures = {name: found.get(name) for name in _ROOM_MEASURES}
        yield room.element, {"kind": "outdoor" if room.is_outdoor else "room", **measures}
    for opening in sorted(contents.openings, key=lambda opening: opening.kind):
        rooms = filter(None, (contents.room_beside(opening, side) for side in (1, -1)))
        row = {
            "kind": opening.kind,
            "tag": opening.tag,
            "width": opening.width,
            "height": opening.height,
            "sill": opening.sill,
            "rooms": " / ".join(sorted({room.element.target.name for room in rooms})),
        }
        yield opening.element, row


def write_csv(rows: list[Json]) -> bytes:
    """The rows as CSV. It has a byte order mark, without which Excel misreads all but ASCII."""
    writer = csv.writer(stream := io.StringIO())
    writer.writerow(_COLUMNS)
    writer.writerows([_cell(row.get(column)) for column in _COLUMNS] for row in rows)
    return stream.getvalue().encode("utf-8-sig")


def _cell(value: str | float | None) -> str:
    if isinstance(value, str):
        text = printable(value)
        return f"'{text}" if _FORMULA.match(text) or _NUMBER_OR_DATE.fullmatch(text) else text
    return "" if value is None else f"{round(value, 3) + 0.0:.12g}"
