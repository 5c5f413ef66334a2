// Turns one entity's traits into solids, flat shapes, lines and markers.
import { Box3, type BufferGeometry, Matrix4, ShapeUtils, Vector2, Vector3 } from "three";
import { effectOf } from "../scene/effects";
import type { Placement } from "../scene/layout";
import {
  clamp,
  type Fields,
  fields,
  isPoint,
  isPolygon,
  number,
  type Point,
  packedColor,
} from "../scene/values";
import type { World } from "../scene/world";
import { aimOf } from "./lights";
import { type Glyph, Markers } from "./markers";
import { colorOf, PALETTE } from "./palette";
import type { Emitter } from "./particles";
import { FINE_SHAPES, Solids } from "./solids";
import { Vertices } from "./vertices";

const UNIT_BOX = new Box3(new Vector3(-0.5, -0.5, -0.5), new Vector3(0.5, 0.5, 0.5));
// biome-ignore format: one outline a line
const SQUARE: Point[] = [[0, 0], [1, 0], [1, 1], [0, 1]];
// biome-ignore format: one outline a line
const TRIANGLE: Point[] = [[0.5, 0], [1, 1], [0, 1]];
const CIRCLE = Array.from({ length: 40 }, (_, n): Point => {
  const turn = (n * Math.PI) / 20;
  return [0.5 + Math.cos(turn) / 2, 0.5 + Math.sin(turn) / 2];
});
const SPRITES = new Map<unknown, Point[]>([
  ["circle", CIRCLE],
  ["triangle", TRIANGLE],
]);
/** Outlines lie in XZ; a sprite's stands in XY. */
const UPRIGHT = new Matrix4().makeRotationX(-Math.PI / 2);
/** Keeps a zone from flickering against the floor under it. */
const ZONE_LIFT = new Matrix4().makeTranslation(0, 0.01, 0);
const UNDRAWN_TRAIT = /Render|Mesh|Model|Sprite|Text|Terrain/;

const matrix = new Matrix4();
const box = new Box3();
const point = new Vector3();
const triangulations = new WeakMap<Point[], Point[]>();

function trianglesOf(polygon: Point[]): Point[] {
  let corners = triangulations.get(polygon);
  if (!corners) {
    const contour = polygon.map(([x, z]) => new Vector2(x, z));
    const indices = ShapeUtils.triangulateShape(contour, []).flat();
    corners = indices.map((index) => polygon[index] as Point);
    triangulations.set(polygon, corners);
  }
  return corners;
}

export class Painter {
  readonly solids = new Solids();
  readonly markers = new Markers();
  readonly ground = new Vertices();
  readonly flats = new Vertices();
  readonly lines = new Vertices();
  readonly emitters: Emitter[] = [];
  shapes = FINE_SHAPES;
  /** Whether to show what only an editor would: lights, cameras, levels and empty entities. */
  guides = true;

  constructor(private readonly world: World) {}

  clear(): void {
    this.emitters.length = 0;
    for (const layer of this.layers()) layer.clear();
  }

  finish(): void {
    for (const layer of this.layers()) layer.finish();
  }

  /** Draws the entity and sets its own bounds. */
  paint(placed: Placement): void {
    const { traits } = placed;
    if (traits.Renderable3DPrimitive) this.primitive(placed, fields(traits.Renderable3DPrimitive));
    if (traits.Renderable2D) this.sprite(placed, fields(traits.Renderable2D));
    if (traits.Wall) this.wall(placed, fields(traits.Wall));
    if (traits.Zone) this.zone(placed, fields(traits.Zone));
    if (traits.Site) this.site(placed, fields(traits.Site));
    if (traits.ParticleEmitter) this.emitter(placed, fields(traits.ParticleEmitter));
    if (traits.Renderable3D && fields(traits.Renderable3D).isVisible !== false) {
      this.placeholder(placed);
    }
    if (traits.Light) this.light(placed, fields(traits.Light));
    else if (traits.Camera) this.camera(placed, fields(traits.Camera));
    else if (placed.bounds.isEmpty()) this.shapeless(placed);
  }

