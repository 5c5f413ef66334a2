// The rows of one trait: its schema's fields, and the few that need more than a schema says.
import { assetWithGuid, traitSchemas } from "../../live/catalog";
import { canReparent, isInWall, isPrefabRoot, rearrangeable, reparent } from "../../live/edits";
import { overriddenFields } from "../../live/edits/prefabs";
import { inspectAsset } from "../../live/selection";
import { liveTree } from "../../live/store";
import { type Node, nameOf } from "../../scene/tree";
import { fields } from "../../scene/values";
import { EntityPicker } from "../fields/entity-picker";
import { traitField } from "../fields/field";
import { NumberInput } from "../fields/inputs";
import { FieldInput, Row } from "../fields/rows";
import { ClipChoice, ClipList } from "./clips";
import { Override } from "./origin";

interface Props {
  nodes: Node[];
  trait: string;
}

/** Shown elsewhere, or changed by other means. */
const HIDDEN = new Set(["name", "guid", "parentId"].map((field) => `EntityAttributes.${field}`));
const INPUTS = new Map([
  ["Animator.clips", ClipList],
  ["Animator.clip", ClipChoice],
]);
const TRANSFORM_ROWS = { "": "Position", r: "Rotation °", s: "Scale" };

export function TraitFields({ nodes, trait }: Props) {
  // A node outlives a change of its row, so equal props don't mean that nothing changed.
  liveTree();
  if (trait === "Transform") return <TransformFields nodes={nodes} />;
  const only = nodes.length === 1 && nodes[0];
  const values = fields(nodes.at(-1)?.row.traits[trait]);
  const names = new Set(Object.keys({ ...traitSchemas.value.get(trait)?.fields, ...values }));
  return (
    <>
      {[...names]
        .filter((name) => !HIDDEN.has(`${trait}.${name}`))
        .map((name) => {
          const field = traitField(nodes, trait, name);
          if (field.schema.runtime) return null;
          const Input = INPUTS.get(`${trait}.${name}`) ?? FieldInput;
          const note = (
            <>
              {name === "color" && <MaterialNote by={values.material} />}
              {only && overriddenFields(only, trait).includes(name) && (
                <Override
                  node={only}
                  name={field.label}
                  scope={{ member: only.row.member ?? "", trait, field: name }}
                />
              )}
            </>
          );
          return (
            <Row key={name} label={field.label} note={note}>
              <Input field={field} nodes={nodes} />
            </Row>
          );
        })}
    </>
  );
}

function MaterialNote({ by }: { by: unknown }) {
  const material = assetWithGuid(by);
  if (!material) return null;
  return (
    <small class="aside">
      Overridden by the material{" "}
      <button type="button" class="link" onClick={() => inspectAsset(material.path)}>
        {material.name}
      </button>
    </small>
  );
}

function TransformFields({ nodes }: { nodes: Node[] }) {
  const only = nodes.length === 1 && nodes[0];
  const overridden = only ? overriddenFields(only, "Transform") : [];
  const free = nodes.filter((node) => !isInWall(node));
  // An instance that has no position of its own would move along with its prefab's root.
  const hasRoot = nodes.some(isPrefabRoot);
  const rows = Object.entries(TRANSFORM_ROWS).filter(([prefix]) => !hasRoot || prefix === "s");
  return (
    <>
      {hasRoot && (
        <p class="note">
          Each instance has its own position and rotation. Move the parts to shift them in all.
        </p>
      )}
      {free.length === 0 && <p class="note">Its wall places it. Set “At” to move it.</p>}
      {(free.length > 0 ? rows : []).map(([prefix, label]) => (
        <Row
          key={label}
          label={label}
          class={
            overridden.some((it) => it.slice(0, -1) === prefix) ? "vector overridden" : "vector"
          }
        >
          <span class="tuple">
            {["X", "Y", "Z"].map((axis) => (
              <NumberInput
                key={axis}
                handle={axis}
                field={traitField(free, "Transform", prefix + axis.toLowerCase())}
              />
            ))}
          </span>
        </Row>
      ))}
      {only && overridden.length > 0 && (
        <Override
          node={only}
          name="Transform"
          scope={{ member: only.row.member ?? "", trait: "Transform" }}
        />
      )}
      <Parent nodes={rearrangeable(nodes)} />
    </>
  );
}

function Parent({ nodes }: { nodes: Node[] }) {
  const [parent, ...others] = new Set(nodes.map((node) => node.parent));
  if (parent === undefined) return null;
  return (
    <Row label="Parent" class="vector">
      <EntityPicker
        label="Parent"
        shown={others.length > 0 ? "Mixed" : parent ? nameOf(parent) : "None"}
        offers={(node) => canReparent(nodes, node)}
        onPick={(node) => reparent(nodes, node)}
      />
    </Row>
  );
}
