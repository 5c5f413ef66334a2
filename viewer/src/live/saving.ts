// Saving, closing, clearing and the persistence mode, with the questions that each can raise.
import { type Fields, fields, list, text } from "../scene/values";
import type { Params, Refusal } from "./api";
import { act, call, faultOf, type Handlers, report } from "./calls";
import { listAssetsAgain } from "./catalog";
import { ANY_SHOWN, documents, openDocument } from "./documents";
import { forPeople, wordsFor } from "./messages";
import { faultOfName, withSuffix } from "./names";
import { ask, type Notice, notify } from "./notices";
import { activePath, caughtUp, state } from "./store";
import { fileName, pathParts, sentenceCase } from "./words";

type Saving = Params<"save-all">;

/** The causes of a failed save that overwriting the file cures. */
const OVERWRITABLE = ["file_exists", "broken_file", "read_only", "asset_changed_too"];

/** Resolves to whether everything is on disk. */
export async function save(params: Saving = {}, on: Handlers = {}): Promise<boolean> {
  const other = (refusal: Refusal) => {
    const failed = list(fields(refusal.reply.documents).failed).map(fields);
    const whole = { ...refusal.reply, path: params.scenePath ?? activePath.value };
    // The first one's question is asked last, and so is the one that shows.
    const helped = (failed.length > 0 ? failed : [whole])
      .toReversed()
      .map((failure) => offerWayOut(failure, refusal, params));
    if (helped.includes(false)) (on.other ?? report)(refusal);
  };
  if (!(await act("save-all", params, { other }))) return false;
  if (params.scenePath !== undefined || !tellOfBadFile()) notify({ tone: "done", title: "Saved" });
  listAssetsAgain();
  return true;
}

/** A document with no unsaved edits isn't written, so its file may still be broken or gone. */
function tellOfBadFile(): boolean {
  const bad = documents.value.find(
    ({ path, diskError, missing }) => path && (diskError || missing),
  );
  if (!bad) return false;
  notify({
    tone: "warning",
    title: `Your edits are saved, but ${fileName(bad.path)} ${bad.missing ? "is deleted" : "is broken"}`,
    detail: bad.diskError ? forPeople(bad.diskError) : "Only the daemon still has it.",
    offers: [{ label: "Write it again", run: () => save({ scenePath: bad.path }) }],
  });
  return true;
}

/** For a document that wasn't saved. What it offers touches that document alone. */
function offerWayOut(failure: Fields, { reply }: Refusal, params: Saving): boolean {
  const [scenePath, code, message] = [text(failure.path), failure.code, text(failure.error)];
  const cause = reply.messages?.find(
    (it) => OVERWRITABLE.includes(it.code) && message.includes(wordsFor(it)),
  );
  const name = fileName(scenePath);
  const row = () => state.value?.documents?.find(({ path }) => (path ?? "") === scenePath);
  const inIt = (run: () => void) => async () => (await openDocument(scenePath)) && run();
  const tell = (title: string, more: Partial<Notice>) => notify({ tone: "error", title, ...more });
  const overwrite = () => save({ ...params, scenePath, overwrite: true });

  if (row()?.conflictCount) {
    tell("Not saved: the file changed too", {
      detail: `Choose which side of ${name} to keep under Conflicts, then save again.`,
      holds: () => !!row()?.conflictCount,
    });
  } else if (code === "scene_wipe_blocked" && !params.path) {
    tell("Not saved: that would have emptied the scene", {
      detail:
        `${name} is unchanged and the saved scene is back; Undo returns to your edits. ` +
        "To replace a part, build its replacement first. To start over, clear the scene.",
      offers: [{ label: "Clear scene", run: inIt(clearScene) }],
    });
  } else if (!scenePath && !params.path && !activePath.value) {
    saveAs();
  } else if (!scenePath && !params.path) {
    tell("Untitled isn't saved: it has no name yet", {
      offers: [{ label: "Name it", run: inIt(saveAs) }],
      holds: () => !!row()?.unsavedChanges,
    });
  } else if (cause) {
    ask({
      title: `Overwrite ${params.path ?? name}?`,
      detail: `${wordsFor(cause)} What it holds now is kept in .editor/trash.`,
      answers: [{ label: "Overwrite", danger: true, run: overwrite }],
    });
  } else return false;
  return true;
}

export function saveAs(): void {
  const scenePath = activePath.value;
  const { folder, stem, suffix } = pathParts(scenePath || "untitled.scene.json");
  const run = (name: string) =>
    faultOfName(name, suffix) ??
    faultOf((on) => save({ scenePath, path: withSuffix(name, suffix) }, on));
  ask({
    title: `Save ${fileName(scenePath)} as`,
    detail: `A name such as attic, or levels/attic for a folder. ${suffix} is added.`,
    input: { label: "File name", value: folder + stem },
    answers: [{ label: "Save", run }],
  });
}

export function closeDocument(path: string, force = false): Promise<unknown> {
  const unsaved_changes = () =>
    ask({
      title: `Save ${fileName(path)} before closing it?`,
      detail: "If you discard its changes, they are kept as a checkpoint.",
      answers: [
        { label: "Discard", danger: true, run: () => closeDocument(path, true) },
        {
          label: "Save",
          run: async () => {
            // The untitled one is saved under a name, which is asked for in its own tab.
            if (!path && !(await openDocument(path))) return;
            if (await save({ scenePath: path })) await closeDocument(path);
          },
        },
      ],
    });
  return act("close-document", { path, force, ...ANY_SHOWN }, { unsaved_changes });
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
