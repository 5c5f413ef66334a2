"""Reads a basic renderer's answers, which speak in documents and entities rather than steps."""

import logging

import msgspec

from editor_backend.assets.edits import replace_document
from editor_backend.contract.base import Json, Mutation
from editor_backend.contract.params import AssetEdit
from editor_backend.daemon.editor import Editor
from editor_backend.daemon.job import Job
from editor_backend.daemon.relay import Relay, unknown_outcome
from editor_backend.daemon.renderer import Outcome, ask
from editor_backend.daemon.replies import acknowledge, envelope
from editor_backend.errors import Refusal
from editor_backend.formats.align import align
from editor_backend.jsontext.values import as_object, check_depth, encode
from editor_backend.scene.entity import make_entity
from editor_backend.scene.model import Patch, Scene
from editor_backend.session import steps
from editor_backend.session.protocol import origin_of
from editor_backend.store import atomic

logger = logging.getLogger(__name__)

UNREPORTED = (
    "The renderer did not report its changes, so the daemon can't save them, read them back "
    "or recover them after a crash."
)


class _Changes(msgspec.Struct):
    upsert: list[Json] = []
    remove: list[str] = []


def read_result(
    editor: Editor, relay: Relay, result: msgspec.Raw, job: Job[Mutation] | None
) -> Outcome:
    """`job` is None for a change that a person made in the renderer itself."""
    try:
        check_depth(bytes(result), "The answer")
        fields = msgspec.json.decode(result, type=Json)
        if fields.get("ok") is False:
            raise Refusal(
                "invalid_op", f"The renderer refused: {fields.get('error')}", applied=None
            )
        patch = _reported_patch(editor, fields)
    except (ValueError, Refusal) as error:
        if isinstance(error, Refusal) and error.code == "invalid_op":
            raise
        raise unknown_outcome(f"gave an answer that can't be used ({error})") from None

    name = job.call.name if job else "edit"
    origin = (
        job.origin(name)
        if job
        else origin_of({"source": "human"}, str(fields.get("label", "Edit")))
    )
    if "undo" in fields:
        relay.undo_state = as_object(fields.pop("undo"))
    if "document" in fields:
        relay.unreported = False
    document = fields.pop("asset", None)
    reply = {key: value for key, value in fields.items() if key not in ("document", "changes")}
    if job and isinstance(job.params, AssetEdit) and document is not None:
        return Outcome(_asset_steps(editor, job.params, document, origin), reply)
    idle = fields.get("did") is False or fields.get("changed") == 0
    if patch is None and not idle and job and job.call.scope in ("scene", "history", "asset"):
        relay.unreported |= job.call.scope != "asset"
        job.warnings.append(UNREPORTED)
    if not patch:
        return Outcome([], reply)

    history = editor.workspace.session.history
    stack = {"undo": history.undo, "redo": history.redo}.get(name)
    note = steps.Note(f"!{name}" if stack is not None else "!edit", origin)
    if stack and stack[-1].asset is None:
        return Outcome([steps.Undo(name == "redo", steps.pack(patch)), note], reply, patch)
    return Outcome([steps.Edit(steps.pack(patch), origin), note], reply, patch)


def _reported_patch(editor: Editor, fields: Json) -> Patch | None:
    scene = editor.workspace.scene
    if "document" in fields:
        document = msgspec.convert(fields["document"], Json)
        entities = msgspec.convert(document.get("entities"), list[Json])
        aligned = align(
            [encode(e) for e in entities], scene.ordered(), scene, editor.open.file.scene()
        )
        return scene.patch_to(scene.header | document | {"entities": []}, aligned.entities)
    if "changes" in fields:
        return _patch_by_guid(
            scene, msgspec.convert(fields["changes"], _Changes), editor.open.unsaved
        )
    return None


def _patch_by_guid(scene: Scene, changes: _Changes, stored: Patch) -> Patch:
    # An entity that comes back takes its old place in the file.
    removed = {e.guid: e for key, e in stored.entities.items() if e and key not in scene.entities}
    with scene.transaction(keep=False) as inverse:
        for guid in changes.remove:
            if entity := scene.linked(guid):
                scene.put(entity.key, None)
        for data in changes.upsert:
            entity = make_entity(scene.next_key, scene.next_rank, data)
            if not entity.guid:
                raise ValueError("an entity in changes needs a GUID; send document instead")
            if old := scene.linked(entity.guid) or removed.get(entity.guid):
                entity = entity.placed(old.key, old.rank)
            scene.put(entity.key, entity)
        return scene.changes_since(inverse)


def _asset_steps(
    editor: Editor, edit: AssetEdit, document: object, origin: steps.Origin
) -> list[steps.Step]:
    kind, spelling = edit.asset
    path = editor.project.resolve(spelling, kind)
    known = editor.workspace.session.assets.get(path.key)
    stored = known.stored.encode() if known else atomic.read(path)[0]
    text, _ = replace_document(kind, stored, path.key, document)
    return [steps.AssetEdit(path.key, stored.decode(), text.decode(), origin)]


def absorb_unasked(editor: Editor, relay: Relay, before: float = float("inf")) -> None:
    """Takes in `changed` notifications and late results, in the order in which they came."""
    while relay.unasked and relay.unasked[0].arrival < before:
        _, payload, job = relay.unasked.popleft()
        try:
            named = as_object(msgspec.json.decode(payload)).get("scenePath", editor.open.path)
            if job is None and named != editor.open.path:
                raise Refusal("revision_conflict", f"it is for {named}, which is not open")
            if job and job.call.scope == "reset":
                relay.out_of_step = True  # the daemon didn't follow, so the renderer comes back
                continue
            outcome = read_result(editor, relay, payload, job)
        except (Refusal, ValueError, RecursionError) as error:
            logger.warning("A message from the renderer was dropped: %s", error)
            continue
        editor.workspace.apply(outcome.steps, outcome.patch)
        if job:
            saves = job.saves(editor.workspace.mode) and job.call.scope in ("scene", "history")
            reply = envelope(editor, job, outcome.reply, live=True)
            acknowledge(editor, job, reply, editor.open.path if saves else None)
        editor.workspace.flush()


async def tell(
    editor: Editor, job: Job[Mutation], method: str | None = None, **extra: object
) -> Json:
    """Relays to a basic renderer an action that the daemon works out itself."""
    if editor.basic_renderer is None:
        return {}
    relay, _, result = await ask(editor, job, method or job.call.name, job.body | extra)
    try:
        fields = msgspec.json.decode(result, type=Json)
    except (ValueError, RecursionError):
        raise unknown_outcome("gave an answer that is not an object") from None
    if "document" in extra:
        relay.unasked.clear()
        relay.unreported = False
    return {key: value for key, value in fields.items() if key not in ("document", "changes")}


async def tell_patch(
    editor: Editor, job: Job[Mutation], patch: Patch, method: str | None = None
) -> Json:
    """As `tell`, with the document that the scene is about to become."""
    if editor.basic_renderer is None:
        return {}
    scene = editor.workspace.scene
    with scene.transaction(keep=False):
        scene.apply(patch)
        document = scene.document()
    return await tell(editor, job, method, document=document)
