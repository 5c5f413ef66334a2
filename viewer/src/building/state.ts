// Which building tool is in use.
import { signal } from "@preact/signals";

export type BuildTool = "wall" | "room" | "door" | "window";

export const buildTool = signal<BuildTool | null>(null);
