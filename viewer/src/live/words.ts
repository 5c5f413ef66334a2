// Names, counts and the daemon's messages, as a person would say them.
import type { Code, Refusal } from "./api";
import { CALL_NAMES } from "./contract";

export const GUID = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i;
/** A sentence that names a parameter or a call is advice for a program. */
const FOR_PROGRAMS = new RegExp(
  [
    /\w: ?(true|false)\b|\/api\//.source,
    /\b(pass|with|needs?|use) (force|overwrite|discardUnsaved|onConflict)\b/.source,
    ...CALL_NAMES.filter((name) => name.includes("-")).map(
      (name) => `(?<![\\w/-])${name.replaceAll("-", "[-_]")}(?![\\w-]|\\.\\w)`,
    ),
  ].join("|"),
  "i",
);

/** A title, and a detail where the daemon's own is of no use to a person. */
const REFUSALS: Partial<Record<Code, [title: string, detail?: string]>> = {
  unreachable: ["The daemon didn't answer", "Check that it runs. This page reconnects by itself."],
  unauthorized: [
    "This page has no valid token",
    "Open /?token= with the token in .editor/daemon.json.",
  ],
  invalid_op: ["That edit isn't valid"],
  invalid_asset: ["That edit isn't valid"],
  not_found: ["That isn't there any more"],
  already_exists: ["That name is taken"],
  entity_not_found: ["That entity is gone", "It was deleted in the meantime."],
  ambiguous_entity: ["Several entities share that identity"],
  wrong_kind: ["That is the wrong kind of file"],
  path_outside_root: ["That place is outside the project", "Give a name inside its folder."],
  revision_conflict: ["Another document was opened in the meantime", "Nothing was changed."],
  unreadable_file: ["The file can't be read"],
  save_failed: ["Saving failed"],
  not_open: ["That document isn't open any more", "Open it again from the Scene menu."],
  unsaved_changes: ["That has unsaved work", "Save it first."],
  no_room: ["There is no room for that"],
  too_large: ["That is too large"],
  no_renderer: ["No renderer is connected", "Start the daemon without --headless to edit here."],
  renderer_timeout: ["The renderer didn't answer", "Check whether your edit was applied."],
  unsupported_action: ["The connected renderer can't do that"],
};

export function forPeople(message: string): string {
  return message
    .replace(/^Op \d+( \(\w+\))?: /i, "")
    .replace(new RegExp(` \\((guid )?${GUID.source}\\)`, "gi"), "")
    .split(/(?<=[.?]) (?=[A-Za-z])/)
    .filter((sentence) => !FOR_PROGRAMS.test(sentence))
    .join(" ");
}

export function explain({ code, message, reply }: Refusal): { title: string; detail: string } {
  const otherwise = reply.mutationApplied ? "That only partly worked" : "That didn't work";
  const [title, detail = forPeople(message)] = REFUSALS[code] ?? [otherwise];
  return { title, detail };
}

/** `castShadow` becomes "Cast shadow", and `shape.type` "Shape type". */
export function sentenceCase(name: string): string {
  const words = name
    .replaceAll(".", " ")
    .replace(/(?<=[a-z])[A-Z][a-z]*/g, (word) => ` ${word.length > 1 ? word.toLowerCase() : word}`)
    .replace(/\b(ao|npr|ccd|ui)\b/g, (short) => short.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString()} ${count === 1 ? one : many}`;
}

/** The first few, a line each, and how many more there are. */
export function firstOf(lines: string[], most = 3): string {
  const rest = lines.length > most ? [`and ${lines.length - most} more`] : [];
  return [...lines.slice(0, most), ...rest].join("\n");
}

export function fileName(path: string | null | undefined): string {
  return path ? path.replace(/^\//, "") : "Untitled";
}

/** Splits `/props/oak.mat.json` into `props/`, `oak` and `.mat.json`. */
export function pathParts(path: string): { folder: string; stem: string; suffix: string } {
  const [, folder = "", stem = "", suffix = ""] =
    /^\/?(.*\/)?(.*?)((?:\.[a-z]+)?\.json|\.\w+)?$/s.exec(path) ?? [];
  return { folder, stem, suffix };
}
