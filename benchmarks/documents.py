"""What open documents and proposals add to the cost of an edit, and to memory."""

import argparse
import contextlib
import random

from benchmarks.tools import HEADING, Caller, guid, medians, report, resident, scene_text, serving
from tests.support import MAIN, eventually, set_trait

RUNS = 1000


@contextlib.contextmanager
def edited_scenes(size, documents=1):
    """Yields a daemon with that many scenes open, each with an unsaved edit."""
    others = [f"other-{number}.scene.json" for number in range(1, documents)]
    with serving({path: scene_text(size) for path in (MAIN, *others)}, "--scene", MAIN) as daemon:
        for path in others:
            daemon.act("open-document", path=path).ok()
            daemon.mutate(set_trait(guid(0), x=1), scenePath=path).ok()
        daemon.mutate(set_trait(guid(0), x=1)).ok()
        yield daemon


def edits(daemon, size, runs=RUNS, **params):
    return Caller(daemon.port).edits(size, runs, **params)


def many_documents(size):
    with edited_scenes(size) as one, edited_scenes(size, documents=20) as twenty:
        alone, beside = medians(RUNS, edits(one, size), edits(twenty, size))
    report("Live edit, 20 documents open", size, beside, alone, "one document", most=1.2)


def proposals(size):
    with edited_scenes(size) as daemon:
        medians(RUNS, edits(daemon, size))
        before = resident(daemon)
        for name in "abcdefghij":
            daemon.act("propose", name=name).ok()
            medians(100, edits(daemon, size, 100, proposal=name))
            daemon.get("scene-state", proposal=name, guid=guid(1)).ok()
        # Their problems are counted in the background, which would slow the edits below.
        eventually(lambda: None not in (p["newProblems"] for p in daemon.proposals().values()), 600)
        after = resident(daemon)
        report(
            "Memory, ten proposals of 100 edits", size, after, before, "none", most=1.1, unit="MB"
        )
        live, proposed = medians(RUNS, edits(daemon, size), edits(daemon, size, proposal="a"))
        report("Edit in a proposal", size, proposed, live, "live edit", most=1.5)
        # Each live edit moves the ground under the proposal.
        works = edits(daemon, size), edits(daemon, size, proposal="a")
        (in_turn,) = medians(RUNS, lambda run: [work(run) for work in works])
        report("A live and a proposed edit in turn", size, in_turn, 2 * live, "two live", most=2)
        caller = Caller(daemon.port)
        (start,) = medians(
            50, lambda n: caller.post("editor-action", action="propose", name=f"{n}")
        )
        report("Start a proposal", size, start, live, "live edit", most=1.5)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000, help="for the proposals")
    size = parser.parse_args().size
    random.seed(1)
    print(HEADING)
    many_documents(size // 10)
    proposals(size)
