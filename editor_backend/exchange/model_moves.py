"""Keeps models whole when files move: what their sources point to, and what they have on record."""

import posixpath
from collections.abc import Iterable, Mapping

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal, brief
from editor_backend.exchange.plan import ImportPlan
from editor_backend.exchange.records import RECORD, source_of
from editor_backend.gltf.links import linked_path
from editor_backend.jsontext.values import map_strings


def keep_links(
    plan: ImportPlan, moves: dict[str, str], uris: Mapping[str, list[str]], unshared: set[str]
) -> None:
    """Sees that each model still finds its buffers and images, with no change to the model.

    Those that are `unshared` are added to `moves`, and the plan gets a copy of any other.
    """
    for model, uri in ((model, uri) for model, each in uris.items() for uri in each):
        old = linked_path(model, uri)
        if old is None or not plan.exists(old):
            continue
        if (new := linked_path(moves.get(model, model), uri)) == moves.get(old, old):
            continue
        if model not in moves:
            message = f"{model} needs {old} to be where it is. Move the model, or its whole folder."
            raise Refusal("in_use", message, usedBy=[model])
        if new is None:
            message = f"{model} points to {brief(uri)}, which would lie outside the project."
            raise Refusal("path_outside_root", f"{message} Choose a deeper folder.")
        if plan.exists(new) and plan.read(new) != plan.read(old):
            message = f"{model} would find another file as {brief(uri)}: {new}."
            raise Refusal("already_exists", f"{message} Choose another folder.")
        if old in unshared and old not in moves and not plan.exists(new):
            moves[old] = new
        else:
            plan.put(new, plan.read(old))


def keep_records(
    plan: ImportPlan, moves: Mapping[str, str], sidecars: Iterable[tuple[str, Json]]
) -> None:
    """Puts the new paths into the sidecars that have the old ones."""

    def moved(sidecar: str, data: Json) -> Json:
        old = {key: data[key] for key in ("generated", RECORD) if key in data}
        lists: Json = map_strings(old, lambda text: moves.get(text, text))
        if type(lists.get(RECORD)) is dict and (source := source_of(sidecar, data)) in moves:
            lists[RECORD]["source"] = posixpath.basename(moves[source])
        return data | lists

    for sidecar, data in sidecars:
        if moved(sidecar, data) != data:
            plan.put_json(sidecar, moved(sidecar, plan.json(sidecar)))
