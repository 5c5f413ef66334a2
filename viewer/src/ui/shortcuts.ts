// The keys that work anywhere on the page.
import { act } from "../live/calls";
import { deleteSelection, duplicateSelection } from "../live/edits";
import { save, saveAs } from "../live/files";
import { question } from "../live/notices";
import { select } from "../live/selection";
import { frameSelection, pickTool } from "../viewport/tools";

export const MOD = /Mac|iPhone|iPad/.test(navigator.platform) ? "⌘" : "Ctrl";

function focus(id: string): void {
  const input = document.getElementById(id);
  input?.focus();
  if (input instanceof HTMLInputElement) input.select();
}

const WITH_MOD: Record<string, (shift: boolean) => unknown> = {
  z: (shift) => act(shift ? "redo" : "undo"),
  y: () => act("redo"),
  s: (shift) => (shift ? saveAs() : save()),
  d: duplicateSelection,
};

const PLAIN: Record<string, () => unknown> = {
  w: () => pickTool("translate"),
  e: () => pickTool("rotate"),
  r: () => pickTool("scale"),
  f: () => frameSelection(),
  1: () => frameSelection("front"),
  3: () => frameSelection("side"),
  7: () => frameSelection("top"),
  0: () => frameSelection("orbit"),
  a: () => document.getElementById("add-entity")?.click(),
  "/": () => focus("search"),
  f2: () => focus("entity-name"),
  escape: () => select([]),
  delete: deleteSelection,
  backspace: deleteSelection,
};

export function onShortcut(event: KeyboardEvent): void {
  const key = event.key.toLowerCase();
  const withMod = event.metaKey || event.ctrlKey;
  const target = event.target as HTMLElement;
  if (withMod && key === "s") event.preventDefault();
  if (question.value || event.altKey || event.isComposing) return;
  if (withMod) {
    // Text that is still being typed has the browser's own undo, and is part of a save.
    const isDraft = target.dataset.draft === "true";
    const run = WITH_MOD[key];
    if (!run || (isDraft && key !== "s")) return;
    if (isDraft) target.blur();
    event.preventDefault();
    run(event.shiftKey);
  } else if (!target.closest("input, textarea, select, [role=menu]") && PLAIN[key]) {
    event.preventDefault();
    PLAIN[key]();
  }
}
