"""Who did what, in order."""

from collections import deque

from editor_backend.contract.base import Json
from editor_backend.session.steps import Origin

KEPT_EVENTS = 2000


class Journal:
    """The latest events of the whole project. `unlogged` has those not yet in the recovery log."""

    def __init__(self) -> None:
        self.events: deque[Json] = deque(maxlen=KEPT_EVENTS)
        self.unlogged: list[Json] = []

    @property
    def last_seq(self) -> int:
        return int(self.events[-1]["seq"]) if self.events else 0

    def note(self, kind: str, origin: Origin, payload: Json, **about: object) -> None:
        """Adds an event. `about` is more fields, such as its route and path."""
        event = {
            "seq": self.last_seq + 1,
            "ts": origin.ts,
            "type": kind,
            "source": origin.source,
            "actor": origin.actor,
            **about,
            "payload": {"label": origin.label, **payload},
        }
        self.events.append(event)
        self.unlogged.append(event)

    @staticmethod
    def author_of(event: Json) -> str:
        return Origin("", event["source"], event["ts"], event["actor"]).author

    def last_change_by(self, source: str, actor: str | None) -> Json | None:
        """The newest event in which that caller changed a document, by either route."""
        for event in reversed(self.events):
            if (event["source"], event["actor"]) == (source, actor) and "route" in event:
                return event
        return None
