// Solid shapes, as one instanced mesh for each pairing of shape and material.
import {
  Box3,
  BufferAttribute,
  type BufferGeometry,
  type Color,
  type Frustum,
  Group,
  InstancedBufferAttribute,
  InstancedMesh,
  type Material,
  Matrix4,
  Sphere,
  Vector3,
} from "three";
import type { Placement } from "../../scene/layout";
import { DirtyRange } from "../vertices";

/** One instance. */
export interface Solid {
  batch: Batch;
  slot: number;
  /** What part of a building it is, if any. */
  role: string | undefined;
}

const MIRROR = new Matrix4().makeScale(-1, 1, 1);
const NOTHING = new Matrix4().makeScale(0, 0, 0);
const mirrored = new Matrix4();
const ball = new Sphere();

/** Its box leaves out the free slots, which are shrunk to nothing at the origin. */
class SlottedMesh extends InstancedMesh<BufferGeometry, Material> {
  override computeBoundingBox(): void {
    const [matrix, box] = [new Matrix4(), new Box3()];
    this.boundingBox = new Box3();
    for (let slot = 0; slot < this.count; slot++) {
      this.getMatrixAt(slot, matrix);
      if (matrix.equals(NOTHING) || !this.geometry.boundingBox) continue;
      this.boundingBox.union(box.copy(this.geometry.boundingBox).applyMatrix4(matrix));
    }
  }
}

class Batch {
  mesh: InstancedMesh<BufferGeometry, Material>;
  /** Slots to use again. The last freed is the first taken, so a redrawn shape keeps its own. */
  private readonly free: number[] = [];
  private readonly changed = new DirtyRange();
  private slots = 0;
  /** For each slot, the centre and radius of a ball around its instance. */
  private readonly balls: number[] = [];

  constructor(
    readonly key: string,
    shape: BufferGeometry,
    material: Material,
    private readonly isMirrored: boolean,
  ) {
    if (material.vertexColors && !shape.hasAttribute("color")) {
      const white = new Float32Array(shape.getAttribute("position").count * 3).fill(1);
      shape.setAttribute("color", new BufferAttribute(white, 3));
    }
    if (!shape.boundingSphere) shape.computeBoundingSphere();
    this.mesh = this.meshFor(shape, material, 1);
  }

  get isEmpty(): boolean {
    return this.free.length === this.slots;
  }

  add(matrix: Matrix4, color: Color): number {
    const slot = this.free.pop() ?? this.slots++;
    if (slot === this.mesh.instanceMatrix.count) this.grow(slot * 2);
    this.mesh.setMatrixAt(
      slot,
      this.isMirrored ? mirrored.multiplyMatrices(MIRROR, matrix) : matrix,
    );
    this.mesh.setColorAt(slot, color);
    // Only sorts batches by distance. The true sphere would take a pass over every instance.
    this.mesh.boundingSphere?.center.setFromMatrixPosition(this.isMirrored ? mirrored : matrix);
    this.changed.add(slot, 1);
    const { center, radius } = this.mesh.geometry.boundingSphere ?? ball;
    ball.center
      .copy(center)
      .applyMatrix4(matrix)
      .toArray(this.balls, slot * 4);
    this.balls[slot * 4 + 3] = radius * mostStretch(matrix);
    return slot;
  }

  remove(slot: number): void {
    this.mesh.setMatrixAt(slot, NOTHING);
    this.changed.add(slot, 1);
    this.free.push(slot);
  }

  matrixAt(slot: number, into: Matrix4): Matrix4 {
    return this.mesh.getMatrixAt(slot, into).premultiply(this.mesh.matrix);
  }

