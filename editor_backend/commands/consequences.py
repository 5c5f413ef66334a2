"""What an edit means for other files: what must change with it, and what to warn of."""

from editor_backend.commands.carrying import carry_references
from editor_backend.commands.command import Done
from editor_backend.commands.prefab_impact import warn_of_fallout
from editor_backend.commands.routes import LiveRoute, Patches, Route
from editor_backend.errors import Refusal
from editor_backend.scene.actions import Performed


async def with_consequences(route: Route, patches: Patches, *, force: bool = False) -> Patches:
    """Returns the patches with those that must follow from them. It commits nothing."""
    force = force or bool(route.command.body.get("force"))
    carried = await carry_references(route, patches, force=force)
    for document, patch in patches.items():
        own = None if document is route.document else patches.get(route.document)
        await warn_of_fallout(route, document, patch, own)
    return carried


async def commit_edit(
    route: Route, performed: Performed, patches: Patches | None = None, *, force: bool = False
) -> Done:
    """Commits an edit together with its consequences, as one undo entry."""
    asked = {route.document: performed.patch} if patches is None else patches
    try:
        patches = await with_consequences(route, asked, force=force)
    except Refusal:
        if isinstance(route, LiveRoute):
            route.workspace.relay.take_back(route.document)
        raise
    if also := [document.path for document in patches if document not in asked]:
        performed.fields["alsoChanged"] = also
    return route.commit(performed, patches)
