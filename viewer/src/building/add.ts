// Adds a floor, a roof or a stair to the room or the Level in which the person works.
import type { SpecParams } from "../live/contract";
import { addElement } from "../live/edits/add";
import { levelOf, nearest } from "../live/edits/landing";
import type { Node } from "../scene/tree";
import { outlinesOn } from "./outlines";
import { build } from "./tool";

/** Adds an element fitted to the room or the Level. On an empty Level it follows `spec`. */
export function addFitted(spec: SpecParams, near?: Node) {
  const level = levelOf(near);
  const built = outlinesOn(level).map(({ node }) => node);
  if (built.length === 0) return addElement(String(spec.kind), spec, near);
  const room = nearest(near, (it) => it.row.traits.Zone && built.includes(it));
  return build({ kind: spec.kind }, room ?? level);
}

/** Hangs a box in the middle of the selected wall. */
export function addMounted(sizes: SpecParams, near?: Node) {
  const wall = nearest(near, ({ row }) => row.traits.Wall);
  return build({ kind: "wallmount", ...sizes }, wall ?? null);
}

/** Adds a scan to trace over, at 100 pixels to the metre. */
export function addUnderlay(image: string, near?: Node) {
  const scale = { start: [0, 0], end: [100, 0], length: 1 };
  return build({ kind: "underlay", image, ...scale }, levelOf(near));
}
