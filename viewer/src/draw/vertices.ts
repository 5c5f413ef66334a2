// A growable list of coloured vertices: any number of lines, triangles or points in one draw call.
import {
  BufferAttribute,
  BufferGeometry,
  type Color,
  DynamicDrawUsage,
  type Matrix4,
  Vector3,
} from "three";
import type { Node } from "../scene/tree";

const ITEM_SIZES = { position: 3, color: 4, size: 1 };
const corner = new Vector3();

export class Vertices {
  readonly geometry = new BufferGeometry();
  /** The node behind each vertex, for picking. */
  readonly owners: (Node | null)[] = [];

  constructor() {
    this.grow(256);
  }

  clear(): void {
    this.owners.length = 0;
  }

  add(at: Vector3, color: Color, opacity: number, owner: Node | null = null, size = 1): void {
    const index = this.owners.length;
    if (index === this.geometry.getAttribute("position").count) this.grow(index * 2);
    this.owners.push(owner);
    this.geometry.getAttribute("position").setXYZ(index, at.x, at.y, at.z);
    this.geometry.getAttribute("color").setXYZW(index, color.r, color.g, color.b, opacity);
    this.geometry.getAttribute("size").setX(index, size);
  }

  /** Adds, as line segments, the edges of the unit cube under `matrix`. */
  addBoxEdges(matrix: Matrix4, color: Color, opacity: number): void {
    for (let from = 0; from < 8; from++) {
      for (const axis of [1, 2, 4]) {
        if (from & axis) continue;
        for (const bits of [from, from | axis]) {
          corner.set(bits & 1, (bits >> 1) & 1, bits >> 2).subScalar(0.5);
          this.add(corner.applyMatrix4(matrix), color, opacity);
        }
      }
    }
  }

  finish(): void {
    this.geometry.setDrawRange(0, this.owners.length);
    this.geometry.boundingSphere = null;
    for (const attribute of Object.values(this.geometry.attributes)) attribute.needsUpdate = true;
  }

  private grow(count: number): void {
    this.geometry.dispose();
    for (const [name, itemSize] of Object.entries(ITEM_SIZES)) {
      const array = new Float32Array(count * itemSize);
      array.set(this.geometry.attributes[name]?.array ?? []);
      const attribute = new BufferAttribute(array, itemSize).setUsage(DynamicDrawUsage);
      this.geometry.setAttribute(name, attribute);
    }
  }
}
