// A diff as a list of things, each with what changed in it.
import { ArrowRight } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { assets } from "../../live/catalog";
import type { Diff, Named } from "../../live/contract";
import { counted, fileName, pathParts } from "../../live/words";
import { fields, list, text } from "../../scene/values";
import { type Line, linesOf, type Names, Value } from "./values";

const MOST_LINES = 24;

export interface Thing {
  /** An entity's key, an asset's path, or "" for the document's own settings. */
  key: string;
  name: string;
  kind: "added" | "removed" | "changed";
  /** Of an asset or a prefab. */
  type?: string;
  lines: Line[];
  note?: string;
}

export function thingsOf({ diff, documents }: Diff): Thing[] {
  const things = new Map<string, Thing>();
  const thingOf = ({ guid, id, name }: Named, kind: Thing["kind"]): Thing => {
    const key = guid ?? (id === null ? "" : `#${id}`);
    const thing = things.get(key) ?? {
      key,
      kind,
      name: name || (key ? "Unnamed" : "Settings"),
      lines: [],
    };
    things.set(key, thing);
    return thing;
  };
  for (const row of diff.added) thingOf(row, "added");
  for (const row of diff.removed) thingOf(row, "removed");
  for (const row of diff.changed) {
    // The name beside the traits repeats the one in them.
    const { lines } = thingOf(row, "changed");
    const fresh = linesOf(row, row.before, row.after);
    lines.push(
      ...fresh.filter(({ label }) => label !== "Name" || !lines.some((it) => it.label === label)),
    );
  }
  for (const row of diff.assets.map(fields)) {
    const [key, type] = [text(row.path), text(row.type)];
    const name = assets.value.find(({ path }) => path === key)?.name ?? pathParts(key).stem;
    const lines = list(row.changes)
      .map(fields)
      .flatMap(({ pointer, before, after }) =>
        linesOf({ pointer: text(pointer), type }, before, after),
      );
    things.set(key, { key, name, type, kind: "changed", lines });
  }
  for (const { path, type, counts } of documents ?? []) {
    const told = Object.entries(counts).flatMap(([kind, count]) =>
      count > 0 ? `${count} ${kind}` : [],
    );
    const key = path ?? "";
    things.set(key, {
      key,
      name: fileName(path),
      type,
      kind: "changed",
      lines: [],
      note: told.join(", "),
    });
  }
  return [...things.values()];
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
          {thing.lines.slice(0, MOST_LINES).map(({ label, schema, before, after }, index) => (
            <p key={index}>
              <span class="place">{label}</span>
              <Value value={before} schema={schema} names={names} />
              <ArrowRight size={11} aria-label="becomes" />
              <Value value={after} schema={schema} names={names} />
            </p>
          ))}
          {thing.lines.length > MOST_LINES && (
            <p>and {counted(thing.lines.length - MOST_LINES, "more field")}</p>
          )}
        </li>
      ))}
    </ul>
  );
}
