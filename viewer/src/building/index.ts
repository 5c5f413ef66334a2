// The building tools, as one tool of the viewport: each event goes to the tool in use.
import { computed, effect } from "@preact/signals";
import { levelOf } from "../live/edits/landing";
import { isReadOnly } from "../live/review";
import { selection } from "../live/selection";
import { shownKey, shownLevel } from "../live/shown-level";
import { activePath } from "../live/store";
import { toolHint } from "../viewport/tools";
import { CLICK_SLOP_PIXELS, type View, type ViewTool } from "../viewport/view-tool";
import { type Board, boardOf } from "./board";
import { DrawingTool } from "./drawing";
import { HandlesTool } from "./handles";
import { followShownLevel, showLevelOf } from "./levels";
import { OpeningTool } from "./openings";
import { PlanBoard } from "./plan/board";
import { ScaleTool } from "./plan/scans";
import { showPlan } from "./plan/view";
import { MergeTool } from "./rooms";
import { showSketch } from "./sketch";
import { type BuildTool, buildTool, planLevel, wantsPlan } from "./state";
import type { Tool } from "./tool";

/** Goes to the Plan of the Level that the person works on, or back to the 3D view. */
export function togglePlan(): void {
  const level = planLevel.value ? null : levelOf(selection.value.at(-1));
  if (level) shownKey.value = level.row.key;
  wantsPlan.value = !!level;
}

function toolFor(kind: BuildTool | null, board: Board): Tool {
  if (!kind) return new HandlesTool(board);
  if (kind === "door" || kind === "window") return new OpeningTool(board, kind);
  if (kind === "merge") return new MergeTool(board);
  return kind === "scale" ? new ScaleTool(board) : new DrawingTool(board, kind);
}

export function buildingTools(view: View): ViewTool {
  // The Plan lies over the 3D view, and the tools get the pointer before either does.
  const [space, plan] = [boardOf(view), new PlanBoard(() => requestAnimationFrame(show))];
  const host = document.createElement("div");
  view.overlay.append(plan.element, host);
  showPlan(plan);
  const board = computed(() => (planLevel.value ? plan : space));
  /** None while a review shows what can't be edited. */
  const current = computed((): Tool | null => {
    void shownKey.value;
    return isReadOnly.value ? null : toolFor(buildTool.value, board.value);
  });
  let press = { x: 0, y: 0, isGrab: false, hasMoved: false };

  followShownLevel(view.stage);
  effect(() => {
    void activePath.value;
    buildTool.value = null;
  });
  effect(() => {
    if (!shownLevel.value) wantsPlan.value = false;
  });
  effect(() => {
    board.value.element.style.cursor = current.value?.click ? "crosshair" : "";
    board.value.redraw();
  });

  function use(tool: Tool, event: MouseEvent): boolean {
    const { type, clientX: x, clientY: y } = event;
    if (type === "pointerdown") {
      press = { x, y, isGrab: event.button === 0 && !!tool.press?.(event), hasMoved: false };
      if (press.isGrab) board.peek().element.setPointerCapture((event as PointerEvent).pointerId);
      return press.isGrab;
    }
    press.hasMoved ||=
      event.buttons > 0 && Math.hypot(x - press.x, y - press.y) > CLICK_SLOP_PIXELS;
    if (type === "pointermove") return (press.hasMoved || !!tool.click) && !!tool.move(event);
    if (type === "pointerup") return !!tool.release?.(event);
    if (type === "click" && !press.hasMoved) tool.click?.(event);
    return press.isGrab || !!tool.click;
  }

  function show(): void {
    const tool = current.peek();
    toolHint.value = tool?.hint() ?? null;
    showSketch(board.peek(), host, tool?.sketch() ?? null);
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
      const isUsed = !!current.peek()?.key?.(event);
      const leaves = !isUsed && event.key === "Escape" && !!buildTool.peek();
      if (leaves) buildTool.value = null;
      if (isUsed) show();
      return isUsed || leaves;
    },
  };
}
