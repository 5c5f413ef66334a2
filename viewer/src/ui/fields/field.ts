// A field: one value in each of the things being edited, and the way to change them.
import { type FieldSchema, fieldSchema, traitSchemas } from "../../live/catalog";
import { setFields } from "../../live/edits";
import { drafts, overrides } from "../../live/previews";
import { describe } from "../../live/selection";
import { sentenceCase } from "../../live/words";
import type { Node } from "../../scene/tree";
import { fields } from "../../scene/values";

/** Makes a thing's new value from its own old one. Null is the default. */
export type Update = (old: unknown) => unknown;

export interface Field {
  label: string;
  schema: FieldSchema;
  values: unknown[];
  /** Shows an update without making an edit; null ends that. */
  preview(update: Update | null): void;
  commit(update: Update): void;
}

export function same(a: unknown, b: unknown): boolean {
  return JSON.stringify(a ?? null) === JSON.stringify(b ?? null);
}

export function isMixed({ values }: Field): boolean {
  return values.some((value) => !same(value, values[0]));
}

/** For a value that no schema knows. */
export function schemaLike(value: unknown): FieldSchema {
  return { type: Array.isArray(value) ? "array" : typeof value };
}

/** Transform's fields go by the row that they are in. */
export function fieldLabel(trait: string, field: string): string {
  const [, prefix, axis] = (trait === "Transform" && /^([rs]?)([xyz])$/.exec(field)) || [];
  if (field === "parentId") return "Parent";
  if (!axis) return sentenceCase(field);
  return `${prefix === "r" ? "Rotation" : prefix ? "Scale" : "Position"} ${axis.toUpperCase()}`;
}

export function traitField(nodes: Node[], trait: string, name: string): Field {
  const known = fieldSchema(traitSchemas.value.get(trait), name);
  const stored = ({ row }: Node) => fields(row.traits[trait])[name];
  const values = nodes.map((node) => {
    const shown = overrides.value.get(node.row.key)?.[trait] ?? {};
    return (Object.hasOwn(shown, name) ? shown[name] : stored(node)) ?? known?.default;
  });
  const label = fieldLabel(trait, name);
  const edits = (update: Update) =>
    nodes.map((node, index) => ({ node, trait, fields: { [name]: update(values[index]) } }));
  return {
    label,
    schema: known ?? schemaLike(values.at(-1)),
    values,
    preview(update) {
      drafts.value = update ? edits(update) : [];
    },
    commit(update) {
      const words =
        name === "name" ? "Rename" : `Set ${label.replace(/^./, (it) => it.toLowerCase())} of`;
      void setFields(edits(update), `${words} ${describe(nodes)}`);
    },
  };
}

/** The same values in another form. `write` puts a changed one back into the old whole. */
export function converted(
  whole: Field,
  { label, schema }: Pick<Field, "label" | "schema">,
  read: (value: unknown) => unknown,
  write: (part: unknown, old: unknown) => unknown,
): Field {
  const lift = (update: Update) => (old: unknown) => write(update(read(old)), old);
  return {
    label,
    schema,
    values: whole.values.map(read),
    preview: (update) => whole.preview(update && lift(update)),
    commit: (update) => whole.commit(lift(update)),
  };
}

/** An item of a list or a key of an object. The other parts stay as each thing has them. */
export function partOf(whole: Field, key: number | string, label: string, schema: FieldSchema) {
  return converted(
    whole,
    { label, schema },
    (value) => Object(value)[key],
    (part, old) =>
      Object.assign(Array.isArray(old) ? [...old] : { ...fields(old) }, { [key]: part }),
  );
}
