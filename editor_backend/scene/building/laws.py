"""The laws of a building. Every change keeps them, or is refused, or is a conflict.

1. Neighbours share one wall.
2. A room is closed, to its own height.
3. A room's outline is where its walls are.
4. Floor is counted once.
5. Levels stack.
6. An opening stays where it is, and can be used.
7. A slab, roof or stair follows what it was made for.

Each kind of element says in `breaches` how it can break them. `scene.building_rules` brings along
what must follow a change, and this module then tells what the change still breaks.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from editor_backend.scene.building.elements.kind import Breach
from editor_backend.scene.building.neighbourhood import Neighbourhood


def breaches_of(around: Neighbourhood, key: int) -> list[Breach]:
    whole = (element for element in around.elements(key) if element.kind.is_whole(element, around))
    return [breach for element in whole for breach in element.kind.breaches(element, around)]


def new_breaches(
    now: Neighbourhood, keys: Iterable[int], earlier: Sequence[Neighbourhood]
) -> Iterator[Breach]:
    """The breaches at these keys that no earlier version has. An old fault blocks nothing."""
    for key in keys:
        if not (found := breaches_of(now, key)):
            continue
        known = [breaches_of(version, key) for version in earlier]
        fresh = Counter(breach.law for breach in found)
        fresh -= _most_of_each([breach.law for breach in old] for old in known)
        worded = {breach.words for old in known for breach in old}
        yield from (b for b in found if b.law in fresh and b.words not in worded)


def _most_of_each(versions: Iterable[list[str]]) -> Counter[str]:
    most = Counter[str]()
    for laws in versions:
        most |= Counter(laws)
    return most
