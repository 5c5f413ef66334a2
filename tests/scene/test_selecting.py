"""A batch's selects, which remember and index, match what a fresh read would."""

import random

import pytest

from editor_backend.errors import Refusal
from editor_backend.formats.scene_file import read_scene_file
from editor_backend.scene.drafting import budget
from editor_backend.scene.library import Library
from renderer_stub.edits import edit_scene
from tests.support import add, as_text, cube, scene, set_trait

LIBRARY = Library()


def boxes(count):
    rows = (cube(f"Box {n}", "Box 0" if n % 2 else None, x=n % 7) for n in range(count))
    return read_scene_file(as_text(scene(*rows)), "test").scene()


def run(content, ops):
    return edit_scene(content, LIBRARY, "apply-scene-ops", {"ops": ops})


def tag(**select):
    return {"op": "setTrait", "select": select, "trait": "Loot", "fields": {"seen": 1}}


@pytest.mark.parametrize("seed", range(5))
def test_one_batch_equals_its_ops_one_by_one(seed):
    chance, ops = random.Random(seed), []
    for number in range(150):
        n, sign = chance.randrange(8), chance.choice(["=", "<", ">=", "!="])
        filters = [{"name": f"ox {n}"}, {"where": f"Transform.x{sign}{n}"}, {"trait": "Loot"}]
        filters += [{"where": f"Loot.kind=k{n}"}, {"parent": "g-box 0"}]
        select = chance.choice(filters) | chance.choice([{}, *filters])
        edits = [
            {"op": "setTrait", "select": select, "trait": "Transform", "fields": {"x": number % 9}},
            {"op": "setTrait", "select": select, "trait": "Loot", "fields": {"kind": f"k{n}"}},
            {"op": "removeTrait", "select": select, "trait": "Loot"},
            {"op": "removeEntity", "select": select | {"name": f"fox {n}"}},
            set_trait(f"g-box {n}", "EntityAttributes", name=f"Ox {number % 8}"),
            add(f"Fox {n} {number}", chance.choice([None, "g-box 0"]), Transform={"x": n + 0.5}),
        ]
        ops.append(chance.choice(edits))
    whole, stepped = boxes(30), boxes(30)
    changed = sum(run(stepped, [op]).fields["changed"] for op in ops)
    assert run(whole, ops).fields["changed"] == changed
    assert whole.document() == stepped.document()


def test_a_call_that_runs_out_of_steps_changes_nothing(monkeypatch):
    monkeypatch.setattr(budget, "MAX_STEPS", 1000)
    content = boxes(50)
    before = content.document()
    with pytest.raises(Refusal, match="too much work") as refusal:
        run(content, [tag(where=f"Transform.y!={n}") for n in range(1, 20)])
    assert (refusal.value.code, content.document()) == ("too_large", before)
    assert run(content, [tag(trait="Transform")]).fields["changed"] == 1
