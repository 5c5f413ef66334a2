// Where each node of a tree is in the world, and the room that it takes.
import { Box3, Euler, Matrix4, Quaternion, Vector3 } from "three";
import { type Overrides, overridden } from "./overrides";
import type { Node } from "./tree";
import { type Fields, fields, number } from "./values";

/** Beyond this, 32-bit floats on the GPU give nothing but noise. */
export const FARTHEST = 1e9;
/** 2D entities are in pixels with Y down. They are drawn upright, at 100 pixels to the metre. */
export const PIXELS_TO_METRES = new Matrix4().makeScale(0.01, -0.01, -0.01);
const METRES_TO_PIXELS = PIXELS_TO_METRES.clone().invert();
const IN_2D = ["Canvas2D", "Renderable2D", "Text2D", "Collider2D"];
const IN_3D = "Renderable3D Renderable3DPrimitive SkinnedModel Text3D Light Camera".split(" ");
const IDENTITY = new Matrix4();

/** How a tree is to be shown, other than as it is stored. */
export interface Showing {
  overrides: Overrides;
  /** Keys whose subtrees count as inactive. */
  hidden: ReadonlySet<string>;
  /** The key of the one subtree to draw. The rest still sheds its light. */
  only: string | undefined;
}

export class Placement {
  /** With overrides applied. */
  traits: Fields = {};
  parent: Placement | undefined;
  /** From its own space to the world. Its children inherit this. */
  readonly matrix = new Matrix4();
  /** Of what the node itself draws. */
  readonly ownBounds = new Box3();
  /** Of its subtree. If a node has none, neither have its ancestors. */
  gathered: Box3 | undefined;
  active = true;
  /** Whether it or an ancestor was asked to be hidden, or is too far off to draw. */
  concealed = false;
  /** False outside the one subtree that is drawn. */
  included = true;
  inPixels = false;
  /** The Canvas2D on which the game draws it, if it is 2D. */
  canvas: Placement | undefined;
  /** Why it isn't drawn as it should be. */
  problem: string | undefined;

  constructor(
    readonly node: Node,
    private readonly layout: Layout,
  ) {}

  /** The space that the node's Transform is given in. */
  get frame(): Matrix4 {
    const frame = this.parent?.matrix ?? IDENTITY;
    if (this.inPixels === !!this.parent?.inPixels) return frame;
    return frame.clone().premultiply(this.inPixels ? PIXELS_TO_METRES : METRES_TO_PIXELS);
  }

  /** All that the game uses of a 2D thing's pose in the world, in pixels. */
  get onCanvas() {
    if (this.parent) {
      matrix.copy(this.matrix);
      if (this.inPixels) matrix.premultiply(METRES_TO_PIXELS);
      matrix.decompose(position, rotation, scale);
      euler.setFromQuaternion(rotation);
    } else readTransform(fields(this.traits.Transform), position, euler, scale);
    return { x: position.x, y: position.y, turn: euler.z, sx: scale.x, sy: scale.y };
  }

  /** Where the engine draws it: `matrix`, less the shear that a parent's uneven scale gives. */
  get drawn(): Matrix4 {
    if (!isSheared(this.matrix)) return this.matrix;
    this.matrix.decompose(position, rotation, scale);
    rotation.setFromEuler(euler.setFromQuaternion(rotation));
    return new Matrix4().compose(position, rotation, scale);
  }

  /** The world angles that the engine has for it. Those of a root are spelled as stored. */
  get angles(): Euler {
    if (this.parent) {
      this.matrix.decompose(position, rotation, scale);
      return new Euler().setFromQuaternion(rotation);
    }
    readTransform(fields(this.traits.Transform), position, euler, scale);
    return euler.clone();
  }

  /** Of what the whole subtree draws. */
  get bounds(): Box3 {
    return this.gathered ?? this.layout.gather(this);
  }

  /** Adds a reason to `problem`. */
  report(reason: string | undefined): void {
    if (!reason || this.problem?.includes(reason)) return;
    this.problem = this.problem ? `${this.problem} ${reason}` : reason;
  }

  boundsChanged(): void {
    this.gathered = undefined;
    for (let above = this.parent; above?.gathered; above = above.parent) above.gathered = undefined;
  }
}

export class Layout {
  readonly byKey = new Map<string, Placement>();
  /** Takes the place of a node's Transform, as a clip's pose does for a bone. */
  readonly driven = new WeakMap<Node, Matrix4>();

