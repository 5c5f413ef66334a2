// What only this tab shows: the values of a drag before it ends, and a clip being scrubbed.
import { computed, signal } from "@preact/signals";
import { previewsOf } from "../draw/content/rigs";
import { pose } from "../scene/clips";
import { type Overrides, override } from "../scene/overrides";
import type { Node } from "../scene/tree";
import type { Fields } from "../scene/values";
import { liveTree, world } from "./store";

export interface FieldEdit {
  node: Node;
  trait: string;
  fields: Fields;
}

export const drafts = signal<FieldEdit[]>([]);
export const scrub = signal<{ key: string; clip: string; time: number } | null>(null);

export const overrides = computed((): Overrides => {
  const result: Overrides = new Map();
  const scrubbed = scrub.value;
  const animated = scrubbed && liveTree().byKey.get(scrubbed.key);
  const clip = animated && previewsOf(animated, world).find(({ name }) => name === scrubbed.clip);
  if (clip) pose(animated, clip, scrubbed.time, result);
  for (const { node, trait, fields } of drafts.value) override(result, node.row.key, trait, fields);
  return result;
});
