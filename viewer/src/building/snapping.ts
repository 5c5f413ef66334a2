// Where the pointer means on a floor: at a corner, on a wall, in line with a neighbour, on the grid.
import { Line3, type Matrix4, type PerspectiveCamera, Plane, Vector3 } from "three";
import type { Node } from "../scene/tree";
import { matrixOf } from "../space/places";
import type { View } from "../viewport/view-tool";
import { edgesOf, type Outline } from "./outlines";

const REACH_PIXELS = 10;
/** The grid is the finest of these whose squares are easy to tell apart. */
const GRIDS = [0.05, 0.1, 0.25, 0.5, 1];
const GRID_PIXELS = 6;
const FARTHEST = 1000;

export interface Snapped {
  point: Vector3;
  /** Whether it is on something, not just on the grid. */
  isHeld: boolean;
}

function metresPerPixel(camera: PerspectiveCamera, at: Vector3, height: number): number {
  const distance = camera.position.distanceTo(at);
  return (2 * distance * Math.tan((camera.fov * Math.PI) / 360)) / height;
}

function nearest(points: Vector3[], to: Vector3, reach: number): Vector3 | undefined {
  const near = points.filter((point) => point.distanceTo(to) < reach);
  return near.sort((a, b) => a.distanceTo(to) - b.distanceTo(to))[0];
}

/** Works in the Level's own space, so that the grid turns with a building. */
export class Snapper {
  private readonly toWorld: Matrix4;
  private readonly toLevel: Matrix4;
  private readonly corners: Vector3[];
  private readonly edges: Line3[];

  constructor(
    private readonly view: View,
    level: Node | null,
    outlines: Outline[],
    /** The height in the world that the pointer moves at. */
    private readonly floor: number,
  ) {
    this.toWorld = matrixOf(level);
    this.toLevel = this.toWorld.clone().invert();
    const flat = outlines.map(({ corners }) => corners.map((corner) => this.onPlan(corner)));
    this.corners = flat.flat();
    this.edges = flat.flatMap(edgesOf).map((edge) => new Line3(...edge));
  }

  /** `anchors` are the points that it is joined to. Alt turns all snapping off. */
  at(event: MouseEvent, anchors: Vector3[]): Snapped | null {
    const { camera, canvas } = this.view;
    const floor = new Plane(new Vector3(0, 1, 0), -this.floor);
    const met = this.view.rayAt(event).intersectPlane(floor, new Vector3());
    if (!met || met.distanceTo(camera.position) > FARTHEST) return null;
    if (event.altKey) return { point: met, isHeld: false };
    const pixel = metresPerPixel(camera, met, canvas.clientHeight);
    const others = anchors.map((anchor) => this.onPlan(anchor));
    const { point, isHeld } = this.snap(this.onPlan(met), others, pixel);
    return { point: point.clone().applyMatrix4(this.toWorld).setY(this.floor), isHeld };
  }

  private snap(free: Vector3, anchors: Vector3[], pixel: number): Snapped {
    const reach = REACH_PIXELS * pixel;
    const corner = nearest([...anchors, ...this.corners], free, reach);
    if (corner) return { point: corner, isHeld: true };

    const grid = GRIDS.find((size) => size >= GRID_PIXELS * pixel) ?? 1;
    const point = free.clone().divideScalar(grid).round().multiplyScalar(grid);
    for (const axis of ["x", "z"] as const) {
      const inLine = anchors.find((anchor) => Math.abs(anchor[axis] - free[axis]) < reach);
      if (inLine) point[axis] = inLine[axis];
    }
    const feet = this.edges
      .filter(
        (edge) => edge.closestPointToPoint(free, true, new Vector3()).distanceTo(free) < reach,
      )
      .map((edge) => edge.closestPointToPoint(point, true, new Vector3()));
    const foot = nearest(feet, free, Infinity);
    return { point: foot ?? point, isHeld: !!foot };
  }

  private onPlan(point: Vector3): Vector3 {
    return point.clone().applyMatrix4(this.toLevel).setY(0);
  }
}
