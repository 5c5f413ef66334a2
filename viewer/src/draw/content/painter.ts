// Turns one entity's traits into solids, sprites, lines and markers.
import { Box3, DoubleSide, type Material, Matrix4, MeshStandardMaterial } from "three";
import { effectOf } from "../../scene/effects";
import type { Placement } from "../../scene/layout";
import { shapeOf } from "../../scene/shape";
import type { Tree } from "../../scene/tree";
import { type Fields, fields, number, packedColor } from "../../scene/values";
import type { Uses } from "../art/uses";
import { gapsOf, seemsToDraw } from "../coverage";
import { PALETTE } from "../palette";
import type { Emitter } from "../particles";
import { FINE_SHAPES, PLANE } from "../shapes";
import { colliderSprite } from "./colliders";
import { drawElement } from "./elements";
import { spriteOf, textOf } from "./flat";
import { drawCamera, drawCanvas, drawLight } from "./guides";
import { type Pen, tintOf } from "./pen";
import type { Rigs } from "./rigs";
import type { Sprite } from "./sprites";
import { drawUnderlay } from "./underlay";

/** The ways of painting that change what is drawn of many entities. */
export interface PaintOptions {
  /** Draws buildings as a floor plan does. */
  plan: boolean;
  colliders: boolean;
  /** Shows sites, zones and underlays, which the game doesn't. */
  areas: boolean;
  /** Leaves 2D things to their canvases on the game's screen. Otherwise they stand in the world. */
  onScreen: boolean;
}

/** The engine's own, for a primitive and for a mesh that name no material. */
const PAINTED = new MeshStandardMaterial({ roughness: 0.4, metalness: 0.3 });
const PAINTED_SHEET = Object.assign(PAINTED.clone(), { side: DoubleSide });
const GREY = new MeshStandardMaterial({ color: 0xcccccc, roughness: 0.5 });
const NO_CANVAS = "The game draws it only below a Canvas2D that has RenderableUI and UIElement.";

const whitened = new WeakMap<Material, Material>();
const matrix = new Matrix4();
const box = new Box3();

export class Painter {
  readonly emitters = new Map<Placement, Emitter>();
  shapes = FINE_SHAPES;
  options: PaintOptions = { plan: false, colliders: false, areas: true, onScreen: false };

  constructor(
    private readonly pen: Pen,
    private readonly uses: Uses,
    private readonly rigs: Rigs,
    /** Whether to show what only an editor would: lights, cameras and empty entities. */
    private readonly guides: boolean,
  ) {}

  paint(placed: Placement, tree: Tree): void {
    const { pen, uses, options } = this;
    const { traits, node } = placed;
    const visible = (trait: string) => !!traits[trait] && fields(traits[trait]).isVisible !== false;
    const seat = () => this.rigs.seatOf(placed, tree);
    const element = shapeOf(node.row);
    if (element) drawElement(pen, uses, placed, element, options);
    if (traits.Underlay && options.areas) drawUnderlay(pen, uses, placed, fields(traits.Underlay));
    if (visible("Renderable3DPrimitive")) this.primitive(placed, seat());
    if (visible("Renderable3D")) this.mesh(placed, seat());
    if (visible("SkinnedModel")) this.model(placed, fields(traits.SkinnedModel));
    if (visible("Text3D")) this.text3d(placed, fields(traits.Text3D));
    if (visible("Renderable2D")) this.flat(placed, spriteOf(placed, uses));
    if (visible("Text2D")) this.flat(placed, textOf(placed, uses, fields(traits.Text2D), 32));
    if (visible("ParticleEmitter")) this.emitter(placed, fields(traits.ParticleEmitter));
    if (this.guides && traits.Canvas2D) drawCanvas(pen, placed);
    if (traits.Light || traits.Camera) {
      if (this.guides) (traits.Light ? drawLight : drawCamera)(pen, placed);
    } else if (placed.ownBounds.isEmpty() && !element) this.shapeless(placed, visible);
    for (const reason of gapsOf(traits, uses.assets)) placed.report(reason);
  }

  /** The game gives an inactive entity its collider too. */
  paintCollider(placed: Placement): void {
    if (!this.options.colliders || placed.concealed) return;
    if (placed.traits.Collider3D) this.pen.colliders.draw(placed, this.uses);
    if (placed.traits.Collider2D) this.flat(placed, colliderSprite(placed));
  }