  /** By key, so a node of another tree of the same scene finds its twin. */
  of(node: Node | null | undefined): Placement | undefined {
    return node ? this.byKey.get(node.row.key) : undefined;
  }

  remove(node: Node): Placement | undefined {
    const placed = this.of(node);
    if (placed?.node !== node) return undefined;
    placed.boundsChanged();
    this.byKey.delete(node.row.key);
    return placed;
  }

  /** Places `changed`, and whatever they carry along, and yields each after its parent. */
  *update(changed: Set<Node>, showing: Showing): Generator<Placement> {
    for (const start of [...changed].sort((a, b) => a.depth - b.depth)) {
      const stack = changed.has(start) ? [start] : [];
      for (let node = stack.pop(); node; node = stack.pop()) {
        changed.delete(node);
        const known = this.of(node);
        const placed = known ?? new Placement(node, this);
        if (!known) this.byKey.set(node.row.key, placed);
        if (this.place(placed, showing) || !known)
          for (const child of node.below) stack.push(child);
        yield placed;
      }
    }
  }

  gather(top: Placement): Box3 {
    const pending = [top];
    for (const { node } of pending) {
      for (const child of node.below) {
        const placed = this.of(child);
        if (placed && !placed.gathered) pending.push(placed);
      }
    }
    let box = top.ownBounds;
    for (const placed of pending.reverse()) {
      box = placed.node.below.size > 0 ? placed.ownBounds.clone() : placed.ownBounds;
      for (const child of placed.node.below) box.union(this.of(child)?.gathered ?? box);
      placed.gathered = box;
    }
    return box;
  }

  /** Says whether anything that children inherit has changed. */
  private place(placed: Placement, { overrides, hidden, only }: Showing): boolean {
    const { node, active, concealed, included, inPixels, canvas } = placed;
    const { key } = node.row;
    const parent = this.of(node.parent);
    const traits = overridden(node.row.traits, overrides.get(key));
    const attributes = fields(traits.EntityAttributes);
    if (placed.parent !== parent) placed.boundsChanged();
    placed.parent = parent;
    placed.traits = traits;
    const has = (name: string) => name in traits;
    const staysInPixels = !!parent?.inPixels && !IN_3D.some(has);
    placed.inPixels = staysInPixels || attributes.layer === "2d" || IN_2D.some(has);
    const isCanvas = has("RenderableUI") && has("UIElement");
    placed.canvas = has("Canvas2D") ? (isCanvas ? placed : undefined) : parent?.canvas;
    const local = this.driven.get(node) ?? localMatrix(fields(traits.Transform), matrix);
    matrix.multiplyMatrices(placed.frame, local);
    const moved = !matrix.equals(placed.matrix);
    placed.matrix.copy(matrix);
    placed.concealed = !!parent?.concealed || hidden.has(key) || !isDrawable(matrix);
    const isOn = attributes.isActive !== false && !placed.concealed;
    placed.active = (parent?.active ?? true) && isOn;
    placed.included = only === undefined || only === key || !!parent?.included;
    return (
      moved ||
      active !== placed.active ||
      concealed !== placed.concealed ||
      included !== placed.included ||
      inPixels !== placed.inPixels ||
      canvas !== placed.canvas
    );
  }
}

const matrix = new Matrix4();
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

/** The fields of the Transform that gives this matrix. */
export function transformOf(local: Matrix4): Fields {
  local.decompose(position, rotation, scale);
  const { x: rx, y: ry, z: rz } = euler.setFromQuaternion(rotation);
  const { x, y, z } = position;
  return { x, y, z, rx, ry, rz, sx: scale.x, sy: scale.y, sz: scale.z };
}

export function localMatrix(transform: Fields, into: Matrix4): Matrix4 {
  readTransform(transform, position, euler, scale);
  return into.compose(position, rotation.setFromEuler(euler), scale);
}

const [xAxis, yAxis, zAxis] = [new Vector3(), new Vector3(), new Vector3()];

function isSheared(world: Matrix4): boolean {
  world.extractBasis(xAxis, yAxis, zAxis);
  return isOffSquare(xAxis, yAxis) || isOffSquare(xAxis, zAxis) || isOffSquare(yAxis, zAxis);
}

function isOffSquare(a: Vector3, b: Vector3): boolean {
  return a.dot(b) ** 2 > 1e-18 * a.lengthSq() * b.lengthSq();
}

function isDrawable({ elements }: Matrix4): boolean {
  return elements.every((element) => Math.abs(element) < FARTHEST);
}
