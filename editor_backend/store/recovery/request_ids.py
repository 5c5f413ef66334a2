"""Makes a call with a `requestId` apply at most once, across crashes too."""

import hashlib
import os
from pathlib import Path

import msgspec

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.jsontext.values import encode
from editor_backend.store.recovery.recorder import Recorder

_RENAMING = "renaming"


class StoredReply(msgspec.Struct, omit_defaults=True):
    """What an applied call answered.

    `to_save` is the files that it has yet to save, and `seq` the journal's last event at the
    time. `unless_exists` is a file that it was about to rename: while that is still there, the
    call has not happened.
    """

    fingerprint: str
    reply: Json
    to_save: list[str] = []
    seq: int = 0
    unless_exists: str | None = None


class RequestId:
    """Reads and stores the reply to one requestId. It is committed together with the change."""

    def __init__(self, recorder: Recorder, request_id: str, name: str, body: Json) -> None:
        self._recorder = recorder
        self.id = request_id
        text = msgspec.json.encode([name, body], order="sorted")
        self._fingerprint = hashlib.sha256(text).hexdigest()[:32]

    def earlier(self) -> StoredReply | None:
        """The reply to an earlier try, if there was one. Refuses if that had another body."""
        logged = self._recorder.log.request(self.id)
        stored_reply = msgspec.json.decode(logged, type=StoredReply) if logged else None
        if stored_reply and stored_reply.fingerprint != self._fingerprint:
            raise Refusal(
                "invalid_request",
                "This requestId was used for a call with another body. Give each call its own.",
            )
        return stored_reply

    def record(self, reply: Json, to_save: list[str] | None = None, seq: int = 0) -> None:
        self._put(StoredReply(self._fingerprint, reply, to_save or [], seq))

    def record_before_rename(self, reply: Json, source: Path) -> None:
        """Stores a reply that counts only once `source` has been renamed."""
        self._put(StoredReply(self._fingerprint, reply, unless_exists=str(source)))
        self._recorder.remember(_RENAMING, self.id)

    def withdraw(self) -> None:
        """Forgets the reply, since the call didn't happen after all."""
        self._recorder.log.put_request(self.id, None)

    def _put(self, stored_reply: StoredReply) -> None:
        self._recorder.log.put_request(self.id, encode(stored_reply))


def judge_interrupted_rename(recorder: Recorder) -> None:
    """Keeps or drops the last stored reply, by whether a crash came after or before its rename.

    Run it before temporary files are swept away, since those are the evidence.
    """
    request_id = recorder.facts.get(_RENAMING) or ""
    if logged := recorder.log.request(request_id):
        stored_reply = msgspec.json.decode(logged, type=StoredReply)
        if stored_reply.unless_exists:
            happened = not os.path.exists(stored_reply.unless_exists)
            stored_reply.unless_exists = None
            recorder.log.put_request(request_id, encode(stored_reply) if happened else None)
