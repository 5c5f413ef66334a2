// The commands that lay out a game's level and try it. Of two entities, the first selected one acts.
import { effect } from "@preact/signals";
import { get, type Params, type Reply } from "../../live/api";
import { act, outcome } from "../../live/calls";
import { posable, refTo } from "../../live/edits";
import { notify } from "../../live/notices";
import { asShown } from "../../live/proposal";
import { activePath } from "../../live/store";
import { counted, sentenceCase } from "../../live/words";
import { type Node, nameOf } from "../../scene/tree";
import { showColliders, walkPath } from "../../viewport/tools";
import { openMenu } from "../kit/menu";

const SIDES = ["left", "right", "front", "back", "top", "bottom"] as const;
const SHAPES = ["box", "sphere", "capsule", "cylinder", "convex", "trimesh"] as const;
const REASONS: Record<NonNullable<Reply<"walk">["reason"]>, (blocker: string) => string> = {
  obstacle: (blocker) => `${blocker} is in the way.`,
  slope: (blocker) => `${blocker} is too steep.`,
  gap: () => "There is no ground to go on.",
  height: () => "Nothing leads to that height.",
  start: () => "There is no room to stand at the start.",
};

export function pair(nodes: Node[]): Node[] {
  return nodes.length === 2 ? nodes : [];
}

/** Two entities, of which the first can be moved. */
export function movingPair(nodes: Node[]): Node[] {
  return posable(nodes.slice(0, 1)).length > 0 ? pair(nodes) : [];
}

export function chooseSide([moving, to]: Node[]): void {
  if (!moving || !to) return;
  const item = (label: string, side?: Params<"snap">["side"]) => ({
    label,
    run: () => act("snap", { guid: refTo(moving), to: refTo(to), side }),
  });
  const items = [item("The nearest side"), ...SIDES.map((it) => item(sentenceCase(it), it))];
  openMenu("Put against", () => [{ heading: `${nameOf(moving)} against ${nameOf(to)}`, items }]);
}

export function lookAt([turning, target]: Node[]) {
  return turning && target && act("look-at", { guid: refTo(turning), target: refTo(target) });
}

export function chooseColliders(nodes: Node[]): void {
  const item = (label: string, shape?: Params<"fit-colliders">["shape"]) => ({
    label,
    async run() {
      const reply = await act("fit-colliders", { guids: nodes.map(refTo), shape });
      if (!reply) return;
      showColliders.value = true;
      notify({ tone: "done", title: `Fitted ${counted(reply.fitted, "collider")}` });
    },
  });
  const items = [item("The best fit"), ...SHAPES.map((it) => item(sentenceCase(it), it))];
  openMenu("Fit colliders", () => [{ items }]);
}

export async function checkWalk([start, goal]: Node[]): Promise<void> {
  if (!start || !goal) return;
  const named = (node: Node) => node.row.guid ?? nameOf(node);
  const scenePath = activePath.value;
  const reply = await outcome(
    get("walk", { from: named(start), to: named(goal), scenePath, ...asShown() }),
  );
  if (!reply || scenePath !== activePath.value) return;
  const { path, length, against, reason, blockedBy } = reply;
  walkPath.value = path;
  notify({
    tone: reason ? "warning" : "info",
    title: `${nameOf(goal)} ${reason ? "can't" : "can"} be reached from ${nameOf(start)}`,
    detail: `${reason ? REASONS[reason](blockedBy?.name ?? "Something") : `The walk is ${length} m.`} This goes by ${against}. Esc hides the path.`,
  });
}

effect(() => {
  void activePath.value;
  walkPath.value = null;
});
