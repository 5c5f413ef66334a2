// Flat outlines in XZ, and their triangles.
import { Matrix4, ShapeUtils, Vector2 } from "three";
import type { Point } from "../../scene/values";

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
