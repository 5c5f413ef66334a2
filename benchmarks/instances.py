"""What geometry costs among many equal instances, against as many instances of one cube."""

import argparse

from benchmarks.tools import HEADING, report, resident, seconds, serving
from tests.support import MAIN, entity, scene

CUBE = {"Renderable3DPrimitive": {"size": 0.4}}
# Each prefab holds ten of the one before, set out along this axis. The last has 1,111 cubes.
AXES = "xzy"


def guid_of(number):
    return f"00000000-0000-4000-8000-{number:012}"


def prefab_files():
    for depth in range(len(AXES) + 1):
        rows = [{"localId": 1, "name": "Part", "traits": {"Transform": {}, **CUBE}}]
        for n in range(1, 11) if depth else ():
            row = {"localId": n + 1, "name": f"Part {n}", "prefab": guid_of(depth - 1)}
            row["traits"] = {"EntityAttributes": {"parentId": 1}}
            rows.append(row | {"overrides": {"1": {"Transform": {AXES[depth - 1]: n / 2}}}})
        prefab = {"id": guid_of(depth), "version": 1, "rootLocalId": 1, "entities": rows}
        yield f"depth{depth}.prefab.json", prefab


def costs(count, depth):
    """Seconds for each call, then the size of the export and the daemon's memory in bytes."""
    rows = [entity("Cube", Transform={"y": 20}, **CUBE)]
    for n in range(count):
        pose = {"x": n % 40 * 15, "z": n // 40 * 15, "ry": n / 7}
        row = {"name": f"Block {n}", "guid": guid_of(100 + n), "prefab": guid_of(depth)}
        rows.append(row | {"traits": {}, "overrides": {"1": {"Transform": pose}}})
    with serving({MAIN: scene(*rows), **dict(prefab_files())}) as daemon:
        calls = {
            "Drop one cube, indexing first": lambda: daemon.act("drop-entities", guids=["g-cube"]),
            "Ray": lambda: daemon.get("raycast", origin="-9,0,0", direction="1,0,0"),
            "All overlaps": lambda: daemon.get("overlaps"),
            "Bounds of the scene": lambda: daemon.get("scene-state", bounds=1, limit=1),
            "Export": lambda: daemon.post("export-scene", to="all.glb"),
        }
        times = {name: seconds(lambda call=call: call().ok()) for name, call in calls.items()}
        memory = resident(daemon)
        return times, (daemon.root / "all.glb").stat().st_size, memory


def equal_instances(count):
    (times, size, memory), (floors, _, least) = costs(count, len(AXES)), costs(count, 0)
    for name, time in times.items():
        report(f"{name}, 1,111 parts each", count, time, floors[name], "1 part each", most=10)
    report("Memory after all these", count, memory, least, "1 part each", most=2, unit="MB")
    report("Size of the export", count, size, 2e6, "limit", most=1, unit="MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1500, help="of the instances")
    print(HEADING)
    equal_instances(parser.parse_args().count)
