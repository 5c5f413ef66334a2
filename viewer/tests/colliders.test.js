import assert from "node:assert/strict";
import { test } from "node:test";
import { AS_STORED, Content } from "../src/draw/content/content";
import { Assets } from "../src/scene/assets";
import { Tree } from "../src/scene/tree";
import { assertNear, row } from "./support";

function placed(traits, settings = {}) {
  const content = new Content({ guides: false });
  const world = { tree: new Tree([row("a", null, traits)]), assets: new Assets(new Map()) };
  content.update(world, { ...AS_STORED, colliders: true, ...settings });
  return content.layout.byKey.get("a");
}

test("each shape of collider takes its entity's scale in its own way", () => {
  const reaches = {
    box: [0.5, 1, 3],
    sphere: [1.5, 1.5, 1.5],
    cylinder: [1.75, 1, 1.75],
    cone: [1.75, 1, 1.75],
    capsule: [1.75, 2.75, 1.75],
  };
  for (const [shape, reach] of Object.entries(reaches)) {
    const { ownBounds } = placed({ Transform: { sx: -1, sy: 2, sz: 6 }, Collider3D: { shape } });
    assertNear([...ownBounds.max], reach);
  }
});

test("an inactive entity keeps its collider, and a hidden one doesn't show it", () => {
  const traits = { Collider3D: {}, EntityAttributes: { isActive: false } };
  const isShown = (settings) => !placed(traits, settings).ownBounds.isEmpty();
  const ways = [{}, { hidden: new Set(["a"]) }, { colliders: false }];
  assert.deepEqual(ways.map(isShown), [true, false, false]);
});

test("a collider that lacks its mesh says so", () => {
  assert.match(placed({ Collider3D: { shape: "trimesh" } }).problem, /without a mesh/);
});
