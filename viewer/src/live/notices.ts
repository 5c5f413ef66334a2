// What the page has to tell or ask the person: passing notices, and one question at a time.
import { signal } from "@preact/signals";

export interface Notice {
  tone: "error" | "warning" | "done";
  title: string;
  detail?: string;
  action?: { label: string; run: () => void };
}

export interface Question {
  title: string;
  detail: string;
  input?: { label: string; value: string };
  /** The last is the default. `run` gets the input's text. */
  answers: { label: string; danger?: boolean; run: (text: string) => void }[];
}

const MOST_NOTICES = 3;
const SHOWN_MS = { done: 2000, warning: 8000, error: 15_000 };

export const notices = signal<Notice[]>([]);
export const question = signal<Question | null>(null);

export function notify(notice: Notice): void {
  const others = notices.value.filter(({ title }) => title !== notice.title);
  notices.value = [...others, notice].slice(-MOST_NOTICES);
  if (!notice.action) setTimeout(() => dismiss(notice), SHOWN_MS[notice.tone]);
}

export function dismiss(notice: Notice): void {
  notices.value = notices.value.filter((other) => other !== notice);
}
