"""Keeps the log in step with the session, and brings the session back from it.

Each document and proposal is a stream: its rows, and its steps since. Once the steps outweigh
their share, new rows replace them, so neither the log nor a restart grows with a long session.
"""

from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec.json import decode

from editor_backend.contract.base import Mode
from editor_backend.jsontext.values import encode
from editor_backend.session.discussions import Comment, Decision
from editor_backend.session.document import Document
from editor_backend.session.journal import KEPT_EVENTS
from editor_backend.session.proposal import Proposal
from editor_backend.session.session import Session
from editor_backend.session.steps import Step
from editor_backend.store.recovery import records
from editor_backend.store.recovery.log_file import LogFile

# Steps are folded into rows once they outweigh this, or a quarter of the content.
COMPACT_BYTES = 1 << 20
_JOURNAL = 0
_SESSION = "session"
_FACTS = "fact/"
_REMARKS = "remark/"
_read_remark = msgspec.json.Decoder(Comment | Decision).decode
_read_step = msgspec.json.Decoder(Step).decode


@dataclass
class _Stream:
    """What the log holds of one document or proposal."""

    # For each stored row, what it was made from.
    sources: dict[str, object] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)
    event_bytes: int = 0

    @property
    def is_due(self) -> bool:
        """Whether its steps have grown enough to be replaced by new rows."""
        content = self.sizes.get("file", 0) + self.sizes.get("record", 0)
        return self.event_bytes > max(COMPACT_BYTES, content // 4)


class Recorder:
    """Turns the session's changes into rows and events of the log, and reads them back.

    `facts` are small named values that outlive a restart, such as a file's count of writes.
    """

    def __init__(self, log: LogFile, session: Session) -> None:
        self.log = log
        self._session = session
        self.facts: dict[str, Any] = {}
        # Whether the daemon was stopped with nothing unsaved, and the mode that the last one had.
        self.at_rest = False
        self.left_in: Mode | None = None
        self._streams: dict[int, _Stream] = {}
        self._standing: object = None

    def remember(self, name: str, value: object) -> None:
        """Sets a fact. None forgets it."""
        if self.facts.get(name) != value:
            self.facts[name] = value
            pieces = [] if value is None else [encode(value)]
            self.log.put(_FACTS + name, *pieces)

    def stage(self) -> int:
        """Hands the log all that is new, and returns the bytes of the rows among that."""
        session, log = self._session, self.log
        written = 0
        owners: list[Document | Proposal] = [
            *session.documents.values(),
            *session.proposals.values(),
        ]
        for owner in owners:
            if owner.unlogged or owner.needs_snapshot:
                written += self._stage(owner)
        if ended := len(self._streams) > len(owners):
            for number in self._streams.keys() - {owner.id for owner in owners}:
                self._replace_rows(number, [])
                del self._streams[number]
        for event in session.journal.unlogged:
            log.append(_JOURNAL, encode(event))
            if event["seq"] % (KEPT_EVENTS // 4) == 0:
                log.cut(_JOURNAL, KEPT_EVENTS)
        session.journal.unlogged.clear()
        written += self._stage_remarks()
        # The steps carry the counters, so those alone call for no new row.
        standing = (
            session.mode,
            self.at_rest,
            session.last_active.id if session.last_active else None,
            session.last_path,
        )
        if written or ended or standing != self._standing:
            record = records.SessionRecord(*standing, session.clock, session.revision)
            log.put(_SESSION, encode(record))
            self._standing = standing
        return written

    def _stage_remarks(self) -> int:
        """Hands the log the new comments and decisions, each as a row. Returns their bytes."""
        unlogged, written = self._session.discussions.unlogged, 0
        for number, remark in unlogged.items():
            pieces = [encode(remark)] if remark else []
            self.log.put(f"{_REMARKS}{number}", *pieces)
            written += sum(map(len, pieces))
        unlogged.clear()
        return written

    def _stage(self, owner: Document | Proposal) -> int:
        """Hands the log an owner's new steps, or new rows if those are due.

        Returns the rows' bytes.
        """
        stream = self._streams.setdefault(owner.id, _Stream())
        for step in () if owner.needs_snapshot else owner.unlogged:
            self.log.append(owner.id, event := encode(step))
            stream.event_bytes += len(event)
        due = owner.needs_snapshot or stream.is_due
        owner.unlogged.clear()
        owner.needs_snapshot = False
        return self._replace_rows(owner.id, list(records.rows_of(owner))) if due else 0

    def _replace_rows(self, number: int, rows: list[records.LogRow]) -> int:
        """Replaces a stream's rows and drops its steps.

        Returns the bytes of the rows that changed.
        """
        stream, written = self._streams[number], 0
        for part in stream.sizes.keys() - {row.part for row in rows}:
            self.log.put(f"{number}/{part}")
            del stream.sizes[part]
        sources = {row.part: row.source for row in rows}
        for row in rows:
            if stream.sources.get(row.part) is not sources[row.part]:
                self.log.put(f"{number}/{row.part}", *(pieces := row.value()))
                stream.sizes[row.part] = sum(map(len, pieces))
                written += stream.sizes[row.part]
        stream.sources = sources
        stream.event_bytes = 0
        self.log.cut(number)
        return written

    def recover(self) -> None:
        """Fills the empty session from the log.

        Raises `sqlite3.Error` if the log is damaged. Any other exception is a fault of ours.
        """
        self.log.check()
        rows, events, session = self.log.rows(), list(self.log.events()), self._session
        record = decode(rows.pop(_SESSION, b"{}"), type=records.SessionRecord)
        streams: dict[int, dict[str, bytes]] = {}
        remarks = []
        for name, value in rows.items():
            if name.startswith(_FACTS):
                self.facts[name.removeprefix(_FACTS)] = decode(value)
            elif name.startswith(_REMARKS):
                remarks.append(_read_remark(value))
            else:
                stream, _, part = name.partition("/")
                streams.setdefault(int(stream), {})[part] = value
        owners = self._read_owners(streams)
        for remark in sorted(remarks, key=lambda remark: remark.id):
            session.discussions.put(remark)
        session.discussions.unlogged.clear()
        for number, body in events:
            if number == _JOURNAL:
                session.journal.events.append(decode(body))
            else:
                owners[number].replay(_read_step(body))
                owners[number].unlogged.clear()
                self._streams[number].event_bytes += len(body)
        session.mode = record.mode
        self.at_rest = record.at_rest
        session.last_active = session.documents.get(record.chosen or 0)
        session.last_path = record.last_path
        session.clock = max([record.clock, *(owner.revision for owner in owners.values())])
        shared = [*filter(None, [session.last_active]), *session.assets()]
        session.revision = max([record.revision, *(document.revision for document in shared)])

    def _read_owners(self, streams: dict[int, dict[str, bytes]]) -> dict[int, Document | Proposal]:
        """Restores the documents, and then the proposals on them, from their rows."""
        session, owners = self._session, dict[int, Document | Proposal]()
        for number in sorted(streams, key=lambda n: (not records.is_document(streams[n]), n)):
            rows = streams[number]
            if records.is_document(rows):
                document = records.read_document(number, rows, session.wipes)
                owners[number] = session.documents[number] = document
            else:
                proposal = records.read_proposal(number, rows, session.documents)
                owners[number] = session.proposals[number] = proposal
            owners[number].needs_snapshot = False
            sizes = {part: len(value) for part, value in rows.items()}
            sources = {row.part: row.source for row in records.rows_of(owners[number])}
            self._streams[number] = _Stream(sources, sizes)
        return owners
