"""What rays and exports cost."""

import argparse
import random

import orjson

from benchmarks.tools import (
    HEADING,
    Caller,
    medians,
    peer,
    report,
    scene_text,
    seconds,
    serving,
    upload_crate,
)
from tests.support import MAIN, scene

RUNS = 500


def rays(size):
    with serving({MAIN: scene_text(size)}) as daemon, peer("bare") as port:
        caller, bare = Caller(daemon.port), Caller(int(port))
        rows = daemon.get("scene-state", world=1, limit=20_000).ok()["entities"]
        above = [f"{row['world']['x']},50,{row['world']['z']}" for row in random.sample(rows, RUNS)]

        def ray(run):
            reply = caller.send(f"raycast?origin={above[run]}&direction=0,-1,0")
            return orjson.loads(reply)["hits"]

        indexing = seconds(ray, 0)
        assert all(map(ray, range(RUNS)))
        cast, floor = medians(RUNS, ray, lambda _: bare.send("bare", b"{}"))
        report("Ray that hits, once indexed", size, cast, floor, "bare POST", most=10)
        move = caller.edits(size, RUNS)
        (moved,) = medians(RUNS, lambda run: (move(run), ray(run)))
        report("Move one entity, then a ray", size, moved, indexing, "indexing", most=0.01)


def instances(count):
    with serving({MAIN: scene()}) as daemon:
        prefab = upload_crate(daemon)

        def exported(numbers):
            for n in numbers:
                pose = {"x": n % 40 * 1.37, "z": n // 40 * 1.41, "ry": n / 7}
                op = {"op": "instantiatePrefab", "prefab": prefab}
                place = {"op": "setTrait", "entity": f"Crate {n}", "trait": "Transform"}
                daemon.mutate(op | {"name": f"Crate {n}"}, place | {"fields": pose}).ok()
            return daemon.post("export-scene", to="all.glb", overwrite=True).ok()["bytes"]

        one = exported([0])
        growth = exported(range(1, count)) - one
    report("Export, less that of one instance", count, growth, 500e3, "limit", most=1, unit="MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="for the rays")
    random.seed(1)
    print(HEADING)
    rays(parser.parse_args().size)
    instances(1000)
