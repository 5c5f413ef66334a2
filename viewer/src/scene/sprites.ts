// The shapes of 2D things, in pixels with Y down, and the frames of a sprite's clips.
import { type Fields, fields, isPoint, list, number, type Point, storedList } from "./values";

// biome-ignore format: one outline a line
export const SQUARE: Point[] = [[0, 0], [1, 0], [1, 1], [0, 1]];
// biome-ignore format: one outline a line
export const TRIANGLE: Point[] = [[0.5, 0], [1, 1], [0, 1]];
export const CIRCLE = Array.from({ length: 64 }, (_, n): Point => {
  const turn = (n * Math.PI) / 32;
  return [0.5 + Math.cos(turn) / 2, 0.5 + Math.sin(turn) / 2];
});

/** A negative size mirrors. */
export type Rectangle = [left: number, top: number, width: number, height: number];

/** A Renderable2D's box about its entity's origin. `image` is the size of what fills it. */
export function boxOf(values: Fields, image?: { width: number; height: number }): Rectangle {
  let [width, height] = [2 * number(values.width, 20), 2 * number(values.height, 20)];
  if (image && values.keepAspect === true) {
    const scale = Math.min(width / image.width, height / image.height);
    [width, height] = [image.width * scale, image.height * scale];
  }
  if (values.flipX === true) width = -width;
  if (values.flipY === true) height = -height;
  return [-width * number(values.pivotX, 0.5), -height * number(values.pivotY, 0.5), width, height];
}

/** A Collider2D's outline. That of a polyline is open. */
export function outlineOf(collider: Fields): Point[] {
  const [halfW, halfH] = [number(collider.halfW, 50), number(collider.halfH, 50)];
  const across = 2 * number(collider.radius, 50);
  const rounded = (reach: number) =>
    CIRCLE.map(([x, y], n): Point => {
      return [(x - 0.5) * across, (y - 0.5) * across + (n < CIRCLE.length / 2 ? reach : -reach)];
    });
  switch (collider.shape ?? "box") {
    case "box":
      return SQUARE.map(([x, y]) => [(2 * x - 1) * halfW, (2 * y - 1) * halfH]);
    case "circle":
      return rounded(0);
    case "capsule":
      return rounded(halfH);
    default:
      return pointsIn(collider.points);
  }
}

/** From pairs, or from the numbers of all the pairs in one list. */
function pointsIn(stored: unknown): Point[] {
  const numbers = storedList(stored).flat();
  return numbers.map((_, n) => numbers.slice(2 * n, 2 * n + 2)).filter(isPoint);
}

/** A line of some thickness through `points`, as one four-sided polygon for each stretch. */
export function stroked(points: Point[], thickness: number): Point[][] {
  return points.slice(1).map(([x, y], n): Point[] => {
    const [fromX, fromY] = points[n] as Point;
    const scale = thickness / 2 / (Math.hypot(x - fromX, y - fromY) || 1);
    const [asideX, asideY] = [(fromY - y) * scale, (x - fromX) * scale];
    // biome-ignore format: one outline a line
    return [[fromX + asideX, fromY + asideY], [x + asideX, y + asideY], [x - asideX, y - asideY], [fromX - asideX, fromY - asideY]];
  });
}

/** The sprite that a SpriteAnimator shows at its `time`, if its set has such a clip. */
export function frameOf(animator: Fields, clipSet: Fields): unknown {
  const clips = Object.entries(fields(clipSet.clips));
  const clip = fields(clips.find(([name]) => !animator.clip || name === animator.clip)?.[1]);
  const frames = list(clip.frames);
  const last = frames.length - 1;
  const step = Math.max(Math.floor(number(animator.time, 0) * number(clip.fps, 12)), 0);
  if (clip.mode === "once" || last < 1) return frames[Math.min(step, last)];
  const period = clip.mode === "pingpong" ? 2 * last : frames.length;
  const within = Math.min(step, (number(clip.cycles, 0) || Infinity) * period) % period;
  return frames[within > last ? period - within : within];
}
