// The points that define a building element, in the world.
import { Line3, Vector3 } from "three";
import { canRearrange, isActive } from "../live/edits";
import { nearest } from "../live/edits/landing";
import { world } from "../live/store";
import type { Node } from "../scene/tree";
import { type Fields, fields, isPoint, isPolygon, number, type Point } from "../scene/values";
import { localPoint, matrixOf } from "../space/places";
import { USUAL_THICKNESS } from "./state";

const TRAITS = ["Wall", "Stair", "Fence", "Zone", "Slab", "Ceiling", "Roof", "Site"];

export type Edge = [from: Vector3, to: Vector3];

export interface Outline {
  node: Node;
  trait: string;
  stored: Point[];
  corners: Vector3[];
}

export function outlineOf(node: Node): Outline | undefined {
  for (const trait of canRearrange(node) ? TRAITS : []) {
    const { start, end, polygon } = fields(node.row.traits[trait]);
    const stored = isPolygon(polygon) ? polygon : isPoint(start) && isPoint(end) && [start, end];
    if (!stored) continue;
    const matrix = matrixOf(node);
    const corners = stored.map(([x, z]) => new Vector3(x, 0, z).applyMatrix4(matrix));
    return { node, trait, stored, corners };
  }
}

/** The active walls, rooms and floors of a Level, or with none of the whole scene. */
export function outlinesOn(level: Node | null): Outline[] {
  const { order } = world.tree;
  return (level ? order.slice(level.index, level.end) : order).flatMap((node) => {
    const { Wall, Zone, Slab } = node.row.traits;
    const isShown = (Wall || Zone || Slab) && !nearest(node, (it) => !isActive(it));
    return isShown ? (outlineOf(node) ?? []) : [];
  });
}

export function thicknessOf(wall: Node): number {
  return number(fields(wall.row.traits.Wall).thickness, USUAL_THICKNESS);
}

export function middleOf([from, to]: Edge): Vector3 {
  return from.clone().lerp(to, 0.5);
}

/** The level direction at right angles to an edge. Its length is 1. */
export function acrossOf([from, to]: Edge): Vector3 {
  return new Vector3(from.z - to.z, 0, to.x - from.x).normalize();
}

/** The point of an edge that is nearest to another point. */
export function footOn(edge: Edge, point: Vector3): Vector3 {
  return new Line3(...edge).closestPointToPoint(point, true, new Vector3());
}

export function edgesOf(corners: Vector3[]): Edge[] {
  const edges = corners.map((corner, index) => [corners.at(index - 1), corner] as Edge);
  return corners.length > 2 ? edges : edges.slice(1);
}

export function encloses(corners: Vector3[], { x, z }: Vector3): boolean {
  const crossed = edgesOf(corners).filter(
    ([a, b]) => a.z > z !== b.z > z && x < a.x + ((z - a.z) * (b.x - a.x)) / (b.z - a.z),
  );
  return crossed.length % 2 === 1;
}

export function areaOf(corners: Vector3[]): number {
  return Math.abs(edgesOf(corners).reduce((sum, [a, b]) => sum + a.x * b.z - a.z * b.x, 0)) / 2;
}

/** A point of the world, as an element under `parent` stores it. */
export function planPoint(parent: Node | null, point: Vector3): Point {
  const { x, z } = localPoint(parent, point);
  return [x, z];
}

/** The fields that put one of its corners somewhere else. */
export function withCorner({ node, stored }: Outline, index: number, to: Vector3): Fields {
  const point = planPoint(node, to);
  if (stored.length > 2) return { polygon: stored.with(index, point) };
  return index === 0 ? { start: point } : { end: point };
}
