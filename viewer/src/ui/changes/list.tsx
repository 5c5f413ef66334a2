// The list of what a diff changes.
import { ArrowRight, ChevronDown, ChevronRight } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { FirstFew } from "../kit/first-few";
import type { Fold, Thing } from "./things";
import { type Line, type Names, Value } from "./values";

const MOST_LINES = 24;

export function ChangedField({ line, names }: { line: Line; names?: Names }) {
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
  /** The key of a thing to mark and to scroll to. */
  current?: string;
  /** What goes before a thing's name, after it, and under its lines. */
  lead?: (thing: Thing) => ComponentChildren;
  trail?: (thing: Thing) => ComponentChildren;
  below?: (thing: Thing) => ComponentChildren;
  /** What goes before the one line of many like things. */
  leadOfMany?: (things: Thing[], sentence: string) => ComponentChildren;
  /** Whether a thing shows even while it is folded with others. */
  standsOut?: (thing: Thing) => boolean;
}

export function ChangeList(props: Props) {
  const names: Names = new Map(props.things.map(({ key, name }) => [key, name]));
  const groups = Map.groupBy(props.things, (thing): Fold | string => thing.fold ?? thing.key);
  const list = useRef<HTMLUListElement>(null);
  useEffect(() => {
    list.current?.querySelector("li[aria-current=true]")?.scrollIntoView({ block: "nearest" });
  }, [props.current]);
  return (
    <ul ref={list} class="changes">
      {[...groups.values()].map(([first, ...rest]) => {
        if (!first) return null;
        const shared = { ...props, names };
        return first.fold ? (
          <Folded key={first.key} {...shared} things={[first, ...rest]} fold={first.fold} />
        ) : (
          <OneThing key={first.key} {...shared} thing={first} />
        );
      })}
    </ul>
  );
}

function Folded({ fold: { sentence }, ...props }: Props & { names: Names; fold: Fold }) {
  const [isOpen, setOpen] = useState(false);
  const { things, current, leadOfMany, standsOut } = props;
  const shown = things.filter((thing) => isOpen || thing.key === current || standsOut?.(thing));
  const Arrow = isOpen ? ChevronDown : ChevronRight;
  return (
    <>
      <li class="fold" aria-label={sentence}>
        <header>
          {leadOfMany?.(things, sentence)}
          <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            <span class={`sentence ${things[0]?.kind}`}>
              <b>{sentence}</b>
            </span>
            <Arrow size={13} />
          </button>
        </header>
      </li>
      {shown.map((thing) => (
        <OneThing key={thing.key} {...props} thing={thing} />
      ))}
    </>
  );
}

function OneThing({ thing, names, ...props }: Props & { names: Names; thing: Thing }) {
  const { current, onChoose, lead, trail, below } = props;
  const { name, sentence = name, kind, type, lines } = thing;
  const bold = sentence.startsWith(name) ? name : "";
  return (
    <li aria-label={name} aria-current={thing.key === current} class={thing.fold && "unfolded"}>
      <header>
        {lead?.(thing)}
        <button type="button" onClick={() => onChoose(thing)}>
          <span class={`sentence ${kind}`}>
            <b>{bold}</b>
            {sentence.slice(bold.length)}
          </span>
          {type && <span class={`tag ${kind}`}>{type === "particle" ? "effect" : type}</span>}
        </button>
        {trail?.(thing)}
      </header>
      {thing.note && <p>{thing.note}</p>}
      <FirstFew
        most={MOST_LINES}
        rows={lines.map((line, index) => <ChangedField key={index} line={line} names={names} />)}
      />
      {below?.(thing)}
    </li>
  );
}
