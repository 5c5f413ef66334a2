// Draws one entity at a time into buffers that all entities share.
import {
  Box3,
  type BufferGeometry,
  DoubleSide,
  Group,
  LineBasicMaterial,
  LineSegments,
  type Material,
  type Matrix4,
  Mesh,
  MeshBasicMaterial,
  MeshStandardMaterial,
  Vector3,
} from "three";
import { FARTHEST, type Placement } from "../../scene/layout";
import { isGhost, type Look, lookOf } from "../../scene/review";
import type { Point } from "../../scene/values";
import { BEHIND_FLOORS } from "../grid";
import { colorOf, PALETTE, UNLIT } from "../palette";
import { Colliders } from "./colliders";
import { Layer } from "./layer";
import { type Glyph, Markers } from "./markers";
import { Solids } from "./solids";
import { Sprites } from "./sprites";

const UNIT_BOX = new Box3(new Vector3(-0.5, -0.5, -0.5), new Vector3(0.5, 0.5, 0.5));

const glowing = (color: number) =>
  new MeshStandardMaterial({ emissive: color, emissiveIntensity: 0.15, side: DoubleSide });
/** Seen through walls, or a change inside a room would go unnoticed. */
const GHOSTLY = new MeshBasicMaterial({ ...UNLIT, vertexColors: false, depthTest: false });
GHOSTLY.opacity = 0.4;
const TINTS: Partial<Record<Look, { color: number; material: Material }>> = {
  added: { color: PALETTE.added, material: glowing(PALETTE.added) },
  removed: { color: PALETTE.removed, material: glowing(PALETTE.removed) },
  gone: { color: PALETTE.removed, material: Object.assign(GHOSTLY.clone(), { opacity: 0.7 }) },
  left: { color: PALETTE.changed, material: GHOSTLY },
};

const box = new Box3();
const point = new Vector3();

export class Pen {
  /** What only an editor shows, but for the markers. */
  readonly group = new Group();
  readonly solids = new Solids();
  readonly sprites = new Sprites();
  readonly colliders = new Colliders();
  readonly markers = new Markers();
  readonly ground = new Layer();
  readonly flats = new Layer();
  readonly lines = new Layer();
  readonly flatMesh: Mesh;
  private readonly layers = [
    this.ground,
    this.flats,
    this.lines,
    this.colliders.lines,
    ...this.markers.byGlyph.values(),
  ];

  constructor() {
    const flat = { ...UNLIT, side: DoubleSide, forceSinglePass: true };
    const site = new Mesh(
      this.ground.geometry,
      new MeshBasicMaterial({ ...flat, ...BEHIND_FLOORS }),
    );
    const outlines = new LineSegments(this.lines.geometry, new LineBasicMaterial(UNLIT));
    this.flatMesh = new Mesh(this.flats.geometry, new MeshBasicMaterial(flat));
    site.renderOrder = -4;
    this.flatMesh.renderOrder = -1;
    this.group.add(site, this.flatMesh, outlines, this.colliders.group);
  }

  /** What `draw` draws takes the place of all that `placed` had. */
  redraw(placed: Placement, draw: () => void): void {
    for (const kind of [this.solids, this.sprites, this.colliders.meshes]) kind.erase(placed);
    placed.ownBounds.makeEmpty();
    draw();
    if (!(placed.ownBounds.getSize(point).length() < FARTHEST)) placed.ownBounds.makeEmpty();
    placed.boundsChanged();
    for (const layer of this.layers) layer.commit(placed);
  }

  finish(): void {
    const all = [this.solids, this.sprites, this.colliders.meshes, ...this.layers];
    for (const kind of all) kind.finish();
  }

  /** `color` multiplies the material's own. */
  solid(
    placed: Placement,
    shape: BufferGeometry,
    matrix: Matrix4,
    material: Material,
    color = 0xffffff,
    role?: string,
  ): void {
    const look = tintOf(placed) ?? { material, color };
    this.solids.add(placed, shape, matrix, look.material, colorOf(look.color), role);
    placed.ownBounds.union(box.copy(shape.boundingBox ?? UNIT_BOX).applyMatrix4(matrix));
  }

  /** Fills triangles in XZ. The ground is left out of bounds: it would dwarf the rest. */
  fill(
    placed: Placement,
    into: Layer,
    corners: Point[],
    at: Matrix4,
    color: number,
    alpha: number,
  ) {
    const shown = colorOf(tintOf(placed)?.color ?? color);
    for (const [x, z] of corners) {
      into.add(point.set(x, 0, z).applyMatrix4(at), shown, alpha, pickable(placed));
      if (into !== this.ground) placed.ownBounds.expandByPoint(point);
    }
  }

  outline(polygon: Point[], space: Matrix4, color: number, opacity: number): void {
    for (const [index, to] of polygon.entries()) {
      for (const [x, z] of [polygon.at(index - 1) ?? to, to]) {
        this.lines.add(point.set(x, 0, z).applyMatrix4(space), colorOf(color), opacity);
      }
    }
  }

  marker(placed: Placement, glyph: Glyph, color: number): void {
    point.setFromMatrixPosition(placed.matrix);
    this.markers.add(glyph, point, colorOf(tintOf(placed)?.color ?? color), pickable(placed));
  }

  /** Stands in for what can't be drawn. Without a problem it is a faint box, for what is loading. */
  placeholder(placed: Placement, problem: string | undefined): void {
    const { matrix } = placed;
    if (problem) {
      placed.report(problem);
      this.marker(placed, "unknown", PALETTE.placeholder);
    }
    const color = colorOf(problem ? PALETTE.placeholder : PALETTE.outline);
    // A model's scale says nothing of its size, and may be too small to see or hide the scene.
    const size = point.setFromMatrixScale(matrix);
    const fitted = matrix.clone().scale(size.clone().clampScalar(0.25, 4).divide(size));
    this.lines.addBoxEdges(fitted, color, problem ? 0.7 : 0.3);
    placed.ownBounds.union(box.copy(UNIT_BOX).applyMatrix4(fitted));
  }
}

export function tintOf({ node }: Placement) {
  const look = lookOf(node);
  return look && TINTS[look];
}

function pickable({ node }: Placement) {
  return isGhost(node) ? null : node;
}