  /** A Level's floor, around what stands on it. Needs the bounds of its whole subtree. */
  paintLevel(placed: Placement): void {
    if (!this.guides) return;
    const floor = point.setFromMatrixPosition(placed.matrix).y;
    if (placed.bounds.isEmpty()) box.set(point, point).expandByScalar(4);
    else box.copy(placed.bounds).expandByScalar(0.4);
    matrix.makeScale(box.max.x - box.min.x, 1, box.max.z - box.min.z);
    this.outline(SQUARE, matrix.setPosition(box.min.x, floor, box.min.z), PALETTE.outline, 0.55);
  }

  private layers() {
    return [this.solids, this.markers, this.ground, this.flats, this.lines];
  }

  private primitive(placed: Placement, values: Fields): void {
    if (values.isVisible === false) return;
    const shape = this.shapes.get(values.mesh ?? "cube");
    const size = number(values.size, 1) || 1e-6;
    const material = this.world.asset(values.material);
    const color = packedColor((material ?? values).color);
    matrix.makeScale(size, size, size);
    if (shape) this.solid(placed, shape, color, material);
    else this.placeholder(placed);
  }

  private wall(placed: Placement, { start, end, ...values }: Fields): void {
    const cube = this.shapes.get("cube");
    if (!cube || !isPoint(start) || !isPoint(end)) {
      this.placeholder(placed);
      return;
    }
    const [dx, dz] = [end[0] - start[0], end[1] - start[1]];
    const height = number(values.height, placed.levelHeight) || 1e-6;
    const thickness = Math.abs(number(values.thickness, 0.1)) || 1e-6;
    // Each end runs on by half the thickness, which closes the corners.
    matrix
      .makeRotationY(Math.atan2(-dz, dx))
      .scale(point.set(Math.hypot(dx, dz) + thickness, height, thickness))
      .setPosition(start[0] + dx / 2, height / 2, start[1] + dz / 2);
    this.solid(placed, cube, packedColor(values.color, PALETTE.wall));
  }

  /** Draws `shape` under `matrix`, which is in the entity's space. */
  private solid(placed: Placement, shape: BufferGeometry, color: number, material?: Fields): void {
    matrix.premultiply(placed.matrix);
    this.solids.add(shape, matrix, colorOf(color), placed.node, material);
    placed.bounds.union(box.copy(shape.boundingBox ?? UNIT_BOX).applyMatrix4(matrix));
  }

  private sprite(placed: Placement, values: Fields): void {
    if (values.isVisible === false) return;
    const width = 2 * number(values.width, 20) * (values.flipX === true ? -1 : 1);
    const height = 2 * number(values.height, 20) * (values.flipY === true ? -1 : 1);
    matrix
      .makeScale(width, height, 1)
      .setPosition(-width * number(values.pivotX, 0.5), -height * number(values.pivotY, 0.5), 0)
      .multiply(UPRIGHT)
      .premultiply(placed.matrix);
    const outline = SPRITES.get(values.sprite) ?? SQUARE;
    const isImage = outline === SQUARE && !!values.sprite && values.sprite !== "square";
    const opacity = clamp(number(values.opacity, 1), 0, 1) * (isImage ? 0.2 : 1);
    this.fill(this.flats, placed, outline, packedColor(values.color), opacity);
    if (isImage) this.outline(outline, matrix, PALETTE.placeholder, 0.8);
  }

  private zone(placed: Placement, { polygon, color }: Fields): void {
    if (!isPolygon(polygon)) {
      this.placeholder(placed);
      return;
    }
    matrix.multiplyMatrices(placed.matrix, ZONE_LIFT);
    this.fill(this.flats, placed, polygon, packedColor(color, 0x3b82f6), 0.4);
    this.outline(polygon, matrix, packedColor(color, 0x3b82f6), 1);
  }

