// Rows to test on, and random numbers that are the same in every run.
import assert from "node:assert/strict";
import { MathUtils } from "three";

// Browsers have this, and Node 20 doesn't.
Map.groupBy ??= (items, keyOf) =>
  new Map(items.map(keyOf).map((key) => [key, items.filter((item) => keyOf(item) === key)]));

export function row(key, parentKey = null, traits = {}, more = {}) {
  return { key, parentKey, id: null, guid: key, name: key, traits, ...more };
}

export function keys(nodes) {
  return nodes.map((node) => node.row.key);
}

/** Returns a function that gives whole numbers below its argument. */
export function seeded(seed) {
  MathUtils.seededRandom(seed);
  return (below) => Math.floor(MathUtils.seededRandom() * below);
}

export function assertNear(actual, expected) {
  const isNear = expected.every((value, index) => Math.abs(actual[index] - value) < 1e-6);
  assert.ok(isNear, `${actual} is not ${expected}`);
}
