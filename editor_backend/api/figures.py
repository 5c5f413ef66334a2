"""The numbers by which two versions of a scene are compared: triangles, and rooms' areas."""

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from editor_backend.contract.base import Json
from editor_backend.workspace.references import with_bases
from editor_backend.workspace.subjects import Subject

if TYPE_CHECKING:
    from editor_backend.geometry.shapes import Shapes


class Figures(NamedTuple):
    """`rooms` holds the rooms' rows of the schedule."""

    triangles: int
    rooms: list[Json]


async def figures_of(subject: Subject) -> Figures:
    def work(scenes: list["Shapes"]) -> Figures:
        from editor_backend.geometry.stats import stats_of
        from editor_backend.plans.schedule import schedule_rows

        rows = schedule_rows(scenes[0], None)
        rooms = [row for row in rows if row["kind"] in ("room", "outdoor")]
        return Figures(stats_of(scenes, None, 0, [])["triangles"], rooms)

    return await subject.workspace.measurer.aside(await with_bases(subject, []), work)


def differing_figures(before: Figures | None, after: Figures | None) -> list[Json]:
    """A row for each number that differs. A side that lacks the room or the scene has None."""
    rows = []
    for was, now in _paired(before.rooms if before else [], after.rooms if after else []):
        room = now or was
        for measure, words in (("area", "area"), ("netArea", "area inside its walls")):
            old, new = (round(r[measure], 2) if r.get(measure) else None for r in (was, now))
            row: Json = {"measure": measure, "label": f"{room['name'] or 'Unnamed room'}, {words}"}
            row |= {"unit": "m²", "guid": room["guid"] or None}
            rows.append(row | {"before": old, "after": new})
    old, new = (side.triangles if side else None for side in (before, after))
    row = {"measure": "triangles", "label": "Triangles", "unit": "", "guid": None}
    rows.append(row | {"before": old, "after": new})
    return [row for row in rows if row["before"] != row["after"]]


def _paired(before: list[Json], after: list[Json]) -> list[tuple[Json, Json]]:
    """By GUID, or else by name: two proposals may each have made a Kitchen of their own."""
    shared = {room["guid"] for room in before} & {room["guid"] for room in after} - {""}
    pairs: dict[object, list[Json]] = {}
    for side, rooms in enumerate((before, after)):
        seen = Counter[object]()
        for room in rooms:
            key = room["guid"] if room["guid"] in shared else (room["level"], room["name"])
            seen[key] += 1
            pairs.setdefault((key, seen[key]), [{}, {}])[side] = room
    return [(was, now) for was, now in pairs.values()]
