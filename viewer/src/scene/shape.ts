// The shape of a building element, as the daemon sends it with the element's row.
import type { Row } from "../../mirror.js";
import type { Point } from "./values";

/** A mesh in the entity's own space. */
export interface Part {
  role: string;
  positions: number[];
  indices: number[];
  color: number;
  opacity: number;
  material: string;
}

export interface Shape {
  parts: Part[];
  outline?: Point[];
  /** A point inside a room, and the room's area before any scale. */
  label?: { at: [x: number, y: number, z: number]; area: number };
  /** Line segments that stand for it on a floor plan. */
  symbol?: [x: number, z: number, x: number, z: number][];
  fault?: string;
}

export function shapeOf(row: Row): Shape | undefined {
  return (row as Row & { shape?: Shape }).shape;
}
