// Files that come into the project, and scenes that go out of it.
import { type Node, nameOf } from "../scene/tree";
import { type Reply, upload } from "./api";
import { call, faultOf, outcome } from "./calls";
import { listAssetsAgain } from "./catalog";
import { packed } from "./companions";
import { openDocument } from "./documents";
import { refTo } from "./edits";
import { faultOfName, withSuffix } from "./names";
import { ask, dismiss, notify } from "./notices";
import { activePath } from "./store";
import { counted, fileName, firstOf, forPeople, pathParts } from "./words";

export type Imported = Reply<"upload-asset">;

function isReplaced(path: string): Promise<boolean> {
  return new Promise((resolve) =>
    ask({
      title: `Replace ${path}?`,
      detail: "The project has another file of that name. Whatever uses it will show the new one.",
      answers: [{ label: "Replace", danger: true, run: () => resolve(true) }],
      onClose: () => resolve(false),
    }),
  );
}

export async function importFile(file: File, overwrite = false): Promise<Imported | null> {
  const title = `Importing ${file.name}`;
  const stopper = new AbortController();
  const offers = [{ label: "Cancel", run: () => stopper.abort() }];
  const show = (progress: number) => notify({ tone: "info", title, progress, offers });
  let isTaken = false;
  show(0);
  const sent = upload(file, { name: file.name, overwrite, source: "human" }, show, stopper.signal);
  const reply = await outcome(sent, {
    already_exists: () => (isTaken = true),
    other: ({ message }) =>
      stopper.signal.aborted ||
      notify({ tone: "error", title: `${file.name} wasn't imported`, detail: forPeople(message) }),
  });
  dismiss((notice) => notice.title === title);
  return isTaken && !overwrite && (await isReplaced(file.name)) ? importFile(file, true) : reply;
}

/** One after another. `place` puts a model into the scene; `now` says not to wait to be asked. */
export async function importFiles(files: File[], place: (made: Imported) => unknown, now = false) {
  for (const file of await packed(files)) {
    const made = await importFile(file);
    if (!made) continue;
    listAssetsAgain();
    const { prefab, scene } = made;
    const offers = [
      ...(prefab && !now ? [{ label: "Add to the scene", run: () => place(made) }] : []),
      ...(scene ? [{ label: "Open it", run: () => openDocument(scene) }] : []),
    ];
    if (prefab && now) place(made);
    notify({ tone: offers.length ? "info" : "done", title: `Imported ${file.name}`, offers });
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
      detail:
        left.length > 0
          ? `${counted(left.length, "thing")} left out.\n${firstOf(left)}`
          : undefined,
      offers: to.endsWith(".glb") ? [{ label: "Download", run: () => download(reply.path) }] : [],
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
