// The list of what a diff changes.
import { ArrowRight } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { counted } from "../../live/words";
import type { Thing } from "./things";
import { type Line, type Names, Value } from "./values";

const MOST_LINES = 24;

function Change({ line, names }: { line: Line; names: Names }) {
  const { label, fate, schema, before, after } = line;
  return (
    <p>
      <span class="place">{label}</span>
      {fate ? (
        <span class={`tag ${fate}`}>{fate}</span>
      ) : (
        <span class="sides">
          <Value value={before} schema={schema} names={names} />
          <ArrowRight size={11} aria-label="becomes" />
          <Value value={after} schema={schema} names={names} />
        </span>
      )}
    </p>
  );
}

interface Props {
  things: Thing[];
  onChoose: (thing: Thing) => void;
  /** What goes before a thing's name, and after it. */
  lead?: (thing: Thing) => ComponentChildren;
  trail?: (thing: Thing) => ComponentChildren;
}

export function ChangeList({ things, onChoose, lead, trail }: Props) {
  const names: Names = new Map(things.map(({ key, name }) => [key, name]));
  return (
    <ul class="changes">
      {things.map((thing) => (
        <li key={thing.key} aria-label={thing.name}>
          <header>
            {lead?.(thing)}
            <button type="button" onClick={() => onChoose(thing)}>
              <b>{thing.name}</b>
              <span class={`tag ${thing.kind}`}>
                {thing.type === "particle" ? "effect" : thing.type || thing.kind}
              </span>
            </button>
            {trail?.(thing)}
          </header>
          {thing.note && <p>{thing.note}</p>}
          {thing.lines.slice(0, MOST_LINES).map((line, index) => (
            <Change key={index} line={line} names={names} />
          ))}
          {thing.lines.length > MOST_LINES && (
            <p>and {counted(thing.lines.length - MOST_LINES, "more field")}</p>
          )}
        </li>
      ))}
    </ul>
  );
}
