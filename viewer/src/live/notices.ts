// What the page has to tell or ask the person: passing notices, and one question at a time.
import { effect, signal } from "@preact/signals";
import { activePath, shownProposal } from "./store";

export interface Offer {
  label: string;
  run: () => unknown;
}

export interface Notice {
  tone: "error" | "warning" | "info" | "done";
  title: string;
  detail?: string;
  /** The first few show, and the rest can be opened. */
  items?: string[];
  /** From 0 to 1, while something is under way. */
  progress?: number;
  offers?: Offer[];
  /** Reads signals. The notice goes as soon as this is false. */
  holds?: () => boolean;
}

export interface Answer {
  label: string;
  danger?: boolean;
  /** Gets the input's text. A string in return says what is wrong, and keeps the question open. */
  run: (text: string, form: FormData) => unknown;
}

/** A text, a checkbox, or a list to choose several from. The form has it under its label. */
export type FormField =
  | { label: string; value: string | boolean; placeholder?: string }
  | { label: string; choices: { value: string; label: string }[] };

export interface Question {
  title: string;
  detail: string;
  items?: string[];
  input?: { label: string; value: string };
  form?: FormField[];
  /** The last is the default. */
  answers: Answer[];
  /** Called when it goes, answered or not. */
  onClose?: () => void;
}

const MOST_NOTICES = 3;
const SHOWN_MS = { done: 2500, info: 8000, warning: 10_000, error: 20_000 };

export const notices = signal<Notice[]>([]);
/** With the document and the proposal that were shown when it was asked. */
export type OpenQuestion = Question & { scenePath: string; proposal: string | null };

export const question = signal<OpenQuestion | null>(null);
const beingRead = new WeakSet<Notice>();

/** It then stays until it is dismissed. */
export function keep(notice: Notice): void {
  beingRead.add(notice);
}

/** Replaces any notice of the same title. Where there are too many, an error is the last to go. */
export function notify(notice: Notice): void {
  const others = notices.peek().filter(({ title }) => title !== notice.title);
  const spare = others.find(({ tone }) => tone !== "error") ?? others[0];
  const isFull = others.length >= MOST_NOTICES;
  notices.value = [...others.filter((other) => !isFull || other !== spare), notice];
  const waits = notice.progress !== undefined || (notice.offers && notice.tone === "error");
  if (!waits)
    setTimeout(
      () => dismiss((other) => other === notice && !beingRead.has(notice)),
      SHOWN_MS[notice.tone] * (notice.offers?.length ? 2 : 1),
    );
}

export function dismiss(unwanted: (notice: Notice) => boolean): void {
  if (notices.peek().some(unwanted)) notices.value = notices.peek().filter((it) => !unwanted(it));
}

/** Those that showed at the person's last click or key. */
let seen: Notice[] = [];
for (const type of ["pointerdown", "keydown"]) {
  addEventListener(type, () => (seen = notices.peek()), { capture: true });
}

/** An error that came after the person last acted stays, or an edit would be lost without a word. */
export function isSeenError(notice: Notice): boolean {
  return notice.tone === "error" && seen.includes(notice);
}

export function ask(asked: Question): void {
  question.value = { ...asked, scenePath: activePath.peek(), proposal: shownProposal.peek() };
}

effect(() => {
  const over = notices.value.filter(({ holds }) => holds && !holds());
  dismiss((notice) => over.includes(notice));
});

// Whatever was said was about the document that is no longer shown.
effect(() => {
  void activePath.value;
  const isRemark = ({ tone, progress }: Notice) =>
    (tone === "info" || tone === "warning") && progress === undefined;
  dismiss((notice) => isRemark(notice) || isSeenError(notice));
});
