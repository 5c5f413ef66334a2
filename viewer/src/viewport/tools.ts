// The viewport's settings, shared with its toolbar and the keyboard.
import { signal } from "@preact/signals";
import { type Framing, framing } from "../space/framing";

type GizmoMode = "translate" | "rotate" | "scale";

export const gizmoMode = signal<GizmoMode>("translate");
export const localAxes = signal(false);
export const snapping = signal(false);
export const particlesPlay = signal(!matchMedia("(prefers-reduced-motion: reduce)").matches);
/** The scene's lights, in place of the even ones that suit editing. */
export const ownLights = signal(false);
export const showColliders = signal(false);
export const showInterface = signal(true);
export const hasInterface = signal(false);
/** Points to draw a line through, such as those of a walk. */
export const walkPath = signal<number[][] | null>(null);
export const hasParticles = signal(false);
/** A line of help while a building tool is in use. The handles are hidden meanwhile. */
export const toolHint = signal<string | null>(null);

export function frameSelection(from?: Framing["from"]): void {
  framing.value = { from };
}
