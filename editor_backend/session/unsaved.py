"""What a document knows about its unsaved work, beyond the content itself."""

from collections.abc import Collection, Container, Iterable
from dataclasses import dataclass, field

from editor_backend.scene.entity import same_entity
from editor_backend.scene.merging.conflicts import HEADER
from editor_backend.scene.model import Patch
from editor_backend.session.picking import Change


def keys_of(patch: Patch) -> list[int]:
    """The keys of its entities, and `HEADER` if it has one."""
    return list(patch.entities) if patch.header is None else [HEADER, *patch.entities]


@dataclass
class UnsavedWork:
    """Who made a document's unsaved edits, what they first were, and what they are tied to."""

    # Who has edited each unsaved key. A key that isn't listed counts as someone else's.
    authors: dict[int, frozenset[str]] = field(default_factory=dict)
    # The unsaved edits as they were before the file began to change outside. Every later outside
    # change is merged with these, so a state that git only passes through leaves no mark on them.
    original_edits: Change = field(default_factory=lambda: Change(Patch(), Patch()))
    # The documents that hold another part of one of its unsaved edits. They are saved together.
    tied_to: set[int] = field(default_factory=set)

    def note_edit(self, keys: list[int], author: str | None, were_unsaved: Container[int]) -> None:
        """Records an edit's author for each of its keys. None is an unknown author."""
        self.forget_original_edits(keys)
        alone = frozenset([author] if author else [])
        for key in keys:
            if author is None:
                self.authors.pop(key, None)
            elif key not in were_unsaved:
                self.authors[key] = alone
            elif key in self.authors and author not in self.authors[key]:
                self.authors[key] |= alone

    def is_by(self, key: int, authors: Collection[str]) -> bool:
        """Whether nobody but these authors has edited the key."""
        return key in self.authors and self.authors[key].issubset(authors)

    def note_save(self, written: Iterable[int]) -> None:
        """Forgets what a full save has made needless."""
        self.forget_original_edits(written)
        self.authors = {
            key: self.authors[key] for key in self.original_edits.keys if key in self.authors
        }
        self.tied_to = set()

    def remember_original_edits(self, stored: Patch, live: Patch) -> None:
        """Remembers the stored and the edited values of some keys, from before an outside change.

        A key that is remembered already keeps its earlier values.
        """
        self.original_edits.base.absorb(stored)
        self.original_edits.wanted.absorb(live)

    def forget_original_edits(self, keys: Iterable[int]) -> None:
        if self.original_edits.wanted:
            for key in keys:
                for side in self.original_edits:
                    side.entities.pop(key, None)
                    if key == HEADER:
                        side.header = None

    def forget_unedited(self, unsaved: Patch) -> None:
        """Drops what was remembered only because a conflict held it back, once that is over."""
        base, wanted = (side.entities for side in self.original_edits)
        unedited = (key for key in base if same_entity(base[key], wanted[key]))
        self.forget_original_edits([key for key in unedited if key not in unsaved.entities])
