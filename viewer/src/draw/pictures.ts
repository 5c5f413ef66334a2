// Answers the daemon's `capture` messages, on a canvas of its own and without waiting for a frame.
import { type Camera, OrthographicCamera, PerspectiveCamera, Vector3 } from "three";
import type { Message } from "../../mirror.js";
import { poseAll } from "../scene/clips";
import type { Placement } from "../scene/layout";
import type { Node } from "../scene/tree";
import { clamp, fields, number, packedColor } from "../scene/values";
import type { World } from "../scene/world";
import {
  bestDirection,
  DIRECTIONS,
  elevation,
  FIELD_OF_VIEW,
  fitDepth,
  frameTightly,
} from "./framing";
import { PALETTE } from "./palette";
import { Stage } from "./stage";

interface Request {
  id: number;
  view: keyof typeof DIRECTIONS | "camera";
  focus: string | null;
  only: string | null;
  width: number;
  height: number;
  time: number | null;
}

let stage: Stage | undefined;

export function answerCapture(world: World, message: Message): void {
  if (message.type !== "capture") return;
  const request = message as Message & Request;
  try {
    world.mirror.send({ type: "captured", id: request.id, image: picture(world, request) });
  } catch (failure) {
    const error = failure instanceof Error ? failure.message : String(failure);
    world.mirror.send({ type: "captured", id: request.id, error });
  }
}

function picture(world: World, request: Request): string {
  // Browsers take the context away from a tab that has long been in the background.
  if (!stage || stage.renderer.getContext().isContextLost()) {
    stage = new Stage(world, { guides: false });
  }
  const { time } = request;
  const only = nodeFor(world, request.only);
  const subject = nodeFor(world, request.focus) ?? only;
  stage.update(time === null ? new Map() : poseAll(world, time), only);
  const camera =
    request.view === "camera"
      ? throughSceneCamera(stage, subject, request.width / request.height)
      : lookingAt(stage, subject, request.view, request.width / request.height);
  stage.renderer.setSize(request.width, request.height, false);
  stage.render(camera, time === null ? { clock: 0 } : { seconds: time });
  return stage.renderer.domElement.toDataURL("image/png").replace(/^[^,]*,/, "");
}

function nodeFor(world: World, key: string | null): Node | undefined {
  const node = key ? world.tree.byKey.get(key) : undefined;
  if (key && !node) throw new Error("The entity to show is no longer in the scene.");
  return node;
}

function lookingAt(
  stage: Stage,
  subject: Node | undefined,
  view: keyof typeof DIRECTIONS,
  aspect: number,
): Camera {
  const box = stage.boundsOf(subject ? [subject] : []);
  const perspective = new PerspectiveCamera(FIELD_OF_VIEW, aspect);
  const direction = view === "orbit" ? bestDirection(box) : DIRECTIONS[view];
  const target = frameTightly(perspective, box, direction);
  fitDepth(perspective, target, stage.bounds);
  stage.background.set(PALETTE.background);
  stage.grid.mesh.visible = true;
  stage.grid.follow(target, perspective.position.distanceTo(target));
  return view === "orbit" ? perspective : elevation(box, direction, aspect, stage.bounds);
}

/** Looks through `subject` if that is a camera, or else through the first active one. */
function throughSceneCamera(stage: Stage, subject: Node | undefined, aspect: number): Camera {
  const isCamera = (placed?: Placement) => placed?.active && placed.traits.Camera;
  const placed =
    [stage.layout.of(subject)].find(isCamera) ?? stage.layout.placements.find(isCamera);
  if (!placed) {
    throw new Error('The scene has no active Camera. Add one, or ask for the view "orbit".');
  }
  const values = fields(placed.traits.Camera);
  const near = Math.max(number(values.near, 0.1), 1e-4);
  const far = Math.max(number(values.far, 500), near * 2);
  const half = Math.abs(number(values.orthoSize, 5)) || 5;
  const camera =
    values.projection === "orthographic"
      ? new OrthographicCamera(-half * aspect, half * aspect, half, -half, near, far)
      : new PerspectiveCamera(clamp(number(values.fov, 30), 1, 179), aspect, near, far);
  placed.matrix.decompose(camera.position, camera.quaternion, new Vector3());
  stage.background.set(packedColor(values.clearColor, 0));
  stage.grid.mesh.visible = false;
  return camera;
}