  /** A mesh of just the instances that may reach into `frustum`, if any do. */
  within(frustum: Frustum): InstancedMesh | undefined {
    const { mesh, balls } = this;
    const slots: number[] = [];
    for (let slot = 0; slot < this.slots; slot++) {
      ball.center.fromArray(balls, slot * 4);
      ball.radius = balls[slot * 4 + 3] ?? 0;
      if (frustum.intersectsSphere(ball)) slots.push(slot);
    }
    if (slots.length === 0) return undefined;
    const part = this.meshFor(mesh.geometry, mesh.material, slots.length);
    for (const [index, slot] of slots.entries()) {
      part.instanceMatrix.copyAt(index, mesh.instanceMatrix, slot);
      if (mesh.instanceColor) part.instanceColor?.copyAt(index, mesh.instanceColor, slot);
    }
    return part;
  }

  finish(): void {
    const { instanceMatrix, instanceColor } = this.mesh;
    this.mesh.count = this.slots;
    this.mesh.boundingBox = null;
    this.changed.upload(instanceColor ? [instanceMatrix, instanceColor] : []);
  }

  private grow(capacity: number): void {
    const full = this.mesh;
    this.mesh = this.meshFor(full.geometry, full.material, capacity);
    this.mesh.instanceMatrix.array.set(full.instanceMatrix.array);
    this.mesh.instanceColor?.array.set(full.instanceColor?.array ?? []);
    full.parent?.add(this.mesh).remove(full);
    full.dispose();
  }

  private meshFor(shape: BufferGeometry, material: Material, capacity: number) {
    const mesh = new SlottedMesh(shape, material, capacity);
    mesh.instanceColor = new InstancedBufferAttribute(new Float32Array(capacity * 3), 3);
    mesh.boundingSphere = new Sphere(new Vector3(), Infinity);
    mesh.frustumCulled = mesh.matrixAutoUpdate = false;
    mesh.castShadow = !material.transparent;
    mesh.receiveShadow = true;
    // Winding is per mesh, so mirrored instances would be inside out in the others' mesh.
    if (this.isMirrored) mesh.matrixWorld.copy(mesh.matrix.copy(MIRROR));
    return mesh;
  }
}

/** At least the most that `matrix` lengthens anything, which under shear is along no axis. */
function mostStretch({ elements }: Matrix4): number {
  let squares = 0;
  for (let n = 0; n < 12; n++) squares += (elements[n] ?? 0) ** 2;
  return Math.sqrt(squares);
}

export class Solids {
  readonly opaque = new Group();
  readonly clear = new Group();
  readonly byOwner = new Map<Placement, Solid[]>();
  private readonly batches = new Map<string, Batch>();
  private readonly changed = new Set<Batch>();

  add(
    owner: Placement,
    shape: BufferGeometry,
    matrix: Matrix4,
    material: Material,
    color: Color,
    role?: string,
  ): void {
    const isMirrored = matrix.determinant() < 0;
    const key = `${shape.id} ${material.id} ${isMirrored}`;
    let batch = this.batches.get(key);
    if (!batch) {
      batch = new Batch(key, shape, material, isMirrored);
      this.batches.set(key, batch);
      (material.transparent ? this.clear : this.opaque).add(batch.mesh);
    }
    const solid = { batch, slot: batch.add(matrix, color), role };
    const owned = this.byOwner.get(owner);
    if (owned) owned.push(solid);
    else this.byOwner.set(owner, [solid]);
    this.changed.add(batch);
  }

  /** The caller disposes of the meshes. */
  opaqueWithin(frustum: Frustum): InstancedMesh[] {
    const opaque = [...this.batches.values()].filter(({ mesh }) => mesh.parent === this.opaque);
    return opaque.flatMap((batch) => batch.within(frustum) ?? []);
  }

  erase(owner: Placement): void {
    for (const { batch, slot } of this.byOwner.get(owner) ?? []) {
      batch.remove(slot);
      this.changed.add(batch);
    }
    this.byOwner.delete(owner);
  }

  finish(): void {
    for (const batch of this.changed) {
      batch.finish();
      if (!batch.isEmpty) continue;
      const { mesh } = batch;
      mesh.removeFromParent().dispose();
      // A shape made for one wall or one pose would pile up on the GPU. Shared shapes stay.
      if (mesh.geometry.userData.freeWhenUnused) mesh.geometry.dispose();
      this.batches.delete(batch.key);
    }
    this.changed.clear();
  }
}
