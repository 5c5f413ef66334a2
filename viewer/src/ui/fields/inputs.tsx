// The inputs for single values.
import { useEffect, useRef } from "preact/hooks";
import { clamp, hexColor, isNumber, number, packedColor, rounded } from "../../scene/values";
import { type Field, isMixed, type Update } from "./field";
import { Fault, LARGEST, numberText, parseColor, parseNumber, unitOf } from "./parse";
import { TextInput } from "./text-input";

const PIXELS_A_STEP = 5;

interface TypedProps {
  id?: string;
  field: Field;
  show: (value: unknown) => string;
  /** Returns the value, null for the default, or a Fault. */
  parse: (text: string) => unknown;
  onStep?: (steps: number) => void;
}

export function TypedInput({ field, show, parse, ...rest }: TypedProps) {
  const mixed = isMixed(field);
  const value = field.values[0];
  return (
    <TextInput
      {...rest}
      label={field.label}
      value={mixed || value == null ? "" : show(value)}
      title={field.schema.description}
      placeholder={mixed ? "Mixed" : field.schema.type === "number" ? "Auto" : undefined}
      commit={(text) => {
        const parsed = parse(text);
        return parsed instanceof Fault ? parsed : field.commit(() => parsed);
      }}
    />
  );
}

interface NumberProps {
  field: Field;
  /** The letter to drag by. */
  handle?: string;
  /** It can't be left out, being a part of a larger value. */
  required?: boolean;
}

export function NumberInput({ field, handle, required }: NumberProps) {
  const { schema } = field;
  const { factor, sign } = unitOf(schema);
  const step = schema.type === "integer" ? 1 : sign === "°" ? 5 : schema.max === 1 ? 0.05 : 0.1;
  /** Each thing moves from its own value, and stops at the field's limits. */
  const stepped =
    (steps: number): Update =>
    (old) => {
      const shown = number(old, 0) * factor + steps * step;
      const stored = rounded(shown, schema.type === "integer" ? 0 : 4) / factor;
      const { min = -LARGEST, max = LARGEST, above } = schema;
      if (above === undefined || stored > above) return clamp(stored, min, max);
      return Math.min(number(old, 1), above + step / PIXELS_A_STEP);
    };
  const filled = schema.min === 0 && schema.max === 1 ? number(field.values[0], 0) : 0;
  const empty = required
    ? (schema.default ?? new Fault("It has no default, so it needs a number."))
    : null;

  return (
    <span class="number" style={{ "--filled": `${100 * filled}%` }}>
      <Handle letter={handle} field={field} stepped={stepped} />
      <TypedInput
        field={field}
        show={(value) => (isNumber(value) ? numberText(value, schema) : JSON.stringify(value))}
        parse={(text) => (text ? parseNumber(text, schema) : empty)}
        onStep={(steps) => field.commit(stepped(steps))}
      />
      {sign && !handle && <small class="unit">{sign}</small>}
    </span>
  );
}

interface HandleProps {
  letter?: string;
  field: Field;
  stepped: (steps: number) => Update;
}

/** Drags a number. Escape abandons the drag. */
function Handle({ letter, field, stepped }: HandleProps) {
  const drag = useRef<{ x: number; from: Field; update?: Update } | null>(null);
  const abandon = () => {
    drag.current?.from.preview(null);
    drag.current = null;
  };
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => {
      if (event.key !== "Escape" || !drag.current) return;
      event.stopPropagation();
      abandon();
    };
    addEventListener("keydown", onKey, { capture: true });
    return () => {
      removeEventListener("keydown", onKey, { capture: true });
      abandon();
    };
  }, []);

  return (
    <span
      class={`handle ${letter?.toLowerCase() ?? ""}`}
      aria-hidden
      onPointerDown={(event) => {
        if (event.button !== 0 || event.currentTarget.closest("fieldset:disabled")) return;
        event.currentTarget.setPointerCapture(event.pointerId);
        drag.current = { x: event.clientX, from: field };
      }}
      onPointerMove={({ clientX }) => {
        if (!drag.current) return;
        drag.current.update = stepped(Math.round(clientX - drag.current.x) / PIXELS_A_STEP);
        drag.current.from.preview(drag.current.update);
      }}
      onPointerUp={() => {
        const { from, update } = drag.current ?? {};
        drag.current = null;
        if (update) from?.commit(update);
      }}
      onLostPointerCapture={abandon}
    >
      {letter ?? "↔"}
    </span>
  );
}

export function ColorInput({ field }: { field: Field }) {
  const picked = ({ currentTarget }: { currentTarget: HTMLInputElement }): Update => {
    const color = parseColor(currentTarget.value);
    return () => color;
  };
  return (
    <span class="color">
      <input
        type="color"
        aria-label={`${field.label} picker`}
        value={hexColor(packedColor(field.values.at(-1)))}
        onInput={(event) => field.preview(picked(event))}
        onChange={(event) => field.commit(picked(event))}
        onBlur={() => field.preview(null)}
      />
      <TypedInput
        field={field}
        show={(value) => (isNumber(value) ? hexColor(packedColor(value)) : JSON.stringify(value))}
        parse={(text) => (text ? parseColor(text) : null)}
      />
    </span>
  );
}

export function Checkbox({ field }: { field: Field }) {
  return (
    <input
      type="checkbox"
      aria-label={field.label}
      checked={field.values.every((value) => value === true)}
      indeterminate={isMixed(field)}
      onChange={({ currentTarget: { checked } }) => field.commit(() => checked)}
    />
  );
}

interface ChoiceProps {
  field: Field;
  /** Labels by value. */
  choices: Map<string, string>;
  /** For a stored value that isn't among them. */
  strayLabel?: string;
}

export function ChoiceInput({ field, choices, strayLabel }: ChoiceProps) {
  const mixed = isMixed(field);
  const current = mixed ? "\0" : String(field.values[0] ?? "");
  return (
    <select
      aria-label={field.label}
      value={current}
      onChange={({ currentTarget }) => {
        const { value } = currentTarget;
        field.commit(() => value);
      }}
    >
      {!choices.has(current) && (
        <option value={current} disabled>
          {mixed ? "Mixed" : (strayLabel ?? current)}
        </option>
      )}
      {[...choices].map(([choice, name]) => (
        <option key={choice} value={choice}>
          {name}
        </option>
      ))}
    </select>
  );
}
