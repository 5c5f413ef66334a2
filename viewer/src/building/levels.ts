// Shows one Level at a time. It is this tab's view alone, and changes nothing in the scene.
import { effect, untracked } from "@preact/signals";
import { type Box3, Vector3 } from "three";
import type { Stage } from "../draw/stage";
import { selection } from "../live/selection";
import { shownKey, shownLevel } from "../live/shown-level";
import { treeShape, world } from "../live/store";
import { contains, type Node } from "../scene/tree";
import { originOf } from "../space/places";
import { beyond } from "../space/sight";

/** A slab, and the ground outside, are this much lower than their Level at most. */
const BELOW_THE_FLOOR = 0.5;

/** Every Level, the highest first. */
export function allLevels(): Node[] {
  const levels = world.tree.order.filter(({ row }) => row.traits.Level);
  return levels.sort((a, b) => originOf(b).y - originOf(a).y);
}

export function levelBelow(level: Node): Node | undefined {
  return allLevels().find((it) => it.parent === level.parent && originOf(it).y < originOf(level).y);
}

function hiddenBy(shown: Node, selected: Node[]): Node[] {
  return world.tree.order.filter((node) => {
    const { Level, Roof, Ceiling } = node.row.traits;
    if (Level) return !contains(node, shown) && !contains(shown, node);
    return (Roof || Ceiling) && !selected.some((it) => contains(node, it));
  });
}

/** Goes to the Level that `box` is on, if a floor or a roof covers it or another Level is shown. */
export function showLevelOf(stage: Stage, box: Box3): void {
  const level = allLevels().find((it) => originOf(it).y <= box.min.y + BELOW_THE_FLOOR);
  if (!level) return;
  const above = beyond(stage, box, new Vector3(0, 1, 0))?.node;
  const isCovered = above && hiddenBy(level, []).some((it) => contains(it, above));
  if (isCovered || shownLevel.peek()) shownKey.value = level.row.key;
}

export function followShownLevel(stage: Stage): void {
  let hidden = "";
  effect(() => {
    const shown = shownLevel.value;
    if (shown) void treeShape.value;
    const keys = shown ? hiddenBy(shown, selection.value).map(({ row }) => row.key) : [];
    if (keys.join() !== hidden) untracked(() => stage.hide(keys));
    hidden = keys.join();
  });
  // What is picked in the hierarchy should be in sight.
  let picked: Node | undefined;
  effect(() => {
    const was = picked;
    picked = selection.value.at(-1);
    let level = picked !== was && shownLevel.peek() ? picked : null;
    while (level && !level.row.traits.Level) level = level.parent;
    if (level) shownKey.value = level.row.key;
  });
}
