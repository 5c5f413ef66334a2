// Which changes of a review are ticked. What the ticked ones need is ticked too.
import { computed, effect, signal, untracked } from "@preact/signals";
import type { Row } from "../../mirror.js";
import { post } from "./api";
import type { Picked } from "./contract";
import { thingKey, type WholeDiff } from "./diffs";
import { notify } from "./notices";
import { reviewed, type Subject, shownDiff, takingCall } from "./review";
import { counted } from "./words";

/** By subject, so that they last while the person flips between proposals. */
const untickedIn = signal<ReadonlyMap<string, ReadonlySet<string>>>(new Map());
const NONE: ReadonlySet<string> = new Set();

const nameOf = ({ kind, id }: Subject) => `${kind} ${id}`;

/** The keys of the things whose tick is off. */
export const unticked = computed(
  () => (reviewed.value && untickedIn.value.get(nameOf(reviewed.value))) || NONE,
);

export function setUnticked(subject: Subject, keys: Iterable<string>): void {
  untickedIn.value = new Map(untickedIn.peek()).set(nameOf(subject), new Set(keys));
}

export function tick(subject: Subject, keys: string[], on: boolean): void {
  const changed = new Set(on ? keys : withContents(subject, keys));
  const others = [...unticked.peek()].filter((key) => !changed.has(key));
  setUnticked(subject, on ? others : [...others, ...changed]);
}

/** What would go into a parent can't be had without it. */
function withContents({ kind }: Subject, keys: string[]): string[] {
  const { before = [], after = [] } = shownDiff.peek()?.rows ?? {};
  const [from, to] = kind === "proposal" ? [before, after] : [after, before];
  const present = new Set(from.map(({ key }) => key));
  const children = Map.groupBy(to, (row: Row) => row.parentKey);
  const found = new Set(keys);
  for (const key of found) {
    if (!present.has(key)) for (const child of children.get(key) ?? []) found.add(child.key);
  }
  return [...found];
}

function thingKeys({ diff, documents = [], scenePath }: WholeDiff): string[] {
  const entities = [...diff.added, ...diff.removed, ...diff.changed].map((row) =>
    thingKey(row, scenePath),
  );
  const files = [...diff.assets, ...documents].map(({ path }) => String(path ?? ""));
  return [...new Set([...entities, ...files])];
}

/** The ticked keys, or undefined if that is all of them. */
export const tickedPart = computed(() => {
  const keys = shownDiff.value ? thingKeys(shownDiff.value) : [];
  const ticked = keys.filter((key) => !unticked.value.has(key));
  return ticked.length < keys.length ? ticked : undefined;
});

const confirmedPart = signal<string[] | undefined>(undefined);

/** Whether the daemon has said that taking the ticked changes takes no others. */
export const areTicksTrue = computed(
  () => !tickedPart.value?.length || tickedPart.value === confirmedPart.value,
);

async function confirm(subject: Subject, entities: string[]): Promise<void> {
  const trial = { ...takingCall(subject), entities, dryRun: true, source: "human" };
  // If the trial is refused, so will the real call be, and that says why.
  const reply = await post<Picked>("editor-action", trial).catch(() => null);
  if (tickedPart.peek() !== entities) return;
  const needed = (reply?.taken ?? []).filter((key) => unticked.peek().has(key));
  if (needed.length === 0) {
    confirmedPart.value = entities;
    return;
  }
  tick(subject, needed, true);
  notify({
    tone: "done",
    title: `Ticked ${counted(needed.length, "change")} that the others need`,
  });
}

effect(() => {
  const [subject, part] = [reviewed.value, reviewed.value && tickedPart.value];
  if (subject && part?.length) untracked(() => void confirm(subject, part));
});