  private material(placed: Placement, guid: unknown) {
    return guid ? this.uses.take(placed, "material", guid).value : undefined;
  }

  private primitive(placed: Placement, seat: Matrix4): void {
    const values = fields(placed.traits.Renderable3DPrimitive);
    const shape = this.shapes.get(values.mesh ?? "cube");
    if (!shape) {
      this.pen.placeholder(placed, `${JSON.stringify(values.mesh)} is no primitive shape.`);
      return;
    }
    const size = number(values.size, 1) || 1e-6;
    const material = this.material(placed, values.material);
    const painted = shape === PLANE ? PAINTED_SHEET : PAINTED;
    const color = material ? undefined : packedColor(values.color);
    matrix.makeScale(size, size, size).premultiply(seat);
    this.pen.solid(placed, shape, matrix, material ?? painted, color);
  }

  /** As in the engine, the pose that the piece has in its model doesn't count. */
  private mesh(placed: Placement, seat: Matrix4): void {
    const { Renderable3D, Tint } = placed.traits;
    const values = fields(Renderable3D);
    const { value: piece, problem } = this.uses.take(placed, "piece", values.mesh);
    const material = this.material(placed, values.material);
    if (!piece) this.pen.placeholder(placed, problem);
    else if (material && Tint) {
      const color = packedColor(fields(Tint).color);
      this.pen.solid(placed, piece.geometry, seat, inWhite(material), color);
    } else {
      const fallback = values.material ? piece.material : GREY;
      this.pen.solid(placed, piece.geometry, seat, material ?? fallback);
    }
  }

  private model(placed: Placement, values: Fields): void {
    const { value: model, problem } = this.uses.take(placed, "model", values.model);
    if (!model) this.pen.placeholder(placed, problem);
    const renderers = [...placed.node.below].map(({ row }) =>
      fields(row.traits.SkinnedMeshRenderer),
    );
    for (const piece of model?.pieces ?? []) {
      const renderer = renderers.find(({ node }) => node === piece.node);
      const posed = this.rigs.poseOf(placed)?.shapes.get(piece.mesh);
      if (!posed || renderer?.visible === false) continue;
      const material = this.material(placed, fields(renderer?.materials)[piece.slot]);
      matrix.multiplyMatrices(placed.drawn, posed.matrix);
      this.pen.solid(placed, posed.geometry, matrix, material ?? piece.material);
    }
  }

  private text3d(placed: Placement, values: Fields): void {
    const sprite = textOf(placed, this.uses, values, 1);
    if (sprite) this.pen.sprites.add3d(placed, tinted(placed, sprite), values.billboard === true);
  }

  private flat(placed: Placement, sprite: Sprite | undefined): void {
    if (!sprite) return;
    if (!placed.canvas) placed.report(NO_CANVAS);
    const inWorld = !(placed.canvas && this.options.onScreen);
    this.pen.sprites.add2d(placed, tinted(placed, sprite), inWorld);
  }

  private emitter(placed: Placement, values: Fields): void {
    const { value, problem } = this.uses.take(placed, "effect", values.effect);
    if (!value) {
      this.pen.placeholder(placed, problem);
      return;
    }
    if (this.guides) this.pen.marker(placed, "emitter", 0xffffff);
    if (placed.canvas) {
      placed.report("Only the game draws particles on a Canvas2D.");
      return;
    }
    const effect = effectOf(value);
    this.emitters.set(placed, { placed, effect });
    placed.ownBounds.union(box.copy(effect.bounds).applyMatrix4(placed.matrix));
  }

  private shapeless(placed: Placement, visible: (trait: string) => boolean): void {
    const { traits, node } = placed;
    const isInterface = traits.RenderableUI || fields(traits.EntityAttributes).layer === "ui";
    if (isInterface || traits.Site || traits.Building || traits.Level || traits.Bone) return;
    const names = Object.keys(traits);
    const unknown = names.find((name) => seemsToDraw(name) && visible(name));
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

/** A Tint takes the place of a material's colour. */
function inWhite(material: Material): Material {
  const white = whitened.get(material) ?? material.clone();
  white.setValues({ color: 0xffffff } as object);
  whitened.set(material, white);
  return white;
}

/** In the colour that a review gives its entity, if any. */
function tinted(placed: Placement, sprite: Sprite): Sprite {
  const tint = tintOf(placed);
  return tint ? { ...sprite, color: tint.color, opacity: tint.material.opacity } : sprite;
}
