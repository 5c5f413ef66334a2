import { test } from "node:test";
import { partGeometry } from "../src/scene/part-geometry";
import { assertNear } from "./support.js";

test("a texture on a slanting wall is upright and not stretched, as in an export", () => {
  const { attributes } = partGeometry({
    positions: [0, 0, 0, 3, 0, 4, 0, 2, 0],
    indices: [0, 1, 2],
  });
  assertNear(attributes.uv.array, [0, 0, 5, 0, 0, -2]);
});
