"""`/ws/watch`: hands each watcher to the feed that it asked for, and tells all of the state."""

import asyncio

from editor_backend.jsontext.values import encode
from editor_backend.scene.model import Patch
from editor_backend.server.feed import Feed, Watcher
from editor_backend.session.document import Document
from editor_backend.session.proposal import Proposal
from editor_backend.session.session import Observer
from editor_backend.session.steps import Origin
from editor_backend.store.catalog import Listing
from editor_backend.workspace.state import editor_state
from editor_backend.workspace.workspace import Workspace

MAX_MESSAGES = 10_000
MAX_BYTES = 64 << 20
PACE_SECONDS = 0.016
STATE_SECONDS = 0.03


class Stream(Observer):
    """All watchers and their feeds. It passes the session's changes on to each feed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        # Oldest first.
        self.watchers: dict[Watcher, Feed] = {}
        self._feeds: list[Feed] = []
        self._state_due = False
        self._state = b""
        self._review = self._review_state()
        workspace.session.observers.append(self)
        workspace.disk.catalog.listeners.append(self._files_changed)

    def show(self, watcher: Watcher, pinned: Document | None, proposal: Proposal | None) -> None:
        """Starts a watcher with a snapshot, or moves it to another feed."""
        self.leave(watcher)
        if (feed := self._feed_of(watcher.resolved, pinned, proposal)) is None:
            self._feeds.append(feed := Feed(self._workspace, watcher.resolved, pinned, proposal))
        feed.join(watcher)
        self.watchers[watcher] = feed
        self._state = b""

    def switch(self, watcher: Watcher, name: object) -> None:
        """Lays another proposal over what a watcher follows, at the cost of what differs."""
        proposals = self._workspace.session.listed_proposals()
        proposal, old = next((p for p in proposals if p.name == name), None), self.watchers[watcher]
        if proposal is not old.proposal:
            old.update()
            self.leave(watcher)
            feed = old.switched(watcher, proposal)
            if shared := self._feed_of(feed.resolved, feed.pinned, proposal):
                shared.update()
                (feed := shared).watchers.append(watcher)
            else:
                self._feeds.append(feed)
            self.watchers[watcher] = feed
        answer = {"asked": name, "proposal": proposal and proposal.name}
        revision = self.watchers[watcher].revision
        watcher.sender.send(encode({"type": "switched", **answer, "revision": revision}))

    def _feed_of(
        self, resolved: bool, pinned: Document | None, proposal: Proposal | None
    ) -> Feed | None:
        wanted = resolved, pinned, proposal
        return next((f for f in self._feeds if (f.resolved, f.pinned, f.proposal) == wanted), None)

    def leave(self, watcher: Watcher) -> None:
        if feed := self.watchers.pop(watcher, None):
            feed.watchers.remove(watcher)
            if not feed.watchers:
                self._feeds.remove(feed)

    def changed(self, document: Document, patch: Patch, inverse: Patch, origin: Origin) -> None:
        for feed in self._feeds:
            feed.changed(document, inverse, origin)

    def _files_changed(self, changed: dict[str, Listing]) -> None:
        for feed in self._feeds:
            feed.files_changed(changed)
        self.updated()

    def updated(self) -> None:
        for feed in self._feeds:
            feed.update()
        if self.watchers and not self._state_due:
            self._state_due = True
            asyncio.get_running_loop().call_later(STATE_SECONDS, self._send_state)

    def _review_state(self) -> object:
        """A value that changes when proposals, the journal, checkpoints or comments do."""
        session = self._workspace.session
        proposals = [(p.id, p.revision, p.rejected) for p in session.proposals.values()]
        checkpoints = self._workspace.disk.checkpoints.revision
        return proposals, session.journal.last_seq, checkpoints, session.discussions.revision

    def _send_state(self) -> None:
        """Sends the editor's state if it has changed, and tells reviewers when to read again."""
        self._state_due = False
        state = encode({"type": "state", "state": editor_state(self._workspace)})
        review = self._review_state()
        for watcher in self.watchers:
            if state != self._state:
                watcher.sender.send(state)
            if watcher.reviews and review != self._review:
                watcher.sender.send(encode({"type": "review"}))
        self._state = state
        self._review = review
