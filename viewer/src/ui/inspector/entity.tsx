// The traits of the selected entities. An edit goes to each one that has the trait.
import { Minus, Plus } from "lucide-preact";
import { traitSchemas } from "../../live/catalog";
import { addTrait, canEdit, removeTrait } from "../../live/edits";
import { selection } from "../../live/selection";
import type { Node } from "../../scene/tree";
import { placementOf } from "../../space/places";
import { CommandButton } from "../commands/run";
import { traitField } from "../fields/field";
import { TypedInput } from "../fields/inputs";
import { Fault } from "../fields/parse";
import { Row } from "../fields/rows";
import { IconButton, Menu } from "../kit/buttons";
import { iconOf } from "../kit/icons";
import { Measures } from "./measures";
import { Origin } from "./origin";
import { Scrubber } from "./scrubber";
import { TraitFields } from "./trait-fields";

const PERMANENT = ["Transform", "EntityAttributes"];
/** The daemon keeps PrefabInstance in step with the instance. */
const isOptional = (trait: string) => !PERMANENT.includes(trait) && trait !== "PrefabInstance";

/** An instance or a member goes back to the name that its prefab gives it. */
const hasDefaultName = ({ row }: Node) => row.prefab || (row.owner && !row.added);

export function EntityInspector({ leader }: { leader: Node }) {
  const { row } = leader;
  const Icon = iconOf(leader);
  const locked = !canEdit(leader);
  const editable = selection.value.filter(canEdit);
  const nodes = locked ? [leader] : editable;
  const name = traitField(nodes, "EntityAttributes", "name");
  const problem = placementOf(leader)?.problem;
  const player = ["Director", "Animator", "SkeletalAnimator"].find((trait) => row.traits[trait]);
  const addable = () => {
    const names = [...traitSchemas.value.keys()].filter(
      (trait) => isOptional(trait) && nodes.some((node) => !node.row.traits[trait]),
    );
    return [{ items: names.sort().map((label) => ({ label, run: () => addTrait(nodes, label) })) }];
  };

  return (
    <>
      <header class="title">
        <Icon size={15} class="kind" />
        <fieldset disabled={locked}>
          <Row>
            <TypedInput
              id="entity-name"
              field={{ ...name, values: name.values.map((it, at) => it || nodes[at]?.row.name) }}
              show={String}
              parse={(text) =>
                text || (nodes.every(hasDefaultName) ? null : new Fault("It needs a name."))
              }
            />
          </Row>
        </fieldset>
        <CommandButton name="duplicate" />
        <CommandButton name="remove" />
      </header>
      <div class="scroll">
        <Origin leader={leader} />
        <Measures />
        {problem && <p class="note clash">{problem}</p>}
        {["Transform", ...Object.keys(row.traits).filter(isOptional), "EntityAttributes"].map(
          (trait) => {
            const having = nodes.filter((node) => node.row.traits[trait] || !isOptional(trait));
            return (
              <section key={trait} class="trait" aria-label={trait}>
                <header title={traitSchemas.value.get(trait)?.description}>
                  <h3 class="grow">{trait}</h3>
                  {having.length < nodes.length && (
                    <small>{`${having.length} of ${nodes.length}`}</small>
                  )}
                  {!locked && isOptional(trait) && (
                    <IconButton
                      icon={Minus}
                      label={`Remove ${trait}`}
                      onClick={() => removeTrait(having, trait)}
                    />
                  )}
                </header>
                {trait === player && <Scrubber node={leader} />}
                <fieldset disabled={locked}>
                  <TraitFields nodes={having} trait={trait} />
                </fieldset>
              </section>
            );
          },
        )}
        {!locked && (
          <Menu label="Add trait" class="button add-trait" sections={addable}>
            <Plus size={13} /> Add trait
          </Menu>
        )}
      </div>
      <footer class="identity">
        {row.member ?? row.guid ?? (row.id === null ? "No GUID" : `No GUID; id ${row.id}`)}
      </footer>
    </>
  );
}
