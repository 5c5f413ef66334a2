// Files that come into the project, and scenes that go out of it.
import { fileRoute } from "../draw/art/files";
import { type Node, nameOf } from "../scene/tree";
import { text } from "../scene/values";
import { type Refusal, type Reply, upload } from "./api";
import { call, faultOf, type Handlers, outcome } from "./calls";
import { listAssetsAgain } from "./catalog";
import { packed } from "./companions";
import { openDocument } from "./documents";
import { refTo } from "./edits";
import { type Folder, zipped } from "./folders";
import { forPeople } from "./messages";
import { faultOfName, withSuffix } from "./names";
import { ask, dismiss, notify } from "./notices";
import { activePath, editTarget } from "./store";
import { counted, fileName, pathParts } from "./words";

export type Imported = Reply<"upload-asset">;

function isReplaced(path: string, isOneOfMany: boolean): Promise<boolean> {
  return new Promise((resolve) =>
    ask({
      title: `Replace ${fileName(path)}${isOneOfMany ? ", and any others that differ" : ""}?`,
      detail: "The project has another file of that name. Whatever uses it will show the new one.",
      answers: [{ label: "Replace", danger: true, run: () => resolve(true) }],
      onClose: () => resolve(false),
    }),
  );
}

/** Shows progress. The person can cancel until all is sent, when the daemon starts on it. */
async function send(file: File, name: string, overwrite: boolean, on: Handlers) {
  const title = `Importing ${name}`;
  const stopper = new AbortController();
  const cancel = { label: "Cancel", run: () => stopper.abort() };
  const show = (progress: number) =>
    notify({ tone: "info", title, progress, offers: progress < 1 ? [cancel] : [] });
  const other = ({ message }: Refusal) => stopper.signal.aborted || tellOfFailure(name, message);
  show(0);
  const sent = upload(file, { name: file.name, overwrite, source: "human" }, show, stopper.signal);
  const reply = await outcome(sent, { ...on, other, ownWarnings: true });
  dismiss((notice) => notice.title === title);
  return reply;
}

function tellOfFailure(name: string, why: string): void {
  notify({ tone: "error", title: `${name} wasn't imported`, detail: forPeople(why) });
}

/** If its name is taken, the person is asked. `name` is what to call it in messages. */
export async function importFile(file: File, name = file.name): Promise<Imported | null> {
  let taken = "";
  const already_exists = ({ reply }: Refusal) => (taken = text(reply.path, name));
  const reply = await send(file, name, false, { already_exists });
  if (!taken || !(await isReplaced(taken, /\.zip$/i.test(file.name)))) return reply;
  return send(file, name, true, {});
}

function tellOfImport(name: string, made: Imported, place?: () => unknown): void {
  const { scene, importedCount, messages, notDrawn, warnings } = made;
  const offers = [
    ...(place ? [{ label: "Add to the scene", run: place }] : []),
    ...(scene ? [{ label: "Open it", run: () => openDocument(scene) }] : []),
  ];
  const missing = messages?.filter(({ code }) => code === "model_missing").length;
  const boxes =
    missing &&
    `It shows grey boxes in place of ${counted(missing, "model")} that the project lacks. ` +
      "Drop a folder that holds both the file and its models.";
  const detail =
    boxes || (importedCount ? `Assets has its ${counted(importedCount, "file")}.` : undefined);
  const items = [
    ...(notDrawn ?? []).map(({ name, reason }) => `${name} isn't drawn: ${reason}`),
    ...warnings.map(forPeople),
  ];
  const tone = items.length > 0 ? "warning" : offers.length > 0 || detail ? "info" : "done";
  listAssetsAgain();
  notify({ tone, title: `Imported ${name}`, detail, items, offers });
}

/** One after another. `place` puts a model into the scene; `now` says not to wait to be asked. */
export async function importFiles(files: File[], place: (made: Imported) => unknown, now = false) {
  const target = editTarget.peek();
  for (const file of await packed(files)) {
    const made = await importFile(file);
    if (!made) continue;
    // If another document is shown by now, the spot where it was dropped means nothing there.
    const atOnce = now && target === editTarget.peek();
    if (made.prefab && atOnce) place(made);
    tellOfImport(file.name, made, made.prefab && !atOnce ? () => place(made) : undefined);
  }
}

/** It goes as one archive, so that the project gets all of it or nothing. */
export async function importFolder(folder: Folder): Promise<void> {
  const archive = await zipped(folder).catch(({ message }) => tellOfFailure(folder.name, message));
  const made = archive && (await importFile(archive, folder.name));
  if (made) tellOfImport(folder.name, made);
}

function download(path: string): void {
  const href = fileRoute(path);
  Object.assign(document.createElement("a"), { href, download: "" }).click();
}

async function write(to: string, only: Node | undefined, overwrite = false) {
  const already_exists = () =>
    ask({
      title: "Replace that file?",
      detail: `${to} already exists.`,
      answers: [{ label: "Overwrite", danger: true, run: () => write(to, only, true) }],
    });
  return faultOf(async (on) => {
    const params = { to, scenePath: activePath.value, only: only && refTo(only), overwrite };
    const reply = await call("export-scene", params, { ...on, already_exists });
    if (!reply) return;
    const left = reply.skipped.map(({ name, reason }) => `${name}: ${reason}`);
    notify({
      tone: "info",
      title: `Exported ${fileName(reply.path)}`,
      detail: left.length > 0 ? `${counted(left.length, "thing")} left out.` : undefined,
      items: left,
      offers: [{ label: "Download", run: () => download(reply.path) }],
    });
  });
}

/** The shown document, or with `only` that entity and what is below it. */
export function exportScene(only?: Node): void {
  const stem = only ? nameOf(only) : pathParts(activePath.value).stem || "untitled";
  const as = (suffix: string) => (name: string) =>
    faultOfName(name, suffix) ?? write(withSuffix(name, suffix), only);
  ask({
    title: `Export ${only ? nameOf(only) : fileName(activePath.value)}`,
    detail: "As it is now, unsaved work included. The file is written in the project's folder.",
    input: { label: "File name", value: `exports/${stem}` },
    answers: [
      { label: "For Pascal", run: as(".pascal.json") },
      { label: "As .glb", run: as(".glb") },
    ],
  });
}
