import assert from "node:assert/strict";
import { test } from "node:test";
import { Box3, PerspectiveCamera, Vector3 } from "three";
import {
  corners,
  DIRECTIONS,
  elevation,
  FIELD_OF_VIEW,
  fitDepth,
  frame,
  frameTightly,
  withoutOutliers,
} from "../src/draw/framing";
import { seeded } from "./support";

const cubeAt = (x) => new Box3(new Vector3(x, 0, 0), new Vector3(x + 1, 1, 1));

function assertFills(camera, box) {
  camera.updateMatrixWorld();
  const seen = corners(box).map((corner) => corner.project(camera));
  const reach = Math.max(...seen.flatMap(({ x, y }) => [Math.abs(x), Math.abs(y)]));
  assert.ok(reach > 0.85 && reach < 1, `the box reaches ${reach} of the way to the edge`);
}

test("any box fills the picture and isn't cut off, from every direction", () => {
  const random = seeded(3);
  const point = () => new Vector3(random(50), random(50), random(50));
  for (let round = 0; round < 50; round++) {
    const box = new Box3().setFromCenterAndSize(point(), point().addScalar(1));
    const aspect = 0.5 + random(4) / 2;
    for (const direction of Object.values(DIRECTIONS)) {
      assertFills(elevation(box, direction, aspect, box), box);
      for (const place of [frame, frameTightly]) {
        const camera = new PerspectiveCamera(FIELD_OF_VIEW, aspect);
        fitDepth(camera, place(camera, box, direction), box);
        assertFills(camera, box);
      }
    }
  }
});

test("one stray thing is left out of the frame, but a long street is not", () => {
  assert.equal(withoutOutliers([0, 2, 4, 90_000].map(cubeAt)).max.x, 5);
  assert.equal(withoutOutliers([0, 300, 600, 900, 1200].map(cubeAt)).max.x, 1201);
});
