// Where the pointer means on a floor: at a corner, on a wall, in line with a neighbour, on the grid.
import type { Matrix4, Vector3 } from "three";
import type { Node } from "../scene/tree";
import { fields } from "../scene/values";
import { matrixOf } from "../space/places";
import { type Board, pointOnFloor } from "./board";
import { levelBelow } from "./levels";
import { type Edge, edgesOf, footOn, type Outline, outlinesOn, thicknessOf } from "./outlines";
import { planLevel } from "./state";

/** Doors, windows and furniture move in steps of this. */
export const STEP_METRES = 0.05;
const REACH_PIXELS = 10;
/** The grid is the finest of these whose squares are easy to tell apart. */
const GRIDS = [0.05, 0.1, 0.25, 0.5, 1];
const GRID_PIXELS = 4;

export interface Snapped {
  point: Vector3;
  /** Whether it is on something, not just on the grid. */
  isOnTarget: boolean;
}

/** A Level's outlines, and in the Plan also the walls of the storey below, which it shows. */
export function snapTargets(level: Node | null): Outline[] {
  const below = level && planLevel.peek() && levelBelow(level);
  const wallsBelow = below ? outlinesOn(below).filter(({ trait }) => trait === "Wall") : [];
  return [...outlinesOn(level), ...wallsBelow];
}

/** The first of those that are nearest. */
function nearest(points: Vector3[], to: Vector3): Vector3 | undefined {
  return points.sort((a, b) => a.distanceTo(to) - b.distanceTo(to))[0];
}

/** Works in the Level's own space, so that the grid turns with a building. */
export class Snapper {
  private readonly toWorld: Matrix4;
  private readonly toLevel: Matrix4;
  /** `half` is half a wall's thickness: a click on its face or its corner means its line. */
  private readonly targets: { corners: Vector3[]; edges: Edge[]; half: number }[];

  constructor(
    private readonly board: Board,
    level: Node | null,
    outlines: Outline[],
    /** The height in the world that the pointer moves at. */
    private readonly floor: number,
  ) {
    this.toWorld = matrixOf(level);
    this.toLevel = this.toWorld.clone().invert();
    this.targets = outlines.map(({ node, trait, corners: inWorld }) => {
      const corners = inWorld.map((corner) => this.onPlan(corner));
      const { curve } = fields(node.row.traits.Wall);
      const edges = curve ? [] : edgesOf(corners);
      return { corners, edges, half: trait === "Wall" ? thicknessOf(node) / 2 : 0 };
    });
  }

  /** `anchors` are the points that it is joined to. Alt turns all snapping off. */
  at(event: MouseEvent, anchors: Vector3[]): Snapped | null {
    const met = pointOnFloor(this.board, event, this.floor);
    if (!met || event.altKey) return met && { point: met, isOnTarget: false };
    const others = anchors.map((anchor) => this.onPlan(anchor));
    const { point, isOnTarget } = this.snap(
      this.onPlan(met),
      others,
      this.board.metresPerPixel(met),
    );
    return { point: point.clone().applyMatrix4(this.toWorld).setY(this.floor), isOnTarget };
  }

  /** How far to go from a point in a direction: in line with a corner, or else in whole steps. */
  along(from: Vector3, direction: Vector3, free: number): number {
    const pixel = this.board.metresPerPixel(from);
    const corners = this.targets.flatMap(({ corners }) => corners);
    const [inLine] = corners
      .map((corner) => corner.clone().applyMatrix4(this.toWorld).sub(from).dot(direction))
      .filter((distance) => Math.abs(distance - free) < (REACH_PIXELS * pixel) / 2)
      .sort((a, b) => Math.abs(a - free) - Math.abs(b - free));
    return inLine ?? Math.round(free / gridFor(pixel)) * gridFor(pixel);
  }

  private snap(free: Vector3, anchors: Vector3[], pixel: number): Snapped {
    const reach = REACH_PIXELS * pixel;
    const near = [{ corners: anchors, half: 0 }, ...this.targets].flatMap(({ corners, half }) =>
      corners.filter((it) => it.distanceTo(free) < Math.max(reach, reach / 2 + half * Math.SQRT2)),
    );
    const corner = nearest(near, free);
    if (corner) return { point: corner, isOnTarget: true };

    const grid = gridFor(pixel);
    const point = free.clone().divideScalar(grid).round().multiplyScalar(grid);
    for (const axis of ["x", "z"] as const) {
      const inLine = anchors.find((anchor) => Math.abs(anchor[axis] - free[axis]) < reach);
      if (inLine) point[axis] = inLine[axis];
    }
    const feet = this.targets.flatMap(({ edges, half }) =>
      edges
        .filter((edge) => footOn(edge, free).distanceTo(free) < Math.max(reach, reach / 2 + half))
        .map((edge) => footOn(edge, point)),
    );
    const foot = nearest(feet, free);
    return { point: foot ?? point, isOnTarget: !!foot };
  }

  private onPlan(point: Vector3): Vector3 {
    return point.clone().applyMatrix4(this.toLevel).setY(0);
  }
}

function gridFor(metresPerPixel: number): number {
  return GRIDS.find((size) => size >= GRID_PIXELS * metresPerPixel) ?? 1;
}
