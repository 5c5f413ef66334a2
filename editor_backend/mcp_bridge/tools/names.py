"""The calls that are a tool by themselves, and that tool's name."""

_UNDER_THEIR_OWN_NAME = (
    "create-entity", "duplicate-entity", "delete-entities", "reparent-entity", "prefab",
    "set-selection", "undo", "redo", "capture-view", "validate-scene",
    "persistence", "save-all", "revert-scene", "resolve-conflicts",
    "load-scene", "new-scene", "clear-scene",
    "checkpoint", "restore-checkpoint", "delete-checkpoint",
    "particle-set", "anim-set-clip", "anim-add-key", "timeline-set", "timeline-add-clip",
    "discard-asset-edits", "create-asset", "move-file", "delete-asset",
    "open-document", "close-document", "copy-entities", "asset-patch", "revert-edit", "propose",
)  # fmt: skip

TOOL_OF_CALL = {
    "editor-state": "get_editor_state",
    "scene-state": "get_scene_state",
    "diff": "get_diff",
    "history": "get_history",
    "proposals": "list_proposals",
    "editor-journal": "get_journal",
    "scan-assets": "list_assets",
    "checkpoints": "list_checkpoints",
    "asset-def": "read_asset",
    "scene-mutate": "mutate_scene",
    "asset-write": "write_asset",
    **{name: name.replace("-", "_") for name in _UNDER_THEIR_OWN_NAME},
}
