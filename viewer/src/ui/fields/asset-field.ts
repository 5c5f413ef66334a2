// The fields of a material, an effect or another JSON asset. An edit is a merge patch.
import { signal } from "@preact/signals";
import { act } from "../../live/calls";
import { assetSchemas, type FieldSchema } from "../../live/catalog";
import type { ListedAsset } from "../../live/contract";
import { assetVersion, world } from "../../live/store";
import { sentenceCase } from "../../live/words";
import { type Fields, fields, isFields, number, packedColor, rounded } from "../../scene/values";
import { converted, type Field, schemaLike } from "./field";

const NOT_FOR_EDITING = ["version", "id", "tracks"];

/** By file and field: the values that are being dragged, or that the daemon has yet to answer. */
const drafts = signal<Record<string, { value: unknown } | null>>({});

/** `name` is a dotted path into the asset's data. */
function storedIn({ path }: ListedAsset, name: string): unknown {
  const data: unknown = world.mirror.assets.get(path)?.data;
  return name.split(".").reduce((at, step) => fields(at)[step], data);
}

/** The value under its own key. One end of a range that passes the other takes that along. */
function withOtherEnd(asset: ListedAsset, name: string, value: unknown): Fields {
  const key = name.split(".").at(-1) ?? name;
  const otherKey = key === "min" ? "max" : key === "max" ? "min" : null;
  const known = assetSchemas.value.get(asset.type)?.fields;
  const end = value ?? known?.[name]?.default;
  if (!otherKey || typeof end !== "number") return { [key]: value };
  const otherName = name.slice(0, -key.length) + otherKey;
  const other = number(storedIn(asset, otherName) ?? known?.[otherName]?.default, end);
  const passes = key === "min" ? end > other : end < other;
  return passes ? { [key]: value, [otherKey]: end } : { [key]: value };
}

export function assetField(asset: ListedAsset, name: string, schema: FieldSchema): Field {
  void assetVersion.value;
  const { path, name: title } = asset;
  const steps = name.split(".");
  const key = `${path} ${name}`;
  const setDraft = (draft: { value: unknown } | null) => {
    drafts.value = { ...drafts.peek(), [key]: draft };
  };
  const value = (drafts.value[key] ?? { value: storedIn(asset, name) }).value ?? schema.default;
  const label = sentenceCase(name);
  return {
    label,
    schema,
    values: [value],
    preview: (update) => setDraft(update && { value: update(value) }),
    async commit(update) {
      const made = { value: update(value) };
      const patch = steps
        .slice(0, -1)
        .reduceRight((inner, step) => ({ [step]: inner }), withOtherEnd(asset, name, made.value));
      setDraft(made);
      await act("asset-patch", { path, patch, label: `Set ${label.toLowerCase()} of ${title}` });
      if (drafts.peek()[key] === made) setDraft(null);
    },
  };
}

/** An effect keeps a colour as r, g and b from 0 to 1. */
function asColor(whole: Field): Field {
  const pack = (value: unknown) =>
    [..."rgb"].reduce(
      (sum, key) => sum * 256 + Math.round(Math.min(number(fields(value)[key], 1), 1) * 255),
      0,
    );
  const unpack = (packed: unknown) =>
    packed === null
      ? null
      : Object.fromEntries(
          [..."rgb"].map((key, at) => [
            key,
            rounded(((packedColor(packed) >> (16 - 8 * at)) & 255) / 255, 3),
          ]),
        );
  return converted(whole, { label: whole.label, schema: { type: "color" } }, pack, unpack);
}

/** The values in a file that its schema doesn't name, each under its dotted name. */
function unlisted(value: unknown, name: string, known: Fields): [string, FieldSchema][] {
  if (Object.hasOwn(known, name) || value === null) return [];
  if (!isFields(value)) return [[name, schemaLike(value)]];
  return Object.entries(value)
    .filter(([key]) => !key.includes("."))
    .flatMap(([key, inner]) => unlisted(inner, name ? `${name}.${key}` : key, known));
}

export function assetFields(asset: ListedAsset): Field[] {
  const known = assetSchemas.value.get(asset.type)?.fields;
  if (!known) return [];
  const data = fields(world.mirror.assets.get(asset.path)?.data);
  return [...Object.entries(known), ...unlisted(data, "", known)].flatMap(([name, schema]) => {
    const [, color, channel] = /^(.*)\.([rgb])$/.exec(name) ?? [];
    if (color) return channel === "r" ? asColor(assetField(asset, color, { type: "object" })) : [];
    return NOT_FOR_EDITING.includes(name) ? [] : assetField(asset, name, schema);
  });
}
