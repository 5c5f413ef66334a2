// Flat things with an image or a plain colour: 2D shapes, sprites and text. Each is a mesh of its own.
import {
  AdditiveBlending,
  Box3,
  BufferGeometry,
  type Camera,
  CanvasTexture,
  CustomBlending,
  DoubleSide,
  Float32BufferAttribute,
  Group,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  type MeshBasicMaterialParameters,
  MultiplyBlending,
  OneFactor,
  OneMinusSrcColorFactor,
  Quaternion,
  SRGBColorSpace,
  Vector3,
} from "three";
import { PIXELS_TO_METRES, type Placement } from "../../scene/layout";
import type { Rectangle } from "../../scene/sprites";
import type { Point } from "../../scene/values";
import { trianglesOf } from "./outlines";

export interface Sprite {
  /** Filled. An image covers the square from 0 to 1. */
  polygons: Point[][];
  /** Where that square is in the entity's own space, with Y down. */
  box: Rectangle;
  image?: HTMLCanvasElement;
  /** Multiplies the image. */
  color: number;
  opacity: number;
  blend?: unknown;
  /** Of a 2D thing. The higher is in front. */
  order: number;
}

type Card = Mesh<BufferGeometry, MeshBasicMaterial>;

const Y_DOWN = new Matrix4().makeScale(1, -1, 1);
const BLENDS = new Map<unknown, MeshBasicMaterialParameters>([
  ["add", { blending: AdditiveBlending }],
  ["multiply", { blending: MultiplyBlending }],
  ["screen", { blending: CustomBlending, blendSrc: OneFactor, blendDst: OneMinusSrcColorFactor }],
]);

export class Sprites {
  /** 2D things, stood up in the world. */
  readonly flat = new Group();
  /** Text that is part of the 3D scene. */
  readonly spatial = new Group();
  readonly meshes = new Map<Placement, Card[]>();
  private readonly in2d = new Map<Placement, { sprite: Sprite; mesh?: Card }[]>();
  private readonly textures = new Shared<HTMLCanvasElement, CanvasTexture>(textureOf);
  private readonly shapes = new Shared<Point[][], BufferGeometry>(geometryOf);
  private arrangedAt: number | undefined;
  /** As last arranged. A sprite that is drawn again in the same order keeps its rank. */
  private ranks = new Map<Placement, Map<number, number>>();

  /** Without `inWorld` it is only listed, for its canvas to draw. */
  add2d(owner: Placement, sprite: Sprite, inWorld: boolean): void {
    const { x, y, turn, sx, sy } = owner.onCanvas;
    const matrix = new Matrix4().makeRotationZ(turn).scale(new Vector3(sx, sy, 1));
    matrix.setPosition(x, y, 0).premultiply(PIXELS_TO_METRES);
    const mesh = inWorld ? this.meshFor(owner, sprite, matrix, this.flat) : undefined;
    mesh?.material.setValues({ toneMapped: false, fog: false });
    this.in2d.set(owner, [...(this.in2d.get(owner) ?? []), { sprite, mesh }]);
    const rank = this.ranks.get(owner)?.get(sprite.order);
    if (rank === undefined) this.arrangedAt = undefined;
    else if (mesh) mesh.renderOrder = renderOrderOf(rank);
  }

  add3d(owner: Placement, sprite: Sprite, facesCamera: boolean): void {
    const mesh = this.meshFor(owner, sprite, owner.drawn.clone().multiply(Y_DOWN), this.spatial);
    if (!facesCamera) return;
    const size = new Vector3().setFromMatrixScale(owner.drawn);
    const inOwner = Y_DOWN.clone().multiply(matrixOf(sprite.box));
    const fromOwner = inOwner.clone().invert();
    mesh.frustumCulled = false;
    mesh.onBeforeRender = (_renderer, _scene, camera: Camera) => {
      const at = new Vector3().setFromMatrixPosition(mesh.matrixWorld.multiply(fromOwner));
      const turn = camera.getWorldQuaternion(new Quaternion());
      mesh.matrixWorld.compose(at, turn, size).multiply(inOwner);
    };
  }

