"""The change that takes back an entry of a document's history."""

from msgspec.structs import replace

from editor_backend.scene.building_rules.fitted import fitted_if_applied
from editor_backend.session.document import Document
from editor_backend.session.packing import unpack
from editor_backend.session.picking import Change
from editor_backend.session.steps import DocumentEntry


def taking_back(document: Document, entry: DocumentEntry) -> Change:
    """The change from after the entry to before it.

    Its base also has what the restored building elements were fitted to, as that was at the time.
    """
    before, after = document.sides(entry)
    fitted = fitted_if_applied(document.scene, before)
    for later in reversed(document.history.undo) if fitted else ():
        if later is entry:
            break
        rows = replace(later.other_side, header=None)
        fitted.entities |= unpack(rows, fitted, only=fitted.entities).entities
    after.absorb(fitted)
    return Change(after, before)
