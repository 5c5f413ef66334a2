// The proposal under review and another one, to be shown side by side.
import { computed, effect, signal } from "@preact/signals";
import { get, type Refusal } from "./api";
import { readDiff } from "./diffs";
import { fresh } from "./reads";
import { proposals, reviewed } from "./review";
import { reviewVersion, worldVersion } from "./store";

/** The name of the other proposal. */
export const rival = signal<string | null>(null);

/** The other proposals for the document that is under review. */
export const rivals = computed(() => {
  const subject = reviewed.value;
  if (subject?.kind !== "proposal") return [];
  return (proposals.value?.proposals ?? [])
    .filter(({ name, scenePath }) => name !== subject.id && (scenePath ?? "") === subject.scenePath)
    .map(({ name }) => name);
});

effect(() => {
  if (rival.value !== null && !rivals.value.includes(rival.value)) rival.value = null;
});

/** What each of the two changes, and the numbers in which they differ. */
export const compared = fresh([reviewed, rival, reviewVersion, worldVersion], async () => {
  const [subject, against] = [reviewed.value, rival.value];
  if (!subject || against === null) return null;
  const [proposal, { scenePath }] = [String(subject.id), subject];
  const [left, right, figures] = await Promise.all([
    readDiff({ proposal, scenePath, limit: 1 }),
    readDiff({ proposal: against, scenePath, limit: 1 }),
    get("diff", { proposal, against, scenePath, limit: 1 }).then(
      ({ figures }) => figures ?? [],
      (refusal: Refusal) => refusal.message,
    ),
  ]);
  return { proposal, against, left, right, figures };
});
