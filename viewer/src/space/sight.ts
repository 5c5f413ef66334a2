// Whether something can be seen from a direction, or walls and floors are in the way.
import { type Box3, MathUtils, Ray, Spherical, Vector3 } from "three";
import type { Stage } from "../draw/stage";

const STEEPER_DEGREES = [50, 65, 80];

/** The first surface that one meets on leaving `box` from its middle. */
export function beyond(stage: Stage, box: Box3, direction: Vector3) {
  const ray = new Ray(box.getCenter(new Vector3()), direction);
  const exit = ray.intersectBox(box, new Vector3()) ?? ray.origin;
  return stage.hit(new Ray(exit.addScaledVector(direction, 0.02), direction));
}

export function isSeenFrom(stage: Stage, box: Box3, eye: Vector3): boolean {
  const hit = beyond(stage, box, eye.clone().sub(box.getCenter(new Vector3())).normalize());
  return !hit || hit.distance > box.distanceToPoint(eye);
}

/** The direction itself, and then those that look down more steeply, as over a wall. */
export function andSteeper(direction: Vector3): Vector3[] {
  const { phi, theta } = new Spherical().setFromVector3(direction);
  const steeper = STEEPER_DEGREES.map((it) => MathUtils.degToRad(90 - it)).filter((it) => it < phi);
  return [direction, ...steeper.map((it) => new Vector3().setFromSphericalCoords(1, it, theta))];
}
