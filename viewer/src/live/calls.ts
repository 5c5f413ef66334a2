// Makes calls as a person, and puts refusals into plain words.
import type { Fields } from "../scene/values";
import { post, Refusal } from "./api";
import { notify } from "./notices";
import { world } from "./store";
import type { Reply } from "./types";

/** By code: what to do about a refusal instead of reporting it. */
export type Handlers = Record<string, (refusal: Refusal) => void>;

/** A title, and a detail where the daemon's own is addressed to programs. */
const WORDS: Record<string, [title: string, detail?: string]> = {
  unreachable: ["The daemon didn't answer"],
  unauthorized: ["This page has no valid token", "Open the address that the daemon printed."],
  invalid_op: ["That edit isn't valid"],
  not_found: ["That isn't there any more"],
  entity_not_found: ["That entity is gone", "Someone else deleted it in the meantime."],
  ambiguous_entity: ["Several entities share that GUID"],
  wrong_kind: ["That is the wrong kind of file"],
  path_outside_root: ["That path is outside the project"],
  revision_conflict: ["Another scene was opened in the meantime", "Your edit was not applied."],
  merge_conflict: [
    "Not saved: the file changed too",
    "Choose which side to keep under Conflicts, then save again.",
  ],
  unreadable_file: ["The file can't be read"],
  save_failed: ["Saving failed"],
  no_renderer: ["No renderer is connected", "Start the daemon without --headless to edit here."],
  renderer_timeout: ["The renderer didn't answer", "Check whether your edit was applied."],
  unsupported_action: ["The connected renderer can't do that"],
};

/** Resolves to null if the call was refused. */
export async function call(route: string, body: Fields, on: Handlers = {}): Promise<Reply | null> {
  try {
    const reply = await post(route, body);
    if (reply.warnings?.length) {
      const detail = reply.warnings.slice(0, 3).join("\n");
      notify({ tone: "warning", title: "Done, with a warning", detail });
    }
    return reply;
  } catch (refusal) {
    if (!(refusal instanceof Refusal)) throw refusal;
    (on[refusal.code] ?? report)(refusal);
    return null;
  }
}

function report({ code, message, applied }: Refusal): void {
  const [title, detail = message] = WORDS[code] ?? [
    applied ? "That only partly worked" : "That didn't work",
  ];
  notify({ tone: "error", title, detail });
}

function asPerson(): Fields {
  return { source: "human", expectedScene: world.mirror.scenePath ?? "" };
}

export function act(action: string, params: Fields = {}, on?: Handlers): Promise<Reply | null> {
  return call("editor-action", { action, ...asPerson(), ...params }, on);
}

/** Applies `ops` as one undo entry. */
export function mutate(ops: Fields[], label: string): Promise<Reply | null> {
  return call("scene-mutate", { ops, label: label.slice(0, 200), ...asPerson() });
}
