// A clip's tracks, and the dialog that adds a key to one.
import { Plus } from "lucide-preact";
import { act, faultOf } from "../../live/calls";
import { fieldSchema, traitSchemas } from "../../live/catalog";
import type { ListedAsset } from "../../live/contract";
import { ask } from "../../live/notices";
import { counted } from "../../live/words";
import { fields, list, text } from "../../scene/values";
import { assetField } from "../fields/asset-field";
import { fieldLabel } from "../fields/field";
import { Fault, parseColor, parseNumber } from "../fields/parse";
import { IconButton, Menu } from "../kit/buttons";
import { RemoveButton } from "./timeline-tracks";

const ANIMATED_TYPES = ["number", "color", "boolean"];

function askForKey({ path: clipPath }: ListedAsset, trait: string, field: string, part = ""): void {
  const schema = fieldSchema(traitSchemas.value.get(trait), field) ?? { type: "number" };
  const run = (_: string, form: FormData) => {
    const typed = (label: string) => String(form.get(label) ?? "").trim();
    const time = parseNumber(typed("Time"), { type: "number", unit: "s", min: 0 });
    const parse = schema.type === "color" ? parseColor : (it: string) => parseNumber(it, schema);
    const value = schema.type === "boolean" ? form.has("Value") : parse(typed("Value"));
    if (time instanceof Fault) return `Time: ${time.message}`;
    if (value instanceof Fault) return `Value: ${value.message}`;
    const key = { clipPath, path: typed("Part"), trait, field, time, value };
    return faultOf((on) => act("anim-add-key", key, on));
  };
  ask({
    title: `A key for ${fieldLabel(trait, field)}`,
    detail: "It replaces a key at the same time.",
    form: [
      { label: "Time", value: "0" },
      { label: "Value", value: schema.type === "boolean" || "" },
      { label: "Part", value: part, placeholder: "The entity itself, or a path such as Arm/Hand" },
    ],
    answers: [{ label: "Add key", run }],
  });
}

export function ClipTracks({ asset }: { asset: ListedAsset }) {
  const tracks = assetField(asset, "tracks", { type: "array" });
  const addable = () =>
    [...traitSchemas.value].map(([trait, schema]) => ({
      heading: trait,
      items: Object.entries(schema.fields)
        .filter(([, { type, runtime }]) => ANIMATED_TYPES.includes(type) && !runtime)
        .map(([field]) => ({
          label: fieldLabel(trait, field),
          run: () => askForKey(asset, trait, field),
        })),
    }));
  return (
    <section class="trait list" aria-label="Tracks">
      {list(tracks.values[0])
        .map(fields)
        .map((track, at) => {
          const [part, trait, field] = [text(track.path), text(track.trait), text(track.field)];
          const name = [part, fieldLabel(trait, field)].filter(Boolean).join(": ");
          return (
            <span key={at} class="clip-track">
              <span class="grow">{name}</span>
              <small>{counted(list(track.keys).length, "key")}</small>
              <IconButton
                icon={Plus}
                label={`Add a key to ${name}`}
                onClick={() => askForKey(asset, trait, field, part)}
              />
              <RemoveButton from={tracks} at={at} name={name} />
            </span>
          );
        })}
      <Menu label="Add track" class="picker" sections={addable}>
        <Plus size={13} /> Add track
      </Menu>
    </section>
  );
}
