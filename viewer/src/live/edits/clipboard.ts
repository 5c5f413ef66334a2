// Copy, cut and paste, within a document or between two. A cut entity stays until it is pasted.
import { computed, signal } from "@preact/signals";
import type { Node } from "../../scene/tree";
import { keptInView } from "../../space/places";
import { post, type Reply } from "../api";
import { act, outcome } from "../calls";
import { notify } from "../notices";
import { asShown } from "../proposal";
import { describe } from "../selection";
import { activePath } from "../store";
import { canEdit, nodesMade, refTo } from ".";

interface Held {
  content: Reply<"copy-content">["content"];
  isCut: boolean;
  /** Of the originals. */
  keys: string[];
  /** The keys of what pasting it has made. */
  pasted: string[];
}

const held = signal<Held | null>(null);

/** The keys of the shown document's entities that a paste would move. */
export const cutKeys = computed(() => {
  const { content, keys, isCut } = held.value ?? {};
  return new Set(isCut && content?.scenePath === activePath.value ? keys : []);
});

export function canPaste(): boolean {
  return held.value !== null;
}

export async function hold(nodes: Node[], isCut: boolean): Promise<void> {
  const params = { entities: nodes.map(refTo), scenePath: activePath.value, ...asShown() };
  const reply = await outcome(post<Reply<"copy-content">>("copy-content", params));
  if (!reply) return;
  held.value = { content: reply.content, isCut, keys: nodes.map(({ row }) => row.key), pasted: [] };
  const title = isCut ? `Paste to move ${describe(nodes)}` : `Copied ${describe(nodes)}`;
  notify({ tone: "done", title });
}

export function cancelCut(): void {
  if (held.value) held.value = { ...held.value, isCut: false };
}

/** The selected entity, but a copy goes beside its original and its earlier copies. */
function parentFor({ content, keys, pasted }: Held, selected: Node | undefined): Node | null {
  if (!selected || !canEdit(selected)) return null;
  if (pasted.includes(selected.row.key)) return selected.parent;
  const isOriginal = content.scenePath === activePath.value && keys.includes(selected.row.key);
  return isOriginal ? null : selected;
}

/** With no parent, the daemon puts each where it came from. */
export async function paste(selected: Node | undefined): Promise<Node[] | undefined> {
  const pasting = held.value;
  if (!pasting) return;
  const { content, isCut } = pasting;
  const parent = parentFor(pasting, selected);
  const reply = await act("paste-entities", {
    content,
    parent: parent && refTo(parent),
    cut: isCut,
  });
  const made = nodesMade(reply?.created);
  if (!made) return;
  const pasted = [...pasting.pasted, ...made.map(({ row }) => row.key)];
  held.value = { ...pasting, isCut: false, pasted };
  return keptInView(made);
}
