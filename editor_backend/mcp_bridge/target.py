"""Which scene an agent's calls mean. Only the agent's own choice moves it: never a read."""

import posixpath
from collections.abc import Awaitable, Callable

from editor_backend.contract.base import Json, Mutation
from editor_backend.contract.queries import OfScene
from editor_backend.contract.registry import Call

_REPLACE_THE_ACTIVE = ("load-scene", "new-scene")


class Target:
    def __init__(self, ask: Callable[..., Awaitable[Json]]) -> None:
        self._ask = ask
        # In both, "" is an untitled scene, and None that the agent has met no open scene.
        self._document: str | None = None
        self._active_as_told: str | None = None

    async def aim(self, call: Call, params: Json) -> Json:
        """The parameters that keep this call on the agent's own scene."""
        if call.name in _REPLACE_THE_ACTIVE:
            return {} if self._active_as_told is None else {"expectedScene": self._active_as_told}
        if self._document is None and "path" not in params:
            self._meet(await self._ask("editor-state"))
        if self._document is not None and issubclass(call.params, Mutation):
            return {"expectedScene": self._document}
        if self._document and issubclass(call.params, OfScene):
            return {"path": self._document}
        return {}

    def follow(self, call: Call, params: Json, reply: Json) -> Json:
        if call.name == "editor-state":
            self._meet(reply)
            self._active_as_told = _active(reply)
        elif call.name in _REPLACE_THE_ACTIVE or (call.name == "save-all" and "path" in params):
            self._document = self._active_as_told = reply["scenePath"] or ""
        elif call.name == "move-file" and _canonical(params["from"]) == self._document:
            self._document = self._active_as_told = reply["path"]
        return reply

    def advice(self, call: Call) -> str:
        return " Call get_editor_state to see what is open now, and load_scene to choose yours."

    def _meet(self, state: Json) -> None:
        if self._document is None:
            self._document = self._active_as_told = _active(state)


def _active(state: Json) -> str | None:
    return state["scenePath"] or ("" if state["rendererConnected"] else None)


def _canonical(path: str) -> str:
    return posixpath.normpath("/" + path.replace("\\", "/").lstrip("/"))
