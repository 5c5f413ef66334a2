"""A model of every document's history, and what an undo or a redo must therefore do."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count

from tests.model.fields import changes, fields_of, is_pose_under_several_parents


@dataclass
class Step:
    """An entry's part in one document. Taking it leads from `near` to `far`."""

    entry: int
    time: int
    near: dict
    far: dict
    # The document that the call was for. The others that it changed only followed.
    leader: str
    # Whether a change that stays, such as an outside one, has come after it.
    is_overtaken: bool = False
    # Whether a change before it was undone only in part, so that `far` is no longer known.
    is_blurred: bool = False


class Histories:
    def __init__(self):
        self._clock = count(1)
        self._stacks = {"undo": defaultdict(list), "redo": defaultdict(list)}

    def note_edit(self, entry, leader, before, after):
        """`before` and `after` hold the documents that it changed."""
        time = next(self._clock)
        for path in after:
            step = Step(entry, time, after[path], before[path], leader if leader in after else path)
            self._stacks["undo"][path].append(step)
            self._stacks["redo"][path].clear()

    def note_outside_change(self, path):
        self._stacks["redo"][path].clear()
        for step in self._stacks["undo"][path]:
            step.is_overtaken = True

    def end(self, path):
        for stacks in self._stacks.values():
            stacks[path].clear()
        for stack in self._stacks["undo"].values():
            if any(step.leader == path for step in stack):
                stack[:] = [step for step in stack if step.leader != path]
                for step in stack:
                    step.is_overtaken = True

    def check_choice(self, action, reply, among):
        """An undo takes the newest edit of these documents, and never an outside change."""
        tops = [stack[-1] for path in among if (stack := self._stacks[action][path])]
        if action == "undo" or len(among) == 1:
            newest = max(tops, key=lambda step: step.time, default=None)
            assert reply.get("entry") == (newest and newest.entry), (reply, newest)
        else:
            assert reply.get("entry") in (None, *(step.entry for step in tops))

    def check_step(self, action, reply, before, after):
        """`before` and `after` hold every document. Returns those that the entry is in."""
        time, taken = next(self._clock), []
        kept_some = any("keep their later values" in said for said in reply["warnings"])
        for path, stack in self._stacks[action].items():
            at = next((at for at, s in enumerate(stack) if s.entry == reply.get("entry")), None)
            if at is None:
                continue
            step = stack.pop(at)
            for later in stack[at:]:
                step.is_overtaken = later.is_overtaken = True
                later.is_blurred |= kept_some
            if stack[at:]:
                for earlier in stack[:at]:
                    earlier.is_overtaken = True
            if not step.is_overtaken:
                assert after[path] == step.far, changes(after[path], step.far)
            elif not step.is_blurred:
                _check_only_its_own(step, before[path], after[path], kept_some)
            back = Step(step.entry, time, after[path], before[path], step.leader)
            self._stacks["redo" if action == "undo" else "undo"][path].append(back)
            taken.append(path)
        return taken


def _check_only_its_own(step, before, after, kept_some):
    own, made = changes(step.near, step.far), changes(before, after)
    tables = now, *_ = [fields_of(document) for document in (before, step.near, step.far)]
    for place in own | made:
        if is_pose_under_several_parents(place, *tables):
            continue
        if place in made:
            assert made[place] == own.get(place), f"the undo changed {place} of other work"
        elif not kept_some:
            assert now.get(place) == own[place][1], f"the undo left {place}, and didn't say so"
