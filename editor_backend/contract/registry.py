"""Every call, declared once. Routes, validation, OpenAPI, tools and docs derive from it."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from editor_backend.contract import documents as d
from editor_backend.contract import exchange, review, space
from editor_backend.contract import params as p
from editor_backend.contract import queries as q
from editor_backend.contract import results as r
from editor_backend.contract.assets import AssetPatch
from editor_backend.contract.base import Mutation, Params
from editor_backend.contract.pictures import Captured, CaptureView

ACTION_ROUTE = "/api/editor-action"

# scene and asset: a live mutation, which pushes one undo entry and follows the persistence mode.
# reset: ends the scene's history. file: always writes. session: changes no document by itself.
Scope = Literal["scene", "asset", "reset", "history", "session", "file", "read"]


class Effect(NamedTuple):
    kind: Literal["read", "additive", "destructive"]
    reason: str


@dataclass(frozen=True)
class Call:
    name: str
    params: type[Params]
    result: type[r.Success]
    scope: Scope
    effect: Effect
    description: str
    route: str
    tool: str | None
    method: Literal["GET", "POST"] = "POST"
    headless: bool = True
    # Whether the body is a file's bytes, and so the parameters are in the query.
    takes_file: bool = False

    @property
    def uses_query(self) -> bool:
        return self.method == "GET" or self.takes_file


def _action(
    name: str,
    params: type[Params],
    result: type[r.Success],
    scope: Scope,
    effect: Effect,
    description: str,
    *,
    headless: bool = False,
) -> Call:
    tool = name.replace("-", "_")
    return Call(
        name, params, result, scope, effect, description, ACTION_ROUTE, tool, "POST", headless
    )


def _file(name: str, tool: str, params: type[Params], effect: Effect, description: str) -> Call:
    return Call(name, params, r.FileChanged, "file", effect, description, f"/api/{name}", tool)


def _read(
    name: str, tool: str | None, params: type[Params], result: type[r.Success], description: str
) -> Call:
    return Call(name, params, result, "read", _READS, description, f"/api/{name}", tool, "GET")


_READS = Effect("read", "It changes nothing.")
_ADDS = Effect("additive", "It only adds, and undo takes it back.")
_REPLACES_ASSET = Effect("destructive", "It replaces the whole document.")
_IMPORTS = Effect("additive", "It changes only the files that an earlier import of it made.")
_DROPS_SCENE = Effect("destructive", "It ends the scene's history; force drops unsaved edits.")

# fmt: off
CALLS: tuple[Call, ...] = (
    Call(
        "scene-mutate", p.SceneMutate, r.Mutated, "scene",
        Effect("destructive", "Ops can remove entities."),
        "Apply a batch of ops, all or none. It is one undo entry. A file that "
        "isn't open is written at once.",
        "/api/scene-mutate", "mutate_scene",
    ),
    _action(
        "create-entity", p.CreateEntity, r.EntityMade, "scene", _ADDS,
        "Add a ready-made entity. With no parent, a building's part lands on the first Level.",
    ),
    _action(
        "duplicate-entity", p.DuplicateEntity, r.EntityMade, "scene", _ADDS,
        "Copy an entity and its subtree.",
    ),
    _action(
        "delete-entities", p.DeleteEntities, r.Deleted, "scene",
        Effect("destructive", "It removes entities."),
        "Remove entities and their subtrees.",
    ),
    _action(
        "reparent-entity", p.ReparentEntity, r.Changed, "scene",
        Effect("additive", "It removes nothing, and undo takes it back."),
        "Move an entity under another, keeping its world pose.",
    ),
    _action(
        "upgrade-scene", p.OnScene, r.Upgraded, "scene",
        Effect("additive", "It removes nothing, and the scene means the same."),
        "Mend what Modoki 0.3.0 would misread, such as missing numeric ids.",
        headless=True,
    ),
    _action(
        "drop-entities", p.DropEntities, space.Dropped, "scene",
        Effect("additive", "It removes nothing, and undo takes it back."),
        "Rest each entity on the surface below it, or lift it out of the one that it is sunk in.",
        headless=True,
    ),
    _action(
        "prefab", p.Prefab, r.EntityMade, "scene",
        Effect("additive", "It never replaces a file, and undo takes back the rest."),
        "Instantiate a prefab, or create one from a subtree (always writes the prefab file). "
        "On an instance: apply its overrides to the prefab for all instances, revert them, "
        "replace its prefab, or detach it into plain entities.",
    ),
    _action(
        "undo", p.UndoRedo, r.Stepped, "history",
        Effect("additive", "Redo takes it back."),
        "Revert the last edit, and keep outside changes. An agent needs force for someone else's.",
        headless=True,
    ),
    _action(
        "redo", p.UndoRedo, r.Stepped, "history",
        Effect("additive", "Undo takes it back."),
        "Repeat the last undone entry.",
        headless=True,
    ),
    _action(
        "save-all", p.SaveAll, r.Saved, "session",
        Effect("destructive", "It replaces files."),
        "Write every unsaved document, or only scenePath.",
    ),
    _action(
        "open-document", d.OpenDocument, r.Changed, "session",
        Effect("additive", "It changes no document."),
        "Open a scene or prefab live, beside the others.",
    ),
    _action(
        "close-document", d.CloseDocument, r.Changed, "session",
        Effect("destructive", "It ends the document's history; force drops unsaved edits."),
        "Close an open scene or prefab.",
    ),
    _action(
        "copy-entities", d.CopyEntities, r.Copied, "scene", _ADDS,
        "Copy subtrees into another document, with fresh GUIDs.",
        headless=True,
    ),
    _action(
        "revert-edit", review.RevertEdit, r.Picked, "scene",
        Effect("destructive", "It takes work back, though undo restores that."),
        "Take back one entry of history, or part of it, and keep all later work.",
        headless=True,
    ),
    _action(
        "propose", review.Propose, r.Changed, "session",
        Effect("additive", "It changes no document."),
        "Start a proposal: changes that nobody else sees until they are accepted.",
    ),
    _action(
        "accept-proposal", review.AcceptProposal, r.Accepted, "scene",
        Effect("destructive", "Its changes can remove entities."),
        "Merge a proposal, or part of it, as one undo entry.",
    ),
    _action(
        "reject-proposal", review.NamedProposal, r.Changed, "session",
        Effect("destructive", "Only the last 20 can be brought back."),
        "Drop a proposal.",
    ),
    _action(
        "restore-proposal", review.RestoreProposal, r.Changed, "session",
        Effect("additive", "It changes no document."),
        "Bring back a rejected proposal.",
    ),
    _action(
        "load-scene", p.LoadScene, r.Changed, "reset", _DROPS_SCENE,
        "Replace the active scene, whose history ends. Other documents stay.",
    ),
    _action(
        "new-scene", p.NewScene, r.Changed, "reset", _DROPS_SCENE,
        "Open an untitled scaffold (Site, Building, Level).",
    ),
    _action(
        "revert-scene", Mutation, r.Changed, "scene",
        Effect("destructive", "It drops unsaved edits, though undo brings them back."),
        "Put the open scene back to its file, as one undoable step.",
    ),
    _action(
        "set-selection", p.ManyEntities, r.Changed, "session",
        Effect("additive", "It changes no document."),
        "Select entities, or none. Not an edit.",
    ),
    _action(
        "clear-scene", p.ClearScene, r.Cleared, "reset",
        Effect("destructive", "It removes every entity and ends the scene's history."),
        "Empty a scene on purpose, back to the scaffold. Takes a checkpoint first.",
        headless=True,
    ),
    _action(
        "checkpoint", p.Checkpoint, r.Changed, "session",
        Effect("additive", "It writes no project file and replaces no checkpoint."),
        "Keep the scene as it is now, unsaved work included, under a name.",
        headless=True,
    ),
    _action(
        "restore-checkpoint", p.RestoreCheckpoint, r.Changed, "scene",
        Effect("destructive", "It replaces the scene."),
        "Put a scene back to a checkpoint, as one undoable step.",
        headless=True,
    ),
    _action(
        "delete-checkpoint", p.Checkpoint, r.Changed, "session",
        Effect("destructive", "The checkpoint is gone for good."),
        "Forget a checkpoint.",
        headless=True,
    ),
    _action(
        "resolve-conflicts", p.ResolveConflicts, r.Resolved, "scene",
        Effect("destructive", "One side's values are dropped."),
        "Settle conflicts between unsaved edits and an outside change of the file.",
    ),
    _action(
        "asset-patch", AssetPatch, r.Changed, "asset",
        Effect("destructive", "It replaces or removes keys."),
        "Change some keys of a material or any other JSON asset, live and undoable.",
        headless=True,
    ),
    _action(
        "particle-set", p.ParticleSet, r.Changed, "asset", _REPLACES_ASSET,
        "Replace a particle effect, live and undoable.",
        headless=True,
    ),
    _action(
        "anim-set-clip", p.AnimSetClip, r.Changed, "asset", _REPLACES_ASSET,
        "Replace an animation clip, live and undoable.",
        headless=True,
    ),
    _action(
        "anim-add-key", p.AnimAddKey, r.Changed, "asset",
        Effect("additive", "It adds or moves one key, and undo takes it back."),
        "Set one keyframe, making its track if need be.",
        headless=True,
    ),
    _action(
        "timeline-set", p.TimelineSet, r.Changed, "asset", _REPLACES_ASSET,
        "Replace a timeline, live and undoable.",
        headless=True,
    ),
    _action(
        "timeline-add-clip", p.TimelineAddClip, r.Changed, "asset", _ADDS,
        "Add one item to a timeline, making its track if need be.",
        headless=True,
    ),
    _action(
        "discard-asset-edits", p.DiscardAssetEdits, r.Discarded, "session",
        Effect("destructive", "The edits and their undo entries are gone for good."),
        "Drop unsaved asset edits.",
    ),
    _action(
        "capture-view", CaptureView, Captured, "read", _READS,
        "A PNG of any scene or prefab, unsaved work included. notDrawn says what it lacks.",
    ),
    Call(
        "persistence", p.Persistence, r.Persistence, "session",
        Effect("additive", "Setting the mode saves nothing."),
        "Read or set the persistence mode. Use manual to try edits without touching files.",
        "/api/persistence", "persistence",
    ),
    Call(
        "stop", p.Stop, r.Stopped, "session",
        Effect("additive", "Unsaved work is recovered at the next start."),
        "Shut the daemon down without saving.",
        "/api/stop", None,
    ),
    _file(
        "asset-write", "write_asset", p.AssetWrite,
        Effect("destructive", "It replaces a file, with no undo."),
        "Write an asset file now, in either mode.",
    ),
    _file(
        "create-asset", "create_asset", p.CreateAsset,
        Effect("additive", "It never replaces a file."),
        "Make an asset file with default values, or a scaffold scene.",
    ),
    _file(
        "move-file", "move_file", p.MoveFile,
        Effect("destructive", "The old path stops existing."),
        "Move or rename a scene, prefab, asset or model. References are GUIDs, so they hold.",
    ),
    _file(
        "delete-asset", "delete_asset", p.DeleteAsset,
        Effect("destructive", "It removes a file from the project."),
        "Move a scene, prefab, asset or model to .editor/trash.",
    ),
    Call(
        "import-asset", exchange.ImportAsset, exchange.Imported, "file", _IMPORTS,
        "Make a model into a prefab to instantiate, or give an image or .hdr a GUID. "
        "Importing again keeps GUIDs and edits. A Pascal file becomes a new scene.",
        "/api/import-asset", "import_asset",
    ),
    Call(
        "upload-asset", exchange.UploadAsset, exchange.Imported, "file",
        Effect("destructive", "With overwrite it replaces a file."),
        "Store the body as a file in the project and import it. Parameters go in the query.",
        "/api/upload-asset", None, takes_file=True,
    ),
    Call(
        "export-scene", exchange.ExportScene, exchange.Exported, "file",
        Effect("destructive", "With overwrite it replaces a file."),
        "Write the scene or one subtree as .glb or for Pascal, unsaved edits included.",
        "/api/export-scene", "export_scene",
    ),
    Call(
        "get-persistence", q.NoQuery, r.Persistence, "read", _READS,
        "The persistence mode, and whether anything is unsaved.",
        "/api/persistence", None, "GET",
    ),
    _read(
        "editor-state", "get_editor_state", q.OfDocument, r.EditorState,
        "The open scene, the mode, unsaved work, undo and conflicts.",
    ),
    _read(
        "scene-state", "get_scene_state", q.SceneState, r.SceneState,
        "A page of a scene's entities. Rows name their traits; any filter gives the values. "
        "graphHash is the file's, so only saving changes it.",
    ),
    _read(
        "measure", "measure", q.Measure, r.Measures,
        "A building part's area, perimeter, length and volume. A Level or Building sums its Zones, "
        "each its whole polygon, up to the walls' centre lines.",
    ),
    _read(
        "raycast", "raycast", space.Raycast, space.Hits,
        "Where a ray first hits each entity's triangles, nearest first.",
    ),
    _read(
        "overlaps", "find_overlaps", space.Overlaps, space.Pairs,
        "The pairs of solids that go into each other, deepest first. Touching doesn't count.",
    ),
    _read(
        "diff", "get_diff", q.Diff, r.Diff,
        "What save-all would change, or what an entry or a proposal does. "
        "`documents` counts the changes elsewhere: give scenePath to see one.",
    ),
    _read("history", "get_history", q.History, r.History, "The undo entries, newest first."),
    _read(
        "proposals", "list_proposals", q.NoQuery, r.Proposals,
        "The open and the rejected proposals.",
    ),
    _read("editor-journal", "get_journal", q.Journal, r.Journal, "Who did what, in order."),
    _read("scenes", None, q.NoQuery, r.Scenes, "The project's scenes."),
    _read(
        "scan-assets", "list_assets", q.ScanAssets, r.Assets,
        "The project's scenes, prefabs (with their bounds) and assets. "
        "`importable` has the files that import-asset would take.",
    ),
    _read("checkpoints", "list_checkpoints", q.NoQuery, r.Checkpoints, "The checkpoints."),
    _read(
        "asset-def", "read_asset", q.AssetDef, r.AssetDef,
        "An asset or prefab document, unsaved edits included.",
    ),
    _read(
        "trait-schema", None, q.TraitSchema, r.TraitSchema,
        "The known traits: fields, types, defaults and an example.",
    ),
    _read(
        "asset-schema", None, q.AssetSchema, r.AssetSchema,
        "An asset type: fields, types, defaults and an example.",
    ),
    _read(
        "validate-scene", "validate_scene", q.OfScene, r.Validation,
        "A scene's faults: wrong values, dangling references, cycles, duplicate GUIDs.",
    ),
    _read("identity", None, q.NoQuery, r.Identity, "Which project and process this daemon is."),
)
# fmt: on

BY_NAME = {call.name: call for call in CALLS}
ACTIONS = {call.name: call for call in CALLS if call.route == ACTION_ROUTE}
