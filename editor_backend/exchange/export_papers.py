"""Exports a builder's papers: a Level's plan as SVG or DXF, or a schedule as CSV."""

from editor_backend.errors import Refusal
from editor_backend.exchange.export import ExportedFile
from editor_backend.exchange.export_report import BASE_LEFT_OUT
from editor_backend.geometry.index import Space
from editor_backend.geometry.limits import some_warnings
from editor_backend.plans.floor_plan import FloorPlan
from editor_backend.plans.schedule import schedule_rows, write_csv
from editor_backend.plans.svg import write_svg
from editor_backend.scene.view import Target


def export_paper(
    path: str, spaces: list[Space], only: Target | None, proposal: str | None
) -> ExportedFile:
    """`spaces` is the scene, then its base scenes."""
    warnings = [BASE_LEFT_OUT] if spaces[1:] else []
    if path.lower().endswith(".csv"):
        if not (rows := schedule_rows(spaces[0].shapes, only)):
            raise Refusal("invalid_request", "There is no room, door or window here to list.")
        return ExportedFile(
            write_csv(rows), {"rows": len(rows), "skipped": [], "warnings": warnings}
        )
    drawing = FloorPlan(spaces[0], only).on_a_sheet(proposal)
    if path.lower().endswith(".svg"):
        content = write_svg(drawing).encode()
    else:
        from editor_backend.plans.dxf import write_dxf

        content = write_dxf(drawing)
    warnings += some_warnings(list(spaces[0].index.faults.values()))
    return ExportedFile(content, {"scale": drawing.scale, "skipped": [], "warnings": warnings})
