import assert from "node:assert/strict";
import { test } from "node:test";
import { derivedGuid } from "../src/draw/art/cutouts";
import { wrapped } from "../src/draw/art/text";
import { AS_STORED, Content } from "../src/draw/content/content";
import { fitOf } from "../src/draw/screen/canvas";
import { styleOf } from "../src/draw/screen/styles";
import { Assets } from "../src/scene/assets";
import { boxOf, frameOf, outlineOf } from "../src/scene/sprites";
import { Tree } from "../src/scene/tree";
import { assertNear, row } from "./support";

const CANVAS = { Canvas2D: {}, RenderableUI: true, UIElement: {} };

function drawn(tree) {
  const content = new Content({ guides: false });
  content.update({ tree, assets: new Assets(new Map()) }, AS_STORED);
  return content;
}

test("a whole image's sprite has the id that the engine derives", () => {
  const seed = "sprite:aaaaaaaa-0000-4000-8000-000000000200";
  assert.equal(derivedGuid(seed), "16e423fa-0ab5-0e69-36c3-f874dbf7651b");
});

test("a sprite's box is twice its size, about its pivot, and may keep its image's shape", () => {
  assertNear(boxOf({ width: 30, height: 10, pivotX: 0, pivotY: 1 }), [0, -20, 60, 20]);
  assertNear(boxOf({ pivotX: 0, flipX: true }), [0, -20, -40, 40]);
  assertNear(boxOf({ keepAspect: true }, { width: 8, height: 2 }), [-20, -5, 40, 10]);
});

test("a collider's points may be pairs, one flat list or nonsense", () => {
  const points = (stored) => outlineOf({ shape: "polygon", points: stored }).join(" ");
  assert.deepEqual(["[[0,1],[2,3]]", "[0,1,2,3,4]", "{"].map(points), ["0,1 2,3", "0,1 2,3", ""]);
});

test("a sprite's clip loops, stops or turns round", () => {
  const frames = (clip) => {
    const set = { clips: { other: {}, run: { frames: ["a", "b", "c"], fps: 1, ...clip } } };
    return [0, 1, 2, 3, 4, 5, 6].map((time) => frameOf({ clip: "run", time }, set)).join("");
  };
  const clips = [{}, { mode: "once" }, { mode: "pingpong" }, { cycles: 1 }];
  assert.deepEqual(clips.map(frames), ["abcabca", "abccccc", "abcbabc", "abcaaaa"]);
});

test("sprites go by their order in the layer, then by the tree, also after an edit", () => {
  const sprite = (key, parent, orderInLayer, sortOrder = 0) =>
    row(key, parent, { Renderable2D: { orderInLayer }, EntityAttributes: { sortOrder } });
  const rows = [sprite("a", "ui", 1), sprite("b", "ui", 0, 2), sprite("c", "a", 0)];
  const tree = new Tree([row("ui", null, CANVAS), ...rows]);
  const { sprites } = drawn(tree).pen;
  const order = () => sprites.ordered().map(({ owner }) => owner.node.row.key);
  assert.deepEqual(order(), ["c", "b", "a"]);
  tree.change([sprite("b", "ui", 0, -1)], []);
  assert.deepEqual(order(), ["b", "c", "a"]);
});

test("below a canvas a plain group is in pixels too, and a 3D shape is not", () => {
  const { layout } = drawn(
    new Tree([
      row("ui", null, CANVAS),
      row("group", "ui", { Transform: { x: 100, z: 7 } }),
      row("dot", "group", { Transform: { y: 50 }, Renderable2D: { sprite: "square" } }),
      row("cube", "group", { Renderable3DPrimitive: {} }),
      row("stray", null, { Renderable2D: {} }),
    ]),
  );
  const corners = (key) => [...layout.byKey.get(key).ownBounds.min];
  assertNear(corners("dot"), [0.8, -0.7, 0]);
  assertNear(corners("cube"), [99.5, -0.5, 6.5]);
  assert.equal(layout.byKey.get("dot").problem, undefined);
  assert.match(layout.byKey.get("stray").problem, /only below a Canvas2D/);
});

test("a canvas is fitted to its box and centred", () => {
  const fit = (more) =>
    Object.values(fitOf({ referenceWidth: 100, referenceHeight: 100, ...more }, 400, 200));
  assert.deepEqual(fit({}), [2, 2, 100, 0]);
  assert.deepEqual(fit({ scaleMode: "cover" }), [4, 4, 0, -100]);
  assert.deepEqual(fit({ scaleMode: "fill" }), [4, 2, 0, 0]);
  assert.deepEqual(fit({ scaleMode: "none" }), [1, 1, 150, 50]);
  assert.deepEqual(fit({ scaleMode: "contain", maxReferenceWidth: 150 }), [2, 2, 50, 0]);
});

test("a stretched anchor's far offset insets its own edge, except in the old engine", () => {
  const traits = { UIElement: { width: 50 }, UIAnchor: { anchor: "top-stretch", right: 8 } };
  const edges = ({ left, right, width }) => [left, right, width];
  assert.deepEqual(edges(styleOf(traits, false)), ["0px", "8px", ""]);
  assert.deepEqual(edges(styleOf(traits, true)), ["calc(0% + 0px - 8px)", "0px", ""]);
});

test("text breaks between words and at its own line ends", () => {
  const lines = wrapped("a bc extremely d\n\ne", 4, (line) => line.length);
  assert.deepEqual(lines, ["a bc", "extremely", "d", "", "e"]);
});
