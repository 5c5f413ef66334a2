// What is under review: a proposal, a history entry or a checkpoint, and what can be done with it.
import { batch, computed, effect, signal } from "@preact/signals";
import { get, type Refusal } from "./api";
import { act, faultOf } from "./calls";
import { readDiff, type WholeDiff } from "./diffs";
import { ANY_SHOWN, openDocument } from "./documents";
import { ask, notify } from "./notices";
import { fresh } from "./reads";
import { inspectAsset } from "./selection";
import { activePath, reviewVersion, state, worldVersion } from "./store";

export const MOST_REVIEWED = 1000;

export interface Subject {
  kind: "proposal" | "entry" | "checkpoint";
  /** A name, or an entry's number. */
  id: string | number;
  title: string;
  scenePath: string;
}

/** Which of its changes to take: by key, or with undefined all. */
export type Part = string[] | undefined;

export const reviewed = signal<Subject | null>(null);
export const side = signal<"before" | "after">("after");
/** The keys of the things whose tick the person has taken off. */
export const unticked = signal<ReadonlySet<string>>(new Set());

export const proposals = fresh([reviewVersion, worldVersion], () => get("proposals"));
export const checkpoints = fresh([reviewVersion], () => get("checkpoints"));
export const historyLength = signal(100);
export const history = fresh([reviewVersion, activePath, historyLength], () =>
  get("history", { limit: historyLength.value }),
);

const lastRead = fresh([reviewed, reviewVersion, worldVersion, state], async () => {
  const subject = reviewed.value;
  if (!subject) return null;
  const { kind, id, scenePath } = subject;
  const which = { [kind === "checkpoint" ? "from" : kind]: id };
  const page = await readDiff({ ...which, scenePath, limit: MOST_REVIEWED }).catch(
    (refusal: Refusal) => refusal,
  );
  return { subject, page };
});

/** Of what is under review: its diff, or why there is none. Undefined until it has been read. */
export const changes = computed(() => {
  const read = reviewed.value && lastRead.value;
  return read && isReviewed(read.subject.kind, read.subject.id) ? read.page : undefined;
});

export function changeCount(...parts: { counts: Record<string, number> }[]): number {
  return parts.flatMap(({ counts }) => Object.values(counts)).reduce((sum, it) => sum + it, 0);
}

export function isReviewed(kind: Subject["kind"], id: Subject["id"]): boolean {
  return reviewed.value?.kind === kind && reviewed.value.id === id;
}

export async function review(subject: Subject): Promise<void> {
  if (subject.scenePath !== activePath.value && !(await openDocument(subject.scenePath))) return;
  batch(() => {
    inspectAsset(null);
    reviewed.value = subject;
    unticked.value = new Set();
    side.value = "after";
  });
}

export function endReview(): void {
  reviewed.value = null;
}

effect(() => {
  if (activePath.value !== reviewed.peek()?.scenePath) endReview();
});

/**
 * Accepts a proposal, reverts an entry or restores a checkpoint.
 * `shown` is the diff that the person decided on. A proposal that has changed since is refused.
 */
export async function take(
  subject: Subject,
  shown: WholeDiff,
  entities: Part,
  listConflicts: (refusal: Refusal) => string[],
  onConflict?: "skip" | "overwrite",
): Promise<void> {
  const { kind, id, title } = subject;
  const again = (choice: typeof onConflict) => () =>
    take(subject, shown, entities, listConflicts, choice);
  const on = {
    merge_conflict: (refusal: Refusal) =>
      ask({
        title: "Later work is in the way",
        detail: "These were changed since. Keep them as they are now, or overwrite them?",
        items: listConflicts(refusal),
        answers: [
          { label: "Overwrite them", danger: true, run: again("overwrite") },
          { label: "Keep them", run: again("skip") },
        ],
      }),
  };
  const name = String(id);
  const expectedProposal = shown.proposalRevision;
  const revision_conflict = () =>
    notify({
      tone: "info",
      title: "Nothing was accepted",
      detail: `“${title}” or the open document changed after it was shown. Look at it again.`,
    });
  const reply = await {
    proposal: () =>
      act(
        "accept-proposal",
        { name, entities, onConflict, expectedProposal },
        { ...on, revision_conflict },
      ),
    entry: () => act("revert-edit", { entry: Number(id), entities, onConflict }, on),
    checkpoint: () => act("restore-checkpoint", { name, entities }),
  }[kind]();
  if (!reply) return;
  const isPartial = !!entities || onConflict === "skip";
  const verb = { proposal: "Accepted", entry: "Reverted", checkpoint: "Restored" }[kind];
  notify({ tone: "done", title: `${verb} ${isPartial ? "part of " : ""}“${title}”` });
  if ("remaining" in reply && reply.remaining) unticked.value = new Set();
  else if (reviewed.value === subject) endReview();
}

export function bringBack(name: string, id?: number | null) {
  return act("restore-proposal", { name, id, ...ANY_SHOWN });
}

export async function reject(name: string): Promise<void> {
  const id = proposals.value?.proposals.find((listed) => listed.name === name)?.id;
  if (!(await act("reject-proposal", { name, ...ANY_SHOWN }))) return;
  if (isReviewed("proposal", name)) endReview();
  notify({
    tone: "info",
    title: `Rejected “${name}”`,
    offers: [{ label: "Bring it back", run: () => bringBack(name, id) }],
  });
}

export function makeCheckpoint(): void {
  const run = (name: string) =>
    name ? faultOf((on) => act("checkpoint", { name }, on)) : "Give it a name.";
  ask({
    title: "New checkpoint",
    detail:
      "Keeps the document as it is now, unsaved work included, to compare with or go back to.",
    input: { label: "Checkpoint name", value: "" },
    answers: [{ label: "Make checkpoint", run }],
  });
}

export function deleteCheckpoint(name: string): void {
  const run = async () => {
    if ((await act("delete-checkpoint", { name })) && isReviewed("checkpoint", name)) endReview();
  };
  ask({
    title: `Delete the checkpoint “${name}”?`,
    detail: "This can't be undone.",
    answers: [{ label: "Delete", danger: true, run }],
  });
}
