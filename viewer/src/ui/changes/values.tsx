// A changed value and its place, in people's terms: never raw JSON or a bare GUID.
import {
  assetSchemas,
  assetWithGuid,
  type FieldSchema,
  fieldSchema,
  traitSchemas,
} from "../../live/catalog";
import { world } from "../../live/store";
import { counted, GUID, sentenceCase } from "../../live/words";
import { nameOf } from "../../scene/tree";
import {
  type Fields,
  fields,
  hexColor,
  isFields,
  isNumber,
  list,
  packedColor,
} from "../../scene/values";
import { fieldLabel, same } from "../fields/field";
import { Fault, numberText, parseJson, quantity } from "../fields/parse";

const MOST_SPELT_OUT = 8;

export interface Place {
  pointer: string;
  trait?: string | null;
  field?: string | null;
  /** The type of the asset that the pointer is in. */
  type?: string;
}

/** One field before and after. */
export interface Line {
  label: string;
  schema?: FieldSchema;
  before?: unknown;
  after?: unknown;
  /** Instead of those, for a trait or a part that came or went whole. */
  fate?: "added" | "removed";
}

/** Names of entities that the shown document may not have, by GUID. */
export type Names = ReadonlyMap<unknown, string | null>;

export function placeOf({ pointer, trait, field, type }: Place): Pick<Line, "label" | "schema"> {
  const steps = pointer
    .split("/")
    .slice(1)
    .map((it) => it.replaceAll("~1", "/").replaceAll("~0", "~"));
  if (trait && field) {
    return {
      label: fieldLabel(trait, field),
      schema: fieldSchema(traitSchemas.value.get(trait), field),
    };
  }
  if (trait) return { label: trait };
  const schema = fieldSchema(assetSchemas.value.get(type ?? ""), steps.join("."));
  return {
    label: sentenceCase(steps.filter((it) => !GUID.test(it)).join(" ")) || "Everything",
    schema,
  };
}

/** A change of a whole trait or group becomes one line for each of its fields. */
export function linesOf(place: Place, before: unknown, after: unknown): Line[] {
  const isGroup = (value: unknown) => value == null || isFields(value);
  const keys =
    isGroup(before) && isGroup(after) ? Object.keys({ ...fields(before), ...fields(after) }) : [];
  if (same(before, after)) return [];
  const isWhole = place.trait && !place.field && !(before && after);
  if (!isWhole && (keys.length === 0 || place.field)) return [{ ...placeOf(place), before, after }];
  const lines = keys.flatMap((key) => {
    const inner = { ...place, pointer: `${place.pointer}/${key}`, field: place.trait ? key : null };
    return linesOf(inner, fields(before)[key], fields(after)[key]);
  });
  if (!isWhole) return lines;
  const { label } = placeOf(place);
  const set = lines.filter((line) => !same(line.after, line.schema?.default));
  return after ? [{ label, fate: "added" }, ...set] : [{ label, fate: "removed" }];
}

/** Compares two states of an entity's traits. */
export function linesOfTraits(before: Fields, after: Fields): Line[] {
  return Object.keys({ ...before, ...after })
    .filter((trait) => trait !== "PrefabInstance")
    .flatMap((trait) => linesOf({ pointer: "", trait }, before[trait], after[trait]));
}

function words(value: unknown, schema: FieldSchema | undefined, names: Names | undefined): string {
  const inner = (part: unknown) =>
    isNumber(part) ? numberText(part) : words(part, undefined, names);
  if (value == null || value === "") return "none";
  if (typeof value === "boolean") return value ? "on" : "off";
  if (schema?.type === "parent" || typeof value === "string") {
    const node = isNumber(value) ? world.tree.byId.get(value) : world.tree.byKey.get(String(value));
    const name = names?.get(value) ?? (node && nameOf(node)) ?? assetWithGuid(value)?.name;
    if (name || value === 0) return name ?? "none";
    const text = String(value);
    // Some fields, such as an Animator's clips, hold JSON in a string.
    const isJson = /^[[{]/.test(text);
    if (!isJson) return GUID.test(text) ? "something missing" : text;
    const held = parseJson(text);
    return held instanceof Fault ? text : inner(held);
  }
  if (isNumber(value))
    return schema?.type === "color" ? hexColor(packedColor(value)) : quantity(value, schema);
  const parts = Array.isArray(value)
    ? value.map(inner)
    : Object.entries(fields(value)).map(([key, part]) => `${key} ${inner(part)}`);
  const joined = parts.join(", ");
  if (parts.length > MOST_SPELT_OUT || joined.length > 160) {
    return counted(parts.length, schema?.type === "polygon" ? "corner" : "item");
  }
  return list(value).some(isNumber) ? `(${joined})` : joined || "none";
}

/** An absent value reads as its default. */
export function valueWords(value: unknown, schema?: FieldSchema, names?: Names): string {
  return words(value ?? schema?.default, schema, names);
}

interface ValueProps {
  value: unknown;
  schema?: FieldSchema;
  names?: Names;
}

export function Value({ value: stored, schema, names }: ValueProps) {
  const value = stored ?? schema?.default;
  return (
    <span class="value">
      {schema?.type === "color" && isNumber(value) && (
        <i style={{ background: hexColor(packedColor(value)) }} />
      )}
      {valueWords(value, schema, names)}
    </span>
  );
}
