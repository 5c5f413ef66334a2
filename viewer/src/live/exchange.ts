// Files that come into the project, and scenes that go out of it.
import { type Node, nameOf } from "../scene/tree";
import { text } from "../scene/values";
import { type Params, type Refusal, type Reply, upload } from "./api";
import { call, faultOf, outcome } from "./calls";
import { assets, listAssetsAgain } from "./catalog";
import { packed } from "./companions";
import { openDocument } from "./documents";
import { refTo } from "./edits";
import { type Folder, isModelOrImage, pascalFiles } from "./folders";
import { forPeople } from "./messages";
import { amongAssets, faultOfName, withSuffix } from "./names";
import { ask, dismiss, notify } from "./notices";
import { activePath } from "./store";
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

/** Shows progress while `work` runs, and lets the person stop it. */
async function withProgress<T>(
  name: string,
  work: (show: (share: number) => void, stopped: AbortSignal) => Promise<T>,
): Promise<T> {
  const title = `Importing ${name}`;
  const stopper = new AbortController();
  const offers = [{ label: "Cancel", run: () => stopper.abort() }];
  const show = (progress: number) => notify({ tone: "info", title, progress, offers });
  show(0);
  try {
    return await work(show, stopper.signal);
  } finally {
    dismiss((notice) => notice.title === title);
  }
}

function failureOf(name: string, stopped?: AbortSignal) {
  return ({ message }: Refusal) =>
    stopped?.aborted ||
    notify({ tone: "error", title: `${name} wasn't imported`, detail: forPeople(message) });
}

/** If its name is taken, the person is asked. A yes sets `overwrite`, for the next files too. */
async function send(
  file: File,
  params: Omit<Params<"upload-asset">, "name">,
  show: (share: number) => void,
  stopped: AbortSignal,
): Promise<Imported | null> {
  let taken = "";
  const sent = upload(file, { ...params, name: file.name, source: "human" }, show, stopped);
  const reply = await outcome(sent, {
    already_exists: ({ reply }) => (taken = text(reply.path, file.name)),
    other: failureOf(file.name, stopped),
    ownWarnings: true,
  });
  if (!taken || params.overwrite || !(await isReplaced(taken, !!params.storeOnly))) return reply;
  params.overwrite = true;
  return send(file, params, show, stopped);
}

export function importFile(file: File, folder?: string): Promise<Imported | null> {
  return withProgress(file.name, (show, stopped) => send(file, { folder }, show, stopped));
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
    ...warnings.map(forPeople),
    ...(notDrawn ?? []).map(({ name, reason }) => `${name} isn't drawn: ${reason}`),
  ];
  const tone = items.length > 0 ? "warning" : offers.length > 0 || detail ? "info" : "done";
  listAssetsAgain();
  notify({ tone, title: `Imported ${name}`, detail, items, offers });
}

/** One after another. `place` puts a model into the scene; `now` says not to wait to be asked. */
export async function importFiles(files: File[], place: (made: Imported) => unknown, now = false) {
  for (const file of await packed(files)) {
    const made = await importFile(file);
    if (!made) continue;
    if (made.prefab && now) place(made);
    tellOfImport(file.name, made, made.prefab && !now ? () => place(made) : undefined);
  }
}

/** Its files are stored as they lie, so that they find each other, and are then imported. */
export async function importFolder({ name, files }: Folder): Promise<void> {
  const [parts, houses] = [files.filter(isModelOrImage), await pascalFiles(files)];
  if (parts.length + houses.length === 0) {
    const detail = "It holds no .glb, .gltf, image or Pascal file.";
    return notify({ tone: "error", title: `${name} wasn't imported`, detail });
  }
  const home = houses.length > 0 ? name : amongAssets(`models/${name}`, assets.value);
  const made = await withProgress(name, async (show, stopped) => {
    const params = { storeOnly: true, folder: home };
    for (const [done, { file, folder }] of parts.entries()) {
      params.folder = home + folder;
      const showPart = (share: number) => show((done + share) / parts.length);
      if (stopped.aborted || !(await send(file, params, showPart, stopped))) return null;
    }
    const on = { other: failureOf(name), ownWarnings: true };
    return houses.length > 0 || call("import-asset", { path: home, source: "human" }, on);
  });
  if (made && made !== true) tellOfImport(name, made);
  for (const { file, folder } of made ? houses : []) {
    const house = await importFile(file, home + folder);
    if (house) tellOfImport(file.name, house);
  }
}

function download(path: string): void {
  const href = `/files${path.split("/").map(encodeURIComponent).join("/")}`;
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
