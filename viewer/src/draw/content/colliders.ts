// Shows colliders as lines, at the size that the game's physics gives them.
import {
  type BufferGeometry,
  Group,
  LineBasicMaterial,
  LineSegments,
  Matrix4,
  MeshBasicMaterial,
  Quaternion,
  Vector3,
} from "three";
import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";
import type { Placement } from "../../scene/layout";
import { outlineOf, stroked } from "../../scene/sprites";
import { type Fields, fields, number } from "../../scene/values";
import type { Uses } from "../art/uses";
import { colorOf, PALETTE, UNLIT } from "../palette";
import { Layer } from "./layer";
import { Solids } from "./solids";
import type { Sprite } from "./sprites";

const STEPS = 32;
/** Seen through the shapes that they belong to, which often hide them exactly. */
const ON_TOP = { ...UNLIT, depthTest: false };
const WIRE = new MeshBasicMaterial({
  ...ON_TOP,
  vertexColors: false,
  wireframe: true,
  opacity: 0.5,
});
const hulls = new WeakMap<BufferGeometry, BufferGeometry>();

export class Colliders {
  readonly group = new Group();
  readonly lines = new Layer();
  /** Those that are made of a mesh. */
  readonly meshes = new Solids();

  constructor() {
    const lines = new LineSegments(this.lines.geometry, new LineBasicMaterial(ON_TOP));
    this.group.renderOrder = this.meshes.clear.renderOrder = 1;
    this.group.add(lines, this.meshes.clear);
  }

  draw(placed: Placement, uses: Uses): void {
    const values = fields(placed.traits.Collider3D);
    const [at, turn, scale] = [new Vector3(), new Quaternion(), new Vector3()];
    placed.drawn.decompose(at, turn, scale);
    const color = colorOf(colorFor(values));
    if (values.shape === "convex" || values.shape === "trimesh") {
      const guid = values.mesh || fields(placed.traits.Renderable3D).mesh;
      if (!guid) placed.report(`The game makes no ${values.shape} collider without a mesh.`);
      const geometry = guid ? uses.take(placed, "piece", guid).value?.geometry : undefined;
      const shape = geometry && values.shape === "convex" ? hullOf(geometry) : geometry;
      if (shape) this.meshes.add(placed, shape, placed.drawn, WIRE, color);
      if (shape?.boundingBox)
        placed.ownBounds.union(shape.boundingBox.clone().applyMatrix4(placed.drawn));
      return;
    }
    const pose = new Matrix4().compose(at, turn, new Vector3(1, 1, 1));
    for (const line of linesOf(values, scale.fromArray(scale.toArray().map(Math.abs)))) {
      for (const point of line) placed.ownBounds.expandByPoint(point.applyMatrix4(pose));
      for (const [index, to] of line.slice(1).entries()) {
        for (const end of [line[index] as Vector3, to]) this.lines.add(end, color, 0.9);
      }
    }
  }
}

/** A Collider2D's outline, in front of every sprite. */
export function colliderSprite({ traits }: Placement): Sprite {
  const values = fields(traits.Collider2D);
  const outline = outlineOf(values);
  const line = values.shape === "polyline" ? outline : [...outline, ...outline.slice(0, 1)];
  const look = { color: colorFor(values), opacity: 1, order: Number.MAX_SAFE_INTEGER };
  return { ...look, polygons: stroked(line, 4), box: [0, 0, 1, 1] };
}

function colorFor({ isSensor }: Fields): number {
  return isSensor === true ? PALETTE.sensor : PALETTE.collider;
}

/** Lines of points around a simple collider, which `scale` sizes but never squashes. */
export function linesOf(values: Fields, scale: Vector3): Vector3[][] {
  const size = (name: string) => number(values[name], 0.5);
  const isSphere = values.shape === "sphere";
  const mean = isSphere ? (scale.x + scale.y + scale.z) / 3 : (scale.x + scale.z) / 2;
  const radius = size("radius") * mean;
  const half = isSphere ? 0 : size("halfHeight") * scale.y;
  const around = (steps: number, point: (turn: number) => Vector3) =>
    Array.from({ length: steps + 1 }, (_, n) => point((2 * Math.PI * n) / steps));
  const ring = (y: number) => around(STEPS, (turn) => cylindrical(radius, turn, y));
  const sides = (top: number) =>
    [0, 1, 2, 3].map((n) => {
      return [
        cylindrical(radius, (n * Math.PI) / 2, -half),
        cylindrical(top, (n * Math.PI) / 2, half),
      ];
    });
  switch (values.shape) {
    case "cylinder":
      return [ring(-half), ring(half), ...sides(radius)];
    case "cone":
      return [ring(-half), ...sides(0)];
    case "sphere":
    case "capsule": {
      const domes = [half, -half].flatMap((y, end) =>
        [0, Math.PI / 2].map((heading) =>
          around(STEPS / 2, (turn) => {
            const rise = turn / 2 + end * Math.PI;
            return cylindrical(radius * Math.cos(rise), heading, y + radius * Math.sin(rise));
          }),
        ),
      );
      return [ring(-half), ring(half), ...sides(radius), ...domes];
    }
    default: {
      const reach = new Vector3(size("halfW"), size("halfH"), size("halfD")).multiply(scale);
      const corner = (turn: number, y: number) =>
        cylindrical(Math.SQRT2, turn + Math.PI / 4, y).multiply(reach);
      const posts = [0, 1, 2, 3].map((n) => [-1, 1].map((y) => corner((n * Math.PI) / 2, y)));
      return [...[-1, 1].map((y) => around(4, (turn) => corner(turn, y))), ...posts];
    }
  }
}

function cylindrical(radius: number, turn: number, y: number): Vector3 {
  return new Vector3().setFromCylindricalCoords(radius, turn, y);
}

function hullOf(geometry: BufferGeometry): BufferGeometry {
  let hull = hulls.get(geometry);
  if (!hull) {
    const positions = geometry.getAttribute("position");
    const corner = (_: unknown, n: number) => new Vector3().fromBufferAttribute(positions, n);
    hull = new ConvexGeometry(Array.from({ length: positions.count }, corner));
    hull.computeBoundingBox();
    hull.userData.freeWhenUnused = true;
    hulls.set(geometry, hull);
  }
  return hull;
}
