// The one Level that the person has chosen to see. New things land on it.
import { computed, signal } from "@preact/signals";
import { liveTree } from "./store";

/** The key of that Level, or null while all are shown. */
export const shownKey = signal<string | null>(null);

export const shownLevel = computed(() => {
  const node = shownKey.value === null ? undefined : liveTree().byKey.get(shownKey.value);
  return node?.row.traits.Level ? node : null;
});
