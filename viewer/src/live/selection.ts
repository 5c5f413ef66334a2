// The selection. The daemon owns it; the page shows a click at once and then tells the daemon.
import { batch, computed, effect, signal } from "@preact/signals";
import type { Node } from "../scene/tree";
import { act } from "./calls";
import { liveTree, state, world } from "./store";

const ids = signal<number[]>([]);
/** A base scene's row can be looked at, but the daemon has no id to select it by. */
const peekedKey = signal<string | null>(null);
let unanswered = 0;
let lastHeard = "";

/** The last one is the one that the inspector and the gizmo show. */
export const selection = computed((): Node[] => {
  const tree = liveTree();
  const peeked = peekedKey.value === null ? undefined : tree.byKey.get(peekedKey.value);
  return peeked ? [peeked] : ids.value.flatMap((id) => tree.byId.get(id) ?? []);
});

effect(() => {
  const heard = state.value?.selectionIds ?? [];
  if (unanswered > 0 || heard.join() === lastHeard) return;
  lastHeard = heard.join();
  ids.value = heard;
  if (heard.length > 0) peekedKey.value = null;
});

export function select(nodes: Node[]): void {
  const owners = nodes.map((node) => world.tree.ownerOf(node));
  const selectable = [...new Set(owners.flatMap((node) => node.row.id ?? []))];
  void selectIds(selectable, selectable.length > 0 ? null : owners.at(-1)?.row.key);
}

export function toggleSelected(node: Node): void {
  const owner = world.tree.ownerOf(node);
  const others = selection.value.filter((other) => other !== owner);
  select(others.length < selection.value.length ? others : [...others, owner]);
}

/** For a click in the viewport. */
export function selectPicked(node: Node | null, adding: boolean): void {
  if (!adding) select(node ? [node] : []);
  else if (node) toggleSelected(node);
}

export async function selectIds(entityIds: number[], peek: string | null = null): Promise<void> {
  batch(() => {
    ids.value = entityIds;
    peekedKey.value = peek;
  });
  unanswered++;
  // Looking around still works while the daemon is away.
  await act("set-selection", { entityIds }, { unreachable() {} });
  unanswered--;
  lastHeard = entityIds.join();
}
