"""The one exception for every refusal, the table of its codes, and messages that carry data."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, NamedTuple

from rapidfuzz import fuzz, process

Code = Literal[
    "invalid_request", "invalid_op", "invalid_asset", "unauthorized", "forbidden_origin",
    "path_outside_root", "not_found", "entity_not_found", "ambiguous_entity", "already_exists",
    "wrong_kind", "unsaved_changes", "no_live_world", "scene_wipe_blocked", "merge_conflict",
    "revision_conflict", "not_your_edit", "in_use", "too_large", "unreadable_file",
    "unsupported_action", "no_renderer", "no_viewer", "renderer_timeout", "save_failed",
    "not_open", "no_room", "internal_error",
]  # fmt: skip


class Meaning(NamedTuple):
    status: int
    text: str


CODES: dict[Code, Meaning] = {
    "invalid_request": Meaning(400, "Bad JSON, or an unknown action or parameter."),
    "invalid_op": Meaning(400, "An edit has a wrong field or value, or would break the hierarchy."),
    "invalid_asset": Meaning(400, "An asset document, key or timeline item is not valid."),
    "unauthorized": Meaning(401, "The request lacks the daemon's token."),
    "forbidden_origin": Meaning(403, "The Host or Origin header is not an allowed one."),
    "path_outside_root": Meaning(403, "A path leads outside the project or into `.editor/`."),
    "not_found": Meaning(404, "No such route, file, checkpoint or conflict."),
    "entity_not_found": Meaning(404, "A reference matches no entity."),
    "ambiguous_entity": Meaning(409, "A reference matches several entities, listed in `matches`."),
    "already_exists": Meaning(409, "The target file is already there."),
    "wrong_kind": Meaning(409, "A file's suffix doesn't match what the call works on."),
    "unsaved_changes": Meaning(409, "The call would discard unsaved work."),
    "no_live_world": Meaning(409, "`save:false` was given to a call that can only write a file."),
    "not_open": Meaning(409, "The call needs an open document, and this one isn't."),
    "scene_wipe_blocked": Meaning(409, "The write would empty a stored scene."),
    "merge_conflict": Meaning(409, "The file and the live world changed the same thing."),
    "revision_conflict": Meaning(409, "An `expected…` precondition doesn't hold."),
    "not_your_edit": Meaning(409, "An agent tried to undo or redo someone else's edit."),
    "in_use": Meaning(409, "Other files refer to the asset; they are listed in `usedBy`."),
    "no_room": Meaning(409, "There is no clear floor for what was to be placed."),
    "too_large": Meaning(413, "A request or file is over a limit."),
    "unreadable_file": Meaning(422, "A file is not valid JSON of its kind."),
    "internal_error": Meaning(500, "A fault in editor-backend; the outcome is unknown."),
    "unsupported_action": Meaning(501, "The connected renderer doesn't implement the action."),
    "no_renderer": Meaning(503, "The call needs a live world, and a headless daemon has none."),
    "no_viewer": Meaning(503, "A picture needs an open tab or a Chromium, and there is neither."),
    "renderer_timeout": Meaning(504, "The renderer gave no usable answer; the outcome is unknown."),
    "save_failed": Meaning(507, "A file could not be written."),
}


class Message(str):
    """A text that knows the code and the data of what it says. Make one with `coded`.

    Adding texts with + keeps their codes, but an f-string gives a plain text. So put one into a
    longer text with +, and encode it with `jsontext.values.encode`.
    """

    codes: tuple[dict[str, Any], ...] = ()

    def __add__(self, other: str) -> str:
        return joined([self, other], "")

    def __radd__(self, other: str) -> str:
        return joined([other, self], "")


def coded(code: str, text: str, **data: Any) -> str:
    """The text is for programs. The page says it to a person, in `viewer/src/live/messages.ts`."""
    message = Message(text)
    message.codes = ({"code": code, "text": str(text), "data": data},)
    return message


def listed_by(call: str) -> str:
    """The sentence that tells a program which read to make. A person has the list on the page."""
    return coded("listed_by", f" {call} lists them.", call=call)


def joined(texts: Iterable[str], between: str = " ") -> str:
    """Joins texts, and keeps their codes."""
    parts = list(texts)
    message = Message(between.join(parts))
    message.codes = tuple(_codes_in(parts))
    return message


def sentence(words: str) -> str:
    """With a capital letter and a full stop."""
    message = Message(f"{words[0].upper()}{words[1:]}.")
    message.codes = tuple(
        each | {"text": message[:-1]} if each["text"] == words else each
        for each in _codes_in(words)
    )
    return message


_FIELDS_WITH_TEXTS = (
    "error", "warnings", "breaks", "problems", "skipped", "notDrawn", "conflicts", "overwritten",
    "documents",
)  # fmt: skip
# These hold no texts, and may be as long as the scene.
_LONG_LISTS = ("selection", "selectionIds")


def with_messages(reply: dict[str, Any]) -> dict[str, Any]:
    """Lists the codes of a reply's texts under `messages`, if they have any."""
    texts = [reply.get(name) for name in _FIELDS_WITH_TEXTS]
    found = {each["text"]: each for each in (*reply.get("messages", ()), *_codes_in(texts))}
    return reply | {"messages": list(found.values())} if found else reply


def _codes_in(value: object) -> Iterator[dict[str, Any]]:
    if isinstance(value, Message):
        yield from value.codes
    elif isinstance(value, dict):
        yield from _codes_in([item for key, item in value.items() if key not in _LONG_LISTS])
    elif isinstance(value, list):
        for item in value:
            yield from _codes_in(item)


class Refusal(Exception):
    """`applied` is False if nothing changed, True if something did and None if that is unknown."""

    def __init__(
        self, code: Code, message: str, *, applied: bool | None = False, **details: Any
    ) -> None:
        super().__init__(message)
        self.code: Code = code
        self.message = message
        self.applied = applied
        self.details = details

    @classmethod
    def of_fault(cls, error: Exception) -> "Refusal":
        message = f"A fault in editor-backend: {error!r}. Please report it."
        return cls("internal_error", message, applied=None)

    @property
    def status(self) -> int:
        return CODES[self.code].status

    def reply(self) -> dict[str, Any]:
        verdict = {
            "ok": False,
            "code": self.code,
            "error": self.message,
            "mutationApplied": self.applied,
            "saved": False,
        }
        return with_messages({**verdict, **self.details, **verdict})

    def after(self, what_happened: str, fields: dict[str, Any]) -> "Refusal":
        """The same refusal, for a call whose earlier part did take effect."""
        refusal = Refusal(self.code, joined([what_happened, self.message]), applied=True)
        refusal.details = {**fields, **self.details}
        return refusal


def brief(value: object, limit: int = 80) -> str:
    """A user's value, quoted for a message and never long."""
    text = repr(value[:limit] if isinstance(value, str) else value)
    return text if len(text) <= limit else text[:limit] + "…"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence that offers the closest known words, or nothing."""
    close = process.extract(
        word[:200], list(known), scorer=fuzz.ratio, processor=str.lower, limit=3, score_cutoff=60
    )
    return f" Did you mean {' or '.join(brief(match[0]) for match in close)}?" if close else ""
