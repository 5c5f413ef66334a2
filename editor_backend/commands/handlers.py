"""Which function handles each call, and on which routes."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from editor_backend.commands import (
    checkpoints,
    documents,
    editing,
    exporting,
    file_calls,
    history_reads,
    importing,
    prefabs,
    reads,
    reviewing,
    scene_reads,
    spatial,
)
from editor_backend.commands.command import Command, Done
from editor_backend.commands.prepared import Prepared
from editor_backend.commands.save_all import save_all
from editor_backend.commands.undoing import undo_or_redo
from editor_backend.contract.base import Json
from editor_backend.contract.registry import CALLS
from editor_backend.store.paths import ASSET_KINDS, WRITABLE, ProjectPath
from editor_backend.workspace.subjects import SCENE_KINDS
from editor_backend.workspace.workspace import Workspace

Read = Callable[[Workspace, Any], Awaitable[Json]]
FileCall = Callable[[Command, Any], Awaitable[Done]]


@dataclass(frozen=True)
class Handler:
    """`run` takes a route and the parameters. Every call has the live route.

    `on_file` and `in_proposal` give it those routes too. `closed` takes the file route's place,
    with the command, the parameters and the path, for a call that mustn't need a readable file.
    """

    run: Callable[[Any, Any], Awaitable[Done]]
    on_file: bool = False
    in_proposal: bool = False
    closed: Callable[[Command, Any, ProjectPath], Awaitable[Done]] | None = None
    kinds: tuple[str, ...] = SCENE_KINDS
    # Whether it may run between another call's edit and its save, and so share that save.
    shares_saves: bool = False
    # Whether it works on a document that isn't open, without opening it.
    reaches_closed: bool = False


def _edit(run: Callable[[Any, Any], Awaitable[Done]], **options: Any) -> Handler:
    return Handler(run, on_file=True, in_proposal=True, **options)


_ANY = tuple(WRITABLE)
_PLAIN_EDIT = _edit(editing.edit, shares_saves=True)

HANDLERS: dict[str, Handler] = {
    "scene-mutate": _edit(editing.scene_mutate, shares_saves=True),
    "create-entity": _PLAIN_EDIT,
    "duplicate-entity": _PLAIN_EDIT,
    "delete-entities": _PLAIN_EDIT,
    "reparent-entity": _PLAIN_EDIT,
    "drop-entities": _edit(spatial.drop_entities),
    "copy-entities": _edit(editing.copy_entities),
    "upgrade-scene": _edit(editing.edit_here),
    "prefab": _edit(prefabs.prefab),
    **{c.name: _edit(editing.edit, kinds=ASSET_KINDS) for c in CALLS if c.scope == "asset"},
    "set-selection": Handler(editing.set_selection),
    "undo": _edit(undo_or_redo, kinds=_ANY),
    "redo": _edit(undo_or_redo, kinds=_ANY),
    "revert-edit": _edit(reviewing.revert_edit, kinds=_ANY),
    "propose": Handler(reviewing.propose, reaches_closed=True),
    "accept-proposal": Handler(reviewing.accept_proposal, reaches_closed=True),
    "reject-proposal": Handler(reviewing.reject_proposal, reaches_closed=True),
    "restore-proposal": Handler(reviewing.restore_proposal, reaches_closed=True),
    "save-all": Handler(save_all, kinds=_ANY),
    "open-document": Handler(documents.open_document),
    "close-document": Handler(documents.close_document),
    "load-scene": Handler(documents.switch_scene),
    "new-scene": Handler(documents.switch_scene),
    "revert-scene": Handler(documents.revert_scene, kinds=_ANY),
    "resolve-conflicts": Handler(documents.resolve_conflicts, kinds=_ANY),
    "discard-asset-edits": Handler(documents.discard_asset_edits),
    "clear-scene": Handler(checkpoints.clear_scene, on_file=True, kinds=("scene",)),
    "checkpoint": Handler(checkpoints.checkpoint, on_file=True),
    "restore-checkpoint": Handler(
        checkpoints.restore_checkpoint, closed=checkpoints.restore_closed
    ),
}

# These write files whatever is open. They get the command and the parameters.
FILE_CALLS: dict[str, FileCall] = {
    "asset-write": file_calls.asset_write,
    "create-asset": file_calls.create_asset,
    "move-file": file_calls.move_file,
    "delete-asset": file_calls.delete_asset,
    "delete-checkpoint": checkpoints.delete_checkpoint,
}

# These work out files with no lock held, and may be cancelled meanwhile.
LONG_CALLS: dict[str, Callable[[Command, Any], Awaitable[Prepared]]] = {
    "import-asset": importing.import_asset,
    "upload-asset": importing.upload_asset,
    "export-scene": exporting.export_scene,
}

# These get the workspace and the parameters, take no lock, and return the reply's fields.
READS: dict[str, Read] = {
    "persistence": reads.set_persistence,
    "get-persistence": reads.persistence,
    "editor-state": reads.state,
    "scene-state": scene_reads.scene_state,
    "validate-scene": scene_reads.validate_scene,
    "measure": scene_reads.measure,
    "raycast": spatial.raycast,
    "overlaps": spatial.overlaps,
    "diff": history_reads.diff,
    "history": history_reads.history,
    "proposals": history_reads.proposals,
    "editor-journal": history_reads.journal,
    "scenes": reads.scenes,
    "scan-assets": reads.scan_assets,
    "checkpoints": reads.checkpoints,
    "asset-def": reads.asset_def,
    "trait-schema": reads.trait_schema,
    "asset-schema": reads.asset_schema,
    "identity": reads.identity,
}
