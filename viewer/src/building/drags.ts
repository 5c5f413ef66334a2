// What can be dragged: a corner, a wall, a door or window, and in the Plan a piece of furniture.
import { Plane, Vector3 } from "three";
import type { Op } from "../live/calls";
import { setTrait } from "../live/edits";
import { levelOf } from "../live/edits/landing";
import { movingWall } from "../live/edits/walls";
import { type Node, nameOf } from "../scene/tree";
import { boundsOf, localPoint, originOf } from "../space/places";
import { type Board, pointOnFloor } from "./board";
import type { Slot } from "./openings";
import {
  acrossOf,
  type Edge,
  edgesOf,
  middleOf,
  type Outline,
  outlinesOn,
  withCorner,
} from "./outlines";
import type { Sketch } from "./sketch";
import { Snapper, STEP_METRES, snapTargets } from "./snapping";

const JOINED_METRES = 0.01;
const JOINING = ["Wall", "Zone", "Slab"];

export interface Drag {
  label: string;
  /** Whether a typed length may say how far it goes. */
  takesLength?: boolean;
  /** What to show and what to send, if it were let go there. */
  to(event: MouseEvent, length?: number): { sketch: Sketch; ops: Op[] } | null;
}

/** A room's corner is sent as its polygon alone, just as a typed one. The daemon brings the rest. */
export function dragCorner(board: Board, own: Outline, from: Vector3, isAlone: boolean): Drag {
  const level = levelOf(own.node);
  const isHere = ({ x, z }: Vector3) => Math.hypot(x - from.x, z - from.z) < JOINED_METRES;
  const others = outlinesOn(level).filter((it) => it.node !== own.node && it.corners.some(isHere));
  const joined = isAlone || !JOINING.includes(own.trait) ? [own] : [own, ...others];
  const room = own.trait === "Slab" ? undefined : joined.find(({ trait }) => trait === "Zone");
  const edited = room ? [room] : own.trait === "Wall" ? joined : [own];
  const moving = joined.flatMap(({ corners }) => edgesOf(corners)).filter((e) => e.some(isHere));
  const anchors = moving
    .flat()
    .filter((end) => !isHere(end))
    .filter((end, index, all) => all.findIndex((it) => it.distanceTo(end) < 0.1) === index);
  const meeting = [own, ...others].map(({ node }) => node);
  const still = snapTargets(level).filter(({ node }) => !meeting.includes(node));
  const snapper = new Snapper(board, level, still, from.y);
  return {
    label: `Move a corner of ${nameOf(own.node)}`,
    to(event) {
      const snapped = snapper.at(event, anchors);
      if (!snapped) return null;
      const { point, isOnTarget } = snapped;
      const ops = edited.map((it) =>
        setTrait(it.node, it.trait, withCorner(it, it.corners.findIndex(isHere), point)),
      );
      const dots = [{ point, kind: isOnTarget ? "held" : "free" } as const];
      return { sketch: { dots, measured: anchors.map((anchor) => [anchor, point]) }, ops };
    },
  };
}

/** Drags a wall sideways only, so that the walls which meet it can follow and stay straight. */
export function dragWall(board: Board, wall: Outline, pressed: MouseEvent): Drag {
  const ends = wall.corners as Edge;
  const [middle, across] = [middleOf(ends), acrossOf(ends)];
  const from = pointOnFloor(board, pressed, middle.y) ?? middle;
  const level = levelOf(wall.node);
  const others = snapTargets(level).filter(({ node }) => node !== wall.node);
  const snapper = new Snapper(board, level, others, middle.y);
  return {
    label: `Move ${nameOf(wall.node)}`,
    takesLength: true,
    to(event, length) {
      const pointer = pointOnFloor(board, event, middle.y);
      if (!pointer) return null;
      const free = pointer.sub(from).dot(across);
      const snapped = event.altKey ? free : snapper.along(middle, across, free);
      const shift = across.clone().multiplyScalar(length ? Math.sign(free) * length : snapped);
      const moved = ends.map((end) => end.clone().add(shift)) as Edge;
      const measured: Edge[] = [[middle, middle.clone().add(shift)]];
      const ops = shift.length() < 0.001 ? [] : [movingWall(wall.node, shift)];
      return { sketch: { lines: [moved], measured }, ops };
    },
  };
}

export function dragOpening(board: Board, node: Node, trait: string, slot: Slot): Drag {
  const [start, end] = slot.wallEnds;
  const face = new Plane().setFromCoplanarPoints(start, end, slot.centre.setY(start.y + 1));
  const level = new Plane(new Vector3(0, 1, 0), -slot.centre.y);
  return {
    label: `Move ${nameOf(node)}`,
    to(event) {
      const ray = board.rayAt(event);
      // Seen from above, a wall's face is only an edge.
      const isFacing = Math.abs(ray.direction.dot(face.normal)) > Math.abs(ray.direction.y);
      const point = ray.intersectPlane(isFacing ? face : level, new Vector3());
      const moved = point && slot.movedTo(point);
      return moved && { sketch: moved.sketch(), ops: [setTrait(node, trait, { at: moved.at })] };
    },
  };
}

/** Drags anything else along the floor, by its Transform. */
export function dragThing(board: Board, node: Node, pressed: MouseEvent): Drag {
  const [origin, { min, max }] = [originOf(node), boundsOf([node])];
  const from = pointOnFloor(board, pressed, origin.y) ?? origin;
  const corners = [min, min.clone().setX(max.x), max, min.clone().setZ(max.z)];
  return {
    label: `Move ${nameOf(node)}`,
    to(event) {
      const shift = pointOnFloor(board, event, origin.y)?.sub(from);
      if (!shift) return null;
      if (!event.altKey) shift.divideScalar(STEP_METRES).round().multiplyScalar(STEP_METRES);
      const { x, z } = localPoint(node.parent, origin.clone().add(shift));
      const lines = edgesOf(corners.map((corner) => corner.clone().add(shift)));
      const measured: Edge[] = [[from, from.clone().add(shift)]];
      return { sketch: { lines, measured }, ops: [setTrait(node, "Transform", { x, z })] };
    },
  };
}
