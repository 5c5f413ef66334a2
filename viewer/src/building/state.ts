// Which building tool is in use, how it is set, and whether the Plan is shown.
import { computed, signal } from "@preact/signals";
import { reviewed } from "../live/review";
import { shownLevel } from "../live/shown-level";

export type BuildTool = "wall" | "room" | "door" | "window" | "stair" | "split" | "merge" | "scale";

export const buildTool = signal<BuildTool | null>(null);

export const USUAL_THICKNESS = 0.1;

/** In metres: of the walls that are drawn, and of the one that splits a room. */
export const thickness = signal(USUAL_THICKNESS);
export const partitionThickness = signal(USUAL_THICKNESS);
export const stairShape = signal("straight");

/** The thickness for a spec. It is undefined at the default, so that the file leaves it out. */
export function chosenThickness(): number | undefined {
  return thickness.peek() === USUAL_THICKNESS ? undefined : thickness.peek();
}

export const wantsPlan = signal(false);
/** The Level whose Plan is shown. History and checkpoints are reviewed in 3D. */
export const planLevel = computed(() => {
  const canShow = !reviewed.value || reviewed.value.kind === "proposal";
  return wantsPlan.value && canShow ? shownLevel.value : null;
});
