"""What is wrong with an entity's elements, as validation and edits both say it."""

from collections.abc import Iterator
from itertools import chain

from editor_backend.scene.building.element import Element
from editor_backend.scene.building.neighbourhood import Neighbourhood


def faults(around: Neighbourhood, key: int) -> Iterator[str]:
    """Everything that is wrong with an entity's elements."""
    for element in around.elements(key):
        yield from faults_of(around, element)


def lesser_faults(around: Neighbourhood, key: int) -> Iterator[str]:
    """What is wrong with an entity's elements but breaks no law, and so only warns."""
    for element in around.elements(key):
        if element.kind.is_whole(element, around):
            yield from element.kind.faults(element, around)
            yield from element.kind.clashes(element, around)
        else:
            yield element.kind.needs


def first_fault(around: Neighbourhood, element: Element) -> str | None:
    """The first fault in a whole element's own values, if it has one."""
    return next(chain(element.range_faults(), element.kind.faults(element, around)), None)


def faults_of(around: Neighbourhood, element: Element) -> Iterator[str]:
    kind = element.kind
    if kind.is_whole(element, around):
        yield from kind.faults(element, around)
        yield from (breach.words for breach in kind.breaches(element, around))
        yield from kind.clashes(element, around)
    else:
        yield kind.needs