  private site(placed: Placement, { polygon }: Fields): void {
    if (!isPolygon(polygon)) return;
    matrix.copy(placed.matrix);
    this.fill(this.ground, placed, polygon, PALETTE.ground, 0.6);
    this.outline(polygon, matrix, PALETTE.outline, 0.4);
  }

  private emitter(placed: Placement, values: Fields): void {
    if (values.isVisible === false) return;
    const document = this.world.asset(values.effect);
    if (!document) {
      this.placeholder(placed);
      return;
    }
    const effect = effectOf(document);
    this.emitters.push({ placed, effect });
    placed.bounds.union(box.copy(effect.bounds).applyMatrix4(placed.matrix));
    if (this.guides) this.marker(placed, "emitter", 0xffffff);
  }

  private light(placed: Placement, values: Fields): void {
    if (!this.guides) return;
    this.marker(placed, "light", PALETTE.activeAxis);
    if (values.lightType === "ambient" || values.lightType === "point") return;
    const aim = aimOf(placed);
    this.lines.add(point.setFromMatrixPosition(placed.matrix), colorOf(PALETTE.activeAxis), 0.8);
    this.lines.add(point.addScaledVector(aim, 1.5), colorOf(PALETTE.activeAxis), 0.1);
  }

  private camera(placed: Placement, values: Fields): void {
    if (!this.guides) return;
    this.marker(placed, "camera", 0xffffff);
    const height = 1.6 * Math.tan((clamp(number(values.fov, 30), 1, 120) * Math.PI) / 360);
    const width = height * 1.6;
    matrix
      .makeScale(width, height, 1)
      .setPosition(-width / 2, -height / 2, -0.8)
      .multiply(UPRIGHT)
      .premultiply(placed.matrix);
    this.outline(SQUARE, matrix, PALETTE.outline, 0.9);
    for (const [x, z] of SQUARE) {
      this.lines.add(point.setFromMatrixPosition(placed.matrix), colorOf(PALETTE.outline), 0.9);
      this.lines.add(point.set(x, 0, z).applyMatrix4(matrix), colorOf(PALETTE.outline), 0.9);
    }
  }

  private shapeless(placed: Placement): void {
    const { traits, node } = placed;
    const isInterface = fields(traits.EntityAttributes).layer === "ui";
    if (isInterface || traits.Site || traits.Building || traits.Level) return;
    const wantsShape = Object.keys(traits).some(
      (trait) => UNDRAWN_TRAIT.test(trait) && fields(traits[trait]).isVisible !== false,
    );
    const isLeaf = node.children.length === 0;
    if (wantsShape || (isLeaf && node.row.prefab)) this.placeholder(placed);
    else if (this.guides && isLeaf) this.marker(placed, "empty", PALETTE.grid);
  }

  /** Stands in for what the page can't draw, such as a mesh file. */
  private placeholder(placed: Placement): void {
    this.lines.addBoxEdges(placed.matrix, colorOf(PALETTE.placeholder), 0.7);
    this.marker(placed, "unknown", PALETTE.placeholder);
    placed.bounds.union(box.copy(UNIT_BOX).applyMatrix4(placed.matrix));
  }

  private marker(placed: Placement, glyph: Glyph, color: number): void {
    point.setFromMatrixPosition(placed.matrix);
    this.markers.add(glyph, point, colorOf(color), placed.node);
  }

  /** Fills `polygon` under `matrix`. The ground is left out of bounds: it would dwarf the rest. */
  private fill(into: Vertices, placed: Placement, polygon: Point[], color: number, alpha: number) {
    for (const [x, z] of trianglesOf(polygon)) {
      into.add(point.set(x, 0, z).applyMatrix4(matrix), colorOf(color), alpha, placed.node);
      if (into !== this.ground) placed.bounds.expandByPoint(point);
    }
  }

  private outline(polygon: Point[], space: Matrix4, color: number, opacity: number): void {
    for (const [index, to] of polygon.entries()) {
      for (const [x, z] of [polygon.at(index - 1) ?? to, to]) {
        this.lines.add(point.set(x, 0, z).applyMatrix4(space), colorOf(color), opacity);
      }
    }
  }
}
