"""The preconditions that every call which can change something may carry."""

from collections.abc import Callable, Sequence

from editor_backend.dispatch.command import Command
from editor_backend.errors import Refusal, brief
from editor_backend.workspace.scene_choice import default_scene


def check_expectations(
    command: Command, sha256: Callable[[], str | None], revisions: Sequence[int] = ()
) -> None:
    """Refuses a call whose `expectedScene`, `expectedRevision` or `expectedHash` doesn't hold.

    `sha256` gives the hash of the call's file. `expectedRevision` may be any of `revisions`.
    """
    workspace, params = command.workspace, command.params
    if params.expectedScene is not None:
        active, named = workspace.session.active, params.expectedScene
        actual = active.path if active else default_scene(workspace)
        expected = workspace.disk.project.resolve(named).key if named else None
        # A call that names its document doesn't depend on which one is active.
        open_beside = params.subject is not None and workspace.session.live_at(expected)
        if expected != actual and not open_beside:
            raise _conflict("the open scene", actual or "untitled", expected or "untitled")
    if params.expectedRevision is not None and params.expectedRevision not in revisions:
        revision = revisions[0] if revisions else "none, as the scene isn't open"
        raise _conflict("the revision", revision, params.expectedRevision)
    if params.expectedHash is not None and params.expectedHash != (digest := sha256()):
        raise _conflict("the file's graphHash", digest, params.expectedHash)


def _conflict(what: str, actual: object, expected: object) -> Refusal:
    return Refusal(
        "revision_conflict",
        f"Nothing was done: {what} is {actual}, not {brief(expected)}. "
        "Read editor-state or scene-state again, then retry.",
    )
