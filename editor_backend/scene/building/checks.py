"""What is wrong with an entity's elements, as validation and edits both say it."""

from collections.abc import Iterator
from itertools import chain

from editor_backend.scene.building.neighbourhood import Neighbourhood
from editor_backend.scene.building.piece import Piece


def faults(around: Neighbourhood, key: int) -> Iterator[str]:
    for piece in around.pieces(key):
        yield from faults_of(around, piece)


def first_fault(around: Neighbourhood, piece: Piece) -> str | None:
    """Of a whole piece's own values."""
    return next(chain(piece.range_faults(), piece.element.faults(piece, around)), None)


def faults_of(around: Neighbourhood, piece: Piece) -> Iterator[str]:
    element = piece.element
    if element.is_whole(piece, around):
        yield from element.faults(piece, around)
        yield from element.clashes(piece, around)
    else:
        yield element.needs
