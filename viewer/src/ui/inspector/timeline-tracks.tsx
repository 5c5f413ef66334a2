// A timeline's tracks, and what happens on each.
import { Minus, Plus } from "lucide-preact";
import { MathUtils } from "three";
import { assets, type FieldSchema } from "../../live/catalog";
import type { ListedAsset } from "../../live/contract";
import { sentenceCase } from "../../live/words";
import { type Fields, fields, list, number, text } from "../../scene/values";
import { assetField } from "../fields/asset-field";
import { converted, type Field, partOf, schemaLike } from "../fields/field";
import { NumberInput, TypedInput } from "../fields/inputs";
import { Fault } from "../fields/parse";
import { FieldInput, Row } from "../fields/rows";
import { IconButton, Menu } from "../kit/buttons";

interface TrackType {
  /** The keys of its list, and of an item's time. */
  items: string;
  time: string;
  /** The items that can be added, by what to call them. */
  offers: (start: number) => [label: string, item: Fields][];
}

const offerEach = (type: string, item: (asset: ListedAsset) => Fields) =>
  assets.value
    .filter((asset) => asset.type === type)
    .map((asset): [string, Fields] => [asset.name, item(asset)]);

// biome-ignore format: one type a line
const TYPES: Record<string, TrackType> = {
  animation: { items: "clips", time: "start", offers: (start) => [...offerEach("animation", ({ name }) => ({ start, clip: name })), ["A model's own clip", { start, clip: "Clip" }]] },
  activation: { items: "spans", time: "start", offers: (start) => [["A time in which it shows", { start, end: start + 1 }]] },
  signal: { items: "markers", time: "t", offers: (t) => [["A signal to the game", { t, action: "signal" }]] },
  audio: { items: "cues", time: "t", offers: (t) => offerEach("audio", ({ guid }) => ({ t, clip: guid })) },
  control: { items: "clips", time: "start", offers: (start) => [["Play its effect", { start, duration: 1, particle: true }], ["Play its timeline", { start, duration: 1, subdirector: true }], ...offerEach("prefab", ({ guid }) => ({ start, duration: 1, prefab: guid }))] },
};
const TIMES = ["t", "start", "end", "duration"];
const SECONDS: FieldSchema = { type: "number", unit: "s", min: 0 };

/** Takes one item out of a list. */
export function RemoveButton({ from, at, name }: { from: Field; at: number; name: string }) {
  const remove = () => from.commit((old) => list(old).toSpliced(at, 1));
  return <IconButton icon={Minus} label={`Remove ${name}`} onClick={remove} />;
}

export function TimelineTracks({ asset }: { asset: ListedAsset }) {
  const tracks = assetField(asset, "tracks", { type: "array" });
  const addable = () => {
    const items = Object.entries(TYPES).map(([type, { items }]) => {
      const name = sentenceCase(type);
      const track = {
        id: MathUtils.generateUUID(),
        name,
        target: "",
        muted: false,
        type,
        [items]: [],
      };
      return { label: name, run: () => tracks.commit((old) => [...list(old), track]) };
    });
    return [{ items }];
  };
  return (
    <>
      {list(tracks.values[0]).map((_, at) => (
        <Track key={at} tracks={tracks} at={at} />
      ))}
      <Menu label="Add track" class="button add-trait" sections={addable}>
        <Plus size={13} /> Add track
      </Menu>
    </>
  );
}

function Track({ tracks, at }: { tracks: Field; at: number }) {
  const title = `Track ${at + 1}`;
  const track = partOf(tracks, at, title, { type: "object" });
  const type = text(fields(track.values[0]).type);
  const description = "A path of names below the entity that plays this. Empty is that entity.";
  const target = partOf(track, "target", "Target", { type: "string", description });
  return (
    <section class="trait" aria-label={title}>
      <header>
        <h3 class="grow">{sentenceCase(type)} track</h3>
        <RemoveButton from={tracks} at={at} name={title} />
      </header>
      <Row label="Target">
        <TypedInput field={target} show={String} parse={(typed) => typed} />
      </Row>
      <Row label="Muted">
        <FieldInput field={partOf(track, "muted", "Muted", { type: "boolean" })} />
      </Row>
      {Object.hasOwn(TYPES, type) && <Items track={track} type={type} />}
    </section>
  );
}

function Items({ track, type }: { track: Field; type: string }) {
  const { items: key, time, offers } = TYPES[type] as TrackType;
  const timeOf = (item: unknown) => number(fields(item)[time], 0);
  const stored = partOf(track, key, track.label, { type: "array" });
  const items = converted(stored, stored, list, (all) =>
    list(all).toSorted((a, b) => timeOf(a) - timeOf(b)),
  );
  const all = list(items.values[0]).map(fields);
  const addable = () => {
    const last = all.at(-1);
    const start = last ? number(last.end, timeOf(last) + number(last.duration, 1)) : 0;
    const add = (item: Fields) => () => items.commit((old) => [...list(old), item]);
    return [{ items: offers(start).map(([label, item]) => ({ label, run: add(item) })) }];
  };
  return (
    <>
      {all.map((item, at) => (
        <div key={at} class="track-item">
          <div>
            {Object.keys(item).map((name) => (
              <ItemField
                key={name}
                item={partOf(items, at, "", { type: "object" })}
                name={name}
                isSound={type === "audio"}
              />
            ))}
          </div>
          <RemoveButton from={items} at={at} name={`item ${at + 1}`} />
        </div>
      ))}
      <Menu label="Add to the track" class="picker" sections={addable}>
        <Plus size={13} /> Add to the track
      </Menu>
    </>
  );
}

function ItemField({ item, name, isSound }: { item: Field; name: string; isSound: boolean }) {
  const label = name === "t" ? "Time" : sentenceCase(name);
  const asset = name === "prefab" ? name : isSound && name === "clip" ? "audio" : undefined;
  const schema = TIMES.includes(name)
    ? SECONDS
    : { ...schemaLike(fields(item.values[0])[name]), asset };
  const field = partOf(item, name, label, schema);
  return (
    <Row label={label}>
      {schema === SECONDS ? (
        <NumberInput field={field} required={name !== "duration"} />
      ) : schema.type === "string" && !asset ? (
        <TypedInput
          field={field}
          show={String}
          parse={(it) => it || new Fault("It needs a name.")}
        />
      ) : (
        <FieldInput field={field} />
      )}
    </Row>
  );
}
