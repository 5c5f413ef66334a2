// Copy, cut and paste, within a document or between two. A cut entity stays until it is pasted.
import { computed, signal } from "@preact/signals";
import type { Node } from "../../scene/tree";
import { keptInView } from "../../space/places";
import { act } from "../calls";
import { ANY_SHOWN, documents } from "../documents";
import { notify } from "../notices";
import { describe } from "../selection";
import { activePath, world } from "../store";
import { canReparent, nodesMade, refTo, reparent } from ".";
import { homeOf } from "./landing";

const held = signal<{ path: string; keys: string[]; isCut: boolean } | null>(null);

/** The keys of the shown document's entities that a paste would move. */
export const cutKeys = computed(() => {
  const { path, keys, isCut } = held.value ?? {};
  return new Set(isCut && path === activePath.value ? keys : []);
});

export function canPaste(): boolean {
  return held.value !== null;
}

export function hold(nodes: Node[], isCut: boolean): void {
  held.value = { path: activePath.value, keys: nodes.map(({ row }) => row.key), isCut };
  const title = isCut ? `Paste to move ${describe(nodes)}` : `Copied ${describe(nodes)}`;
  notify({ tone: "done", title });
}

export function cancelCut(): void {
  if (held.value?.isCut) held.value = null;
}

/** Into the room or group that `near` is or is in. What was copied gets a sibling. */
export async function paste(near: Node | undefined): Promise<Node[] | undefined> {
  if (!held.value) return;
  const { path, keys, isCut } = held.value;
  const here = path === activePath.value;
  const parent = here && near && keys.includes(near.row.key) ? near.parent : homeOf(near);
  if (isCut && here) {
    const nodes = keys.flatMap((key) => world.tree.byKey.get(key) ?? []);
    if (!canReparent(nodes, parent) || !(await reparent(nodes, parent))) return;
    held.value = null;
    return nodes;
  }
  const into = { to: activePath.value, parent: parent && refTo(parent) };
  const reply = await act("copy-entities", { guids: keys, scenePath: path, ...into });
  // A document that has been closed meanwhile would be written at once, with no undo.
  if (reply && isCut && documents.value.some((open) => open.path === path)) {
    held.value = null;
    await act("delete-entities", { guids: keys, scenePath: path, ...ANY_SHOWN });
  }
  return keptInView(nodesMade(reply?.created));
}
