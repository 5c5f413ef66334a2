"""One agent's line to the project's daemon, which it finds or starts again when it goes away."""

import secrets
import uuid
from pathlib import Path

from editor_backend.client import Client, NoDaemon, connect
from editor_backend.contract.base import Json, Mutation
from editor_backend.contract.registry import Call
from editor_backend.errors import Refusal

_ATTEMPTS = 3
_MOST_REPEATABLE = 1000
_SCENE_READS = ("scene-state", "diff", "validate-scene")


class Link:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._client: Client | None = None
        self._actor: str | None = None
        # "" is an untitled scene, and None that the agent has been told of no open scene.
        self._reported_scene: str | None = None
        # What was added to each call whose id the agent knows: a repeat needs the same body.
        self._repeatable: dict[str, Json] = {}

    def introduce(self, client_name: str) -> None:
        """The first name stays, and the suffix keeps two agents of one kind apart."""
        self._actor = self._actor or f"{client_name[:60]}-{secrets.token_hex(3)}"

    def send(self, call: Call, params: Json) -> Json:
        if issubclass(call.params, Mutation):
            reply = self._mutate(call, params)
        else:
            reply = self._deliver(call, params)
        self._note_open_scene(call, params, reply)
        return reply

    def _mutate(self, call: Call, params: Json) -> Json:
        request_id = params.get("requestId", uuid.uuid4().hex)
        added: Json = {"requestId": request_id, "actor": self._actor}
        if self._reported_scene is not None:
            added["expectedScene"] = self._reported_scene
        if "requestId" in params:
            added = self._remember(added)
        try:
            return self._deliver(call, added | params)
        except Refusal as refusal:
            if refusal.applied is None:
                self._remember(added)
                refusal.details["requestId"] = request_id
                refusal.message += " To retry safely, repeat the call with this requestId."
            elif refusal.code == "revision_conflict":
                # It never applied, so a repeat is tried afresh against the scene seen by then.
                self._repeatable.pop(str(request_id), None)
                refusal.message += " Call get_editor_state to see what is open now."
            raise

    def _remember(self, added: Json) -> Json:
        first = self._repeatable.setdefault(str(added["requestId"]), added)
        if len(self._repeatable) > _MOST_REPEATABLE:
            del self._repeatable[next(iter(self._repeatable))]
        return first

    def _deliver(self, call: Call, params: Json) -> Json:
        """Repeats are safe: a mutation carries its requestId, and the rest are idempotent."""
        sent, cause = False, ""
        for _ in range(_ATTEMPTS):
            try:
                client = self._client = self._client or connect(self._root)
                return client.call(call.name, **params)
            except NoDaemon as error:
                sent, cause = sent or error.sent, str(error)
                lost, self._client = self._client, None
                if lost is None:
                    break
                lost.close()
                if isinstance(error.__cause__, TimeoutError):
                    break
        if sent and issubclass(call.params, Mutation):
            raise Refusal("renderer_timeout", cause, applied=None)
        raise Refusal("no_renderer", cause)

    def _note_open_scene(self, call: Call, params: Json, reply: Json) -> None:
        path = reply.get("scenePath")
        if call.name == "editor-state":
            self._reported_scene = path or ("" if reply["rendererConnected"] else None)
        elif call.name in _SCENE_READS:
            if "path" not in params:
                self._reported_scene = path or ""
        elif reply.get("route") == "live" and "scenePath" in reply:
            self._reported_scene = path or ""
        elif call.name == "move-file" and self._reported_scene:
            self._follow_move(params["from"], reply["path"])

    def _follow_move(self, origin: str, target: str) -> None:
        old = self._root / (self._reported_scene or "").lstrip("/")
        if (self._root / origin.replace("\\", "/").lstrip("/")).resolve() == old:
            self._reported_scene = target
