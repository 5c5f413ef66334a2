// The room, group or Level in which the person works.
import type { Node } from "../../scene/tree";
import { shownLevel } from "../shown-level";
import { world } from "../store";
import { canRearrange } from ".";
import { isGroup } from "./arrange";

export function nearest(start: Node | null | undefined, wanted: (node: Node) => unknown) {
  let node = start ?? null;
  while (node && !(canRearrange(node) && wanted(node))) node = node.parent;
  return node;
}

export function homeOf(node: Node | null | undefined): Node | null {
  return nearest(node, (it) => it.row.traits.Zone || it.row.traits.Level || isGroup(it));
}

export function levelOf(node: Node | undefined): Node | null {
  const isLevel = (it: Node) => canRearrange(it) && it.row.traits.Level;
  return shownLevel.peek() ?? nearest(node, isLevel) ?? world.tree.order.find(isLevel) ?? null;
}
