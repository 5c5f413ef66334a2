// Turns the name that a person types for a file into a path, or says why it can't be one.
import { pathParts } from "./words";

const RESERVED = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i;

/** `attic`, `attic.json` and `attic.scene.json` all become the last. */
export function withSuffix(name: string, suffix: string): string {
  const path = name.replaceAll("\\", "/").replace(/^\//, "");
  const bare = suffix.endsWith(".json") ? path.replace(/\.json$/i, "") : path;
  const kind = suffix.replace(/\.json$/, "");
  return (bare.toLowerCase().endsWith(kind) ? bare.slice(0, -kind.length) : bare) + suffix;
}

export function faultOfName(name: string, suffix: string): string | null {
  const parts = withSuffix(name, suffix).slice(0, -suffix.length).split("/");
  const [forbidden] = /[<>:"|?*]/.exec(name) ?? [];
  const other = pathParts(name).suffix;
  if (parts.includes("..")) return "That leads out of the project's folder.";
  if (parts.some((part) => !part.trim())) return "Give it a name.";
  if (parts.some((part) => part.startsWith("."))) return "A name that starts with a dot is hidden.";
  if (forbidden) return `A file's name can't hold ${forbidden}`;
  if (parts.some((part) => RESERVED.test(part))) return "Windows keeps that name for itself.";
  if (/^\.(scene|prefab|mat|particle|anim|timeline)\.json$/.test(other) && other !== suffix) {
    return `${other} is another kind of file. This one ends in ${suffix}.`;
  }
  return null;
}

interface Listed {
  path: string;
  type: string;
}

/** Puts a usual folder inside `assets`, if the project has that. */
function amongAssets(folder: string, all: Listed[]): string {
  return all.some(({ path }) => path.startsWith("/assets/")) ? `assets/${folder}` : folder;
}

/** Where the project keeps its own files of a type. Those that came with a model don't count. */
export function folderForNew(type: string, usual: string, all: Listed[]): string {
  const foldersOf = (wanted: string) =>
    all.filter((it) => it.type === wanted).map(({ path }) => pathParts(path).folder);
  const ofModels = [...new Set(foldersOf("model"))];
  const own = foldersOf(type).filter(
    (folder) => !ofModels.some((it) => (it ? folder.startsWith(it) : !folder)),
  );
  return own.find((it) => `/${it}`.endsWith(`/${usual}`)) ?? own[0] ?? amongAssets(usual, all);
}

/** As in the daemon, a file such as sofa/model.glb goes by the name of its folder. */
export function nameOfFile(path: string): string {
  const { folder, stem } = pathParts(path);
  const own = folder.split("/").at(-2) ?? "models";
  return /^(model|scene)$/i.test(stem) && own !== "models" ? own : stem;
}
