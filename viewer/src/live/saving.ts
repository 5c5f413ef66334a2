// Saving, clearing and the persistence mode, with the questions that each can raise.
import type { Params } from "./api";
import { act, call, faultOf, type Handlers } from "./calls";
import { listAssetsAgain } from "./catalog";
import { faultOfName, withSuffix } from "./names";
import { ask, notify } from "./notices";
import { activePath, caughtUp, state } from "./store";
import { fileName, forPeople, pathParts, sentenceCase } from "./words";

/** Resolves to whether everything is on disk. */
export async function save(params: Params<"save-all"> = {}, on: Handlers = {}): Promise<boolean> {
  if (!(params.scenePath ?? activePath.value) && !params.path) {
    saveAs();
    return false;
  }
  const overwrite = {
    label: "Overwrite",
    danger: true,
    run: () => save({ ...params, overwrite: true }),
  };
  const reply = await act("save-all", params, {
    ...on,
    already_exists: () =>
      ask({
        title: "Replace that file?",
        detail: `${params.path} already exists.`,
        answers: [overwrite],
      }),
    unreadable_file: ({ message }) =>
      ask({
        title: "The file on disk can't be read",
        detail: forPeople(message),
        answers: [overwrite],
      }),
    merge_conflict: () =>
      notify({
        tone: "error",
        title: "Not saved: the file changed too",
        detail: "Choose which side to keep under Conflicts, then save again.",
        holds: () => !!state.value?.documents?.some(({ conflictCount }) => conflictCount > 0),
      }),
    scene_wipe_blocked: () =>
      notify({
        tone: "error",
        title: "Not saved: that would have emptied the scene",
        detail:
          "The file is unchanged and the saved scene is back; Undo returns to your edits. " +
          "To replace a part, build its replacement first. To start over, clear the scene.",
        offers: [{ label: "Clear scene", run: clearScene }],
      }),
  });
  if (!reply) return false;
  notify({ tone: "done", title: "Saved" });
  listAssetsAgain();
  return true;
}

export function saveAs(): void {
  const { folder, stem, suffix } = pathParts(activePath.value || "untitled.scene.json");
  const run = (name: string) =>
    faultOfName(name, suffix) ?? faultOf((on) => save({ path: withSuffix(name, suffix) }, on));
  ask({
    title: `Save ${fileName(activePath.value)} as`,
    detail: `A name such as attic, or levels/attic for a folder. ${suffix} is added.`,
    input: { label: "File name", value: folder + stem },
    answers: [{ label: "Save", run }],
  });
}

export function clearScene(): void {
  const run = (reason: string) =>
    reason ? act("clear-scene", { reason, save: true }) : "Give a reason.";
  ask({
    title: `Clear ${fileName(activePath.value)}?`,
    detail:
      "This removes every entity, saves the empty scene and ends its undo history. " +
      "A checkpoint is taken first, which you can restore under Review.",
    input: { label: "Reason, for the history", value: "Starting over" },
    answers: [{ label: "Clear scene", danger: true, run }],
  });
}

/** With `remember`, the mode goes into editor.toml. */
export async function setMode(mode: "auto" | "manual", remember = false): Promise<void> {
  if (!(await call("persistence", { mode, remember })) || remember) return;
  await caughtUp(() => state.peek()?.persistenceMode === mode);
  if (mode === (state.value?.configuredMode ?? "auto")) return;
  notify({
    tone: "info",
    title: `${sentenceCase(mode)} until the daemon stops`,
    offers: [{ label: `Always start in ${sentenceCase(mode)}`, run: () => setMode(mode, true) }],
    holds: () => state.value?.configuredMode !== mode && state.value?.persistenceMode === mode,
  });
}
