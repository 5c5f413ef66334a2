// The move, rotate and scale handles. A drag is only previewed until it ends, then sent as one edit.
import { effect } from "@preact/signals";
import { type Camera, Euler, Matrix4, Object3D, Quaternion, Vector3 } from "three";
import { TransformControls } from "three/addons/controls/TransformControls.js";
import { PALETTE } from "../draw/palette";
import type { Stage } from "../draw/stage";
import { mutate, type Op } from "../live/calls";
import { posable, setFields } from "../live/edits";
import { movingWall } from "../live/edits/walls";
import { drafts, type FieldEdit } from "../live/previews";
import { isReadOnly } from "../live/review";
import { describe, selection } from "../live/selection";
import { type Placement, readTransform } from "../scene/layout";
import type { Node } from "../scene/tree";
import { type Fields, fields, rounded } from "../scene/values";
import { gizmoMode, localAxes, snapping, toolHint } from "./tools";
import type { ViewTool } from "./view-tool";

const VERBS = { translate: "Move", rotate: "Rotate", scale: "Scale" };
const SNAP_METRES = 0.25;
const DECIMALS = 4;
const PIXELS_TO_DOUBLE = 120;
/** Differences below this are the noise of taking a matrix apart. */
const NOISE = 1e-6;

interface Dragged {
  node: Node;
  frame: Matrix4;
  matrix: Matrix4;
  start: Object3D;
}

export class Gizmo implements ViewTool {
  readonly controls: TransformControls;
  /** The handles act on a stand-in, because entities have no Object3D of their own. */
  private readonly standIn = new Object3D();
  private readonly space = new Object3D();
  /** Where the handles are, in the leader's own space. */
  private pivot = new Vector3();
  private leader: Node | undefined;
  private dragged: Dragged[] = [];
  /** Where the pointer was pressed and where it is, as pixels to the right plus pixels up. */
  private pressed = 0;
  private pointer = 0;

  constructor(
    private readonly stage: Stage,
    camera: Camera,
  ) {
    this.controls = new TransformControls(camera, stage.renderer.domElement);
    this.controls.setColors(PALETTE.x, PALETTE.y, PALETTE.z, PALETTE.activeAxis);
    this.controls.size = 0.85;
    this.space.matrixAutoUpdate = false;
    stage.scene.add(this.space.add(this.standIn), this.controls.getHelper());
    stage.renderer.domElement.addEventListener("pointerdown", ({ clientX, clientY }) => {
      this.pressed = this.pointer = clientX - clientY;
    });
    stage.renderer.domElement.addEventListener("pointermove", ({ clientX, clientY }) => {
      this.pointer = clientX - clientY;
    });
    this.controls.addEventListener("mouseDown", () => this.begin());
    this.controls.addEventListener("objectChange", () => {
      if (this.controls.mode === "scale" && this.controls.axis === "XYZ") this.scaleEvenly();
      drafts.value = this.edits();
    });
    this.controls.addEventListener("mouseUp", () => this.end());
    effect(() => {
      this.controls.mode = gizmoMode.value;
      this.controls.space = localAxes.value ? "local" : "world";
      this.controls.translationSnap = this.controls.scaleSnap = snapping.value ? SNAP_METRES : null;
      this.controls.rotationSnap = snapping.value ? Math.PI / 12 : null;
    });
  }

  /** Puts the handles on the selection. */
  beforeDraw(): void {
    if (this.controls.dragging) return;
    const movable = posable(selection.value);
    const last = selection.value.at(-1);
    this.leader = last && movable.includes(last) ? last : movable.at(-1);
    const placed = this.stage.layout.of(this.leader);
    if (
      toolHint.value ||
      isReadOnly.value ||
      !placed?.active ||
      fields(placed.traits.EntityAttributes).layer === "ui"
    ) {
      this.controls.detach();
      return;
    }
    this.space.matrix.copy(placed.frame);
    this.pivot = pivotOf(placed);
    poseFrom(placed.traits, this.standIn).position.add(this.pivotOffset());
    this.space.updateMatrixWorld(true);
    this.controls.attach(this.standIn);
  }

  /** Escape abandons the drag in progress. */
  onKey({ key }: KeyboardEvent): boolean {
    if (key !== "Escape" || !this.controls.dragging) return false;
    this.dragged = [];
    this.controls.reset();
    this.controls.pointerUp(null);
    return true;
  }

  private pivotOffset(): Vector3 {
    return this.pivot.clone().multiply(this.standIn.scale).applyQuaternion(this.standIn.quaternion);
  }

  private begin(): void {
    this.dragged = posable(selection.value).flatMap((node) => {
      const placed = this.stage.layout.of(node);
      if (!placed) return [];
      const start = poseFrom(placed.traits, new Object3D());
      return { node, start, frame: placed.frame.clone(), matrix: placed.matrix.clone() };
    });
  }

  /** three.js scales by the ratio of distances from the centre, which is wild right next to it. */
  private scaleEvenly(): void {
    const start = this.draggedLeader()?.start.scale;
    const factor = 2 ** ((this.pointer - this.pressed) / PIXELS_TO_DOUBLE);
    const snap = this.controls.scaleSnap;
    const snapped = snap ? Math.max(Math.round(factor / snap), 1) * snap : factor;
    if (start) this.standIn.scale.copy(start).multiplyScalar(snapped);
  }

