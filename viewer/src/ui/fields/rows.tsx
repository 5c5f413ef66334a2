// A field's row, with the input that its schema, or else its value, calls for.
import { useSignal } from "@preact/signals";
import { ArrowUpRight, Minus, Plus } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { assetSchemas, assets, assetWithGuid, type FieldSchema, takes } from "../../live/catalog";
import { inspectAsset } from "../../live/selection";
import { nodeLinked } from "../../live/store";
import { sentenceCase } from "../../live/words";
import { nameOf } from "../../scene/tree";
import { isFields, isNumber, list } from "../../scene/values";
import { Button, IconButton } from "../kit/buttons";
import { EntityPicker } from "./entity-picker";
import { type Field, isMixed, partOf } from "./field";
import { Checkbox, ChoiceInput, ColorInput, NumberInput, TypedInput } from "./inputs";
import { parseJson } from "./parse";
import { type Complaint, Complaints } from "./text-input";

const NUMBER: FieldSchema = { type: "number" };
const METRES: FieldSchema = { type: "number", unit: "m" };
const MOST_LISTED = 64;

interface RowProps {
  label?: string;
  class?: string;
  /** Goes under the inputs. */
  note?: ComponentChildren;
  children: ComponentChildren;
}

export function Row({ label, note, children, ...row }: RowProps) {
  const complaints = useSignal<Record<string, Complaint | null>>({});
  return (
    <div class={`field ${row.class ?? ""}`}>
      {label && (
        <span class="label" title={label}>
          {label}
        </span>
      )}
      <Complaints.Provider value={complaints}>{children}</Complaints.Provider>
      {Object.entries(complaints.value).map(
        ([input, complaint]) =>
          complaint && (
            <p key={input} class="fault" role="alert">
              {complaint.fault.message}
              {complaint.fault.readings.map((text) => (
                <Button key={text} onClick={() => complaint.settle(text)}>
                  {text}
                </Button>
              ))}
            </p>
          ),
      )}
      {note}
    </div>
  );
}

export function FieldInput({ field }: { field: Field }) {
  const { type, asset, choices } = field.schema;
  const value = field.values.at(-1);
  if (asset) return <AssetInput field={field} />;
  if (choices) {
    return <ChoiceInput field={field} choices={new Map(choices.map((it) => [it, it || "None"]))} />;
  }
  if (type === "number" || type === "integer") return <NumberInput field={field} />;
  if (type === "parent") return <EntityInput field={field} />;
  if (type === "color") return <ColorInput field={field} />;
  if (type === "boolean") return <Checkbox field={field} />;
  if (type === "string")
    return <TypedInput field={field} show={String} parse={(text) => text || null} />;
  if (isTuple(value)) return <Tuple field={field} />;
  if (type === "polygons" && Array.isArray(value)) return <List field={field} least={0} />;
  if (list(value).length > 0 && list(value).length <= MOST_LISTED && list(value).every(isTuple)) {
    return <List field={field} least={type === "polygon" ? 3 : 1} />;
  }
  const parse = (text: string) => (text ? parseJson(text) : null);
  return <TypedInput field={field} show={JSON.stringify} parse={parse} />;
}

/** A few numbers that belong together, such as a point or a key of a curve. */
function isTuple(value: unknown): boolean {
  const parts = Array.isArray(value) || isFields(value) ? Object.values(value) : [];
  return parts.length >= 2 && parts.length <= 3 && parts.every(isNumber);
}

function Tuple({ field }: { field: Field }) {
  const value = Object(field.values.at(-1));
  const isPoint = /^(point|polygon)/.test(field.schema.type) && field.schema.unit !== "px";
  const letters = Array.isArray(value) ? (isPoint && value.length === 2 ? "XZ" : "XYZ") : null;
  return (
    <span class="tuple">
      {Object.keys(value).map((key, index) => {
        const letter = letters?.[index] ?? sentenceCase(key);
        const schema = {
          ...(isPoint ? METRES : NUMBER),
          default: Object(field.schema.default)[key],
        };
        const part = partOf(field, key, `${field.label} ${letter}`, schema);
        return <NumberInput key={key} field={part} handle={letter.slice(0, 1)} required />;
      })}
    </span>
  );
}

/** Half way to the next item, so that a new corner or key changes nothing yet. */
function between(item: unknown, next: unknown): unknown {
  if (isNumber(item)) return isNumber(next) ? (item + next) / 2 : item;
  const parts = Object.entries(Object(item)).map(([key, it]) => [
    key,
    between(it, Object(next)[key]),
  ]);
  return Array.isArray(item) ? parts.map(([, part]) => part) : Object.fromEntries(parts);
}

function List({ field, least }: { field: Field; least: number }) {
  const items = list(field.values[0]);
  const { type } = field.schema;
  if (isMixed(field)) return <small>Differs between the selected entities</small>;
  if (items.length === 0) return <small>None</small>;
  const schema = { type: { polygons: "polygon", polygon: "point" }[type] ?? "any" };
  return (
    <span class="list">
      {items.map((item, index) => {
        const part = partOf(field, index, `${field.label} ${index + 1}`, schema);
        const next = items[index + 1] ?? (type === "polygon" ? items[0] : item);
        return (
          <span key={index}>
            <FieldInput field={part} />
            {type !== "polygons" && (
              <IconButton
                icon={Plus}
                label={`Add after ${part.label}`}
                onClick={() =>
                  field.commit(() => items.toSpliced(index + 1, 0, between(item, next)))
                }
              />
            )}
            <IconButton
              icon={Minus}
              label={`Remove ${part.label}`}
              disabled={items.length <= least}
              onClick={() => field.commit(() => items.toSpliced(index, 1))}
            />
          </span>
        );
      })}
    </span>
  );
}

function EntityInput({ field }: { field: Field }) {
  const [link] = field.values;
  const node = link ? nodeLinked(link) : null;
  const name = node ? nameOf(node) : link ? "Missing" : "None";
  return (
    <EntityPicker
      label={field.label}
      shown={isMixed(field) ? "Mixed" : name}
      offers={({ row }) => row.guid}
      onPick={(picked) => field.commit(() => picked?.row.guid ?? "")}
    />
  );
}

function AssetInput({ field }: { field: Field }) {
  const offered = assets.value.filter((asset) => takes(field.schema, asset.type) && asset.guid);
  const choices = new Map([["", "None"], ...offered.map(({ guid, name }) => [guid, name])] as [
    string,
    string,
  ][]);
  const held = isMixed(field) ? undefined : assetWithGuid(field.values[0]);
  const stray = String(field.values[0]);
  return (
    <span class="reference">
      <ChoiceInput
        field={field}
        choices={choices}
        strayLabel={held?.name ?? (stray.length < 30 ? stray : "Missing")}
      />
      {held && assetSchemas.value.has(held.type) && (
        <IconButton
          icon={ArrowUpRight}
          label={`Edit ${held.name}`}
          onClick={() => inspectAsset(held.path)}
        />
      )}
    </span>
  );
}
