// The camera for a picture.
import { type Box3, OrthographicCamera, PerspectiveCamera, Vector3 } from "three";
import type { Placement } from "../../scene/layout";
import { clamp, fields, number, packedColor, rounded } from "../../scene/values";
import {
  bestDirection,
  DIRECTIONS,
  elevation,
  FIELD_OF_VIEW,
  fitDepth,
  frame,
  frameTightly,
} from "../framing";
import type { Stage } from "../stage";
import type { Request } from "./request";
import { roomCover } from "./sight";

export type Lens = PerspectiveCamera | OrthographicCamera;

export interface Shot {
  camera: Lens;
  target: Vector3;
  /** Of a scene's own camera. */
  clearColor?: number;
}

/** From a given position people expect to see about what an eye would. */
const WALKING_FIELD_OF_VIEW = 50;
/** Changes are seen from higher up, so that fewer walls are in the way. */
const OVER_WALLS = new Vector3(0.42, 0.95, 0.75).normalize();
/** As shares of a room's size. */
const [CORNER, FLOOR_CENTRE] = [new Vector3(0.85, 0.6, 0.95), new Vector3(0.45, 0.25, 0.5)];

/** `box` is what to frame, and `subject` the entity that was asked for, if any. */
export function shotFor(stage: Stage, request: Request, box: Box3, subject?: Placement): Shot {
  const shot =
    request.view === "camera"
      ? throughSceneCamera(stage, request, subject)
      : framed(stage, request, request.view, box);
  const { camera, target } = shot;
  if (request.position) camera.position.fromArray(request.position);
  if (request.target) target.fromArray(request.target);
  if (request.position || request.target) camera.lookAt(target);
  if (request.view !== "camera" && camera instanceof PerspectiveCamera) {
    fitDepth(camera, target, stage.bounds);
    // Someone who stands in a room has walls close by, however far off the target is.
    if (request.position) camera.near = Math.min(camera.near, 0.05);
  }
  camera.updateProjectionMatrix();
  camera.updateMatrixWorld();
  return shot;
}

/** Frames the whole scene, from inside if it is one closed room. Returns the point to look at. */
export function firstView(stage: Stage, camera: PerspectiveCamera): Vector3 {
  const box = stage.boundsOf([]);
  const target = frameTightly(camera, box, bestDirection(box));
  if (roomCover(stage.content.pen, camera, box).length === 0) return target;
  const size = box.getSize(new Vector3());
  camera.position.copy(box.min).add(size.clone().multiply(CORNER));
  return target.copy(box.min).add(size.multiply(FLOOR_CENTRE));
}

/** In the terms of a request, so that the caller can move on from here. */
export function cameraReply({ camera, target }: Shot) {
  const spelt = (vector: Vector3) => vector.toArray().map((value) => rounded(value, 4));
  const lens =
    camera instanceof PerspectiveCamera
      ? { projection: "perspective", fov: camera.fov }
      : { projection: "orthographic", fov: null, orthoSize: rounded(camera.top, 4) };
  return { position: spelt(camera.position), target: spelt(target), ...lens };
}

function framed(stage: Stage, request: Request, view: keyof typeof DIRECTIONS, box: Box3): Shot {
  const { position, target, width, height } = request;
  const fov = request.fov ?? (position ? WALKING_FIELD_OF_VIEW : FIELD_OF_VIEW);
  const camera = new PerspectiveCamera(fov, width / height);
  if (position) return { camera, target: box.getCenter(new Vector3()) };
  const usual = view === "orbit" ? bestDirection(box) : DIRECTIONS[view];
  const direction = usual === DIRECTIONS.orbit && request.region ? OVER_WALLS : usual;
  if (target) box.translate(new Vector3(...target).sub(box.getCenter(new Vector3())));
  if (view === "orbit" || request.fov) {
    return { camera, target: (target ? frame : frameTightly)(camera, box, direction) };
  }
  const flat = elevation(box, direction, camera.aspect, stage.bounds);
  return { camera: flat, target: box.getCenter(new Vector3()) };
}

/** Looks through `subject` if that is a camera, or else through the last active one, as the game does. */
function throughSceneCamera(stage: Stage, request: Request, subject?: Placement): Shot {
  const isCamera = (placed?: Placement) => placed?.active && placed.traits.Camera;
  const cameras = [...stage.layout.byKey.values()].filter(isCamera);
  const placed = isCamera(subject)
    ? subject
    : cameras.sort((a, b) => b.node.arrival - a.node.arrival)[0];
  if (!placed && !stage.hasInterface) {
    throw new Error('The scene has no active Camera. Add one, or ask for the view "orbit".');
  }
  const values = fields(placed?.traits.Camera);
  const aspect = request.width / request.height;
  const near = Math.max(number(values.near, 0.1), 1e-4);
  const far = Math.max(number(values.far, 500), near * 2);
  const half = Math.abs(number(values.orthoSize, 5)) || 5;
  const fov = request.fov ?? clamp(number(values.fov, 30), 1, 179);
  const camera =
    values.projection === "orthographic" && !request.fov
      ? new OrthographicCamera(-half * aspect, half * aspect, half, -half, near, far)
      : new PerspectiveCamera(fov, aspect, near, far);
  placed?.drawn.decompose(camera.position, camera.quaternion, new Vector3());
  const target = new Vector3(0, 0, -10).applyQuaternion(camera.quaternion).add(camera.position);
  const clearColor = packedColor(values.clearColor, 0);
  const isInWorld = subject && !subject.canvas && !subject.traits.UIElement;
  if (!isInWorld || subject === placed) return { camera, target, clearColor };
  camera.lookAt(stage.boundsOf([subject.node]).getCenter(target));
  return { camera, target, clearColor };
}
