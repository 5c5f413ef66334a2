// The viewport's settings, shared with its toolbar and the keyboard.
import { signal } from "@preact/signals";
import type { DIRECTIONS } from "../draw/framing";

export type Tool = "translate" | "rotate" | "scale";

export const tool = signal<Tool>("translate");
export const localAxes = signal(false);
export const snapping = signal(false);
export const particlesPlay = signal(!matchMedia("(prefers-reduced-motion: reduce)").matches);
export const hasParticles = signal(false);
/** Each new value asks the viewport to frame the selection, or the scene if there is none. */
export const framing = signal<{ from?: keyof typeof DIRECTIONS } | null>(null);

export function frameSelection(from?: keyof typeof DIRECTIONS): void {
  framing.value = { from };
}

export function pickTool(picked: Tool): void {
  tool.value = picked;
}
