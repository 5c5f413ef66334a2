// The viewport's pointer and keys: tools get them first, and a plain click selects.
import { Vector2 } from "three";
import { selection, selectPicked } from "../live/selection";
import { world } from "../live/store";
import type { Gizmo } from "./gizmo";
import { frameSelection } from "./tools";
import { CLICK_SLOP_PIXELS, type View, type ViewTool } from "./view-tool";

const POINTER_EVENTS = ["pointerdown", "pointermove", "pointerup", "click", "dblclick"] as const;
const FIRST = { capture: true };

export function offerToTools(host: HTMLElement, tools: ViewTool[]): void {
  for (const type of POINTER_EVENTS) {
    const offer = (event: MouseEvent) => {
      if (tools.some((tool) => tool.onPointer?.(event))) event.stopPropagation();
    };
    host.addEventListener(type, offer, FIRST);
  }
  const offerKey = (event: KeyboardEvent) => {
    if ((event.target as Element).closest("input, select, textarea, [role=menu], dialog")) return;
    if (!tools.some((tool) => tool.onKey?.(event))) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("keydown", offerKey, FIRST);
}

export function selectOnClick(view: View, gizmo: Gizmo): void {
  const { canvas } = view;
  let pressedAt: Vector2 | null = null;
  const stayed = ({ clientX, clientY }: MouseEvent) =>
    !!pressedAt && pressedAt.distanceTo(new Vector2(clientX, clientY)) <= CLICK_SLOP_PIXELS;

  canvas.addEventListener("pointerdown", ({ clientX, clientY }) => {
    pressedAt = new Vector2(clientX, clientY);
  });
  gizmo.controls.addEventListener("objectChange", () => {
    pressedAt = null;
  });
  canvas.addEventListener("click", (event) => {
    if (!stayed(event) || event.detail > 1) return;
    selectPicked(view.pick(event), event.shiftKey || event.metaKey || event.ctrlKey);
  });
  canvas.addEventListener("dblclick", () => frameSelection());
  // A right drag pans, so the menu waits for a release in the same place.
  canvas.addEventListener("pointerup", (event) => {
    if (event.button !== 2 || !stayed(event)) return;
    const { clientX, clientY } = event;
    const picked = view.pick(event);
    const node = picked && !selection.value.includes(picked) ? world.tree.ownerOf(picked) : picked;
    const detail = { node, clientX, clientY };
    canvas.dispatchEvent(new CustomEvent("askmenu", { bubbles: true, detail }));
  });
}
