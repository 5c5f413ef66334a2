// Inputs that keep what is being typed while the scene changes around them, and commit it once.
import { useRef, useState } from "preact/hooks";
import { hexColor, isNumber, packedColor, rounded } from "../scene/values";

export interface Editing<T> {
  label: string;
  value: T;
  /** Shows a value without making an edit; null ends that. */
  preview: (value: T | null) => void;
  commit: (value: T) => void;
}

interface TextProps {
  id?: string;
  label: string;
  value: string;
  placeholder?: string;
  /** Returns false if the text makes no sense. */
  commit: (text: string) => unknown;
  onStep?: (steps: number) => void;
}

export function TextInput({ label, value, commit, onStep, ...input }: TextProps) {
  const [draft, showDraft] = useState<string | null>(null);
  const [invalid, setInvalid] = useState(false);
  // A blur can follow a key before the next render.
  const typed = useRef<string | null>(null);
  const setDraft = (text: string | null) => {
    typed.current = text;
    showDraft(text);
    setInvalid(false);
  };
  const finish = () => {
    if (typed.current === null || typed.current === value || commit(typed.current) !== false) {
      setDraft(null);
    } else setInvalid(true);
  };

  return (
    <input
      {...input}
      aria-label={label}
      aria-invalid={invalid}
      autocomplete="off"
      spellcheck={false}
      data-draft={draft !== null}
      value={draft ?? value}
      onFocus={(event) => event.currentTarget.select()}
      onInput={(event) => setDraft(event.currentTarget.value)}
      onBlur={() => {
        finish();
        setDraft(null);
      }}
      onKeyDown={(event) => {
        const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
        if (event.key === "Enter") finish();
        if (event.key === "Escape") {
          setDraft(null);
          event.currentTarget.blur();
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

interface NumberProps extends Editing<unknown> {
  /** The letter to drag by. */
  handle?: string;
  step?: number;
  /** Shown units in one stored unit. */
  factor?: number;
  integer?: boolean;
}

export function NumberInput(props: NumberProps) {
  const { label, value, preview, commit, handle, integer, factor = 1 } = props;
  const { step = integer ? 1 : 0.1 } = props;
  const shown = isNumber(value) ? value * factor : 0;
  const drag = useRef<{ x: number; from: number; to?: number } | null>(null);
  const stored = (number: number) => (integer ? Math.round(number) : number / factor);

  return (
    <span class="number">
      <span
        class={`handle ${handle?.toLowerCase() ?? ""}`}
        aria-hidden
        onPointerDown={(event) => {
          if (event.currentTarget.closest("fieldset:disabled")) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          drag.current = { x: event.clientX, from: shown };
        }}
        onPointerMove={(event) => {
          if (!drag.current) return;
          const { x, from } = drag.current;
          drag.current.to = stored(rounded(from + (Math.round(event.clientX - x) * step) / 5, 4));
          preview(drag.current.to);
        }}
        onLostPointerCapture={() => {
          if (drag.current?.to !== undefined) commit(drag.current.to);
          drag.current = null;
        }}
      >
        {handle ?? "↔"}
      </span>
      <TextInput
        label={label}
        value={
          isNumber(value)
            ? String(rounded(shown, factor === 1 ? 4 : 2))
            : (JSON.stringify(value) ?? "")
        }
        placeholder="auto"
        commit={(text) => {
          const number = text.trim() ? Number(text.replace(",", ".")) : Number.NaN;
          return isNumber(number) && commit(stored(number));
        }}
        onStep={(steps) => commit(stored(rounded(shown + steps * step, 4)))}
      />
    </span>
  );
}

export function ColorInput({ label, value, preview, commit }: Editing<unknown>) {
  const hex = hexColor(packedColor(value));
  const parse = (text: string) => Number.parseInt(text.replace("#", ""), 16);
  return (
    <span class="color">
      <input
        type="color"
        aria-label={`${label} picker`}
        value={hex}
        onInput={(event) => preview(parse(event.currentTarget.value))}
        onChange={(event) => commit(parse(event.currentTarget.value))}
        onBlur={() => preview(null)}
      />
      <TextInput
        label={label}
        value={isNumber(value) ? hex : (JSON.stringify(value) ?? "")}
        commit={(text) => /^#?[\da-f]{6}$/i.test(text.trim()) && commit(parse(text))}
      />
    </span>
  );
}

export function JsonInput({ label, value, commit }: Editing<unknown>) {
  const parseAndCommit = (text: string) => {
    try {
      return commit(JSON.parse(text));
    } catch {
      return false;
    }
  };
  return <TextInput label={label} value={JSON.stringify(value) ?? ""} commit={parseAndCommit} />;
}

interface ChoiceProps extends Editing<unknown> {
  /** Labels by value. */
  choices: Map<string, string>;
}

export function ChoiceInput({ label, value, commit, choices }: ChoiceProps) {
  const current = String(value ?? "");
  return (
    <select
      aria-label={label}
      value={current}
      onChange={(event) => commit(event.currentTarget.value)}
    >
      {!choices.has(current) && <option value={current}>{current}</option>}
      {[...choices].map(([choice, name]) => (
        <option key={choice} value={choice}>
          {name}
        </option>
      ))}
    </select>
  );
}
