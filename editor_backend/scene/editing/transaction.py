"""Runs an edit, and then the rules that end every edit."""

from collections.abc import Callable

from editor_backend.scene.building_rules.rules import keeping_laws
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing.lights import keep_aimed
from editor_backend.scene.editing.member_laws import edited_buildings, keep_members_lawful
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.prefab_editing.document import settle_prefab
from editor_backend.scene.prefab_editing.old_engine import settle_instances
from editor_backend.scene.prefabs.identity import is_prefab

Edit = Callable[[Draft], EditResult]


def transact(draft: Draft, edit: Edit) -> EditResult:
    """Changes the draft's scene, or raises and leaves no trace."""
    with draft.scene.transaction() as inverse:
        with keeping_laws(draft):
            edit_result = edit(draft)
        for instance in edited_buildings(draft, inverse):
            keep_members_lawful(draft, instance)
        keep_aimed(draft, inverse)
        if is_prefab(draft.scene.header):
            settle_prefab(draft, inverse)
        settle_instances(draft, inverse)
        edit_result.fields["warnings"] = draft.warnings()
    edit_result.patch = draft.scene.changes_since(inverse)
    return edit_result
