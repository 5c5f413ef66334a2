// Turns one entity's traits into solids, flat shapes, lines and markers.
import { Box3, DoubleSide, Matrix4, MeshStandardMaterial } from "three";
import { effectOf } from "../../scene/effects";
import type { Placement } from "../../scene/layout";
import { shapeOf } from "../../scene/shape";
import { clamp, type Fields, fields, number, type Point, packedColor } from "../../scene/values";
import type { Uses } from "../art/uses";
import { PALETTE } from "../palette";
import type { Emitter } from "../particles";
import { FINE_SHAPES, PLANE } from "../shapes";
import { drawElement } from "./elements";
import { drawCamera, drawLight } from "./guides";
import { CIRCLE, SQUARE, TRIANGLE, trianglesOf, UPRIGHT } from "./outlines";
import type { Pen } from "./pen";

/** The engine's own, for a primitive and for a mesh that name no material. */
const PAINTED = new MeshStandardMaterial({ roughness: 0.4, metalness: 0.3 });
const PAINTED_SHEET = Object.assign(PAINTED.clone(), { side: DoubleSide });
const GREY = new MeshStandardMaterial({ color: 0xcccccc, roughness: 0.5 });
const SPRITES = new Map<unknown, Point[]>([
  ["circle", CIRCLE],
  ["triangle", TRIANGLE],
]);
const WANTS_A_SHAPE = /Render|Mesh|Model|Sprite|Text|Terrain/;
/** Traits that sound as if they did, and either draw here or only steer another that does. */
const UNDERSTOOD =
  /^(Renderable(2D|3D|3DPrimitive|UI)|Skinned(Model|MeshRenderer)|ModelSource)$|Animat/;

const matrix = new Matrix4();
const box = new Box3();

export class Painter {
  readonly emitters = new Map<Placement, Emitter>();
  shapes = FINE_SHAPES;
  /** Whether to draw buildings as a floor plan does. */
  plan = false;

  constructor(
    private readonly pen: Pen,
    private readonly uses: Uses,
    /** Whether to show what only an editor would: lights, cameras and empty entities. */
    private readonly guides: boolean,
  ) {}

  paint(placed: Placement): void {
    const { traits, node } = placed;
    const visible = (trait: string) => !!traits[trait] && fields(traits[trait]).isVisible !== false;
    const element = shapeOf(node.row);
    if (element) drawElement(this.pen, this.uses, placed, element, this.plan);
    if (visible("Renderable3DPrimitive"))
      this.primitive(placed, fields(traits.Renderable3DPrimitive));
    if (visible("Renderable3D")) this.mesh(placed, fields(traits.Renderable3D));
    if (visible("SkinnedModel")) this.model(placed, fields(traits.SkinnedModel));
    if (visible("Renderable2D")) this.sprite(placed, fields(traits.Renderable2D));
    if (visible("ParticleEmitter")) this.emitter(placed, fields(traits.ParticleEmitter));
    if (traits.Light || traits.Camera) {
      if (this.guides) (traits.Light ? drawLight : drawCamera)(this.pen, placed);
    } else if (placed.ownBounds.isEmpty() && !element) this.shapeless(placed, visible);
  }

  private material(placed: Placement, guid: unknown) {
    return guid ? this.uses.take(placed, "material", guid).value : undefined;
  }

  private primitive(placed: Placement, values: Fields): void {
    const shape = this.shapes.get(values.mesh ?? "cube");
    if (!shape) {
      this.pen.placeholder(placed, `${JSON.stringify(values.mesh)} is no primitive shape.`);
      return;
    }
    const size = number(values.size, 1) || 1e-6;
    const material = this.material(placed, values.material);
    const painted = shape === PLANE ? PAINTED_SHEET : PAINTED;
    const color = material ? undefined : packedColor(values.color);
    matrix.makeScale(size, size, size).premultiply(placed.drawn);
    this.pen.solid(placed, shape, matrix, material ?? painted, color);
  }

  /** As in the engine, the pose that the piece has in its model doesn't count. */
  private mesh(placed: Placement, values: Fields): void {
    const { value: piece, problem } = this.uses.take(placed, "piece", values.mesh);
    const material = values.material ? this.material(placed, values.material) : GREY;
    if (piece) this.pen.solid(placed, piece.geometry, placed.drawn, material ?? piece.material);
    else this.pen.placeholder(placed, problem);
  }

  private model(placed: Placement, values: Fields): void {
    const { value: model, problem } = this.uses.take(placed, "model", values.model);
    if (!model) this.pen.placeholder(placed, problem);
    const renderers = [...placed.node.below].map(({ row }) =>
      fields(row.traits.SkinnedMeshRenderer),
    );
    for (const piece of model?.pieces ?? []) {
      const renderer = renderers.find(({ node }) => node === piece.node);
      if (renderer?.visible === false) continue;
      const material = this.material(placed, fields(renderer?.materials)[piece.slot]);
      matrix.multiplyMatrices(placed.drawn, piece.matrix);
      this.pen.solid(placed, piece.geometry, matrix, material ?? piece.material);
    }
  }

  private sprite(placed: Placement, values: Fields): void {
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
    const { pen } = this;
    pen.fill(placed, pen.flats, trianglesOf(outline), matrix, packedColor(values.color), opacity);
    if (!isImage) return;
    pen.outline(outline, matrix, PALETTE.placeholder, 0.8);
    placed.problem = "Only the game draws a sprite's image. This is its outline.";
  }

  private emitter(placed: Placement, values: Fields): void {
    const { value, problem } = this.uses.take(placed, "effect", values.effect);
    if (!value) {
      this.pen.placeholder(placed, problem);
      return;
    }
    const effect = effectOf(value);
    this.emitters.set(placed, { placed, effect });
    placed.ownBounds.union(box.copy(effect.bounds).applyMatrix4(placed.matrix));
    if (this.guides) this.pen.marker(placed, "emitter", 0xffffff);
  }

  private shapeless(placed: Placement, visible: (trait: string) => boolean): void {
    const { traits, node } = placed;
    const isInterface = traits.RenderableUI || fields(traits.EntityAttributes).layer === "ui";
    if (isInterface || traits.Site || traits.Building || traits.Level) return;
    const names = Object.keys(traits);
    const unknown = names.find((t) => WANTS_A_SHAPE.test(t) && !UNDERSTOOD.test(t) && visible(t));
    const isLeaf = node.below.size === 0;
    const isBare = names.every((name) =>
      /^(Transform|EntityAttributes|PrefabInstance)$/.test(name),
    );
    if (unknown) this.pen.placeholder(placed, `Only the game draws a ${unknown}.`);
    else if (isLeaf && isBare && node.row.prefab && !node.row.removedMembers) {
      this.pen.placeholder(placed, `Its prefab ${node.row.prefab} is missing, or is empty.`);
    } else if (this.guides && isLeaf) this.pen.marker(placed, "empty", PALETTE.grid);
  }
}
