import assert from "node:assert/strict";
import { test } from "node:test";
import { Assets } from "../src/scene/assets";
import { lookOf, Review } from "../src/scene/review";
import { Tree } from "../src/scene/tree";
import { row } from "./support";

const vase = (x) => row("vase", "room", { Transform: { x } });
const rows = { before: [vase(1), row("rug", "room")], after: [vase(2), row("lamp", "room")] };

function world() {
  const oak = { path: "/oak.mat.json", guid: "oak", assetType: "material", data: { "a/b": 1 } };
  return {
    tree: new Tree([row("room"), ...rows.before]),
    assets: new Assets(new Map([[oak.path, oak]])),
  };
}

function looks(review) {
  return Object.fromEntries(
    review.tree.order.map((node) => [node.row.key, lookOf(node) ?? "same"]),
  );
}

test("the proposed side has ghosts of what went or moved, and the other side has none", () => {
  const live = world();
  const review = new Review(live, { rows, side: "after" });
  assert.deepEqual(looks(review), {
    room: "same",
    vase: "changed",
    lamp: "added",
    "ghost:room": "unseen",
    "ghost:vase": "left",
    "ghost:rug": "gone",
  });
  assert.deepEqual(live.tree.byKey.get("vase").row, vase(1));
  review.changes = { rows, side: "before" };
  assert.deepEqual(looks(review), { room: "same", vase: "changed", rug: "removed" });
});

test("live edits show through a review", () => {
  const live = world();
  const review = new Review(live, { rows, side: "after" });
  assert.equal(looks(review).chair, undefined);
  live.tree.change([row("chair", "room")], []);
  assert.equal(looks(review).chair, "same");
});

test("a proposed asset is drawn from a copy", () => {
  const live = world();
  const assets = [{ path: "/oak.mat.json", changes: [{ pointer: "/a~1b", before: 1, after: 2 }] }];
  const data = (subject) => subject.assets.byPath.get("/oak.mat.json").data;
  assert.deepEqual(data(new Review(live, { rows, assets, side: "after" })), { "a/b": 2 });
  assert.deepEqual(data(live), { "a/b": 1 });
});
