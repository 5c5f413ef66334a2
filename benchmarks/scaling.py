"""Awkward shapes at two sizes. Time and memory should grow as the size does, four times."""

from benchmarks.tools import resident, seconds, serving
from tests.support import LAMP, MAIN, add, house, lamp_prefab, remove, set_trait, write


def nested_parents(daemon, size):
    daemon.mutate(add("n0"), *(add(f"n{n}", Transform={"x": 1}) for n in range(1, size))).ok()
    moves = (
        {"op": "reparentEntity", "entity": f"n{n}", "parent": f"n{n - 1}"} for n in range(1, size)
    )
    daemon.mutate(*moves).ok()
    exercise(daemon, "n0")


def children_of_one_parent(daemon, size):
    daemon.mutate(*(add(f"n{n}", "Table") for n in range(size))).ok()
    exercise(daemon, "Table")


def entities_of_one_name(daemon, size):
    daemon.mutate(*[{"op": "addEntity", "name": "Twin", "parent": "Table"}] * size).ok()
    daemon.mutate(remove("Twin")).refused("ambiguous_entity")
    daemon.mutate({"op": "setTrait", "select": {"name": "Twin"}, "trait": "Tag"}).ok()
    exercise(daemon, "Table")


def ops_on_one_entity(daemon, size):
    daemon.mutate(*(set_trait("Table", x=n) for n in range(size))).ok()
    daemon.act("undo").ok()


def files_in_the_project(daemon, size):
    daemon.stop()
    for n in range(size):
        write(daemon.root / f"f{n % 100}/p{n}.prefab.json", lamp_prefab() | {"id": f"p{n}"})
    daemon.start()
    daemon.mutate({"op": "instantiatePrefab", "prefab": "p7"}).ok()
    assert daemon.get("scan-assets").ok()["totalCount"] > size


def exercise(daemon, top):
    daemon.get("scene-state", bounds=1, world=1).ok()
    daemon.get("validate-scene").ok()
    daemon.act("save-all").ok()
    daemon.mutate(remove(top)).ok()
    daemon.act("undo").ok()
    daemon.act("duplicate-entity", guid=f"g-{top.lower()}").ok()


def cost(shape, size):
    with serving({MAIN: house(), LAMP: lamp_prefab()}) as daemon:
        idle = resident(daemon)
        return seconds(shape, daemon, size), (resident(daemon) - idle) / 1e6


SHAPES = {
    nested_parents: 20_000,
    children_of_one_parent: 100_000,
    entities_of_one_name: 100_000,
    ops_on_one_entity: 100_000,
    files_in_the_project: 10_000,
}

if __name__ == "__main__":
    print("| Shape | Size | Time | Against a quarter | Added memory | Against a quarter |")
    print("|---|--:|--:|--:|--:|--:|")
    for shape, size in SHAPES.items():
        (few_s, few_mb), (time, memory) = cost(shape, size // 4), cost(shape, size)
        name = shape.__name__.replace("_", " ").capitalize()
        growth = f"{time:.1f} s | {time / few_s:.1f} | {memory:.0f} MB | {memory / few_mb:.1f}"
        print(f"| {name} | {size:,} | {growth} |", flush=True)
