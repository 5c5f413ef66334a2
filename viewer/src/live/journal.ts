// Who did what, in every document, and what has since become of each edit.
import { computed } from "@preact/signals";
import { get } from "./api";
import { fresh } from "./reads";
import { reviewVersion } from "./store";

const MOST_READ = 300;

export const journal = fresh([reviewVersion], () => get("editor-journal", { limit: MOST_READ }));

/** By entry, for those that were taken back. A revert that was itself taken back doesn't count. */
export const takenBack = computed(() => {
  const events = journal.value?.editor ?? [];
  const fates = new Map<unknown, "undone" | "reverted">();
  for (const { type, payload } of events) {
    if (type === "!undo") fates.set(payload.entry, "undone");
    if (type === "!redo") fates.delete(payload.entry);
  }
  for (const { payload } of events.toReversed()) {
    if (payload.reverted && !fates.has(payload.entry)) fates.set(payload.reverted, "reverted");
  }
  return fates;
});