  erase(owner: Placement): void {
    for (const mesh of this.meshes.get(owner) ?? []) {
      mesh.removeFromParent();
      this.shapes.release(mesh.geometry);
      if (mesh.material.map) this.textures.release(mesh.material.map as CanvasTexture);
    }
    this.meshes.delete(owner);
    this.in2d.delete(owner);
  }

  finish(): void {
    this.textures.sweep();
    this.shapes.sweep();
  }

  /** The 2D things, from the back to the front. Of equal orders, the later in the tree wins. */
  ordered() {
    return [...this.in2d]
      .flatMap(([owner, all]) => all.map((one) => ({ owner, ...one })))
      .sort((a, b) => a.sprite.order - b.sprite.order || a.owner.node.index - b.owner.node.index);
  }

  /** Call it before drawing or picking, with the tree's `shape`. */
  arrange(shape: number): void {
    if (shape === this.arrangedAt) return;
    this.arrangedAt = shape;
    this.ranks = new Map();
    for (const [rank, { owner, sprite, mesh }] of this.ordered().entries()) {
      this.ranks.set(owner, (this.ranks.get(owner) ?? new Map()).set(sprite.order, rank));
      if (mesh) mesh.renderOrder = renderOrderOf(rank);
    }
  }

  private meshFor(owner: Placement, sprite: Sprite, matrix: Matrix4, group: Group): Card {
    const { polygons, image, color, opacity, blend, box } = sprite;
    const material = new MeshBasicMaterial({
      map: image ? this.textures.take(image) : null,
      color,
      opacity,
      transparent: true,
      premultipliedAlpha: true,
      depthWrite: false,
      side: DoubleSide,
      forceSinglePass: true,
      ...BLENDS.get(blend),
    });
    const mesh = new Mesh(this.shapes.take(polygons), material);
    mesh.matrixAutoUpdate = false;
    mesh.matrixWorld.copy(mesh.matrix.multiplyMatrices(matrix, matrixOf(box)));
    group.add(mesh);
    owner.ownBounds.union(
      new Box3().copy(mesh.geometry.boundingBox as Box3).applyMatrix4(mesh.matrix),
    );
    this.meshes.set(owner, [...(this.meshes.get(owner) ?? []), mesh]);
    return mesh;
  }
}

/** Things on the GPU that several meshes use. One that has lost its users goes at the next sweep. */
class Shared<From, Made extends { dispose(): void }> {
  private readonly made = new Map<From, Made>();
  private readonly uses = new Map<Made, { from: From; count: number }>();
  private readonly released = new Set<Made>();

  constructor(private readonly make: (from: From) => Made) {}

  take(from: From): Made {
    const made = this.made.get(from) ?? this.make(from);
    this.made.set(from, made);
    this.uses.set(made, { from, count: (this.uses.get(made)?.count ?? 0) + 1 });
    return made;
  }

  release(made: Made): void {
    const use = this.uses.get(made);
    if (use && --use.count === 0) this.released.add(made);
  }

  sweep(): void {
    for (const made of this.released) {
      const use = this.uses.get(made);
      if (use?.count !== 0) continue;
      this.made.delete(use.from);
      this.uses.delete(made);
      made.dispose();
    }
    this.released.clear();
  }
}

/** Over the floors' tints, and under all else that is seen through. */
function renderOrderOf(rank: number): number {
  return -1 / (rank + 2);
}

function matrixOf([left, top, width, height]: Rectangle): Matrix4 {
  return new Matrix4().makeScale(width || 1e-6, height || 1e-6, 1).setPosition(left, top, 0);
}

function textureOf(canvas: HTMLCanvasElement): CanvasTexture {
  const texture = new CanvasTexture(canvas);
  return Object.assign(texture, { colorSpace: SRGBColorSpace, flipY: false, anisotropy: 4 });
}

function geometryOf(polygons: Point[][]): BufferGeometry {
  const corners = polygons.flatMap(trianglesOf);
  const geometry = new BufferGeometry().setFromPoints(corners.map(([x, y]) => new Vector3(x, y)));
  geometry.setAttribute("uv", new Float32BufferAttribute(corners.flat(), 2)).computeBoundingBox();
  return geometry;
}
