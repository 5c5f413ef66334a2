// The traits of the selected entity, or with no selection a guide to the keys.
import { Copy, Minus, Plus, Trash2 } from "lucide-preact";
import {
  addTrait,
  deleteSelection,
  detach,
  duplicateSelection,
  removeTrait,
  setFields,
} from "../live/edits";
import { sceneName } from "../live/files";
import { overrides } from "../live/previews";
import { selection } from "../live/selection";
import { liveTree, traitSchemas } from "../live/store";
import { overridden } from "../scene/overrides";
import { isEditable, type Node, nameOf } from "../scene/tree";
import { fields, text } from "../scene/values";
import { IconButton, Menu } from "./controls";
import { iconOf } from "./icons";
import { TextInput } from "./inputs";
import { Scrubber } from "./scrubber";
import { MOD } from "./shortcuts";
import { TraitFields } from "./trait-fields";

const PERMANENT = ["Transform", "EntityAttributes"];
/** The daemon keeps this trait in step with the instance. */
const MANAGED = "PrefabInstance";
const KEYS: [action: string, ...keys: string[]][] = [
  ["Orbit", "Drag"],
  ["Pan", "Right drag"],
  ["Frame selection", "F"],
  ["Move, rotate, scale", "W", "E", "R"],
  ["Add", "A"],
  ["Search", "/"],
  ["Rename", "F2"],
  ["Duplicate", MOD, "D"],
  ["Delete", "Del"],
  ["Undo", MOD, "Z"],
  ["Redo", MOD, "Shift", "Z"],
  ["Save", MOD, "S"],
];

export function Inspector() {
  const node = selection.value.at(-1);
  return (
    <aside class="panel inspector" aria-label="Inspector">
      {node ? <Entity key={node.row.key} node={node} /> : <Guide />}
    </aside>
  );
}

function Guide() {
  return (
    <>
      <header>
        <h2>Nothing selected</h2>
      </header>
      <div class="scroll">
        <p class="note">
          Click an entity to edit it. Your edits stay unsaved until you save, and Undo takes back
          anyone's.
        </p>
        <dl class="keys-guide">
          {KEYS.map(([action, ...keys]) => (
            <div key={action}>
              <dt class="grow">{action}</dt>
              <dd>
                {keys.map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </dd>
            </div>
          ))}
        </dl>
      </div>
    </>
  );
}

function Entity({ node }: { node: Node }) {
  liveTree();
  const { row } = node;
  const Icon = iconOf(node);
  const locked = !isEditable(node);
  const traits = overridden(row.traits, overrides.value.get(row.key));
  const own = Object.keys(traits).filter((name) => !PERMANENT.includes(name) && name !== MANAGED);
  const rename = (name: string) =>
    setFields([{ node, trait: "EntityAttributes", fields: { name } }], `Rename ${nameOf(node)}`);
  const addable = () => {
    const names = [...traitSchemas.value.keys()].filter(
      (name) => !(name in traits) && !PERMANENT.includes(name) && name !== MANAGED,
    );
    return [{ items: names.map((label) => ({ label, run: () => addTrait(node, label) })) }];
  };

  return (
    <>
      <header>
        <Icon size={15} class="kind" />
        <fieldset class="title" disabled={locked}>
          <TextInput
            id="entity-name"
            label="Name"
            value={text(fields(traits.EntityAttributes).name) || text(row.name)}
            commit={rename}
          />
          <IconButton
            icon={Copy}
            label="Duplicate"
            hint={`${MOD} D`}
            onClick={duplicateSelection}
          />
          <IconButton icon={Trash2} label="Delete" hint="Del" onClick={deleteSelection} />
        </fieldset>
      </header>
      <div class="scroll">
        <Origin node={node} />
        {["Transform", ...own, "EntityAttributes"].map((trait) => (
          <section key={trait} class="trait" aria-label={trait}>
            <header title={traitSchemas.value.get(trait)?.description}>
              <h3 class="grow">{trait}</h3>
              {!locked && !PERMANENT.includes(trait) && (
                <IconButton
                  icon={Minus}
                  label={`Remove ${trait}`}
                  onClick={() => removeTrait(node, trait)}
                />
              )}
            </header>
            {trait === "Animator" && <Scrubber node={node} />}
            <fieldset disabled={locked}>
              <TraitFields node={node} trait={trait} values={fields(traits[trait])} />
            </fieldset>
          </section>
        ))}
        {!locked && (
          <Menu label="Add trait" class="button add-trait" sections={addable}>
            <Plus size={13} /> Add trait
          </Menu>
        )}
      </div>
      <footer class="identity">
        {row.guid ?? (row.id === null ? "No GUID" : `No GUID; id ${row.id}`)}
      </footer>
    </>
  );
}

function Origin({ node }: { node: Node }) {
  const { baseScene, prefab } = node.row;
  const count = selection.value.length;
  if (baseScene)
    return <p class="note">From {sceneName(baseScene)}. Open that scene to edit it.</p>;
  if (count > 1) {
    return <p class="note">{count} selected. A field that you edit changes in all that have it.</p>;
  }
  if (!prefab) return null;
  return (
    <p class="note">
      <span class="grow">A prefab instance</span>
      <button type="button" class="button" onClick={() => detach(node)}>
        Detach
      </button>
    </p>
  );
}
