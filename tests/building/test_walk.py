"""A seeded walk over every way to change a house. Its laws are checked by counting on a grid."""

import random
from collections import Counter
from contextlib import suppress
from itertools import count, product

import pytest

from editor_backend.errors import Refusal
from editor_backend.scene.editing.merge_laws import BuildingLaws
from editor_backend.scene.merging.merge import merge
from editor_backend.scene.model import Patch
from editor_backend.session.picking import Change, pick
from tests.building.support import Plot, box, change, make, remove, room
from tests.building.test_laws import paste


def unit_steps(a, b):
    (x0, z0), (x1, z1) = sorted([a, b])
    assert x0 == x1 or z0 == z1
    return [(x, z0, "x") for x in range(x0, x1)] + [(x0, z, "z") for z in range(z0, z1)]


def cells(corners):
    upright = [(a[0], *sorted((a[1], b[1]))) for a, b in sides(corners) if a[0] == b[0]]
    xs, zs = zip(*corners, strict=True)
    return {
        (x, z)
        for x, z in product(range(min(xs), max(xs)), range(min(zs), max(zs)))
        if sum(at <= x and low <= z < high for at, low, high in upright) % 2
    }


def sides(corners):
    return [(corners[n - 1], corners[n]) for n in range(len(corners))]


def elements(plot, trait):
    """Each as its entity, its fields, and a function that puts its points on the grid."""
    view = plot.view
    for entity in plot.scene.ordered(plot.scene.with_trait(trait)):
        m = view.world(entity)

        def on_grid(point, m=m):
            x, z = point[0] + m[3], point[1] + m[11]
            assert (x, z) == pytest.approx((round(x), round(z)))
            return round(x), round(z)

        yield entity, view.traits(entity)[trait], on_grid


def check(plot):
    """Returns the floor area."""
    assert plot.faults() == []
    levels = sorted(
        (plot[e.guid]["Transform"].get("y", 0), f["height"]) for e, f, _ in elements(plot, "Level")
    )
    assert [y for y, _ in levels] == [sum(h for _, h in levels[:n]) for n in range(len(levels))]
    storey, built, heights = plot["level"]["Level"]["height"], Counter(), {}
    for _, wall, on_grid in elements(plot, "Wall"):
        steps = unit_steps(on_grid(wall["start"]), on_grid(wall["end"]))
        built.update(steps)
        heights |= dict.fromkeys(steps, wall.get("height", storey))
    floors = []
    for _, zone, on_grid in elements(plot, "Zone"):
        corners = list(map(on_grid, zone["polygon"]))
        for step in (step for side in sides(corners) for step in unit_steps(*side)):
            assert built[step] == 1 and heights[step] >= zone.get("height", 0), step
        floors.append(cells(corners))
    assert all(a <= b or b <= a or not a & b for a, b in product(floors, repeat=2))
    return len(set().union(*floors))


