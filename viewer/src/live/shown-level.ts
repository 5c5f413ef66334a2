// The one Level that the person has chosen to see. New things land on it.
import { computed, effect, signal } from "@preact/signals";
import { activePath, liveTree } from "./store";

/** The key of that Level, or null while all are shown. */
export const shownKey = signal<string | null>(null);

const chosenIn = new Map<string, string | null>();

// Each document keeps its own choice.
effect(() => {
  const path = activePath.value;
  shownKey.value = chosenIn.get(path) ?? null;
  return () => void chosenIn.set(path, shownKey.peek());
});

export const shownLevel = computed(() => {
  const node = shownKey.value === null ? undefined : liveTree().byKey.get(shownKey.value);
  return node?.row.traits.Level ? node : null;
});
