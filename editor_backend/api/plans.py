"""Reads of plans and schedules. Unlike export-scene, they write no file."""

from typing import TYPE_CHECKING

from editor_backend.contract.base import Json
from editor_backend.contract.plans import DrawnPlan, Paper, PaperText, Plan
from editor_backend.dispatch.call import get
from editor_backend.scene.refs import locate
from editor_backend.scene.view import View
from editor_backend.workspace.subjects import find_subject
from editor_backend.workspace.workspace import Workspace

if TYPE_CHECKING:
    from editor_backend.geometry.index import Space


@get("plan", DrawnPlan)
async def plan(workspace: Workspace, query: Plan) -> Json:
    """A Level's plan for an editor to show: the drawing without its sheet, what can be clicked in
    it from the lowest up, and the walls of the storey below. Its axes are the world's x and z,
    turned by `turn`.
    """

    def work(spaces: list["Space"]) -> Json:
        from editor_backend.plans.for_editing import plan_for_editing

        return plan_for_editing(spaces[0], locate(spaces[0].shapes.view, query.guid), query.scale)

    subject = await find_subject(workspace, query.subject, query.proposal)
    found = await workspace.measurer.search([View(subject.scene, subject.library)], work)
    return {"scenePath": subject.document.path, **found}


@get("paper", PaperText)
async def paper(workspace: Workspace, query: Paper) -> Json:
    """The text of the plan or the schedule that export-scene would write."""
    subject = await find_subject(workspace, query.subject, query.proposal)

    def work(spaces: list["Space"]) -> str:
        from editor_backend.exchange.export_papers import export_paper

        only = None if query.guid is None else locate(spaces[0].shapes.view, query.guid)
        shown = subject.proposal.name if subject.proposal else None
        return export_paper(f".{query.format}", spaces, only, shown).content.decode()

    text = await workspace.measurer.search([View(subject.scene, subject.library)], work)
    return {"scenePath": subject.document.path, "text": text}
