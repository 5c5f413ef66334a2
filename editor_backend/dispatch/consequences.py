"""What an edit means for other files: what must change with it, and what to warn of."""

from editor_backend.dispatch.carrying import carry_references
from editor_backend.dispatch.command import HandlerResult
from editor_backend.dispatch.live_route import LiveRoute
from editor_backend.dispatch.new_files import check_new_files
from editor_backend.dispatch.prefab_impact import warn_of_prefab_impact
from editor_backend.dispatch.routes import Patches, Route
from editor_backend.errors import Refusal
from editor_backend.scene.editing.result import EditResult


async def with_consequences(route: Route, patches: Patches, *, force: bool = False) -> Patches:
    """Returns the patches with those that must follow from them. It commits nothing."""
    force = force or bool(route.command.body.get("force"))
    await check_new_files(route, patches, force=force)
    carried = await carry_references(route, patches, force=force)
    for document, patch in patches.items():
        own = None if document is route.document else patches.get(route.document)
        await warn_of_prefab_impact(route, document, patch, own)
    return carried


async def commit_edit(
    route: Route, edit_result: EditResult, patches: Patches | None = None, *, force: bool = False
) -> HandlerResult:
    """Commits an edit together with its consequences, as one undo entry."""
    asked = {route.document: edit_result.patch} if patches is None else patches
    try:
        patches = await with_consequences(route, asked, force=force)
    except Refusal:
        if isinstance(route, LiveRoute):
            route.workspace.relay.resend_scene(route.document)
        raise
    if also := [document.path for document in patches if document not in asked]:
        edit_result.fields["alsoChanged"] = also
    return route.commit(edit_result, patches)
