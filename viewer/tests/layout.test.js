import assert from "node:assert/strict";
import { test } from "node:test";
import { Vector3 } from "three";
import { Layout } from "../src/scene/layout";
import { Tree } from "../src/scene/tree";
import { assertNear, row, seeded } from "./support";

const AS_STORED = { overrides: new Map(), hidden: new Set(), only: undefined };

function laidOut(tree, showing = {}) {
  const layout = new Layout();
  Array.from(layout.update(new Set(tree.order), { ...AS_STORED, ...showing }));
  return layout;
}

function origin(layout, key) {
  return new Vector3().setFromMatrixPosition(layout.byKey.get(key).matrix).toArray();
}

const shelfAndVase = () =>
  new Tree([
    row("shelf", null, { Transform: { x: 10, ry: Math.PI / 2, sx: 2 } }),
    row("vase", "shelf", { Transform: { x: 1, y: "high" } }),
  ]);

test("a child is moved, turned and scaled by its parent, and nonsense counts as the default", () => {
  assertNear(origin(laidOut(shelfAndVase()), "vase"), [10, 0, -2]);
});

test("a drag in progress carries the children and leaves the rows alone", () => {
  const tree = shelfAndVase();
  const overrides = new Map([["shelf", { Transform: { x: 0 } }]]);
  assertNear(origin(laidOut(tree, { overrides }), "vase"), [0, 0, -2]);
  assert.equal(tree.byKey.get("shelf").row.traits.Transform.x, 10);
});

test("hiding reaches down, and `only` leaves out what is above", () => {
  const hidden = laidOut(shelfAndVase(), { hidden: new Set(["shelf"]) });
  assert.equal(hidden.byKey.get("vase").active, false);
  const { byKey } = laidOut(shelfAndVase(), { only: "vase" });
  assert.deepEqual([byKey.get("shelf").included, byKey.get("vase").included], [false, true]);
});

test("2D pixels become metres once, with Y up", () => {
  const sprite = { Renderable2D: {}, Transform: { x: 100, y: 50 } };
  const layout = laidOut(new Tree([row("a", null, sprite), row("b", "a", sprite)]));
  assertNear(origin(layout, "b"), [2, -1, 0]);
});

test("placing only what changed gives the same poses as placing everything", () => {
  const random = seeded(2);
  const any = (n) =>
    row(`${n}`, `${random(n + 1) - 1}`, { Transform: { x: random(5), ry: random(5) } });
  const tree = new Tree(Array.from({ length: 12 }, (_, n) => any(n)));
  const [layout, changed] = [laidOut(tree), new Set()];
  tree.followers.add(changed);
  for (let step = 0; step < 300; step++) {
    tree.change([any(random(12)), any(random(12))], []);
    Array.from(layout.update(changed, AS_STORED));
    const fresh = laidOut(tree);
    for (const key of tree.byKey.keys()) assertNear(origin(layout, key), origin(fresh, key));
  }
});
