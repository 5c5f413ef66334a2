"""The former names of `multi_document`."""

from editor_backend.session.multi_document import CherryPick as Picking
from editor_backend.session.multi_document import Picks, library_after

__all__ = ["Picking", "Picks", "library_after"]
