"""What an edit of a much-used prefab costs, and how batches of selects grow."""

import json
from functools import partial
from itertools import count

from benchmarks.tools import (
    HEADING,
    guid,
    medians,
    report,
    report_growth,
    scene_text,
    serving,
)
from tests.support import MAIN, add, lamp_prefab, set_trait
from tests.watching import watching

INSTANCES = 10_000
LAMP, LAMP_FILE = guid(10**9), "lamp.prefab.json"
values = count(2)


def lamp_files(others):
    scene = json.loads(scene_text(others))
    for n in range(INSTANCES):
        entry = {"name": f"Lamp {n}", "prefab": LAMP, "guid": guid(others + n), "traits": {}}
        scene["entities"].append(entry | {"overrides": {"1": {"Transform": {"x": n}}}})
    return {MAIN: scene, LAMP_FILE: lamp_prefab() | {"id": LAMP}}


def prefab_edit(others):
    """Until a watcher has the change. Also the rows that it got, besides the instances' bulbs."""
    with serving(lamp_files(others)) as daemon:
        daemon.act("open-document", path=LAMP_FILE).ok()
        with watching(daemon, resolved=1) as watcher:
            watcher.rows, watcher.seen = {}, []

            def edit(_):
                op = set_trait("Bulb", "Light", intensity=next(values))
                daemon.mutate(op, path=LAMP_FILE).ok()
                watcher.next_of("change", "snapshot")

            (taken,) = medians(5, edit)
            return taken, sum(row["name"] != "Bulb" for row in watcher.rows.values())


SELECTS = {
    "name": lambda n: {"name": f"Box {n}."},
    "where": lambda n: {"where": f"Transform.x={n}"},
    "parent": lambda n: {"parent": f"Box {n}."},
    "trait": lambda n: {"trait": "Camera"},
}


def boxes_and_selects(select, length):
    """Each select follows an op that makes the scene larger."""
    ops = []
    for n in range(length // 2):
        tag = {"op": "setTrait", "select": select(n), "trait": "Tag"}
        ops += add(f"Box {n}.", Transform={"x": n}), tag
    return ops


def selects(size):
    with serving({MAIN: scene_text(100)}) as daemon:
        for name, select in SELECTS.items():
            ops_of = partial(boxes_and_selects, select)
            report_growth(f"A batch of selects by {name}", daemon, size, ops_of)


if __name__ == "__main__":
    print(HEADING)
    (alone, _), (among, strays) = prefab_edit(100), prefab_edit(90_000)
    what = f"Editing a prefab with {INSTANCES:,} instances ({strays} other rows sent)"
    report(what, 100_000, among, alone, "with 100 other entities", most=1.5)
    selects(16_000)
