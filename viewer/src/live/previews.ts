// What only this tab shows: values that the daemon doesn't have yet, and a clip being scrubbed.
import { computed, signal } from "@preact/signals";
import { previewsOf } from "../draw/content/rigs";
import { type Overrides, override } from "../scene/overrides";
import type { Node } from "../scene/tree";
import type { Fields } from "../scene/values";
import { liveTree, world } from "./store";

export interface FieldEdit {
  node: Node;
  trait: string;
  fields: Fields;
}

/** Of the drag that is under way. */
export const drafts = signal<FieldEdit[]>([]);
/** Those that were sent, and that the stream has yet to show. The oldest comes first. */
export const sentEdits = signal<FieldEdit[]>([]);
export const scrub = signal<{ key: string; clip: string; time: number } | null>(null);

export const overrides = computed((): Overrides => {
  const result: Overrides = new Map();
  const scrubbed = scrub.value;
  const animated = scrubbed && liveTree().byKey.get(scrubbed.key);
  const clip = animated && previewsOf(animated, world).find(({ name }) => name === scrubbed.clip);
  if (clip) clip.pose(animated, scrubbed.time, result);
  for (const { node, trait, fields } of [...sentEdits.value, ...drafts.value]) {
    override(result, node.row.key, trait, fields);
  }
  return result;
});
