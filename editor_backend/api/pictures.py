"""Pictures of a scene."""

from editor_backend.contract.base import Json
from editor_backend.contract.pictures import Captured, CaptureView
from editor_backend.dispatch.call import READS, action
from editor_backend.workspace.workspace import Workspace


@action("capture-view", Captured, READS, core=True, cancellable=True, advice="Look after you edit.")
async def capture_view(workspace: Workspace, params: CaptureView) -> Json:
    """A PNG of any scene or prefab, unsaved work included. notDrawn says what it lacks."""
    return await workspace.camera.capture(params)
