"""The rows that stand for a document, a proposal and the session.

The fields with defaults came with format 3, so a log of format 2 is read as it is.
A row's name is `<stream>/<part>`. Each undo entry has its own, so none grows with history.
"""

import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import msgspec
from msgspec.json import decode

from editor_backend.contract.base import Mode
from editor_backend.formats.codecs import OriginalFormatting, StoredFile, reopen_file
from editor_backend.jsontext.values import encode
from editor_backend.scene.merging.conflicts import Conflict
from editor_backend.session.document import Document, Renamed
from editor_backend.session.history import History
from editor_backend.session.packing import Packed, pack, unpack
from editor_backend.session.proposal import Proposal, packed_pairs, unpacked_pairs
from editor_backend.session.steps import DocumentEntry, Origin, Pairs, ProposalEntry
from editor_backend.session.wipes import WipePolicy


class LogRow(NamedTuple):
    """One row of the log. `value` makes its bytes, which are written again once `source` is new."""

    part: str
    source: object
    value: Callable[[], Sequence[bytes]]


class SessionRecord(msgspec.Struct):
    """The session's own row. `chosen` is the id of the document that was last active."""

    mode: Mode = "auto"
    at_rest: bool = False
    chosen: int | None = None
    last_path: str | None = None
    clock: int = 0
    revision: int = 0


class _FileRecord(msgspec.Struct):
    """The keys and ranks of a stored file's entities, in order."""

    keys: list[int]
    ranks: list[float]


class _HistoryRecord(msgspec.Struct):
    """The ids of the entries on each stack."""

    undo: list[int]
    redo: list[int]
    edited_at: int
    dropped: int


class _DocumentRecord(msgspec.Struct, tag="document"):
    """A document, apart from its file and its entries. Users' logs hold these field names."""

    kind: str
    path: str | None
    open: bool
    revision: int
    habits: OriginalFormatting  # the file's `formatting`
    edits: Packed
    next_key: int
    next_rank: float
    history: _HistoryRecord
    selection: list[int]
    may_be_empty: bool
    missing: bool
    conflicts: list[Conflict]
    settled: dict[int, list[Conflict]]
    twins: list[str]  # the document's `same_id_files`
    renamed: tuple[str, float] | None
    outlives_file: bool | None = None
    displaced: bool = False
    # Each group of authors, with the keys that just they have edited.
    authors: list[tuple[frozenset[str], list[int]]] = []
    as_made: Pairs | None = None  # the work's `original_edits`
    tied_to: set[int] = set()
    made_in_proposal: bool = False


class _ProposalRecord(msgspec.Struct, tag="proposal"):
    """A proposal, apart from its entries.

    The first overlay is the subject's. Each comes with the counters that it has used up.
    """

    name: str
    description: str | None
    origin: Origin
    revision: int
    rejected: int | None
    overlays: list[tuple[Pairs, int, float]]
    history: _HistoryRecord
    branch: str | None = None


def rows_of(owner: Document | Proposal) -> Iterator[LogRow]:
    """The rows that hold the whole state of a document or a proposal."""
    history = owner.history
    stacks = ([entry.id for entry in stack] for stack in (history.undo, history.redo))
    kept = _HistoryRecord(next(stacks), next(stacks), history.edited_at, history.dropped)
    record: msgspec.Struct
    if isinstance(owner, Document):
        record = _document_record(owner, kept)
        version = weakref.ref(owner.file)  # so that a save frees the version before it
        yield LogRow("file", version, lambda: owner.file.pieces)
        yield LogRow("keys", version, partial(_keys_of, owner.file))
    else:
        record = _proposal_record(owner, kept)
    yield LogRow("record", object(), partial(_encoded, record))
    for entry in history.entries():
        yield LogRow(str(entry.id), entry, partial(_encoded, entry))


def _encoded(value: object) -> list[bytes]:
    return [encode(value)]


def _keys_of(file: StoredFile) -> list[bytes]:
    return _encoded(_FileRecord([entity.key for entity in file], [entity.rank for entity in file]))


