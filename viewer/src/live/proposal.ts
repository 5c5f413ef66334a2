// The proposal that the page shows on top of the document. The person's edits go into it.
import { computed, effect, signal } from "@preact/signals";
import { get } from "./api";
import type { UndoState } from "./contract";
import { fresh } from "./reads";
import { connection, reviewVersion, shownProposal, state, world } from "./store";

/** Rises with each of this tab's own changes to the proposal. */
export const ownEdits = signal(0);

/** For the parameters of a read that should see what the page shows. */
export function asShown(): { proposal?: string } {
  return { proposal: shownProposal.peek() ?? undefined };
}

const isConnected = computed(() => ["live", "busy", "silent"].includes(connection.value));
let wasEverAsked = false;

// A new connection starts without a proposal, so it is asked for again.
effect(() => {
  const proposal = shownProposal.value;
  wasEverAsked ||= proposal !== null;
  if (isConnected.value && wasEverAsked) world.switchTo(proposal);
});

const proposalState = fresh([shownProposal, reviewVersion, ownEdits], async () =>
  shownProposal.value ? get("editor-state", asShown()) : null,
);

export const entityCount = computed(
  () => ((shownProposal.value && proposalState.value) || state.value)?.entityCount ?? 0,
);

/** What Undo or Redo would do: a step of the proposal, or else of the accept of a part of it. */
export function nextStep(
  kind: "undo" | "redo",
): { label: string | null; proposal?: string } | null {
  const proposal = shownProposal.value;
  const stepIn = (steps?: UndoState) =>
    steps?.[kind === "undo" ? "canUndo" : "canRedo"] ? { label: steps[`${kind}Label`] } : null;
  const inDocument = stepIn(state.value?.undo);
  if (!proposal) return inDocument;
  const inProposal = stepIn(proposalState.value?.undo);
  if (inProposal) return { ...inProposal, proposal };
  return inDocument?.label === `Accept ${proposal}` ? inDocument : null;
}
