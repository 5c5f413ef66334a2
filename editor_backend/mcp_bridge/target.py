"""Which document and proposal an agent's calls mean. Only its own choice moves them."""

import posixpath
from collections.abc import Awaitable, Callable

from editor_backend.contract.base import Json, Mutation
from editor_backend.dispatch.call import Call
from editor_backend.errors import Refusal, brief
from editor_backend.mcp_bridge import scope

# Without `scenePath` these cover more than one document, so they get it only when they must.
_WIDER_READS = ("editor-state", "history")
_MOST_ENTRIES = 1000


class Target:
    """Keeps one agent's document and proposal, and aims each of its calls at them.

    Under `review` every edit goes into a proposal that this agent started.
    """

    def __init__(self, ask: Callable[..., Awaitable[Json]], *, review: bool) -> None:
        self._ask, self._review = ask, review
        # In both, "" is an untitled scene, and None that the agent has met no open scene.
        self._document: str | None = None
        self._active_as_told: str | None = None
        self._proposal: str | None = None
        self._started: list[str] = []
        self._edited_assets: set[str] = set()
        self._last_edit_in: str | None = None
        self._notes: list[str] = []

    async def aim(self, call: Call, params: Json, actor: str) -> Json:
        """The parameters that keep this call on the agent's own work. None takes one away."""
        if self._document is None:
            self._document = self._active_as_told = _active(await self._ask("editor-state"))
        if scope.replaces_the_active(call):
            return {"expectedScene": params.get("expectedScene", self._active_as_told)}
        if call.name == "open-document":
            await self._check_opening(params)
            return {"proposal": None}
        proposal = await self._proposal_for(call, params, actor)
        aimed = {"proposal": proposal}
        if (
            self._document is None
            or not scope.means_a_document(call)
            or scope.names_its_document(params)
        ):
            return aimed
        if proposal is not None:
            return aimed | {"scenePath": self._document if proposal == self._proposal else None}
        return aimed | await self._at_own_document(call, params, self._document)

    def follow(self, call: Call, params: Json, sent: Json, reply: Json) -> Json:
        """Notes what the agent chose by a call that succeeded, and tells it where it stands."""
        before = self._document, self._proposal
        if call.name == "editor-state":
            self._active_as_told = _active(reply)
        elif scope.replaces_the_active(call):
            self._document = self._active_as_told = reply["scenePath"] or ""
            self._proposal = None
        elif call.name == "open-document":
            self._document = reply["path"] or ""
            self._proposal = params.get("proposal", self._proposal) or None
            self._active_as_told = self._document if sent.get("activate") else self._active_as_told
        elif call.name == "propose":
            self._document, self._proposal = reply["scenePath"] or "", reply["name"]
            self._started.append(reply["name"])
        elif call.name in ("accept-proposal", "reject-proposal") and not sent.get("dryRun"):
            if reply["name"] == self._proposal and not reply.get("remaining"):
                self._proposal = None
        elif call.name == "save-all" and "path" in params:
            self._follow_move(sent.get("scenePath", self._document), reply["scenePath"])
        elif call.name == "move-file":
            self._follow_move(params["from"], reply["path"])
        elif call.scope in ("scene", "asset") and not (sent.get("proposal") or sent.get("dryRun")):
            self._note_edit(call, sent, reply)
        # These replies have the active scene's path, whichever document the agent is in.
        of_the_active = call.scope == "asset" or call.name == "save-all"
        elsewhere = of_the_active and (reply["scenePath"] or "") != (self._document or "")
        if call.name in ("editor-state", "open-document") or elsewhere or before != self._position:
            reply["yours"] = {"scenePath": self._document or None, "proposal": self._proposal}
        if proposal := sent.get("proposal"):
            # First, since `route:"live"` alone would read as a change of the real document.
            reply = {"ok": True, "proposal": proposal} | reply
        if self._notes:
            reply["warnings"] = [*self._notes, *reply.get("warnings", ())]
            self._notes = []
        return reply

    async def outlives_proposal(self, call: Call, sent: Json) -> bool:
        """Whether the call failed because someone settled the agent's proposal, and may go on."""
        name = self._proposal
        if name is None or sent.get("proposal") != name or not (fate := await self._fate(name)):
            return False
        gone = f"Your proposal {brief(name)} was {fate}."
        if self._review:
            self._proposal = None
        elif call.scope != "read":
            raise Refusal(
                "not_found",
                f"{gone} Start another with propose, or edit the document itself: "
                'open_document with proposal:"".',
            )
        self._notes.append(gone)
        return True

    def advice(self, call: Call, sent: Json, refusal: Refusal) -> str:
        """What to add to a refusal, since the daemon doesn't know where the agent stands."""
        notes, self._notes = "".join(f" {note}" for note in self._notes), []
        writes_a_file = refusal.code == "no_live_world"
        if not sent.get("proposal") or not (writes_a_file or scope.is_only_live(call)):
            return notes
        way_out = 'It must be accepted first, or pass proposal:"" to mean the document without it.'
        if self._review:
            way_out = "Leave this step to the person."
        return f"{notes} You are in the proposal {brief(sent['proposal'])}. {way_out}"

    @property
    def proposal(self) -> str | None:
        return self._proposal

    @property
    def _position(self) -> tuple[str | None, str | None]:
        return self._document, self._proposal

    async def _fate(self, name: str) -> str | None:
        """Whether the proposal was accepted or rejected. None while it is open."""
        lists = await self._ask("proposals")
        if any(row["name"] == name for row in lists["proposals"]):
            return None
        return "rejected" if any(row["name"] == name for row in lists["rejected"]) else "accepted"

    async def _check_opening(self, params: Json) -> None:
        if self._review and params.get("activate"):
            raise Refusal("invalid_request", "Under review you can't move the person's view.")
        if name := params.get("proposal"):
            self._check_own(name)
            await self._ask("editor-state", proposal=name)
        elif self._proposal and await self._fate(self._proposal):
            self._proposal = None

    def _check_own(self, name: object) -> None:
        if self._review and name not in self._started:
            raise Refusal(
                "invalid_request",
                "Under review you edit only in a proposal that you started. Leave out proposal.",
            )

    async def _proposal_for(self, call: Call, params: Json, actor: str) -> str | None:
        edits = scope.is_proposable(call)
        if "proposal" in params:
            if edits:
                self._check_own(params["proposal"])
            return params["proposal"] or None
        if call.name == "create-asset" and params.get("type") == "scene" and not self._review:
            return None  # no proposal can hold a new scene
        if self._review and edits and self._proposal is None:
            name = f"{actor} {len(self._started) + 1}"
            await self._ask("propose", name=name, scenePath=self._document, actor=actor)
            self._started.append(name)
            self._proposal = name
        names_another = "replyTo" in params or (call.scope == "read" and "entry" in params)
        return self._proposal if scope.follows_the_proposal(call) and not names_another else None

    async def _at_own_document(self, call: Call, params: Json, own: str) -> Json:
        """The parameters that aim a call at the document `own`, outside any proposal."""
        writes = issubclass(call.params, Mutation) and call.scope != "file"
        if not writes and call.name not in _WIDER_READS:
            return {"scenePath": own}
        if _canonical(params.get("expectedScene", own)) != own:
            return {}
        state = await self._ask("editor-state")
        guard = {"expectedScene": own} if writes else {}
        if _active(state) in (own, None):
            return guard
        if all((row["path"] or "") != own for row in state["documents"]):
            closed = (
                f"Your document, {own or 'an untitled scene'}, is no longer open; the active one "
                f"is {_active(state) or 'untitled'}. Choose where to work with open_document."
            )
            if call.name != "editor-state":
                raise Refusal("revision_conflict" if writes else "not_open", closed)
            self._notes.append(closed)
            return {}
        if call.name == "save-all" and "path" not in params:
            return {}
        if call.scope == "history":
            return guard | {"scenePath": await self._next_step_in(own, redo=call.name == "redo")}
        return guard | {"scenePath": own}

    async def _next_step_in(self, own: str, *, redo: bool) -> str:
        """The path in which to undo or redo: the agent's document, or an asset that it edited.

        The daemon steps through the active document and the assets as one, and so does this.
        """
        if not redo and self._last_edit_in not in (None, own, *self._edited_assets):
            raise Refusal(
                "invalid_request",
                f"Your last edit was in {self._last_edit_in}, so nothing was undone. Give that as "
                "scenePath to undo there, or the path of the document that you mean.",
            )
        if not self._edited_assets:
            return own
        steps = []
        for path in (own, *self._edited_assets):
            try:
                history = await self._ask("history", scenePath=path, limit=_MOST_ENTRIES)
            except Refusal:
                # The asset has been moved or deleted.
                continue
            steps += [(row["entry"], path) for row in history["entries"] if row["undone"] == redo]
        return (min if redo else max)(steps, default=(0, own))[1]

    def _note_edit(self, call: Call, sent: Json, reply: Json) -> None:
        if call.scope == "asset":
            asset = sent.get("clipPath") or sent.get("timelinePath") or sent["path"]
            self._last_edit_in = _canonical(asset)
            self._edited_assets.add(self._last_edit_in)
        else:
            self._last_edit_in = reply.get("scenePath") or ""

    def _follow_move(self, origin: str | None, to: str) -> None:
        """Stays with the agent's document when that, or a folder that holds it, has moved."""
        if origin is None or self._document is None:
            return
        old, document = _canonical(origin), self._document
        if document == old or (old and document.startswith(f"{old}/")):
            self._document = to + document.removeprefix(old)
            if self._active_as_told == document:
                self._active_as_told = self._document


def _active(state: Json) -> str | None:
    actives = (row["path"] or "" for row in state["documents"] if row["active"])
    return next(actives, None)


def _canonical(path: object) -> str:
    return posixpath.normpath("/" + str(path).replace("\\", "/").lstrip("/")) if path else ""
