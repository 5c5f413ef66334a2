// What has changed in a proposal since the person last looked at it. This browser remembers that.
import { computed, effect, signal, untracked } from "@preact/signals";
import type { ListedProposal } from "../../live/contract";
import type { WholeDiff } from "../../live/diffs";
import { ownEdits } from "../../live/proposal";
import { editsInDiff, reviewedProposal, shownDiff } from "../../live/review";
import { isDeciding } from "../../live/verdicts";
import type { Fields } from "../../scene/values";
import { byEntity, thingsOf } from "../changes/things";
import { type Line, linesOfTraits } from "../changes/values";

const STORED_AS = "seen proposals";
const MOST_REMEMBERED = 30;
/** The values of longer things are compared, but not kept. */
const MOST_CHARACTERS = 1000;

interface SeenThing {
  name: string;
  hash: number;
  traits?: Fields;
}

interface SeenProposal {
  revision: number;
  things: Record<string, SeenThing>;
}

interface Novelty {
  isNew: boolean;
  lines: Line[];
}

function idOf({ ts, id }: ListedProposal): string {
  return `${ts} ${id}`;
}

function hashOf(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, 31) + text.charCodeAt(at)) | 0;
  return hash;
}

function seenOf(page: WholeDiff): SeenProposal {
  const rows = byEntity(page.rows.after);
  const things = thingsOf(page).map(({ key, name, kind, lines }): [string, SeenThing] => {
    const own = (rows.get(key) ?? []).map(({ parentKey, traits }) => ({ parentKey, traits }));
    const values = lines.map(({ label, after, fate }) => [label, after, fate]);
    const hash = hashOf(JSON.stringify([name, kind, own.length > 0 ? own : values]));
    const traits = own[0]?.traits;
    const isShort = traits && JSON.stringify(traits).length <= MOST_CHARACTERS;
    return [key, { name, hash, traits: isShort ? traits : undefined }];
  });
  return { revision: page.proposalRevision ?? 0, things: Object.fromEntries(things) };
}

const lastSeen = signal(
  new Map<string, SeenProposal>(JSON.parse(localStorage.getItem(STORED_AS) ?? "[]")),
);

function remember(id: string, seen: SeenProposal): void {
  const others = [...lastSeen.peek()].filter(([other]) => other !== id);
  let kept = [...others, [id, seen] as const].slice(-MOST_REMEMBERED);
  lastSeen.value = new Map(kept);
  for (; kept.length > 0; kept = kept.slice(1)) {
    try {
      localStorage.setItem(STORED_AS, JSON.stringify(kept));
      return;
    } catch {
      // The browser's storage is full, so the oldest one goes.
    }
  }
}

/** For the proposal under review: how it was when the person came to it, and how it is. */
const thenAndNow = signal<{
  id: string;
  earlier: SeenProposal;
  now: SeenProposal;
  edits: number;
} | null>(null);

/** Takes note of the diff that is shown now. */
function follow(id: string, page: WholeDiff): void {
  const [last, now, edits] = [thenAndNow.value, seenOf(page), editsInDiff.value];
  let earlier = last?.id === id ? last.earlier : (lastSeen.value.get(id) ?? now);
  const isOwnDoing = edits !== last?.edits || edits !== ownEdits.value || isDeciding.value;
  if (last?.id === id && isOwnDoing) {
    // What the person has just done themselves is no news, unless that thing was news already.
    const things = { ...now.things };
    for (const key of Object.keys({ ...earlier.things, ...last.now.things })) {
      const was = earlier.things[key];
      if (was?.hash === last.now.things[key]?.hash) continue;
      if (was) things[key] = was;
      else delete things[key];
    }
    earlier = { ...earlier, things };
  }
  thenAndNow.value = { id, earlier, now, edits };
  remember(id, now);
}

const reviewedId = computed(() => reviewedProposal.value && idOf(reviewedProposal.value));

effect(() => {
  const [id, page] = [reviewedId.value, reviewedId.value && shownDiff.value];
  if (id && page) untracked(() => follow(id, page));
  else if (!id) thenAndNow.value = null;
});

export function noveltyOf(key: string): Novelty | undefined {
  const [was, is] = [thenAndNow.value?.earlier.things[key], thenAndNow.value?.now.things[key]];
  if (!is || was?.hash === is.hash) return undefined;
  const lines = was?.traits && is.traits ? linesOfTraits(was.traits, is.traits) : [];
  return { isNew: !was, lines };
}

/** How many things are new or different, and the names of those that it no longer changes. */
export const news = computed(() => {
  const { earlier, now } = thenAndNow.value ?? {};
  const keys = Object.keys(now?.things ?? {});
  const withdrawn = Object.entries(earlier?.things ?? {}).filter(([key]) => !now?.things[key]);
  return {
    count: keys.filter((key) => earlier?.things[key]?.hash !== now?.things[key]?.hash).length,
    withdrawn: withdrawn.map(([, { name }]) => name),
  };
});

export function markAsSeen(): void {
  if (thenAndNow.value) thenAndNow.value = { ...thenAndNow.value, earlier: thenAndNow.value.now };
}

export function hasChangedSinceSeen(proposal: ListedProposal): boolean {
  const seen = lastSeen.value.get(idOf(proposal));
  return !!seen && seen.revision < proposal.revision && idOf(proposal) !== reviewedId.value;
}