  private draggedLeader(): Dragged | undefined {
    return this.dragged.find(({ node }) => node.row.key === this.leader?.row.key);
  }

  private end(): void {
    const edits = this.edits();
    const label = `${VERBS[this.controls.mode]} ${describe(edits.map(({ node }) => node))}`;
    const wallMove = this.wallMove(edits);
    if (wallMove) {
      void mutate([wallMove], label).then(() => {
        drafts.value = [];
      });
    } else if (edits.length > 0) void setFields(edits, label);
    else drafts.value = [];
  }

  /** One wall that slides along the floor takes along its rooms and the walls that meet it. */
  private wallMove([edit, other]: FieldEdit[]): Op | undefined {
    const leader = this.draggedLeader();
    if (!edit || other || !leader || !edit.node.row.traits.Wall || edit.node.row.owner) return;
    const { start, frame } = leader;
    const { x = start.position.x, z = start.position.z, ...rest } = edit.fields;
    if (Object.keys(rest).length > 0) return;
    const to = new Vector3(Number(x), start.position.y, Number(z)).applyMatrix4(frame);
    return movingWall(edit.node, to.sub(start.position.clone().applyMatrix4(frame)));
  }

  private edits(): FieldEdit[] {
    const leader = this.draggedLeader();
    if (!leader) return [];
    const moved = this.standIn.clone();
    moved.position.sub(this.pivotOffset());
    moved.updateMatrix();
    const motion = new Matrix4()
      .multiplyMatrices(leader.frame, moved.matrix)
      .multiply(leader.matrix.clone().invert());
    return this.dragged.flatMap((dragged) => {
      const pose = dragged === leader ? moved : carried(dragged, motion);
      const changed = changedFields(dragged.start, pose);
      if (Object.keys(changed).length === 0) return [];
      return { node: dragged.node, trait: "Transform", fields: changed };
    });
  }
}

/** The origin, unless it says nothing about where the entity is: then the middle of its base. */
function pivotOf({ traits, bounds, matrix }: Placement): Vector3 {
  const origin = new Vector3().setFromMatrixPosition(matrix).setY(bounds.min.y);
  const isInside = bounds.distanceToPoint(origin) < 0.01 && !traits.Zone && !traits.Wall;
  if (isInside || bounds.isEmpty()) return new Vector3();
  const base = bounds.getCenter(new Vector3()).setY(bounds.min.y);
  base.applyMatrix4(matrix.clone().invert());
  // On the grid, so that snapping the handles snaps the entity too.
  return snapping.value ? base.divideScalar(SNAP_METRES).round().multiplyScalar(SNAP_METRES) : base;
}

function poseFrom(traits: Fields, pose: Object3D): Object3D {
  readTransform(fields(traits.Transform), pose.position, pose.rotation, pose.scale);
  return pose;
}

/** The local pose of an entity that goes along with the leader's `motion` in the world. */
function carried({ frame, matrix, start }: Dragged, motion: Matrix4) {
  const pose = { position: new Vector3(), quaternion: new Quaternion(), scale: new Vector3() };
  // Taken apart without its mirroring, which would otherwise always land on X.
  const signs = new Vector3(...start.scale.toArray().map(Math.sign));
  const local = frame.clone().invert().multiply(motion).multiply(matrix).scale(signs);
  local.decompose(pose.position, pose.quaternion, pose.scale);
  pose.scale.multiply(signs);
  return pose;
}

function changedFields(start: Object3D, now: ReturnType<typeof carried>): Fields {
  const before = new Vector3().setFromEuler(start.rotation);
  const turned = 1 - Math.abs(start.quaternion.dot(now.quaternion)) > NOISE ** 2;
  const groups: [string, Vector3, Vector3][] = [
    ["", start.position, now.position],
    ["r", before, turned ? nearestAngles(now.quaternion, before) : before],
    ["s", start.scale, now.scale],
  ];
  const changed: Fields = {};
  for (const [prefix, from, to] of groups) {
    for (const axis of ["x", "y", "z"] as const) {
      if (Math.abs(to[axis] - from[axis]) > NOISE) {
        changed[prefix + axis] = rounded(to[axis], prefix === "r" ? 6 : DECIMALS);
      }
    }
  }
  return changed;
}

/** Of the two sets of angles for a rotation, the one that keeps a turn about Y a change of Y. */
function nearestAngles(rotation: Quaternion, near: Vector3): Vector3 {
  const { x, y, z } = new Euler().setFromQuaternion(rotation);
  const wrap = (angle: number, about: number) =>
    angle - 2 * Math.PI * Math.round((angle - about) / (2 * Math.PI));
  const first = new Vector3(wrap(x, near.x), wrap(y, near.y), wrap(z, near.z));
  const half = Math.PI;
  const second = new Vector3(
    wrap(x + half, near.x),
    wrap(half - y, near.y),
    wrap(z + half, near.z),
  );
  return first.manhattanDistanceTo(near) <= second.manhattanDistanceTo(near) ? first : second;
}
