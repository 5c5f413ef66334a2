// Where things are and what the person is looking at, for edits that go by place.
import { signal } from "@preact/signals";
import { Box3, Matrix4, type PerspectiveCamera, Plane, type Ray, Vector3 } from "three";
import type { Stage } from "../draw/stage";
import type { Node } from "../scene/tree";
import { rounded } from "../scene/values";
import { framing } from "./framing";
import { isSeenFrom } from "./sight";

/** A surface that the person pointed at, and the entity that it belongs to. */
export interface Spot {
  node: Node | null;
  point: Vector3;
}

/** What this file needs to know of the viewport. */
interface Viewpoint {
  readonly camera: PerspectiveCamera;
  /** The point that the camera looks at. */
  readonly target: Vector3;
  /** The stage, brought up to date with the scene. */
  current(): Stage;
  /** Through the pointer, or without an event through the middle of the view. */
  rayAt(event?: MouseEvent): Ray;
}

/** Null in a browser without WebGL. */
export const viewport = signal<Viewpoint | null>(null);

/** The Plan, while it lies over the viewport. */
export const planView = signal<{
  rayAt(event?: MouseEvent): Ray;
  hit(event: MouseEvent): Spot | null;
  shows(box: Box3): boolean;
} | null>(null);

export function placementOf(node: Node | null) {
  return viewport.peek()?.current().layout.of(node);
}

export function matrixOf(node: Node | null): Matrix4 {
  return placementOf(node)?.matrix.clone() ?? new Matrix4();
}

export function originOf(node: Node | null): Vector3 {
  return new Vector3().setFromMatrixPosition(matrixOf(node));
}

/** What draws nothing counts as the point where it is. */
export function boundsOf(nodes: Node[]): Box3 {
  const box = new Box3();
  for (const node of nodes) {
    const bounds = placementOf(node)?.bounds;
    if (bounds && !bounds.isEmpty()) box.union(bounds);
    else box.expandByPoint(originOf(node));
  }
  return box;
}

/** The Transform of a child of `parent` that stands at the world's `point`. */
export function localPoint(parent: Node | null, point: Vector3) {
  const { x, y, z } = point.clone().applyMatrix4(matrixOf(parent).invert());
  return { x: rounded(x, 3), y: rounded(y, 3), z: rounded(z, 3) };
}

/** Where the pointer, or with none the middle of the view, meets a floor at that height. */
export function floorPoint(height: number, event?: MouseEvent): Vector3 {
  const plan = planView.peek();
  if (plan) return plan.rayAt(event).origin.setY(height);
  const view = viewport.peek();
  const floor = new Plane(new Vector3(0, 1, 0), -height);
  const met = view?.rayAt(event).intersectPlane(floor, new Vector3());
  const target = view?.target ?? new Vector3();
  // A level gaze meets the floor far away, or never.
  const reach = 2 * (view?.camera.position.distanceTo(target) ?? 0);
  return met && met.distanceTo(target) < reach ? met : target.clone().setY(height);
}

/** Just in front of the surface under the pointer, which says what side of a wall is meant. */
export function spotAt(event: MouseEvent): Spot {
  const [view, plan] = [viewport.peek(), planView.peek()];
  if (plan) return plan.hit(event) ?? { node: null, point: floorPoint(0, event) };
  const hit = view?.current().hit(view.rayAt(event));
  if (!hit) return { node: null, point: floorPoint(0, event) };
  return { node: hit.node, point: hit.point.addScaledVector(hit.normal, 0.02) };
}

function isInSight(box: Box3): boolean {
  const [view, plan] = [viewport.peek(), planView.peek()];
  if (plan || !view) return plan?.shows(box) ?? true;
  const { x, y, z } = box.getCenter(new Vector3()).project(view.camera);
  const isOnScreen = Math.max(Math.abs(x), Math.abs(y)) < 0.9 && Math.abs(z) < 1;
  return isOnScreen && isSeenFrom(view.current(), box, view.camera.position);
}

/** Frames them if the person couldn't see them otherwise. */
export function keptInView(nodes: Node[] | undefined): Node[] | undefined {
  if (nodes?.length && !isInSight(boundsOf(nodes))) framing.value = { box: boundsOf(nodes) };
  return nodes;
}

/** Of a review: the old and the new place of those entities, or with none of all that changed. */
export function frameChanges(keys: string[]): void {
  const box = viewport.peek()?.current().boundsOfKeys(keys);
  if (box) framing.value = { box };
}

/** Frames a review's changes unless one of those entities can be seen already. */
export function keepChangesInView(keys: string[]): void {
  const stage = viewport.peek()?.current();
  const isSeen = (key: string) => !stage || isInSight(stage.boundsOfKeys([key]));
  if (keys.length > 0 && !keys.some(isSeen)) frameChanges([]);
}
