// Solid shapes, as one instanced mesh for each pairing of shape and material.
import {
  BackSide,
  BoxGeometry,
  type BufferGeometry,
  CapsuleGeometry,
  type Color,
  ConeGeometry,
  CylinderGeometry,
  DoubleSide,
  FrontSide,
  Group,
  InstancedBufferAttribute,
  InstancedMesh,
  type Material,
  Matrix4,
  MeshBasicMaterial,
  MeshStandardMaterial,
  PlaneGeometry,
  type Raycaster,
  SphereGeometry,
  TorusGeometry,
} from "three";
import type { Node } from "../scene/tree";
import { clamp, type Fields, number, packedColor } from "../scene/values";

export interface Hit {
  node: Node;
  distance: number;
}

const PLANE = new PlaneGeometry();
const MIRROR = new Matrix4().makeScale(-1, 1, 1);
const PLAIN: Fields = { roughness: 0.75 };
const mirrored = new Matrix4();

function unitShapes(segments: number): Map<unknown, BufferGeometry> {
  const cube = new BoxGeometry();
  const shapes = new Map<unknown, BufferGeometry>([
    ["cube", cube],
    ["box", cube],
    ["plane", PLANE],
    ["sphere", new SphereGeometry(0.5, segments, segments / 2)],
    ["cylinder", new CylinderGeometry(0.5, 0.5, 1, segments)],
    ["cone", new ConeGeometry(0.5, 1, segments)],
    ["torus", new TorusGeometry(0.5, 1 / 6, segments / 2, segments)],
    ["capsule", new CapsuleGeometry(0.25, 0.5, Math.ceil(segments / 5), segments)],
  ]);
  for (const shape of shapes.values()) shape.computeBoundingBox();
  return shapes;
}

export const FINE_SHAPES = unitShapes(40);
export const COARSE_SHAPES = unitShapes(10);

/** Colours come with each instance, so the material itself is white. */
function materialFrom(document: Fields, shape: BufferGeometry): Material {
  const opacity = clamp(number(document.opacity, 1), 0, 1);
  const twoSided = document.side === "double" || shape === PLANE;
  const common = {
    opacity,
    transparent: opacity < 1,
    depthWrite: opacity === 1,
    side: twoSided ? DoubleSide : document.side === "back" ? BackSide : FrontSide,
  };
  if (document.shader === "unlit") return new MeshBasicMaterial(common);
  return new MeshStandardMaterial({
    ...common,
    roughness: clamp(number(document.roughness, 1), 0.15, 1),
    // With no surroundings to reflect, a full metal would be black.
    metalness: clamp(number(document.metalness, 0), 0, 1) * 0.6,
    emissive: packedColor(document.emissive, 0),
    emissiveIntensity: number(document.emissiveIntensity, 1),
  });
}

class Batch {
  readonly owners: Node[] = [];
  mesh: InstancedMesh<BufferGeometry, Material>;

  constructor(
    shape: BufferGeometry,
    material: Material,
    readonly isMirrored: boolean,
  ) {
    this.mesh = this.meshFor(shape, material, 16);
  }

  add(matrix: Matrix4, color: Color, owner: Node): void {
    const index = this.owners.push(owner) - 1;
    if (index === this.mesh.instanceMatrix.count) {
      const full = this.mesh;
      this.mesh = this.meshFor(full.geometry, full.material, index * 2);
      this.mesh.instanceMatrix.array.set(full.instanceMatrix.array);
      this.mesh.instanceColor?.array.set(full.instanceColor?.array ?? []);
      full.dispose();
    }
    const instance = this.isMirrored ? mirrored.multiplyMatrices(MIRROR, matrix) : matrix;
    this.mesh.setMatrixAt(index, instance);
    this.mesh.setColorAt(index, color);
  }

  finish(): void {
    this.mesh.count = this.owners.length;
    this.mesh.boundingSphere = null;
    this.mesh.instanceMatrix.needsUpdate = true;
    if (this.mesh.instanceColor) this.mesh.instanceColor.needsUpdate = true;
  }

  private meshFor(shape: BufferGeometry, material: Material, capacity: number) {
    const mesh = new InstancedMesh(shape, material, capacity);
    mesh.instanceColor = new InstancedBufferAttribute(new Float32Array(capacity * 3), 3);
    mesh.frustumCulled = false;
    mesh.castShadow = !material.transparent;
    mesh.receiveShadow = true;
    // Winding is per mesh, so mirrored instances would be inside out in the others' mesh.
    if (this.isMirrored) mesh.scale.x = -1;
    mesh.updateMatrixWorld();
    return mesh;
  }
}

export class Solids {
  readonly group = new Group();
  private readonly byMaterial = new Map<Fields, Map<number, Batch>>();

  clear(): void {
    for (const batch of this.batches()) batch.owners.length = 0;
  }

  add(shape: BufferGeometry, matrix: Matrix4, color: Color, owner: Node, material = PLAIN): void {
    const isMirrored = matrix.determinant() < 0;
    const key = shape.id * 2 + Number(isMirrored);
    const batches = this.byMaterial.get(material) ?? new Map<number, Batch>();
    let batch = batches.get(key);
    if (!batch) {
      batch = new Batch(shape, materialFrom(material, shape), isMirrored);
      this.byMaterial.set(material, batches.set(key, batch));
    }
    batch.add(matrix, color, owner);
  }

  finish(): void {
    this.group.clear();
    for (const [material, batches] of this.byMaterial) {
      for (const [key, batch] of batches) {
        if (batch.owners.length > 0) {
          batch.finish();
          this.group.add(batch.mesh);
        } else {
          batch.mesh.material.dispose();
          batch.mesh.dispose();
          batches.delete(key);
        }
      }
      if (batches.size === 0) this.byMaterial.delete(material);
    }
  }

  hits(raycaster: Raycaster): Hit[] {
    return this.batches().flatMap(({ mesh, owners }) =>
      raycaster.intersectObject(mesh).flatMap(({ instanceId, distance }) => {
        const node = owners[instanceId ?? -1];
        return node ? { node, distance } : [];
      }),
    );
  }

  private batches(): Batch[] {
    return [...this.byMaterial.values()].flatMap((batches) => [...batches.values()]);
  }
}
