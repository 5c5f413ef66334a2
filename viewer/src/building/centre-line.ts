// The line along the middle of a wall, in the wall's own space. It is straight or an arc.
import { Vector3 } from "three";
import { clamp, type Point } from "../scene/values";

export class CentreLine {
  readonly length: number;
  private readonly middle: Vector3;
  private readonly ahead: Vector3;
  private readonly right: Vector3;
  /** It has the sign of the curve, and is 0 for a straight wall. */
  private readonly radius: number;

  /** `curve` is how far its middle bulges to the left. */
  constructor([x0, z0]: Point, [x1, z1]: Point, curve: number) {
    const half = Math.hypot(x1 - x0, z1 - z0) / 2;
    const bulge = Math.abs(curve) < 0.002 ? 0 : clamp(curve, -half, half);
    this.ahead = new Vector3(x1 - x0, 0, z1 - z0).normalize();
    this.right = new Vector3(-this.ahead.z, 0, this.ahead.x);
    this.middle = new Vector3((x0 + x1) / 2, 0, (z0 + z1) / 2).addScaledVector(this.right, -bulge);
    this.radius = bulge && (half ** 2 / bulge + bulge) / 2;
    this.length = bulge ? 4 * Math.atan(bulge / half) * this.radius : 2 * half;
  }

  /** That far from its start. */
  point(along: number): Vector3 {
    const [{ radius }, past] = [this, along - this.length / 2];
    return this.middle
      .clone()
      .addScaledVector(this.ahead, radius ? radius * Math.sin(past / radius) : past)
      .addScaledVector(this.right, radius && radius * (1 - Math.cos(past / radius)));
  }

  /** How far from its start it is nearest to a point. */
  nearest(point: Vector3): number {
    const [{ radius }, offset] = [this, point.clone().sub(this.middle)];
    const [ahead, right] = [offset.dot(this.ahead), offset.dot(this.right)];
    const past = radius ? radius * Math.atan2(ahead / radius, 1 - right / radius) : ahead;
    return clamp(this.length / 2 + past, 0, this.length);
  }
}
