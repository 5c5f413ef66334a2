// Where each node of a tree is in the world, and the room that it takes.
import { Box3, Euler, Matrix4, Quaternion, Vector3 } from "three";
import { type Overrides, overridden } from "./overrides";
import type { Node, Tree } from "./tree";
import { type Fields, fields, number } from "./values";

const DEFAULT_LEVEL_HEIGHT = 2.5;
/** Beyond this, 32-bit floats on the GPU give nothing but noise. */
const FARTHEST = 1e9;
/** 2D entities are in pixels with Y down. They are drawn upright, at 100 pixels to the metre. */
const PIXELS_TO_METRES = new Matrix4().makeScale(0.01, -0.01, -0.01);
const IDENTITY = new Matrix4();

export class Placement {
  /** With overrides applied. */
  traits: Fields = {};
  /** The space that the node's Transform is given in. */
  readonly frame = new Matrix4();
  readonly matrix = new Matrix4();
  /** Of what the whole subtree draws. */
  readonly bounds = new Box3();
  active = true;
  inPixels = false;
  levelHeight = DEFAULT_LEVEL_HEIGHT;

  constructor(public node: Node) {}
}

export class Layout {
  /** In the order of the tree, and reused from one update to the next. */
  readonly placements: Placement[] = [];

  update(tree: Tree, overrides: Overrides): void {
    this.placements.splice(tree.order.length);
    for (const node of tree.order) {
      const placed = this.placements[node.index] ?? new Placement(node);
      this.placements[node.index] = placed;
      const parent = this.of(node.parent);
      const traits = overridden(node.row.traits, overrides.get(node.row.key));
      const attributes = fields(traits.EntityAttributes);
      placed.node = node;
      placed.traits = traits;
      placed.inPixels = !!(parent?.inPixels || traits.Renderable2D || attributes.layer === "2d");
      placed.frame.copy(parent?.matrix ?? IDENTITY);
      if (placed.inPixels && !parent?.inPixels) placed.frame.multiply(PIXELS_TO_METRES);
      localMatrix(fields(traits.Transform), placed.matrix).premultiply(placed.frame);
      placed.active =
        (parent?.active ?? true) && attributes.isActive !== false && isDrawable(placed.matrix);
      placed.levelHeight = traits.Level
        ? number(fields(traits.Level).height, DEFAULT_LEVEL_HEIGHT)
        : (parent?.levelHeight ?? DEFAULT_LEVEL_HEIGHT);
      placed.bounds.makeEmpty();
    }
  }

  /** Grows each node's own bounds to those of its subtree, and returns those of the scene. */
  gatherBounds(): Box3 {
    const scene = new Box3();
    for (const { node, bounds } of this.placements.toReversed()) {
      if (!(bounds.getSize(scale).length() < FARTHEST)) bounds.makeEmpty();
      (this.of(node.parent)?.bounds ?? scene).union(bounds);
    }
    return scene;
  }

  of(node: Node | null | undefined): Placement | undefined {
    const placed = node ? this.placements[node.index] : undefined;
    return placed?.node === node ? placed : undefined;
  }
}

const position = new Vector3();
const euler = new Euler();
const rotation = new Quaternion();
const scale = new Vector3();

export function readTransform(t: Fields, at: Vector3, angles: Euler, size: Vector3): void {
  at.set(number(t.x, 0), number(t.y, 0), number(t.z, 0));
  angles.set(number(t.rx, 0), number(t.ry, 0), number(t.rz, 0));
  // A scale of exactly zero has no normals and no inverse.
  size.set(number(t.sx, 1) || 1e-6, number(t.sy, 1) || 1e-6, number(t.sz, 1) || 1e-6);
}

function localMatrix(transform: Fields, into: Matrix4): Matrix4 {
  readTransform(transform, position, euler, scale);
  return into.compose(position, rotation.setFromEuler(euler), scale);
}

function isDrawable(matrix: Matrix4): boolean {
  return matrix.elements.every((element) => Math.abs(element) < FARTHEST);
}
