import assert from "node:assert/strict";
import { test } from "node:test";
import { contains, Tree, topmost } from "../src/scene/tree";
import { keys, row, seeded } from "./support";

const sorted = (sortOrder) => ({ EntityAttributes: { sortOrder } });

test("parents come first, and siblings go by sortOrder and then id", () => {
  const tree = new Tree([
    row("late", "top", sorted(1), { id: 1 }),
    row("second", "top", {}, { id: 9 }),
    row("first", "top", {}, { id: 3 }),
    row("inner", "first"),
    row("top"),
  ]);
  assert.deepEqual(keys(tree.order), ["top", "first", "inner", "second", "late"]);
  const [, first, inner, second] = tree.order;
  assert.deepEqual([contains(first, inner), contains(first, second)], [true, false]);
  assert.deepEqual(keys(topmost([second, inner, first])), ["first", "second"]);
  assert.deepEqual(keys(tree.unfolded((node) => node !== first)), [
    "top",
    "first",
    "second",
    "late",
  ]);
});

test("an orphan is a root until its parent is back", () => {
  const tree = new Tree([row("table"), row("vase", "table")]);
  tree.change([], ["table"]);
  assert.deepEqual(keys([...tree.roots]), ["vase"]);
  tree.change([row("table")], []);
  assert.deepEqual(keys(tree.byKey.get("table").children), ["vase"]);
});

test("a cycle of parents loses no row", () => {
  const tree = new Tree([row("a", "b"), row("b", "a"), row("own", "own")]);
  assert.deepEqual(keys(tree.order).sort(), ["a", "b", "own"]);
});

test("editing a field leaves the shape alone, and tells followers of that node only", () => {
  const tree = new Tree([row("table"), row("vase", "table")]);
  const [{ shape }, heard] = [tree, new Set()];
  tree.followers.add(heard);
  tree.change([row("vase", "table", { Transform: { x: 1 } })], []);
  assert.deepEqual([tree.shape, keys([...heard])], [shape, ["vase"]]);
});

test("a chain of 30,000 parents needs no recursion", () => {
  const tree = new Tree(Array.from({ length: 30_000 }, (_, n) => row(`${n}`, `${n - 1}`)));
  assert.deepEqual([tree.order.at(-1).depth, tree.order[0].end], [29_999, 30_000]);
});

test("after any changes a tree equals one that is built afresh", () => {
  const [random, tree, rows] = [seeded(1), new Tree([]), new Map()];
  const outline = ({ order }) => order.map((node) => [node.row.key, node.depth, node.end]);
  for (let step = 0; step < 1000; step++) {
    const id = random(20);
    if (random(4) === 0) {
      rows.delete(id);
      tree.change([], [`${id}`]);
    } else {
      rows.set(id, row(`${id}`, `${random(id + 1) - 1}`, sorted(random(3)), { id }));
      tree.change([rows.get(id)], []);
    }
    assert.deepEqual(outline(tree), outline(new Tree(rows.values())), `step ${step}`);
    assert.equal(tree.byId.size, rows.size);
  }
});
