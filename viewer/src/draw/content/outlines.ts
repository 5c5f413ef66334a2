// Flat outlines in XZ, and their triangles.
import { Matrix4, ShapeUtils, Vector2 } from "three";
import type { Point } from "../../scene/values";

// biome-ignore format: one outline a line
export const SQUARE: Point[] = [[0, 0], [1, 0], [1, 1], [0, 1]];
// biome-ignore format: one outline a line
export const TRIANGLE: Point[] = [[0.5, 0], [1, 1], [0, 1]];
export const CIRCLE = Array.from({ length: 40 }, (_, n): Point => {
  const turn = (n * Math.PI) / 20;
  return [0.5 + Math.cos(turn) / 2, 0.5 + Math.sin(turn) / 2];
});
/** Stands an outline up in XY. */
export const UPRIGHT = new Matrix4().makeRotationX(-Math.PI / 2);

const triangulations = new WeakMap<Point[], Point[]>();

export function trianglesOf(polygon: Point[]): Point[] {
  let corners = triangulations.get(polygon);
  if (!corners) {
    const contour = polygon.map(([x, z]) => new Vector2(x, z));
    const indices = ShapeUtils.triangulateShape(contour, []).flat();
    corners = indices.map((index) => polygon[index] as Point);
    triangulations.set(polygon, corners);
  }
  return corners;
}
