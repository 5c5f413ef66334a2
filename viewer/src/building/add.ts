// Adds a floor or a roof that fits the room in which the person works.
import { addElement } from "../live/edits/add";
import { nearest } from "../live/edits/landing";
import type { Node } from "../scene/tree";
import { fields, isPolygon, type Point } from "../scene/values";
import { build } from "./tool";

export function addCover(kind: "slab" | "roof", fallback: Point[], near?: Node) {
  const room = nearest(near, ({ row }) => row.traits.Zone);
  const { polygon } = fields(room?.row.traits.Zone);
  if (isPolygon(polygon)) return build({ kind, polygon }, room);
  return addElement(kind, { kind, polygon: fallback }, near);
}
