"""Stops the engine from serving its converted copy of a file that has been replaced.

It serves that copy for as long as the file's sidecar has a cache block.
"""

from editor_backend.errors import coded
from editor_backend.exchange.plan import ImportPlan
from editor_backend.exchange.records import LOCAL_SIDECAR, RECORD, digest
from editor_backend.jsontext.values import dig
from editor_backend.scene.library import SIDECAR

_CACHE_BLOCKS = ("modelCache", "textureCache", "environmentCache")


def drop_stale_cache(plan: ImportPlan, path: str) -> list[str]:
    """Takes the cache blocks out of a file's sidecars if the file has changed. Returns warnings."""
    if plan.json(path + SIDECAR).keys().isdisjoint(_CACHE_BLOCKS) or not _has_changed(plan, path):
        return []
    # The engine would make a block again out of what the local sidecar has.
    for sidecar in (path + SIDECAR, path + LOCAL_SIDECAR):
        if data := plan.json(sidecar):
            plan.put_json(sidecar, {k: v for k, v in data.items() if k not in _CACHE_BLOCKS})
    text = "The engine's converted copy is out of date. Re-import the file there to get a new one."
    return [coded("engine_copy_stale", text)]


def _has_changed(plan: ImportPlan, path: str) -> bool:
    if path in plan.writes:
        return True
    if type(known := dig(plan.json(path + SIDECAR), (RECORD, "hash"))) is str:
        return known != digest(plan.read(path))
    # The engine writes the sidecar after it has converted the file.
    return plan.is_newer(path, path + SIDECAR)
