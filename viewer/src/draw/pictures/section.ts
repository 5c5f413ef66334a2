// What a level cut adds to a picture: a cap on each solid that it goes through, and plan symbols.
import {
  type BufferGeometry,
  Color,
  DoubleSide,
  Group,
  LineBasicMaterial,
  LineSegments,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  ShapeUtils,
  Vector2,
  Vector3,
} from "three";
import { shapeOf } from "../../scene/shape";
import type { Content } from "../content/content";
import { colorOf, PALETTE, UNLIT } from "../palette";
import { Vertices } from "../vertices";

type Loop = Vector2[];

/** Just under the cut, so that a cap isn't cut away itself, nor a face in the plane taken for a cut. */
const BELOW = 1e-3;
const WELD = 1e4;

export class Section {
  readonly group = new Group();
  private readonly caps = new Vertices();
  private readonly symbols = new Vertices();

  constructor() {
    const flat = { ...UNLIT, side: DoubleSide, forceSinglePass: true };
    const caps = new Mesh(this.caps.geometry, new MeshBasicMaterial(flat));
    const symbols = new LineSegments(this.symbols.geometry, new LineBasicMaterial(UNLIT));
    caps.renderOrder = symbols.renderOrder = 2;
    this.group.add(caps, symbols);
  }

  update({ pen }: Content, cutHeight: number | null | undefined, isPlan: boolean): void {
    this.caps.clear();
    this.symbols.clear();
    this.group.visible = cutHeight != null;
    const y = (cutHeight ?? Number.NaN) - BELOW;
    const [matrix, at] = [new Matrix4(), new Vector3()];
    for (const [placed, solids] of this.group.visible ? pen.solids.byOwner : []) {
      const { min, max } = placed.ownBounds;
      if (!(min.y < y && y < max.y)) continue;
      for (const { batch, slot, role } of solids) {
        const { mesh } = batch;
        const color = new Color();
        mesh.getColorAt(slot, color);
        if ("color" in mesh.material) color.multiply(mesh.material.color as Color);
        const ink = isPlan && role === "wall" ? colorOf(PALETTE.ink) : color.multiplyScalar(0.55);
        for (const corner of fill(slice(mesh.geometry, batch.matrixAt(slot, matrix), y))) {
          this.caps.add(at.set(corner.x, y, corner.y), ink, 1);
        }
      }
      for (const line of (isPlan && shapeOf(placed.node.row)?.symbol) || []) {
        for (const [x, z] of [line.slice(0, 2), line.slice(2)]) {
          at.set(x ?? 0, 0, z ?? 0)
            .applyMatrix4(placed.matrix)
            .setY(y);
          this.symbols.add(at, colorOf(PALETTE.ink), 1);
        }
      }
    }
    this.caps.finish();
    this.symbols.finish();
  }
}

/** The closed loops in which a mesh meets the plane at `y`. Holes run the other way round. */
function slice(geometry: BufferGeometry, matrix: Matrix4, y: number): Loop[] {
  const { index } = geometry;
  const positions = geometry.getAttribute("position");
  const vertex = (n: number) =>
    new Vector3().fromBufferAttribute(positions, index ? index.getX(n) : n).applyMatrix4(matrix);
  const crossing = (low: Vector3, high: Vector3) => {
    const { x, z } = low.clone().lerp(high, (y - low.y) / (high.y - low.y));
    return new Vector2(x, z);
  };
  const keyOf = ({ x, y }: Vector2) => `${Math.round(x * WELD)} ${Math.round(y * WELD)}`;
  const onward = new Map<string, Vector2[]>();
  for (let n = 0; n + 2 < (index ?? positions).count; n += 3) {
    const corners = [vertex(n), vertex(n + 1), vertex(n + 2)];
    let [from, to]: (Vector2 | undefined)[] = [];
    for (const [k, b] of corners.entries()) {
      const a = corners.at(k - 1) ?? b;
      if (a.y < y && b.y >= y) from = crossing(a, b);
      if (a.y >= y && b.y < y) to = crossing(b, a);
    }
    if (!from || !to || keyOf(from) === keyOf(to)) continue;
    onward.set(keyOf(from), [...(onward.get(keyOf(from)) ?? []), to]);
  }
  const loops: Loop[] = [];
  for (const [start, ends] of onward) {
    while (ends.length > 0) {
      const loop: Loop = [];
      for (let next = ends.pop(); next; next = onward.get(keyOf(next))?.pop()) {
        loop.push(next);
        if (keyOf(next) !== start) continue;
        loops.push(loop);
        break;
      }
    }
  }
  return loops.filter((loop) => loop.length >= 3);
}

/** The corners of triangles that cover the loops, less their holes. */
function fill(loops: Loop[]): Vector2[] {
  const bySize = loops
    .map((loop) => ({ loop, area: ShapeUtils.area(loop), holes: [] as Loop[] }))
    .sort((a, b) => Math.abs(b.area) - Math.abs(a.area));
  const outers: typeof bySize = [];
  for (const one of bySize) {
    const around = outers.findLast(({ loop }) => one.loop.every((at) => isInside(at, loop)));
    if (around && around.area * one.area < 0) around.holes.push(one.loop);
    else outers.push(one);
  }
  return outers.flatMap(({ loop, holes }) => {
    const triangles = ShapeUtils.triangulateShape(loop, holes);
    const points = [loop, ...holes].flat();
    return triangles.flat().map((index) => points[index] as Vector2);
  });
}

function isInside({ x, y }: Vector2, loop: Loop): boolean {
  let inside = false;
  for (const [index, b] of loop.entries()) {
    const a = loop.at(index - 1) ?? b;
    if (a.y > y !== b.y > y && x < a.x + ((y - a.y) * (b.x - a.x)) / (b.y - a.y)) inside = !inside;
  }
  return inside;
}