class Walk:
    def __init__(self, seed):
        self.dice, self.names = random.Random(seed), (f"N{n}" for n in count())
        self.plot = Plot(room("Hall", box(0, 0, 4, 3)), room("Den", box(4, 0, 7, 3)))
        self.plot.do(make("door", "Door", "Hall Wall 2"), make("roof", "Roof", shape="flat"))
        self.past, self.proposals, self.done = [], [], Counter()

    def any_of(self, plot, trait):
        found = [e.guid for e in plot.scene.ordered(plot.scene.with_trait(trait))]
        return self.dice.choice([guid for guid in found if guid != "level"] or ["nothing"])

    def op(self, plot):
        dice, name = self.dice, next(self.names)
        zone, wall = self.any_of(plot, "Zone"), self.any_of(plot, "Wall")
        x, z, by = dice.randint(-2, 7), dice.randint(-3, 4), dice.choice([-1, 1, 2])
        polygon = box(x, z, x + dice.randint(2, 4), z + dice.randint(2, 4))
        ends = plot[wall]["Wall"] if wall != "nothing" else {"start": [0, 0], "end": [0, 1]}
        across = [by, 0] if ends["start"][0] == ends["end"][0] else [0, by]
        old = plot[zone]["Zone"]["polygon"] if zone != "nothing" else polygon
        axis = dice.randrange(2)
        side = dice.choice(old)[axis]
        pushed = [[n + by if (i, n) == (axis, side) else n for i, n in enumerate(p)] for p in old]
        cut = dict(
            zip(("start", "end"), dice.choice([([x, -9], [x, 9]), ([-9, z], [19, z])]), strict=True)
        )
        return dice.choice(
            [
                room(name, polygon, **dice.choice([{}, {}, {"height": 4}])) | {"parent": "level"},
                change(
                    zone, "Zone", polygon=pushed if len({*map(tuple, pushed)}) == len(old) else old
                ),
                change(zone, "Transform", **{dice.choice("xz"): by}),
                {"op": "moveWall", "entity": wall, "by": across},
                {"op": "splitRoom", "entity": zone, "name": name, **cut},
                {"op": "mergeRooms", "entities": [zone, self.any_of(plot, "Zone")]},
                make("door", name, wall, at=dice.randint(0, 2) + 0.5, width=0.8),
                remove(dice.choice([zone, wall, self.any_of(plot, "Level")])),
                make("level", name),
                change(
                    dice.choice(["level", self.any_of(plot, "Level")]), "Level", height=by + 3.5
                ),
            ]
        )

    def edit(self, plot, tries=3):
        """Returns the change, as an accept or a revert takes it."""
        with plot.scene.transaction() as inverse:
            for _ in range(tries):
                op = self.op(plot)
                with suppress(Refusal), plot.scene.transaction():
                    if any("polygon crosses" in w or "no area" in w for w in plot.do(op)):
                        raise Refusal("invalid_op", "The grid can't count that.")
                    self.done[op["op"]] += 1
        wanted = plot.scene.changes_since(inverse)
        return Change(Patch({key: inverse.entities[key] for key in wanted.entities}), wanted)

    def branch(self):
        other = Plot()
        other.scene = self.plot.scene.copy()
        other.scene.reserve(self.plot.scene.next_key, self.plot.scene.next_rank)
        return other

    def elsewhere(self):
        other = self.branch()
        made = self.edit(other)
        self.plot.scene.reserve(other.scene.next_key, other.scene.next_rank)
        return other, made

    def take(self, kind, changes):
        if not (changes and (made := changes.pop(self.dice.randrange(len(changes)))).keys):
            return
        keys = self.dice.choice([None, [self.dice.choice(made.keys)]])
        overwrite = self.dice.random() < 0.3
        picked = pick(self.plot.scene, made, keys, overwrite=overwrite, laws=BuildingLaws())
        self.plot.scene.apply(picked.patch)
        self.done.update({kind: bool(picked.patch), "followed": bool(picked.brought)})

    def step(self):
        kind = self.dice.choice(["op", "op", "propose", "accept", "revert", "merge", "paste"])
        if kind == "op":
            self.past.append(Change(*self.edit(self.plot, 2)[::-1]))
        elif kind == "propose":
            self.proposals.append(self.elsewhere()[1])
        elif kind == "merge":
            base, (theirs, _) = self.branch(), self.elsewhere()
            self.edit(self.plot)
            live = self.plot.scene
            mix, _ = merge(base.scene, live, theirs.scene, laws=BuildingLaws())
            live.apply(live.patch_to(mix.header, mix.entities.values()))
            self.done[kind] += 1
        elif kind == "paste":
            with suppress(Refusal):
                paste(self.plot, self.any_of(self.plot, "Zone"), "level")
                self.done[kind] += 1
        else:
            self.take(kind, self.proposals if kind == "accept" else self.past)
        return kind


@pytest.mark.slow
def test_no_way_of_changing_a_house_breaks_a_law():
    done = Counter()
    for seed in range(8):
        walk = Walk(seed)
        for step in range(20):
            kind = walk.step()
            try:
                area = check(walk.plot)
            except AssertionError as failure:
                raise AssertionError(f"Seed {seed}, step {step}: {kind}") from failure
        assert walk.plot.measure("level")["area"] == area
        done += walk.done
    ways = "moveWall splitRoom mergeRooms setTrait accept revert merge paste followed"
    assert all(done[way] >= 3 for way in ways.split()), done
