"""One request's dealings with the session: what it does is also what it reports."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

from editor_backend.contract.base import Json, Params
from editor_backend.scene.editing.draft import Draft
from editor_backend.scene.library import Library
from editor_backend.session.protocol import origin_of
from editor_backend.session.state import Effect, Session
from editor_backend.session.steps import Edit, Note, Step, pack

P = TypeVar("P", bound=Params)


@dataclass
class Composite:
    """An undo entry in the making. The block that edits also says what to call it."""

    draft: Draft
    label: str = "Edit"
    event: str = "!edit"
    payload: Json = field(default_factory=dict)
    gesture: str | None = None


class Turn:
    def __init__(self, session: Session, library: Library, params: Json) -> None:
        self.session = session
        self.library = library
        self.params = params
        self.steps: list[Step] = []
        self._open: Composite | None = None

    def parse(self, model: type[P]) -> P:
        return model.model_validate({k: v for k, v in self.params.items() if k[0] != "_"})

    def take(self, step: Step) -> None:
        self.session.apply(step, Effect())
        self.steps.append(step)

    @contextmanager
    def composite(self) -> Iterator[Composite]:
        """All that the block does to the scene is one entry, or on an exception, nothing.

        An inner composite is part of the outer one.
        """
        scene, outer = self.session.scene, self._open
        composite = self._open = outer or Composite(Draft(scene, self.library))
        try:
            with scene.transaction() as inverse:
                yield composite
        finally:
            self._open = outer
        if outer is None and (patch := scene.changes_since(inverse)):
            inverse.entities = {key: inverse.entities[key] for key in patch.entities}
            origin = origin_of(self.params, composite.label, composite.gesture)
            self.session.record_edit(inverse, origin)
            self.steps.append(Edit(pack(patch), origin))
            self.take(Note(composite.event, origin, composite.payload))
