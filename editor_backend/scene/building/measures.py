"""Areas, lengths and volumes, in the world's metres."""

import math

from editor_backend.contract.base import Json
from editor_backend.scene.building import checks
from editor_backend.scene.building.piece import Piece
from editor_backend.scene.building.survey import Survey
from editor_backend.scene.entity import Entity
from editor_backend.scene.transforms import tidy
from editor_backend.scene.view import View

MOST_WARNINGS = 20


def measure(view: View, entity: Entity) -> Json:
    """An entity that has no measures of its own, such as a Level, sums the Zones below it."""
    around = Survey(view)
    warnings = [f"{entity.title}: {fault}." for fault in checks.faults(around, entity.key)]
    own: Json = {}
    for piece in around.pieces(entity.key):
        own = _measures(around, piece) | own
    if not own:
        below = view.scene.ordered(e.key for e in view.scene.subtree(entity))
        zones = [zone for e in below if (zone := around.piece(e.key, "Zone"))]
        rows = [zone.entity.named() | _measures(around, zone) for zone in zones]
        for zone in zones:
            warnings += (f"{zone.entity.title}: {f}." for f in checks.faults_of(around, zone))
        if zones or any(not piece.element.needs for piece in around.pieces(entity.key)):
            sums = {name: sum(row.get(name, 0) for row in rows) for name in ("area", "volume")}
            own = _spelled(sums) | {"zones": rows}
        else:
            warnings.append(f"{entity.title} has no measures. scene-state gives its bounds.")
    return entity.named() | own | {"warnings": warnings[:MOST_WARNINGS]}


def _measures(around: Survey, piece: Piece) -> Json:
    if not piece.element.is_whole(piece, around):
        return {}
    return _spelled(piece.element.measure(piece, around, around.scale(piece)))


def _spelled(measures: dict[str, float]) -> Json:
    return {name: tidy(round(value, 6)) for name, value in measures.items() if math.isfinite(value)}
