"""What one moved wall costs in a large building, and how batches of building ops grow."""

import contextlib
from functools import partial
from itertools import product

from benchmarks.tools import HEADING, medians, report, report_growth, serving
from tests.building.support import box, change, make, room
from tests.support import MAIN, entity, scene
from tests.watching import watching

RUNS = 40
PLOT = entity("Building", Building={}), entity("Level", "Building", Level={})


def grid(side):
    """Walls 4 m long around `side` by `side` rooms. Each meets three others at either end."""
    for x, z in product(range(side), repeat=2):
        for name, end in (("across", [x + 1, z]), ("down", [x, z + 1])):
            wall = {"start": [4 * x, 4 * z], "end": [4 * n for n in end]}
            yield entity(f"{name} {x} {z}", "Level", Wall=wall)


def on_a_level(*entities):
    return {MAIN: scene(*PLOT, *entities)}


@contextlib.contextmanager
def moving_a_wall(side, resent):
    """Yields the work of one move, up to the new shapes' arrival at a watcher."""
    with serving(on_a_level(*grid(side))) as daemon, watching(daemon, resolved=1) as watcher:

        def move(run):
            daemon.mutate(change("across 2 2", "Transform", z=1 + run / 1000)).ok()
            daemon.mutate(change("across 2 2", "Transform", z=0)).ok()
            for _ in range(2):
                resent.update(row["name"] for row in watcher.next_of("change")["upsert"])

        move(0)
        yield move


def one_wall():
    resent = set()
    with moving_a_wall(5, set()) as small, moving_a_wall(50, resent) as large:
        few, many = medians(RUNS, small, large)
    report("Moving a wall, until it is drawn", 5_000, many / 2, few / 2, "among 50", most=1.5)
    met = {"across 1 2", "across 3 2", *(f"down {x} {z}" for x in (2, 3) for z in (1, 2))}
    others = resent - met - {"across 2 2"}
    verdict = "MISSED" if others else "met"
    figure = f"{len(resent)} | it and those that it meets, {len(met) + 1}"
    print(f"| Walls reshaped by that | 5,000 | {figure} | | no others | {verdict} |")


def rooms(side):
    """The grid's squares as rooms, which share its walls."""
    for x, z in product(range(side - 1), repeat=2):
        zone = {"polygon": box(4 * x, 4 * z, 4 * x + 4, 4 * z + 4), "shareWalls": True}
        yield entity(f"room {x} {z}", "Level", Zone=zone)


@contextlib.contextmanager
def moving_a_partition(side):
    """Yields the work of `moveWall` there and back. Two rooms follow each time."""
    with serving(on_a_level(*grid(side), *rooms(side))) as daemon:

        def move(run):
            for dz in (1, -1):
                daemon.mutate({"op": "moveWall", "entity": "across 2 2", "by": [0, dz]}).ok()

        move(0)
        yield move


def one_partition():
    with moving_a_partition(5) as small, moving_a_partition(50) as large:
        few, many = medians(RUNS, small, large)
    report("moveWall between two rooms", 5_000, many / 2, few / 2, "among 50", most=1.5)


BATCHES = {
    "levels": lambda n: [make("level", f"L{n}")],
    "copies of a level": lambda n: [{"op": "duplicateEntity", "entity": "Level"}],
    "rooms with a door": lambda n: [
        room(f"R{n}", box(n % 40 * 4, n // 40 * 4, n % 40 * 4 + 4, n // 40 * 4 + 4)),
        make("door", f"D{n}", f"R{n} Wall 3"),  # the first is often a neighbour's
    ],
}


def batch(ops_of, length):
    return [op for n in range(length) for op in ops_of(n)]


def batches():
    with serving(on_a_level()) as daemon:
        for name, ops_of in BATCHES.items():
            size = 1_000 if "room" in name else 8_000
            report_growth(f"A batch of {name}", daemon, size, partial(batch, ops_of))


if __name__ == "__main__":
    print(HEADING)
    one_wall()
    one_partition()
    batches()
