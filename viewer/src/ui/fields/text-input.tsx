// An input that keeps what is being typed while the scene changes around it, and commits it once.
import { type Signal, signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";
import { notify } from "../../live/notices";
import { focusHome } from "../kit/focus";
import { Fault } from "./parse";

export interface Complaint {
  fault: Fault;
  /** Takes one of the fault's readings. */
  settle: (text: string) => void;
}

/** What is wrong with the inputs of one row, by their labels. The row shows it. */
export const Complaints = createContext<Signal<Record<string, Complaint | null>>>(signal({}));

interface Props {
  id?: string;
  label: string;
  value: string;
  title?: string;
  placeholder?: string;
  /** Returns a Fault if the text can't be taken. */
  commit: (text: string) => unknown;
  onStep?: (steps: number) => void;
}

export function TextInput({ label, value, commit, onStep, ...input }: Props) {
  const complaints = useContext(Complaints);
  const [draft, showDraft] = useState<string | null>(null);
  // A blur can follow a key before the next render.
  const typed = useRef<string | null>(null);
  const setDraft = (text: string | null, complaint: Complaint | null = null) => {
    typed.current = text;
    showDraft(text);
    complaints.value = { ...complaints.peek(), [label]: complaint };
  };
  const latest = useRef(commit);
  latest.current = commit;
  const settle = (text: string | null) => {
    const fault = text === null ? null : latest.current(text.trim());
    if (fault instanceof Fault) setDraft(text, { fault, settle });
    else setDraft(null);
  };

  useEffect(
    () => () => {
      const detail = complaints.peek()[label]?.fault.message;
      if (detail) notify({ tone: "warning", title: `${label} wasn't changed`, detail });
    },
    [],
  );

  return (
    <input
      {...input}
      aria-label={label}
      aria-invalid={!!complaints.value[label]}
      autocomplete="off"
      spellcheck={false}
      data-draft={draft !== null}
      value={draft ?? value}
      onFocus={(event) => event.currentTarget.select()}
      onInput={(event) => setDraft(event.currentTarget.value)}
      onBlur={() => typed.current !== null && settle(typed.current)}
      onKeyDown={(event) => {
        if (event.isComposing) return;
        const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
        if (event.key === "Enter") settle(typed.current);
        if (event.key === "Escape") {
          setDraft(null);
          focusHome();
        }
        if (step && onStep) {
          event.preventDefault();
          setDraft(null);
          onStep(event.shiftKey ? step * 10 : step);
        }
      }}
    />
  );
}

/** Commits what is being typed. Resolves to false, and says so, if some field's text is wrong. */
export async function settleTyping(): Promise<boolean> {
  document.activeElement?.dispatchEvent(new FocusEvent("blur"));
  await new Promise((rendered) => setTimeout(rendered));
  const wrong = document.querySelector<HTMLInputElement>(".inspector [aria-invalid=true]");
  if (!wrong) return true;
  wrong.focus();
  notify({
    tone: "error",
    title: "Not saved yet",
    detail: `Correct ${wrong.ariaLabel} first, or press Esc in it to keep the old value.`,
  });
  return false;
}
