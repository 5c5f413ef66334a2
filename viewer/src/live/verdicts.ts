// Deciding on what is under review: accepting, rejecting, reverting and restoring.
import { signal } from "@preact/signals";
import type { Refusal } from "./api";
import { act, faultOf, report } from "./calls";
import type { Changed } from "./contract";
import type { WholeDiff } from "./diffs";
import { ANY_SHOWN } from "./documents";
import { ask, notify } from "./notices";
import { ownEdits } from "./proposal";
import { adjusting, endReview, isReviewed, proposals, review, type Subject } from "./review";
import { activePath, endedProposal } from "./store";
import { setUnticked } from "./ticks";

/** While a verdict of this tab is on its way. */
export const isDeciding = signal(false);

async function deciding<T>(call: Promise<T>): Promise<T> {
  isDeciding.value = true;
  try {
    return await call;
  } finally {
    isDeciding.value = false;
  }
}

/**
 * Accepts a proposal, reverts an entry or restores a checkpoint: those `entities`, or all of it.
 * `shown` is the diff that the person decided on. A proposal that has changed since is refused.
 */
export async function take(
  subject: Subject,
  shown: WholeDiff,
  entities: string[] | undefined,
  listConflicts: (refusal: Refusal) => string[],
  onConflict?: "skip" | "overwrite",
): Promise<void> {
  if (isDeciding.peek()) return;
  const { kind, id, title } = subject;
  const again = (choice: typeof onConflict) => () =>
    take(subject, shown, entities, listConflicts, choice);
  const on = {
    merge_conflict: (refusal: Refusal) =>
      listConflicts(refusal).length === 0
        ? report(refusal)
        : ask({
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
  const calls = {
    proposal: () =>
      act(
        "accept-proposal",
        { name, entities, onConflict, expectedProposal },
        { ...on, revision_conflict },
      ),
    entry: () => act("revert-edit", { entry: Number(id), entities, onConflict }, on),
    checkpoint: () => act("restore-checkpoint", { name, entities }),
  };
  const reply = await deciding<Changed | null>(calls[kind]());
  if (!reply) return;
  const isPartial = !!entities || onConflict === "skip";
  const verb = { proposal: "Accepted", entry: "Reverted", checkpoint: "Restored" }[kind];
  notify({ tone: "done", title: `${verb} ${isPartial ? "part of " : ""}“${title}”` });
  // What is left stays unticked, or a second press of the button would take that too.
  if ("remaining" in reply && reply.remaining) ownEdits.value++;
  else close(subject);
}

function close(subject: Subject): void {
  setUnticked(subject, []);
  if (isReviewed(subject.kind, subject.id)) endReview();
}

export function bringBack(name: string, id?: number | null) {
  return act("restore-proposal", { name, id, ...ANY_SHOWN });
}

/** Resolves to whether it was rejected. */
export async function reject(subject: Subject, reason: string): Promise<boolean> {
  const name = String(subject.id);
  const id = proposals.value?.proposals.find((listed) => listed.name === name)?.id;
  if (!(await deciding(act("reject-proposal", { name, reason, ...ANY_SHOWN })))) return false;
  close(subject);
  notify({
    tone: "info",
    title: `Rejected “${name}”`,
    offers: [{ label: "Bring it back", run: () => bringBack(name, id) }],
  });
  return true;
}

endedProposal.subscribe((ended) => {
  if (!ended || !isReviewed("proposal", ended.name)) return;
  close({ kind: "proposal", id: ended.name, title: ended.name, scenePath: activePath.peek() });
  if (isDeciding.peek()) return;
  notify({ tone: "info", title: `“${ended.name}” was accepted or rejected elsewhere` });
});

export function startProposal(): void {
  const start = (name: string) =>
    faultOf(async (on) => {
      if (!(await act("propose", { name }, on))) return;
      await review({ kind: "proposal", id: name, title: name, scenePath: activePath.value });
      adjusting.value = true;
    });
  ask({
    title: "New proposal",
    detail: "Your edits go into it, and leave the document alone until you accept them.",
    input: { label: "Proposal name", value: "" },
    answers: [{ label: "Start proposal", run: (name) => (name ? start(name) : "Give it a name.") }],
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
