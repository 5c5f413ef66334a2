// The open documents. The page shows the daemon's active one, so that all tabs agree.
import { computed } from "@preact/signals";
import { act } from "./calls";
import { activePath, caughtUp, state } from "./store";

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

/** Resolves to whether it is now the one shown. "" is a new, untitled scene. */
export async function openDocument(path: string): Promise<boolean> {
  const reply = await act("open-document", { path, activate: true, ...ANY_SHOWN });
  if (reply) await caughtUp(() => activePath.peek() === (reply.scenePath ?? ""));
  return !!reply;
}
