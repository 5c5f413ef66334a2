"""Prints each figure beside its target, through real HTTP and the real renderer process."""

import argparse
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import orjson

from benchmarks.tools import (
    HEADING,
    Caller,
    guid,
    jq_baseline,
    medians,
    node_baseline,
    peer,
    raw_write,
    report,
    resident,
    scene_text,
    seconds,
    websocket,
)
from tests.support import MAIN, Daemon, write

UNDO = b'{"action":"undo"}'
values = count(1000)


class Run:
    def __init__(self, folder, size, bare_port):
        self.size, self.text = size, scene_text(size)
        self.folder, self.root = folder, folder / f"project-{size}"
        self.random = random.Random(size)
        write(self.root / MAIN, scene_text(1))
        write(self.root / "large.scene.json", self.text)
        self.daemon = Daemon(self.root, "--mode", "manual").start()
        self.caller, self.bare = Caller(self.daemon.port), Caller(bare_port)

    def edit_body(self, ops=1, **params):
        targets = (guid(self.random.randrange(self.size)) for _ in range(ops))
        edits = [
            {"op": "setTrait", "entity": g, "trait": "Transform", "fields": {"x": next(values)}}
            for g in targets
        ]
        return orjson.dumps({"ops": edits, **params})

    def edits(self, runs, ops=1, **params):
        """A work for `medians`, whose bodies are ready before the clock starts."""
        bodies = [self.edit_body(ops, **params) for _ in range(runs)]
        return lambda run: self.caller.send("scene-mutate", bodies[run])

    def bare_post(self):
        body = self.edit_body()
        return lambda _: self.bare.send("bare", body)

    def opening(self):
        def load(_):
            self.caller.post("editor-action", action="load-scene", path="large.scene.json")
            self.caller.post("scene-mutate", ops=[])  # answered once the renderer has it too

        def leave(_):
            self.caller.post("editor-action", action="load-scene", path=MAIN)
            self.caller.post("scene-mutate", ops=[])

        _, self.loads, opened = medians(5, leave, lambda _: orjson.loads(self.text), load)
        report(
            "Open",
            self.size,
            opened,
            self.loads,
            "orjson.loads",
            most=5 if self.size == 100_000 else None,
        )

    def live_edits(self):
        works = self.bare_post(), self.edits(600), lambda _: self.caller.send("editor-action", UNDO)
        bare, edit, undo = medians(600, *works)
        report("Live edit", self.size, edit, bare, "bare POST", most=4)
        report("Undo", self.size, undo, bare, "bare POST", most=4)
        (batch,) = medians(15, self.edits(15, ops=1000))
        report("Live batch of 1,000", self.size, batch, bare, "bare POST", most=150)
        self.caller.post("editor-action", action="save-all")

    def saves(self):
        most, scratch = {10_000: 2.5, 100_000: 2}.get(self.size), self.folder / "scratch.json"
        raw_write(scratch, self.text)
        node, jq = node_baseline(scratch), jq_baseline(scratch)
        write(self.root / "closed.scene.json", self.text)
        for route, params in (
            ("auto", {"save": True}),
            ("file route", {"path": "closed.scene.json"}),
        ):
            raw, saved = medians(
                31, lambda _: raw_write(scratch, self.text), self.edits(31, **params)
            )
            report(f"Saved edit, {route}", self.size, saved, raw, "raw write", most=most)
            if node:
                report(
                    "Node baseline",
                    self.size,
                    node,
                    saved,
                    route,
                    least=10 if self.size == 100_000 else None,
                )
        if jq:
            report("jq baseline", self.size, jq, saved, "file route")

    def writers(self):
        def throughput(writers, each):
            bodies = [[self.edit_body(save=True) for _ in range(each)] for _ in range(writers)]

            def work(own):
                caller = Caller(self.daemon.port)
                assert all(b'"saved":true' in caller.send("scene-mutate", body) for body in own)

            with ThreadPoolExecutor(writers) as pool:
                return writers * each / seconds(lambda: list(pool.map(work, bodies)))

        report(
            "Eight writers",
            self.size,
            throughput(8, 100),
            throughput(1, 200),
            "one writer",
            least=3,
            unit="/s",
        )

    def outside_edit(self):
        file, times = self.root / "large.scene.json", []
        with websocket(self.daemon.url) as wait_for_change:
            for run in range(9):
                edited = file.read_bytes().replace(
                    b'"Entity 5000"', b'"Entity 5000", "n%d": 1' % run, 1
                )
                time.sleep(0.4)
                write(file, edited)
                times.append(seconds(wait_for_change))
        report(
            "Outside edit, until watchers have it",
            self.size,
            statistics.median(times),
            self.loads,
            "orjson.loads",
            most=3,
        )

    def watchers(self):
        (alone,) = medians(1000, self.edits(1000))
        with peer("watch", self.daemon.url):
            (watched,) = medians(1000, self.edits(1000))
        report("Edit with ten watchers", self.size, watched, alone, "none", most=1.5)

    def memory(self, edits):
        def note(what):
            report(
                what, self.size, resident(self.daemon), len(self.text), "file", most=12, unit="MB"
            )

        note("Memory")
        # The second round tells a plateau from a leak.
        for done in (edits, 2 * edits):
            for _ in range(edits):
                self.caller.send("scene-mutate", self.edit_body())
            self.caller.post("editor-action", action="save-all")
            note(f"Memory after {done:,} edits")

    def state_during_saves(self):
        reader, times = Caller(self.daemon.port), []
        with ThreadPoolExecutor(1) as pool:
            saving = pool.submit(medians, 10, self.edits(10, save=True))
            while not saving.done():
                times.append(seconds(reader.send, "editor-state"))
        report(
            "Slowest editor-state during saves",
            self.size,
            max(times),
            saving.result()[0],
            "one save",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    parser.add_argument("--edits", type=int, default=100_000, help="for the memory figure")
    options = parser.parse_args()
    print(HEADING)
    runs = {}
    with tempfile.TemporaryDirectory() as folder, peer("bare") as port:
        try:
            for size in options.sizes:
                run = runs[size] = Run(Path(folder), size, int(port))
                run.opening()
                run.live_edits()
                if size == 100_000:
                    if small := runs.get(1_000):
                        few, many = medians(1000, small.edits(1000), run.edits(1000))
                        report("Live edit", size, many, few, "at 1,000", most=1.3)
                    run.memory(options.edits)
                    run.state_during_saves()
                run.saves()
                if size == 10_000:
                    run.writers()
                    run.outside_edit()
                    run.watchers()
        finally:
            for run in runs.values():
                run.daemon.stop()


if __name__ == "__main__":
    main()
