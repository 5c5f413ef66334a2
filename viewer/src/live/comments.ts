// The threads of what is under review, and the comment that the person is writing.
import { computed, effect, signal, untracked } from "@preact/signals";
import { nameOf } from "../scene/tree";
import { get } from "./api";
import { act } from "./calls";
import type { ListedComment } from "./contract";
import { ANY_SHOWN } from "./documents";
import { fresh } from "./reads";
import { reviewed } from "./review";
import { selection, selectionId } from "./selection";
import { reviewVersion, shownProposal, world } from "./store";

const MOST_READ = 5000;

export interface Thread {
  /** From 1, in the order in which they were started. Its pin shows this. */
  number: number;
  first: ListedComment;
  comments: ListedComment[];
}

/** What a comment is about. With neither `entity` nor `replyTo` it is the whole proposal. */
export interface Topic {
  name: string;
  entity?: string;
  point?: number[];
  replyTo?: number;
}

const lastRead = fresh([reviewed, reviewVersion], async () => {
  const subject = reviewed.value;
  if (!subject || subject.kind === "checkpoint") return null;
  const { comments } = await get("comments", { [subject.kind]: subject.id, limit: MOST_READ });
  return { of: `${subject.kind} ${subject.id}`, comments };
});

/** An entry has those of the proposal that it accepted. */
export const threads = computed((): Thread[] => {
  const [subject, read] = [reviewed.value, reviewed.value && lastRead.value];
  if (!subject || read?.of !== `${subject.kind} ${subject.id}`) return [];
  const groups = Map.groupBy(read.comments, ({ id, replyTo }) => replyTo ?? id);
  return [...groups.values()].flatMap((comments, index) =>
    comments[0] ? { number: index + 1, first: comments[0], comments } : [],
  );
});

export const topic = signal<Topic | null>(null);
/** By proposal, so that flipping to another loses no text. */
const drafts = signal<ReadonlyMap<string | null, string>>(new Map());
export const draft = computed(() => drafts.value.get(shownProposal.value) ?? "");

export function setDraft(text: string, proposal = shownProposal.peek()): void {
  drafts.value = new Map(drafts.peek()).set(proposal, text);
}

export function replyTo({ number, first }: Thread): void {
  topic.value = { name: `thread ${number}`, replyTo: first.id };
}

/** The selected thing is what the person is writing about, until they say otherwise. */
effect(() => {
  void [selectionId.value, shownProposal.value];
  untracked(() => {
    const leader = selection.value.at(-1);
    const node = leader && !leader.row.baseScene ? world.tree.ownerOf(leader) : undefined;
    if (node && node.row.key === topic.value?.entity) return;
    topic.value = node ? { name: nameOf(node), entity: node.row.key } : null;
  });
});

let isSending = false;

/** The text stays in its field unless the daemon has taken it. */
export async function sendDraft(): Promise<void> {
  const [proposal, text] = [shownProposal.value, draft.value];
  if (!proposal || !text.trim() || isSending) return;
  const { entity, point, replyTo } = topic.value ?? {};
  isSending = true;
  const reply = await act("comment", { proposal, text, entity, point, replyTo, ...ANY_SHOWN });
  isSending = false;
  if (reply && drafts.peek().get(proposal) === text) setDraft("", proposal);
}

export function resolve({ first }: Thread, resolved: boolean) {
  return act("resolve-comment", { id: first.id, resolved, ...ANY_SHOWN });
}
