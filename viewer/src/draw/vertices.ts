// A growable list of coloured vertices: any number of lines, triangles or points in one draw call.
import {
  BufferAttribute,
  BufferGeometry,
  type Color,
  DynamicDrawUsage,
  type Matrix4,
  Sphere,
  Vector3,
} from "three";
import type { Node } from "../scene/tree";

const ITEM_SIZES = { position: 3, color: 4, size: 1 };
const corner = new Vector3();

/** The stretch of some buffers that the GPU has yet to be sent. */
export class DirtyRange {
  private from = Infinity;
  private to = 0;

  add(start: number, count: number): void {
    this.from = Math.min(this.from, start);
    this.to = Math.max(this.to, start + count);
  }

  upload(attributes: BufferAttribute[]): void {
    for (const attribute of this.to > this.from ? attributes : []) {
      const { itemSize } = attribute;
      attribute.addUpdateRange(this.from * itemSize, (this.to - this.from) * itemSize);
      attribute.needsUpdate = true;
    }
    [this.from, this.to] = [Infinity, 0];
  }
}

export class Vertices {
  readonly geometry = new BufferGeometry();
  /** The node behind each vertex, for picking. */
  readonly owners: (Node | null)[] = [];
  protected readonly changed = new DirtyRange();

  constructor() {
    this.grow(256);
    // So that it is never culled, and three.js measures no vertex to sort it.
    this.geometry.boundingSphere = new Sphere(new Vector3(), Infinity);
  }

  protected get attributes(): BufferAttribute[] {
    return Object.values(this.geometry.attributes) as BufferAttribute[];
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
    this.changed.add(0, this.owners.length);
    this.upload();
  }

  protected upload(): void {
    this.geometry.setDrawRange(0, this.owners.length);
    this.changed.upload(this.attributes);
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
