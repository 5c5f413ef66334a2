// Which building tool is in use, and on which Level.
import { computed, signal } from "@preact/signals";
import { liveTree } from "../live/store";

export type BuildTool = "wall" | "room" | "door" | "window";

export const buildTool = signal<BuildTool | null>(null);
/** The key of the one Level that is shown, or null for all. */
export const shownKey = signal<string | null>(null);

export const shownLevel = computed(() => {
  const node = shownKey.value === null ? undefined : liveTree().byKey.get(shownKey.value);
  return node?.row.traits.Level ? node : null;
});
