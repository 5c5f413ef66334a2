// Saving, opening and clearing scenes, with the questions that each can raise.
import type { Fields } from "../scene/values";
import { act } from "./calls";
import { notify, question } from "./notices";
import { world } from "./store";

const SUFFIX = ".scene.json";

export function sceneName(path: string | null | undefined): string {
  return path ? path.replace(/^\//, "") : "Untitled";
}

/** `then` runs once everything is on disk. */
export async function save(params: Fields = {}, then?: () => void): Promise<void> {
  if (!world.mirror.scenePath && !params.path) return saveAs(then);
  const offerToOverwrite = (title: string, detail: string) => {
    const run = () => save({ ...params, overwrite: true }, then);
    question.value = { title, detail, answers: [{ label: "Overwrite", danger: true, run }] };
  };
  const reply = await act("save-all", params, {
    already_exists: () => offerToOverwrite("Replace that file?", `${params.path} already exists.`),
    unreadable_file: ({ message }) => offerToOverwrite("The file on disk can't be read", message),
    scene_wipe_blocked: () =>
      notify({
        tone: "error",
        title: "Not saved: that would have emptied the scene",
        detail:
          "The file is unchanged and the saved scene is back; Undo returns to your edits. " +
          "To replace a part, build its replacement first. To start over, clear the scene.",
        action: { label: "Clear scene", run: clearScene },
      }),
  });
  if (!reply) return;
  notify({ tone: "done", title: "Saved" });
  then?.();
}

export function saveAs(then?: () => void): void {
  const run = (path: string) => save({ path: path.endsWith(".json") ? path : path + SUFFIX }, then);
  question.value = {
    title: "Save scene as",
    detail: "The path is relative to the project's folder.",
    input: { label: "Path", value: sceneName(world.mirror.scenePath ?? `untitled${SUFFIX}`) },
    answers: [{ label: "Save", run }],
  };
}

/** Opens the scene at `path`, or with null a new one. */
export function openScene(path: string | null, force = false): void {
  const unsaved_changes = () => {
    question.value = {
      title: `Save ${sceneName(world.mirror.scenePath)} first?`,
      detail: "It has unsaved changes. If you discard them, they are kept as a checkpoint.",
      answers: [
        { label: "Discard", danger: true, run: () => openScene(path, true) },
        // The stream may not have told of a save under a new name yet.
        { label: "Save", run: () => save({}, () => void load({ expectedScene: undefined })) },
      ],
    };
  };
  const load = (params: Fields) =>
    path === null
      ? act("new-scene", params, { unsaved_changes })
      : act("load-scene", { path, ...params }, { unsaved_changes });
  void load({ force });
}

export function clearScene(): void {
  const expectedScene = world.mirror.scenePath ?? "";
  const run = (reason: string) => act("clear-scene", { reason, save: true, expectedScene });
  question.value = {
    title: `Clear ${sceneName(world.mirror.scenePath)}?`,
    detail:
      "This removes every entity, saves the empty scene and ends its undo history. " +
      "A checkpoint is taken first.",
    input: { label: "Reason, for the history", value: "Starting over" },
    answers: [{ label: "Clear scene", danger: true, run }],
  };
}

export function discardAsset(path: string): void {
  const run = () => act("discard-asset-edits", { paths: [path] });
  question.value = {
    title: `Discard the edits to ${sceneName(path)}?`,
    detail: "This can't be undone.",
    answers: [{ label: "Discard", danger: true, run }],
  };
}
