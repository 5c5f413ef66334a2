"""What an edit of a much-used prefab costs, and how batches of selects grow."""

import json
import tempfile
from itertools import count
from pathlib import Path

from benchmarks.tools import HEADING, guid, medians, report, scene_text, seconds
from tests.support import MAIN, Daemon, add, lamp_prefab, set_trait, write
from tests.watching import watching

INSTANCES = 10_000
LAMP, LAMP_FILE = guid(10**9), "lamp.prefab.json"
values = count(2)


def serve_lamps(folder, others):
    scene = json.loads(scene_text(others))
    for n in range(INSTANCES):
        entry = {"name": f"Lamp {n}", "prefab": LAMP, "guid": guid(others + n), "traits": {}}
        scene["entities"].append(entry | {"overrides": {"1": {"Transform": {"x": n}}}})
    write(Path(folder, MAIN), scene)
    write(Path(folder, LAMP_FILE), lamp_prefab() | {"id": LAMP})
    daemon = Daemon(folder, "--mode", "manual").start()
    daemon.act("open-document", path=LAMP_FILE).ok()
    return daemon


def prefab_edit(others):
    """Until a watcher has the change. Also the rows that it got, besides the instances' bulbs."""
    with tempfile.TemporaryDirectory() as folder:
        daemon = serve_lamps(folder, others)
        try:
            with watching(daemon, resolved=1) as watcher:
                watcher.rows, watcher.seen = {}, []

                def edit(_):
                    op = set_trait("Bulb", "Light", intensity=next(values))
                    daemon.mutate(op, path=LAMP_FILE).ok()
                    watcher.next_of("change", "snapshot")

                (taken,) = medians(5, edit)
                return taken, sum(row["name"] != "Bulb" for row in watcher.rows.values())
        finally:
            daemon.stop()


SELECTS = {
    "name": lambda n: {"name": f"Box {n}."},
    "where": lambda n: {"where": f"Transform.x={n}"},
    "parent": lambda n: {"parent": f"Box {n}."},
    "trait": lambda n: {"trait": "Camera"},
}


def selects(size):
    """Each select follows an op that makes the scene larger."""
    with tempfile.TemporaryDirectory() as folder:
        write(Path(folder, MAIN), scene_text(100))
        daemon = Daemon(folder, "--mode", "manual").start()

        def cost(select, length):
            tags = ({"op": "setTrait", "select": select(n), "trait": "Tag"} for n in count())
            boxes = (add(f"Box {n}.", Transform={"x": n}) for n in range(length // 2))
            ops = [op for pair in zip(boxes, tags, strict=False) for op in pair]
            taken = seconds(lambda: daemon.mutate(*ops).ok())
            daemon.act("undo").ok()
            return taken

        try:
            for name, select in SELECTS.items():
                runs = [(cost(select, size // 4), cost(select, size)) for _ in range(3)]
                few, many = map(min, zip(*runs, strict=True))
                report(f"A batch of selects by {name}", size, many, few, "a quarter", most=5)
        finally:
            daemon.stop()


if __name__ == "__main__":
    print(HEADING)
    (alone, _), (among, strays) = prefab_edit(100), prefab_edit(90_000)
    what = f"Editing a prefab with {INSTANCES:,} instances ({strays} other rows sent)"
    report(what, 100_000, among, alone, "with 100 other entities", most=1.5)
    selects(16_000)
