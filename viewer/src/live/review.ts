// What is under review: a proposal, a history entry or a checkpoint, and its changes.
import { batch, computed, effect, signal } from "@preact/signals";
import { get, Refusal } from "./api";
import { act } from "./calls";
import { readDiff } from "./diffs";
import { ANY_SHOWN, openDocument } from "./documents";
import { ask } from "./notices";
import { ownEdits } from "./proposal";
import { fresh } from "./reads";
import { inspectAsset } from "./selection";
import { activePath, reviewVersion, shownProposal, state, worldVersion } from "./store";
import { fileName } from "./words";

export const MOST_REVIEWED = 1000;
const COUNT_AGAIN_MS = 2000;

export interface Subject {
  kind: "proposal" | "entry" | "checkpoint";
  /** A name, or an entry's number. */
  id: string | number;
  title: string;
  scenePath: string;
}

export const reviewed = signal<Subject | null>(null);
export const side = signal<"before" | "after">("after");
/** Whether a click in a proposal is for editing it. Otherwise it is for commenting. */
export const adjusting = signal(false);
/** Whether the viewport shows something that the tools must leave alone. */
export const isReadOnly = computed(
  () => !!reviewed.value && !(shownProposal.value && adjusting.value && side.value === "after"),
);

/** In a large scene, the daemon's count of new problems comes later. */
const countsAwaited = signal(0);
let countAgain: number | undefined;

export const proposals = fresh([reviewVersion, worldVersion, countsAwaited], async () => {
  const listed = await get("proposals");
  clearTimeout(countAgain);
  if (listed.proposals.some(({ newProblems }) => newProblems == null)) {
    countAgain = setTimeout(() => countsAwaited.value++, COUNT_AGAIN_MS);
  }
  return listed;
});
export const reviewedProposal = computed(() =>
  shownProposal.value
    ? proposals.value?.proposals.find(({ name }) => name === shownProposal.value)
    : undefined,
);
export const checkpoints = fresh([reviewVersion], () => get("checkpoints"));
export const historyLength = signal(100);
export const history = fresh([reviewVersion, activePath, historyLength], () =>
  get("history", { limit: historyLength.value }),
);

const lastRead = fresh([reviewed, reviewVersion, worldVersion, state, ownEdits], async () => {
  const [subject, edits] = [reviewed.value, ownEdits.value];
  if (!subject) return null;
  const { kind, id, scenePath } = subject;
  const which = { [kind === "checkpoint" ? "from" : kind]: id };
  const page = await readDiff({ ...which, scenePath, limit: MOST_REVIEWED }).catch(
    (refusal: Refusal) => refusal,
  );
  return { subject, page, edits };
});

/** Of what is under review: its diff, or why there is none. Undefined until it has been read. */
export const changes = computed(() => {
  const read = reviewed.value && lastRead.value;
  return read && isReviewed(read.subject.kind, read.subject.id) ? read.page : undefined;
});
export const shownDiff = computed(() =>
  changes.value instanceof Refusal ? undefined : changes.value,
);
/** How many of `ownEdits` the diff has. */
export const editsInDiff = computed(() => lastRead.value?.edits ?? 0);

export function changeCount(...parts: { counts: Record<string, number> }[]): number {
  return parts.flatMap(({ counts }) => Object.values(counts)).reduce((sum, it) => sum + it, 0);
}

export function isReviewed(kind: Subject["kind"], id: Subject["id"]): boolean {
  return reviewed.value?.kind === kind && reviewed.value.id === id;
}

/** The call that takes a subject's changes, whatever is in their way. */
export function takingCall({ kind, id }: Subject): object {
  const anyway = { onConflict: "overwrite", force: true };
  return {
    proposal: { action: "accept-proposal", name: id, ...anyway },
    entry: { action: "revert-edit", entry: id, ...anyway },
    checkpoint: { action: "restore-checkpoint", name: id },
  }[kind];
}

/** There is nothing left to compare the checkpoint with, so the whole file comes back. */
function offerToBringBack({ id, scenePath: path }: Subject): void {
  const run = async () =>
    (await act("restore-checkpoint", { name: String(id), scenePath: path, ...ANY_SHOWN })) &&
    openDocument(path);
  ask({
    title: `Bring back ${fileName(path)}?`,
    detail: `Its file was deleted. It is written again as it was at “${id}”, and opened.`,
    answers: [{ label: "Bring it back", run }],
  });
}

export async function review(subject: Subject): Promise<void> {
  const on = subject.kind === "checkpoint" ? { not_found: () => offerToBringBack(subject) } : {};
  if (subject.scenePath !== activePath.value && !(await openDocument(subject.scenePath, on)))
    return;
  batch(() => {
    inspectAsset(null);
    if (!isReviewed(subject.kind, subject.id)) adjusting.value = false;
    reviewed.value = subject;
    shownProposal.value = subject.kind === "proposal" ? String(subject.id) : null;
    side.value = "after";
  });
}

export function endReview(): void {
  batch(() => {
    reviewed.value = shownProposal.value = null;
    adjusting.value = false;
  });
}

effect(() => {
  if (activePath.value !== reviewed.peek()?.scenePath) endReview();
});
