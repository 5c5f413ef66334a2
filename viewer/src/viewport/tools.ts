// The viewport's settings, shared with its toolbar and the keyboard.
import { signal } from "@preact/signals";
import type { Box3 } from "three";
import type { DIRECTIONS } from "../draw/framing";

export type Tool = "translate" | "rotate" | "scale";

export interface Framing {
  /** `camera` is the place of the scene's own. */
  from?: keyof typeof DIRECTIONS | "camera";
  /** Default: the selection, or the scene if there is none. */
  box?: Box3;
}

export const tool = signal<Tool>("translate");
export const localAxes = signal(false);
export const snapping = signal(false);
export const particlesPlay = signal(!matchMedia("(prefers-reduced-motion: reduce)").matches);
/** The scene's lights, in place of the even ones that suit editing. */
export const ownLights = signal(false);
export const hasParticles = signal(false);
/** A line of help while an extension's tool is in use. The handles are hidden meanwhile. */
export const toolHint = signal<string | null>(null);
/** Each new value is a request to the viewport. */
export const framing = signal<Framing | null>(null);

export function frameSelection(from?: Framing["from"]): void {
  framing.value = { from };
}

export function pickTool(picked: Tool): void {
  tool.value = picked;
}
