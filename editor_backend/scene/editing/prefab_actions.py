"""The prefab actions that work on an entity, from their parameters to one undo entry."""

from functools import partial

from editor_backend.contract import params as p
from editor_backend.errors import Refusal
from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building_rules.walls import walls_shared_with_outside
from editor_backend.scene.drafting.draft import Draft
from editor_backend.scene.editing.result import EditResult
from editor_backend.scene.editing.transaction import transact
from editor_backend.scene.entity import Entity
from editor_backend.scene.library import Library, Prefab
from editor_backend.scene.model import Patch, Scene
from editor_backend.scene.prefab_editing import applying, lifecycle, overrides, unpacking
from editor_backend.scene.prefab_editing.remap_refs import name_members_by_guid
from editor_backend.scene.prefabs.rows import prefab_data
from editor_backend.scene.prefabs.scope import Scope
from editor_backend.scene.refs import locate_entity, ref_to
from editor_backend.scene.view import View


def whole_entity(view: View, call: p.Prefab) -> Entity:
    return locate_entity(view, ref_to(call.entity))


def instance_named(view: View, call: p.Prefab) -> Entity:
    if not (entity := whole_entity(view, call)).prefab:
        raise Refusal("invalid_op", f"{entity.title} is not a prefab instance.")
    return entity


def act_on_entity(draft: Draft, call: p.Prefab) -> EditResult:
    """For `create` the daemon has written the file, and the library has the prefab."""
    library = draft.library
    name_members_by_guid(draft, whole_entity(draft, call))
    if call.prefabAction == "create":
        prefab = library.find_prefab(call.path or "")
        return _done(call, _become_instance(draft, whole_entity(draft, call), prefab))
    instance = instance_named(draft, call)
    if call.prefabAction == "detach":
        return _done(call, unpacking.detach(draft, instance))
    if call.prefabAction == "replace":
        return _done(call, overrides.replace(draft, instance, library.find_prefab(call.path or "")))
    if call.prefabAction == "revert":
        return _done(call, instance, changed=overrides.revert(draft, instance, _scope(call)))
    raise Refusal("unsupported_action", "apply changes two documents, so the daemon performs it.")


def create_prefab(
    scene: Scene, library: Library, call: p.Prefab, path: str, guid: str
) -> tuple[Prefab, EditResult]:
    """Works out the prefab that `create` makes, and the edit that uses it. It changes nothing."""
    view = View(scene, library)
    prefab = Prefab(path, lifecycle.prefab_document(view, whole_entity(view, call), guid))
    draft = Draft(scene.layered(), library.with_prefab(prefab))
    edit = partial(act_on_entity, call=call.model_copy(update={"path": guid}))
    return prefab, transact(draft, edit)


def _become_instance(draft: Draft, root: Entity, prefab: Prefab) -> Entity:
    """An instance's walls close no room outside it, so those that a neighbour needs stay out."""
    shared = walls_shared_with_outside(Neighbourhood(draft), root)
    for wall in shared:
        draft.warn(
            f"{wall.title} closes another room too, so it stays in the scene. The prefab has a "
            "copy, which this instance leaves out."
        )
    return lifecycle.become_instance(draft, root, prefab, shared)


def apply_to_prefab(
    scene: Scene, prefab: Scene, library: Library, call: p.Prefab
) -> tuple[EditResult, Patch]:
    """Changes both, and returns the prefab's patch too. Or it raises and leaves no trace."""
    instance = instance_named(View(scene, library), call)
    path, data = library.find_prefab(instance.prefab).path, prefab_data(prefab)
    library = library.with_prefab(Prefab(path, data))
    draft, inner = Draft(scene, library), Draft(prefab, library)
    with prefab.transaction() as inverse:
        edit_result = transact(
            draft,
            lambda _: _done(
                call, instance, changed=applying.apply(draft, instance, _scope(call), inner)
            ),
        )
    edit_result.fields["warnings"] += inner.warnings()
    return edit_result, prefab.changes_since(inverse)


def _scope(call: p.Prefab) -> Scope:
    return Scope(call.member, call.trait, call.field)


_LABELS = {"apply": "Apply overrides of", "revert": "Revert overrides of", "replace": "Replace"}


def _done(call: p.Prefab, entity: Entity, **fields: int) -> EditResult:
    verb = _LABELS.get(call.prefabAction, f"{call.prefabAction.title()} prefab")
    payload = {"prefabAction": call.prefabAction, **entity.named()}
    return EditResult(entity.named() | fields, f"{verb} {entity.name}", "!prefab", payload)