def _document_record(document: Document, history: _HistoryRecord) -> _DocumentRecord:
    reachable, work = {*history.undo, *history.redo}, document.work
    edited: dict[frozenset[str], list[int]] = {}
    for key, authors in work.authors.items():
        edited.setdefault(authors, []).append(key)
    return _DocumentRecord(
        document.kind,
        document.path,
        document.open,
        document.revision,
        document.file.formatting,
        pack(document.edits(), document.unsaved),
        document.scene.next_key,
        document.scene.next_rank,
        history,
        document.selection,
        document.may_be_empty,
        document.missing,
        document.conflicts,
        {entry: ended for entry, ended in document.settled.items() if entry in reachable},
        document.same_id_files,
        document.renamed[:2] if document.renamed else None,
        document.outlives_file,
        document.displaced,
        list(edited.items()),
        packed_pairs(document, work.original_edits),
        work.tied_to,
        document.made_in_proposal,
    )


def _proposal_record(proposal: Proposal, history: _HistoryRecord) -> _ProposalRecord:
    overlays = [
        (packed_pairs(o.document, o.change), o.document.scene.next_key, o.document.scene.next_rank)
        for o in sorted(
            proposal.overlays.values(), key=lambda o: o.document is not proposal.subject
        )
    ]
    return _ProposalRecord(
        proposal.name,
        proposal.description,
        proposal.origin,
        proposal.revision,
        proposal.rejected,
        overlays,
        history,
        proposal.branch,
    )


def is_document(rows: Mapping[str, bytes]) -> bool:
    return "keys" in rows


def _history(record: _HistoryRecord, rows: Mapping[str, bytes], kind: type[Any]) -> History[Any]:
    undo, redo = (
        [decode(rows[str(number)], type=kind) for number in stack]
        for stack in (record.undo, record.redo)
    )
    return History(undo, redo, record.edited_at, record.dropped)


def read_document(number: int, rows: Mapping[str, bytes], wipes: WipePolicy) -> Document:
    record = decode(rows["record"], type=_DocumentRecord)
    keys = decode(rows["keys"], type=_FileRecord)
    name = record.path or "untitled"
    text = rows.get("file", b"")  # the log keeps no empty row, as of a file yet to be written
    file = reopen_file(record.kind, text, name, keys.keys, keys.ranks, record.habits)
    document = Document(number, record.path, file, wipes)
    document.unsaved = document.scene.apply(unpack(record.edits, document.scene))
    document.scene.reserve(record.next_key, record.next_rank)
    document.history = _history(record.history, rows, DocumentEntry)
    document.open = record.open
    document.revision = record.revision
    document.selection = record.selection
    document.may_be_empty = record.may_be_empty
    document.conflicts = record.conflicts
    document.settled = record.settled
    document.missing = record.missing
    document.same_id_files = record.twins
    document.renamed = Renamed(*record.renamed) if record.renamed else None
    document.displaced = record.displaced
    document.work.tied_to = record.tied_to
    document.made_in_proposal = record.made_in_proposal
    document.outlives_file = (
        not document.is_asset if record.outlives_file is None else record.outlives_file
    )
    document.work.authors = {key: authors for authors, keys in record.authors for key in keys}
    if record.as_made:
        document.work.original_edits = unpacked_pairs(record.as_made)
    return document


def read_proposal(
    number: int, rows: Mapping[str, bytes], documents: Mapping[int, Document]
) -> Proposal:
    record = decode(rows["record"], type=_ProposalRecord)
    subject = documents[record.overlays[0][0].document]
    proposal = Proposal(
        number, record.name, record.description, record.origin, subject, record.branch
    )
    for pairs, next_key, next_rank in record.overlays:
        document = documents[pairs.document]
        proposal.overlay(document).swap(unpacked_pairs(pairs))
        document.scene.reserve(next_key, next_rank)
    proposal.history = _history(record.history, rows, ProposalEntry)
    proposal.revision = record.revision
    proposal.rejected = record.rejected
    return proposal
