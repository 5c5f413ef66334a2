// An Animator's clips, which it stores as JSON in a string, and the one that plays.
import { Minus, Plus } from "lucide-preact";
import { assets, assetWithGuid } from "../../live/catalog";
import { inspectAsset } from "../../live/selection";
import type { Node } from "../../scene/tree";
import { type Fields, fields, list, text } from "../../scene/values";
import type { Field } from "../fields/field";
import { ChoiceInput } from "../fields/inputs";
import { parseJson } from "../fields/parse";
import { IconButton, Menu } from "../kit/buttons";

interface Props {
  field: Field;
  nodes: Node[];
}

function clipsIn(stored: unknown): Fields[] {
  return list(typeof stored === "string" ? parseJson(stored) : stored).map(fields);
}

export function ClipChoice({ field, nodes }: Props) {
  const [first = [], ...others] = nodes.map(({ row }) =>
    clipsIn(fields(row.traits.Animator).clips).map(({ name }) => text(name)),
  );
  const shared = first.filter((name) => others.every((names) => names.includes(name)));
  const choices = new Map(["", ...shared].map((name) => [name, name || "None"]));
  return (
    <ChoiceInput field={field} choices={choices} strayLabel={`${field.values[0]} (no such clip)`} />
  );
}

export function ClipList({ field }: Props) {
  const rows = clipsIn(field.values.at(-1));
  const replace = (name: unknown, added: Fields[] = []) =>
    field.commit((old) =>
      JSON.stringify([...clipsIn(old).filter((it) => it.name !== name), ...added]),
    );
  const addable = () => {
    const clips = assets.value.filter(({ type }) => type === "animation");
    return [
      {
        items: clips.map(({ name, guid }) => ({
          label: name,
          run: () => replace(name, [{ name, clip: guid }]),
        })),
      },
    ];
  };
  return (
    <span class="list">
      {rows.map(({ name, clip }) => {
        const asset = assetWithGuid(clip);
        return (
          <span key={name}>
            <button
              type="button"
              class="link grow"
              disabled={!asset}
              onClick={() => inspectAsset(asset?.path ?? null)}
            >
              {asset ? text(name) : `${text(name)} (missing)`}
            </button>
            <IconButton icon={Minus} label={`Remove clip ${name}`} onClick={() => replace(name)} />
          </span>
        );
      })}
      <Menu label="Add clip" class="picker" sections={addable}>
        <Plus size={13} /> Add clip
      </Menu>
    </span>
  );
}
