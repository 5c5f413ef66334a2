// The open documents. The page shows the daemon's active one, so that all tabs agree.
import { computed } from "@preact/signals";
import type { Refusal } from "./api";
import { act, type Handlers, report } from "./calls";
import type { Changed } from "./contract";
import { ask } from "./notices";
import { activePath, caughtUp, state } from "./store";
import { fileName } from "./words";

/** These calls name their document, so it doesn't matter which one is shown. */
export const ANY_SHOWN = { expectedScene: undefined };

/** An asset is edited in the inspector instead. */
export function isDocument(type: string | undefined): boolean {
  return type === "scene" || type === "prefab";
}

/** The untitled scene's path is "". */
export const documents = computed(() =>
  (state.value?.documents ?? [])
    .filter(({ type }) => isDocument(type))
    .map((row) => ({ ...row, path: row.path ?? "" })),
);

/** For a third-party renderer, where one scene gives way to the next. */
function switchTo(path: string, force = false): Promise<Changed | null> {
  const unsaved_changes = () =>
    ask({
      title: `Leave the unsaved changes to ${fileName(activePath.value)}?`,
      detail: "The connected renderer holds one scene at a time. They are kept as a checkpoint.",
      answers: [{ label: "Leave them", danger: true, run: () => switchTo(path, true) }],
    });
  const on = { unsaved_changes };
  return path ? act("load-scene", { path, force }, on) : act("new-scene", { force }, on);
}

/** Resolves to whether it is now the one shown. "" is a new, untitled scene. */
export async function openDocument(path: string, handlers?: Handlers): Promise<boolean> {
  let holdsOneWorld = false;
  const note = () => (holdsOneWorld = true);
  const on = {
    ...handlers,
    unsupported_action: note,
    no_renderer: (refusal: Refusal) => (state.value?.rendererConnected ? note() : report(refusal)),
  };
  const opened = await act("open-document", { path, activate: true, ...ANY_SHOWN }, on);
  if (holdsOneWorld && path && path === activePath.value) return true;
  const reply = holdsOneWorld ? await switchTo(path) : opened;
  if (reply) await caughtUp(() => activePath.peek() === (reply.scenePath ?? ""));
  return !!reply;
}
