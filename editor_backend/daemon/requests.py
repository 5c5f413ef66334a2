"""Makes a call with a `requestId` apply at most once, across crashes too."""

import hashlib
import os
from pathlib import Path

import msgspec

from editor_backend.contract.base import Json
from editor_backend.errors import Refusal
from editor_backend.store.log import RecoveryLog


class Receipt(msgspec.Struct, omit_defaults=True):
    """What an applied call answered.

    `owes` is the file that it has yet to save, and `seq` the journal's last event at the time.
    `unless_exists` is a file that it was about to rename: while that is still there, the call
    has not happened.
    """

    fingerprint: str
    reply: Json
    owes: str | None = None
    seq: int = 0
    unless_exists: str | None = None


class Ticket:
    """One call's entry in the log. The caller commits it, together with the change."""

    def __init__(self, log: RecoveryLog, request_id: str, name: str, body: Json) -> None:
        self._log = log
        self.id = request_id
        self._fingerprint = hashlib.sha256(
            msgspec.json.encode([name, body], order="sorted")
        ).hexdigest()[:32]

    def earlier(self) -> Receipt | None:
        logged = self._log.get("requests", self.id)
        receipt = msgspec.json.decode(logged, type=Receipt) if logged else None
        if receipt and receipt.fingerprint != self._fingerprint:
            raise Refusal(
                "invalid_request",
                "This requestId was used for a call with another body. Give each call its own.",
            )
        return receipt

    def record(
        self, reply: Json, owes: str | None = None, seq: int = 0, unless_exists: Path | None = None
    ) -> None:
        kept = {name: value for name, value in reply.items() if name != "scene"}
        receipt = Receipt(self._fingerprint, kept, owes, seq, str(unless_exists or "") or None)
        self._log.put("requests", self.id, msgspec.json.encode(receipt))
        if unless_exists:
            self._log.put("state", "renaming", self.id.encode())

    def withdraw(self) -> None:
        self._log.put("requests", self.id, None)


def settle_interrupted_rename(log: RecoveryLog) -> None:
    """Decides whether a crash came before or after a call's rename. Run it before the sweep."""
    request_id = (log.get("state", "renaming") or b"").decode()
    if logged := log.get("requests", request_id):
        receipt = msgspec.json.decode(logged, type=Receipt)
        if receipt.unless_exists:
            happened = not os.path.exists(receipt.unless_exists)
            receipt.unless_exists = None
            log.put("requests", request_id, msgspec.json.encode(receipt) if happened else None)
