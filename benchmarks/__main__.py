"""Prints each figure beside its target, through real HTTP."""

import argparse
import contextlib
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import orjson

from benchmarks.tools import (
    HEADING,
    Caller,
    edit_body,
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
    serving,
    slowest_state_during,
    websocket,
)
from tests.support import MAIN, add, remove, set_trait, write

UNDO = b'{"action":"undo"}'
MILLION = 1_000_000


class Run:
    """The figures for one size of scene. Its daemon lasts as long as the stack `running`."""

    def __init__(self, running, size, bare_port):
        self.size, self.text = size, scene_text(size)
        files = {MAIN: scene_text(1), "large.scene.json": self.text}
        self.daemon = running.enter_context(serving(files))
        self.root = self.daemon.root
        self.scratch = Path(running.enter_context(tempfile.TemporaryDirectory()), "scratch.json")
        self.caller, self.bare = Caller(self.daemon.port), Caller(bare_port)
        self.idle = resident(self.daemon)

    def report(self, what, *figures, **target):
        report(what, self.size, *figures, **target)

    def runs(self, usual):
        """Fewer where each takes seconds."""
        return usual if self.size < MILLION else usual // 3 + 1

    def edits(self, runs, **params):
        return self.caller.edits(self.size, runs, **params)

    def bare_post(self):
        body = edit_body(self.size)
        return lambda _: self.bare.send("bare", body)

    def opening(self):
        def load(_):
            self.caller.post("editor-action", action="load-scene", path="large.scene.json")

        def leave(_):
            self.caller.post("editor-action", action="load-scene", path=MAIN)

        load(0)
        self.note_memory("Memory")
        works = leave, lambda _: orjson.loads(self.text), load
        _, self.loads, opened = medians(self.runs(5), *works)
        most = 2 if self.size >= 100_000 else None
        self.report("Open", opened, self.loads, "orjson.loads", most=most)

    def live_edits(self):
        works = self.bare_post(), self.edits(600), lambda _: self.caller.send("editor-action", UNDO)
        bare, edit, undo = medians(600, *works)
        self.report("Live edit", edit, bare, "bare POST", most=2.5)
        self.report("Undo", undo, bare, "bare POST", most=4)
        (batch,) = medians(15, self.edits(15, ops=1000))
        most = 100 if self.size >= 100_000 else None
        self.report("Live batch of 1,000", batch, bare, "bare POST", most=most)
        self.caller.post("editor-action", action="save-all")

    def saves(self):
        most = {10_000: 2, 100_000: 1.5, MILLION: 1.5}.get(self.size)
        scratch, runs = self.scratch, self.runs(21)
        raw_write(scratch, self.text)
        write(self.root / "closed.scene.json", self.text)
        routes = {"auto": {"save": True}, "file route": {"path": "closed.scene.json"}}
        for route, params in routes.items():
            edits = self.edits(runs, **params)
            raw, saved = medians(runs, lambda _: raw_write(scratch, self.text), edits)
            self.report(f"Saved edit, {route}", saved, raw, "raw write", most=most)
        if self.size == 100_000:
            if node := node_baseline(scratch):
                self.report("The same edit by Node", node, saved, "file route", least=10)
            if jq := jq_baseline(scratch):
                self.report("The same edit by jq", jq, saved, "file route")

    def saved_adds_and_removes(self):
        def saving(op):
            return lambda run: self.caller.post("scene-mutate", ops=[op(run)], save=True)

        doomed = random.sample([n for n in range(self.size) if n % 100], 21)
        edit, added, removed = medians(
            21,
            saving(lambda n: set_trait(guid(doomed[n]), x=-1)),
            saving(lambda n: add(f"New {n}")),
            saving(lambda n: remove(guid(doomed[n]))),
        )
        self.report("Saved add", added, edit, "saved edit", most=1.2)
        self.report("Saved remove", removed, edit, "saved edit", most=1.2)

    def writers(self):
        def throughput(writers, each):
            bodies = [
                [edit_body(self.size, save=True) for _ in range(each)] for _ in range(writers)
            ]

            def work(own):
                caller = Caller(self.daemon.port)
                assert all(b'"saved":true' in caller.send("scene-mutate", body) for body in own)

            with ThreadPoolExecutor(writers) as pool:
                return writers * each / seconds(lambda: list(pool.map(work, bodies)))

        eight, one = throughput(8, 100), throughput(1, 200)
        self.report("Eight writers", eight, one, "one writer", least=3, unit="/s")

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
        what = "Outside edit, until watchers have it"
        self.report(what, statistics.median(times), self.loads, "orjson.loads", most=3)

    def watchers(self):
        (alone,) = medians(1000, self.edits(1000))
        with peer("watch", self.daemon.url):
            (watched,) = medians(1000, self.edits(1000))
        self.report("Edit with ten watchers", watched, alone, "none", most=1.5)

    def note_memory(self, what):
        held = resident(self.daemon) - self.idle
        most = 2.5 if self.size >= 100_000 else None
        self.report(
            f"{what}, less an empty scene's", held, len(self.text), "file", most=most, unit="MB"
        )

    def memory_after(self, edits):
        before = resident(self.daemon)
        for done in range(1, edits + 1):
            self.caller.send("scene-mutate", edit_body(self.size, save=done % 2000 == 0))
        after = resident(self.daemon)
        self.report(f"Memory after {edits:,} edits", after, before, "before", most=1.1, unit="MB")

    def stalls(self):
        def snapshot():
            with websocket(self.daemon.url):
                pass

        jobs = {
            "bounds": lambda: self.caller.send("scene-state?bounds=1"),
            "overlaps": lambda: self.caller.send("overlaps"),
            "a where scan": lambda: self.caller.send("scene-state?where=Transform.x%3C0"),
            "validation": lambda: self.caller.send("validate-scene"),
            "an export": lambda: self.caller.post("export-scene", to="large.glb"),
            "a snapshot": snapshot,
            "saves": lambda: medians(10, self.edits(10, save=True)),
        }
        for name, job in jobs.items():
            taken, slowest = slowest_state_during(self.daemon, job)
            self.report(f"Slowest editor-state during {name}", slowest, taken, "the job", most=0.1)

    def moving_everything(self):
        """Each edit is as large as the scene, so history must drop some."""

        def move(run):
            op = {"op": "setTrait", "select": {"trait": "Transform"}, "trait": "Transform"}
            self.caller.post("scene-mutate", ops=[op | {"fields": {"y": run + 2}}])

        _, slowest = slowest_state_during(self.daemon, lambda: medians(133, move))
        what, log = "after 133 edits that move everything", self.root / ".editor"
        self.report(f"Memory {what}", resident(self.daemon), 600e6, "limit", most=1, unit="MB")
        self.report("Slowest editor-state meanwhile", slowest, 1, "limit", most=1)
        stored = sum(file.stat().st_size for file in log.glob("recovery.db*"))
        self.report(f"Log {what}", stored, len(self.text), "file", unit="MB")
        restart = seconds(self.daemon.crash_and_restart)
        self.report(f"Restart {what}", restart, self.loads, "orjson.loads")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[1_000, 10_000, 100_000])
    parser.add_argument("--million", action="store_true", help="add 1,000,000 entities (6 GB)")
    parser.add_argument("--edits", type=int, default=20_000, help="for the memory figure")
    options = parser.parse_args()
    print(HEADING)
    runs = {}
    random.seed(1)
    with peer("bare") as port, contextlib.ExitStack() as running:
        for size in [*options.sizes, MILLION] if options.million else options.sizes:
            run = runs[size] = Run(running, size, int(port))
            run.opening()
            if size == 100_000:
                run.memory_after(options.edits)
            run.live_edits()
            if size >= 100_000 and (small := runs.get(1_000)):
                few, many = medians(1000, small.edits(1000), run.edits(1000))
                run.report("Live edit", many, few, "at 1,000", most=1.3)
            run.saves()
            if size == 100_000:
                run.stalls()
                run.saved_adds_and_removes()
            if size == 10_000:
                run.writers()
                run.outside_edit()
                run.watchers()
                run.moving_everything()
            if size > 1_000:
                run.daemon.stop()


if __name__ == "__main__":
    main()
