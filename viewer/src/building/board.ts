// What the building tools work on: the 3D view, or the Plan.
import { Plane, type Ray, Vector3 } from "three";
import type { Spot } from "../space/places";
import type { View } from "../viewport/view-tool";

const FARTHEST_METRES = 1000;

export interface Board {
  /** It fills the viewport, and takes the pointer. */
  readonly element: HTMLElement;
  /** Whether a press on a wall or a piece of furniture drags it. The 3D view has arrows for that. */
  readonly dragsThings: boolean;
  /** In pixels from the element's corner, or nothing for a point behind the camera. */
  onScreen(point: Vector3): { x: number; y: number } | undefined;
  metresPerPixel(at: Vector3): number;
  rayAt(event: MouseEvent): Ray;
  hit(event: MouseEvent): Spot | null;
  redraw(): void;
}

export function boardOf(view: View): Board {
  const { camera, canvas } = view;
  return {
    element: canvas,
    dragsThings: false,
    onScreen(point) {
      camera.updateMatrixWorld();
      const { x, y, z } = point.clone().project(camera);
      if (Math.abs(z) > 1) return undefined;
      return { x: ((1 + x) * canvas.clientWidth) / 2, y: ((1 - y) * canvas.clientHeight) / 2 };
    },
    metresPerPixel(at) {
      const height = 2 * camera.position.distanceTo(at) * Math.tan((camera.fov * Math.PI) / 360);
      return height / canvas.clientHeight;
    },
    rayAt: (event) => view.rayAt(event),
    hit: (event) => view.stage.hit(view.rayAt(event)),
    redraw: () => view.redraw(),
  };
}

/** Where the pointer meets a floor at that height. */
export function pointOnFloor(board: Board, event: MouseEvent, height: number): Vector3 | null {
  const ray = board.rayAt(event);
  const met = ray.intersectPlane(new Plane(new Vector3(0, 1, 0), -height), new Vector3());
  return met && met.distanceTo(ray.origin) < FARTHEST_METRES ? met : null;
}
