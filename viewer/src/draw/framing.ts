// Places cameras so that a box fills the picture.
import { Box3, MathUtils, OrthographicCamera, type PerspectiveCamera, Vector3 } from "three";

export const FIELD_OF_VIEW = 35;
const MARGIN = 1.12;
const SMALLEST_VIEW = 0.01;
/** An outlier is at least this many metres, and this many times their size, from the others. */
const [OUTLIER_METRES, OUTLIER_SIZES] = [500, 20];

/** From the target to the camera. The top view leans by a hair so that -Z is up on screen. */
export const DIRECTIONS = {
  orbit: new Vector3(0.55, 0.62, 0.8).normalize(),
  top: new Vector3(0, 1, 1e-5).normalize(),
  front: new Vector3(0, 0, 1),
  side: new Vector3(1, 0, 0),
};

/** A 2D scene is flat in Z, and only makes sense from the front. */
export function bestDirection(box: Box3): Vector3 {
  const size = box.getSize(new Vector3());
  return size.z < size.y * 1e-3 ? DIRECTIONS.front : DIRECTIONS.orbit;
}

/** The box around `boxes`, less a few that are so far off that the rest would be a speck. */
export function withoutOutliers(boxes: Box3[]): Box3 {
  const all = boxes.reduce((sum, box) => sum.union(box), new Box3());
  const size = new Vector3();
  if (all.getSize(size).length() < OUTLIER_METRES) return all;
  const median = (axis: "x" | "y" | "z") => {
    const sorted = Float64Array.from(boxes, ({ min, max }) => (min[axis] + max[axis]) / 2).sort();
    const [low = 0, high = 0] = [sorted[(boxes.length - 1) >> 1], sorted[boxes.length >> 1]];
    return Math.abs(low) < Math.abs(high) ? low : high;
  };
  const middle = new Vector3(median("x"), median("y"), median("z"));
  const outward = boxes.map((box) => ({ box, distance: box.distanceToPoint(middle) }));
  const core = new Box3();
  for (const [rank, { box, distance }] of outward
    .sort((a, b) => a.distance - b.distance)
    .entries()) {
    const limit = Math.max(OUTLIER_METRES, OUTLIER_SIZES * core.getSize(size).length());
    if (rank * 2 >= boxes.length && distance > limit) break;
    core.union(box);
  }
  return core;
}

export function corners({ min, max }: Box3): Vector3[] {
  return [min.x, max.x].flatMap((x) =>
    [min.y, max.y].flatMap((y) => [min.z, max.z].map((z) => new Vector3(x, y, z))),
  );
}

/** The corners of `box` about its centre, along the axes of a camera that looks from `direction`. */
function cornersSeenFrom(direction: Vector3, box: Box3): Vector3[] {
  const right = new Vector3(0, 1, 0).cross(direction).normalize();
  const up = direction.clone().cross(right);
  const centre = box.getCenter(new Vector3());
  return corners(box).map((corner) => {
    corner.sub(centre);
    return new Vector3(corner.dot(right), corner.dot(up), corner.dot(direction));
  });
}

function halfHeightFor(corner: Vector3, aspect: number): number {
  return MARGIN * Math.max(Math.abs(corner.y), Math.abs(corner.x) / aspect, SMALLEST_VIEW);
}

/** Moves `camera` to see all of `box` from `direction`, and returns the point that it looks at. */
export function frame(camera: PerspectiveCamera, box: Box3, direction: Vector3): Vector3 {
  const slope = Math.tan(MathUtils.degToRad(camera.fov / 2));
  const distances = cornersSeenFrom(direction, box).map(
    (corner) => corner.z + halfHeightFor(corner, camera.aspect) / slope,
  );
  const target = box.getCenter(new Vector3());
  camera.position.copy(target).addScaledVector(direction, Math.max(...distances));
  camera.lookAt(target);
  return target;
}

/** Like `frame`, but off the box's centre: perspective makes the near side the larger one. */
export function frameTightly(camera: PerspectiveCamera, box: Box3, direction: Vector3): Vector3 {
  const target = frame(camera, box, direction);
  const seen = cornersSeenFrom(direction, box);
  const along = (axis: "x" | "y", slope: number) => {
    const high = Math.max(...seen.map((corner) => corner[axis] + slope * corner.z));
    const low = Math.min(...seen.map((corner) => corner[axis] - slope * corner.z));
    return { shift: (high + low) / 2, distance: (high - low) / (2 * slope) };
  };
  const slope = Math.tan(MathUtils.degToRad(camera.fov / 2)) / MARGIN;
  const [x, y] = [along("x", slope * camera.aspect), along("y", slope)];
  target.add(new Vector3(x.shift, y.shift, 0).applyQuaternion(camera.quaternion));
  const distance = Math.max(x.distance, y.distance, SMALLEST_VIEW);
  camera.position.copy(target).addScaledVector(direction, distance);
  return target;
}

/** Spends the depth buffer on the range between the camera and the far side of the scene. */
export function fitDepth(camera: PerspectiveCamera, target: Vector3, scene: Box3): void {
  const distance = camera.position.distanceTo(target);
  const reach = camera.position.distanceTo(scene.getCenter(new Vector3()));
  camera.near = distance / 100;
  const far = Math.max(distance * 10, reach + scene.getSize(new Vector3()).length());
  // In steps, so that an edit at the scene's edge seldom changes the whole picture's depths.
  camera.far = 2 ** Math.ceil(Math.log2(far));
  camera.updateProjectionMatrix();
}

/** A plan or an elevation of `box`. Whatever is in front of the box is cut away. */
export function elevation(box: Box3, direction: Vector3, aspect: number, scene: Box3) {
  const seen = cornersSeenFrom(direction, box);
  const half = Math.max(...seen.map((corner) => halfHeightFor(corner, aspect)));
  const distance = Math.max(...seen.map((corner) => corner.z)) + half * 0.05;
  const target = box.getCenter(new Vector3());
  const far = 2 * distance + scene.getSize(new Vector3()).length() + Math.abs(target.y) + 1;
  const camera = new OrthographicCamera(-half * aspect, half * aspect, half, -half, 0, far);
  camera.position.copy(target).addScaledVector(direction, distance);
  camera.lookAt(target);
  return camera;
}
