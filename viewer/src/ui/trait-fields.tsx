// The fields of one trait, each with the input that its schema, or else its value, calls for.
import { setFields } from "../live/edits";
import { drafts } from "../live/previews";
import { selection } from "../live/selection";
import { traitSchemas, world } from "../live/store";
import type { FieldSchema } from "../live/types";
import { isEditable, type Node, nameOf } from "../scene/tree";
import { type Fields, fields, isPoint, text } from "../scene/values";
import { sentenceCase } from "./format";
import { ChoiceInput, ColorInput, type Editing, JsonInput, NumberInput, TextInput } from "./inputs";

interface Props {
  node: Node;
  trait: string;
  values: Fields;
}

/** Shown elsewhere, or changed by other means. */
const HIDDEN = new Set(["name", "guid", "parentId"].map((field) => `EntityAttributes.${field}`));
const ASSET_TYPES = new Map([
  ["Renderable3DPrimitive.material", "material"],
  ["Renderable3D.material", "material"],
  ["ParticleEmitter.effect", "particle"],
  ["Director.timeline", "timeline"],
]);
const TRANSFORM_ROWS = [
  { title: "Position", prefix: "" },
  { title: "Rotation", prefix: "r", factor: 180 / Math.PI, step: 5 },
  { title: "Scale", prefix: "s" },
];

/** An edit goes to every selected entity that has the trait. */
function editing({ node, trait, values }: Props, field: string, label: string): Editing<unknown> {
  const edits = (value: unknown) => {
    const others = selection.value.includes(node) ? selection.value : [];
    const sharing = others.filter((it) => it !== node && isEditable(it) && it.row.traits[trait]);
    return [...sharing, node].map((it) => ({ node: it, trait, fields: { [field]: value } }));
  };
  return {
    label,
    value: values[field] ?? traitSchemas.value.get(trait)?.fields[field]?.default,
    preview: (value) => {
      drafts.value = value === null ? [] : edits(value);
    },
    commit: (value) => {
      const all = edits(value);
      const whose = all.length > 1 ? `${all.length} entities` : nameOf(node);
      void setFields(all, `Set ${label.toLowerCase()} of ${whose}`);
    },
  };
}

export function TraitFields(props: Props) {
  const { trait, values } = props;
  if (trait === "Transform") return <TransformFields {...props} />;
  const known = traitSchemas.value.get(trait)?.fields ?? {};
  const names = [...new Set([...Object.keys(known), ...Object.keys(values)])];
  return (
    <>
      {names
        .filter((field) => !HIDDEN.has(`${trait}.${field}`))
        .map((field) => (
          <div key={field} class="field">
            <span title={field}>{sentenceCase(field)}</span>
            <FieldInput
              {...editing(props, field, sentenceCase(field))}
              schema={Object.hasOwn(known, field) ? known[field] : undefined}
              assetType={ASSET_TYPES.get(`${trait}.${field}`)}
            />
          </div>
        ))}
    </>
  );
}

function TransformFields(props: Props) {
  return (
    <>
      {TRANSFORM_ROWS.map(({ title, prefix, ...scale }) => (
        <div key={title} class="field vector">
          <span>{scale.factor ? `${title} °` : title}</span>
          {["X", "Y", "Z"].map((axis) => (
            <NumberInput
              key={axis}
              handle={axis}
              {...scale}
              {...editing(props, prefix + axis.toLowerCase(), `${title} ${axis}`)}
            />
          ))}
        </div>
      ))}
    </>
  );
}

function assetChoices(type: string): Map<string, string> {
  const choices = new Map([["", "None"]]);
  for (const { guid, assetType, path, data } of world.mirror.assets.values()) {
    if (guid && assetType === type) {
      choices.set(guid, text(fields(data).name) || path.replace(/^.*\/|\.\w+\.json$/g, ""));
    }
  }
  return choices;
}

function FieldInput(props: Editing<unknown> & { schema?: FieldSchema; assetType?: string }) {
  const { schema, assetType, ...input } = props;
  const { label, value, commit } = input;
  if (assetType) return <ChoiceInput {...input} choices={assetChoices(assetType)} />;
  switch (schema?.type ?? typeof value) {
    case "number":
    case "integer":
      return <NumberInput {...input} integer={schema?.type === "integer"} />;
    case "color":
      return <ColorInput {...input} />;
    case "enum":
      return (
        <ChoiceInput
          {...input}
          choices={new Map(schema?.choices?.map((it) => [it, it || "None"]))}
        />
      );
    case "string":
      return <TextInput label={label} value={text(value, JSON.stringify(value))} commit={commit} />;
    case "boolean":
      return (
        <input
          type="checkbox"
          aria-label={label}
          checked={value === true}
          onChange={(event) => commit(event.currentTarget.checked)}
        />
      );
    case "point":
      return <PointInput {...input} />;
    default:
      return <JsonInput {...input} />;
  }
}

function PointInput(props: Editing<unknown>) {
  const { label, value, preview, commit } = props;
  if (!isPoint(value)) return <JsonInput {...props} />;
  return (
    <span class="pair">
      {["X", "Z"].map((axis, index) => (
        <NumberInput
          key={axis}
          handle={axis}
          label={`${label} ${axis}`}
          value={value[index]}
          preview={(number) => preview(value.with(index, Number(number)))}
          commit={(number) => commit(value.with(index, Number(number)))}
        />
      ))}
    </span>
  );
}
