"""What a renderer must get right, tried through the HTTP API as a user would."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from editor_backend.client import Client
from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief


class Wrong(Exception):
    pass


def _expect(what: str, actual: object, expected: object) -> None:
    if actual != expected:
        raise Wrong(f"{what} is {brief(actual, 160)}, not {brief(expected, 160)}")


def _set(name: str, **fields: float) -> Json:
    return {"op": "setTrait", "entity": name, "trait": "Transform", "fields": fields}


def _add(name: str, **more: Any) -> Json:
    return {"op": "addEntity", "name": name, **more}


class _Trial:
    """Each check starts from the scratch scene as stored: Parent at x=1, with Child under it."""

    def __init__(self, client: Client, path: str) -> None:
        self.client, self.path = client, path
        self.call = partial(client.call, save=False, expectedScene=path)

    def mutate(self, *ops: Json, **params: Any) -> Json:
        return self.call("scene-mutate", ops=list(ops), **params)

    def world(self) -> dict[str | None, Any]:
        return {row.name: row.traits for row in self.client.entities(full=True)}

    def pose(self, name: str) -> Any:
        return self.world().get(name, {}).get("Transform")

    def refuses(self, code: str, attempt: Callable[[], object]) -> None:
        try:
            attempt()
        except Refusal as refusal:
            _expect("the refusal's code", refusal.code, code)
        else:
            raise Wrong(f"it accepted what should be {code}")

    def reports_an_edit(self) -> None:
        _expect("changed", self.mutate(_set("Parent", y=2)).get("changed"), 1)
        _expect("the Transform that it reported", self.pose("Parent"), {"x": 1, "y": 2})

    def lists_what_it_created(self) -> None:
        created = self.mutate(_add("New", parent="Parent")).get("created") or [{}]
        rows = [row.guid for row in self.client.entities(name="New", parent="Parent")]
        _expect("the GUID under Parent", rows, [created[0].get("guid")])

    def removes_a_whole_subtree(self) -> None:
        self.mutate({"op": "removeEntity", "entity": "Parent"})
        _expect("what is left of it", self.world().keys() & {"Parent", "Child"}, set())

    def undoes_and_redoes_a_batch_as_one(self) -> None:
        before = self.world()
        self.mutate(_add("New"), _set("New", x=3), _set("Child", z=4))
        after = self.world()
        _expect("New's Transform", self.pose("New"), {"x": 3})
        self.call("undo")
        _expect("the scene after one undo", self.world(), before)
        self.call("redo")
        _expect("the scene after redo", self.world(), after)

    def leaves_no_trace_of_a_failed_batch(self) -> None:
        self.refuses("entity_not_found", lambda: self.mutate(_set("Parent", y=9), _set("Nobody")))
        self.mutate(_set("Parent", z=1))
        _expect("Parent's Transform", self.pose("Parent"), {"x": 1, "z": 1})

    def refuses_a_parent_cycle(self) -> None:
        cycle = {"op": "reparentEntity", "entity": "Parent", "parent": "Child"}
        self.refuses("invalid_op", lambda: self.mutate(cycle))

    def refuses_a_misspelt_field(self) -> None:
        self.refuses("invalid_op", lambda: self.mutate(_set("Parent", X=1)))

    def keeps_the_world_pose_on_reparent(self) -> None:
        self.mutate({"op": "reparentEntity", "entity": "Child", "parent": None})
        _expect("Child's x at the root", (self.pose("Child") or {}).get("x"), 1)

    def protects_a_persons_edit_from_an_agents_undo(self) -> None:
        self.mutate(_set("Parent", y=5), source="human")
        self.refuses("not_your_edit", lambda: self.call("undo"))

    def gets_an_edit_saved(self) -> None:
        _expect("saved", self.mutate(_set("Child", y=7), save=True)["saved"], True)
        self.client.call("load-scene", path=self.path)
        _expect("Child's Transform in the file", self.pose("Child"), {"y": 7})


_CHECKS: tuple[Callable[[_Trial], None], ...] = (
    _Trial.reports_an_edit,
    _Trial.lists_what_it_created,
    _Trial.removes_a_whole_subtree,
    _Trial.undoes_and_redoes_a_batch_as_one,
    _Trial.leaves_no_trace_of_a_failed_batch,
    _Trial.refuses_a_parent_cycle,
    _Trial.refuses_a_misspelt_field,
    _Trial.keeps_the_world_pose_on_reparent,
    _Trial.protects_a_persons_edit_from_an_agents_undo,
    _Trial.gets_an_edit_saved,
)


def run_checks(client: Client) -> dict[str, str | None]:
    """Each check's name, and its fault if it has one."""
    state = client.state()
    if not state.rendererConnected:
        raise Refusal("no_renderer", "No renderer is connected. Start yours, then run this again.")
    if state.unsavedChanges:
        raise Refusal("unsaved_changes", "This opens a scratch scene. Save your work first.")
    path = client.call(
        "create-asset", type="scene", path=f"check-{secrets.token_hex(4)}.scene.json"
    )["path"]
    findings: dict[str, str | None] = {}
    try:
        seed = [_add("Keeper"), _add("Parent"), _set("Parent", x=1), _add("Child", parent="Parent")]
        client.call("scene-mutate", path=path, ops=seed)
        for check in _CHECKS:
            name = check.__name__.replace("_", " ")
            try:
                _open(client, path)
                check(_Trial(client, path))
                findings[name] = None
            except (Wrong, Refusal) as fault:
                findings[name] = str(fault)
                if isinstance(fault, Refusal) and fault.code == "renderer_timeout":
                    break
    finally:
        with suppress(Refusal):
            _open(client, state.scenePath)
        client.call("delete-asset", path=path, force=True, discardUnsaved=True)
    return findings


def _open(client: Client, path: str | None) -> None:
    """Reverts first, because a forced load of unsaved work would push out a user's checkpoints."""
    if client.state().unsavedChanges:
        with suppress(Refusal):
            client.call("revert-scene", save=False)
    if path is None:
        client.call("new-scene", force=True)
    else:
        client.call("load-scene", path=path, force=True)
