// The problems that the proposal under review would bring, just above Accept.
import { computed } from "@preact/signals";
import { get } from "../../live/api";
import { fresh } from "../../live/reads";
import { reviewedProposal } from "../../live/review";
import { worldVersion } from "../../live/store";
import { counted } from "../../live/words";
import { ProblemRow } from "../dock/problems";

const MOST_LISTED = 20;

/** Listing them checks the whole scene, so it waits until the cheap count says there are some. */
const toList = computed(() => {
  const { name, revision, newProblems } = reviewedProposal.value ?? {};
  return newProblems ? JSON.stringify([name, revision, newProblems]) : null;
});

const listed = fresh([toList, worldVersion], async () => {
  const proposal = reviewedProposal.value?.name;
  if (!toList.value) return null;
  const { problems } = await get("checks", { proposal, limit: MOST_LISTED });
  return { proposal, problems: problems.filter((problem) => problem.new) };
});

export function NewProblems() {
  const { name, newProblems: count } = reviewedProposal.value ?? {};
  const problems = count && listed.value?.proposal === name ? (listed.value?.problems ?? []) : [];
  const words = count ? counted(count, "new problem") : "No new problems";
  return (
    <section class={count ? "new-problems some" : "new-problems"} aria-label="New problems">
      <small>{count == null ? "Checking…" : words}</small>
      <div class="problems">
        {problems.map((problem, index) => (
          <ProblemRow key={index} problem={problem} />
        ))}
      </div>
    </section>
  );
}
