// The building tools, as one tool of the viewport: each event goes to the tool in use.
import { computed, effect } from "@preact/signals";
import { reviewed } from "../live/review";
import { shownKey } from "../live/shown-level";
import { activePath } from "../live/store";
import { toolHint } from "../viewport/tools";
import type { View, ViewTool } from "../viewport/view-tool";
import { Drawing } from "./drawing";
import { Handles } from "./handles";
import { followShownLevel, showLevelOf } from "./levels";
import { Opening } from "./openings";
import { showSketch } from "./sketch";
import { buildTool } from "./state";
import type { Tool } from "./tool";

const CLICK_SLOP_PIXELS = 4;

export function buildingTools(view: View): ViewTool {
  const host = view.overlay.appendChild(document.createElement("div"));
  /** None during a review, which shows what can't be edited. */
  const current = computed((): Tool | null => {
    const kind = buildTool.value;
    void shownKey.value;
    if (reviewed.value) return null;
    if (!kind) return new Handles(view);
    return kind === "wall" || kind === "room" ? new Drawing(view, kind) : new Opening(view, kind);
  });
  let press = { x: 0, y: 0, isGrab: false, hasMoved: false };

  followShownLevel(view.stage);
  effect(() => {
    void activePath.value;
    buildTool.value = shownKey.value = null;
  });
  effect(() => {
    view.canvas.style.cursor = current.value?.click ? "crosshair" : "";
    view.redraw();
  });

  function use(tool: Tool, event: MouseEvent): boolean {
    const { type, clientX: x, clientY: y } = event;
    if (type === "pointerdown") {
      press = { x, y, isGrab: event.button === 0 && !!tool.press?.(event), hasMoved: false };
      if (press.isGrab) view.canvas.setPointerCapture((event as PointerEvent).pointerId);
      return press.isGrab;
    }
    press.hasMoved ||=
      event.buttons > 0 && Math.hypot(x - press.x, y - press.y) > CLICK_SLOP_PIXELS;
    if (type === "pointermove") return (press.hasMoved || !!tool.click) && !!tool.move(event);
    if (type === "pointerup") return !!tool.release?.();
    if (type === "click" && !press.hasMoved) tool.click?.(event);
    return press.isGrab || !!tool.click;
  }

  function show(): void {
    const tool = current.peek();
    toolHint.value = tool?.hint() ?? null;
    showSketch(view, host, tool?.sketch() ?? null);
  }

  return {
    beforeDraw: show,
    uncover: (box) => showLevelOf(view.stage, box),
    onPointer(event) {
      const tool = current.peek();
      const isUsed = !!tool && use(tool, event);
      if (isUsed || tool?.click) show();
      return isUsed;
    },
    onKey(event) {
      const isUsed = !!current.peek()?.key(event);
      const leaves = !isUsed && event.key === "Escape" && !!buildTool.peek();
      if (leaves) buildTool.value = null;
      if (isUsed) show();
      return isUsed || leaves;
    },
  };
}
