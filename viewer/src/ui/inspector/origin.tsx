// Where the inspected entity comes from, and how an instance differs from its prefab.
import { assets } from "../../live/catalog";
import { openDocument } from "../../live/documents";
import {
  actOnInstance,
  isOverridden,
  openPrefab,
  prefabOf,
  type Scope,
} from "../../live/edits/prefabs";
import { selection } from "../../live/selection";
import { liveTree } from "../../live/store";
import { fileName } from "../../live/words";
import type { Node } from "../../scene/tree";
import { Button, Menu } from "../kit/buttons";

export function Origin({ leader }: { leader: Node }) {
  const { baseScene, prefab, owner } = leader.row;
  const count = selection.value.length;
  if (baseScene) {
    return (
      <p class="note">
        <span class="grow">From {fileName(baseScene)}</span>
        <Button onClick={() => openDocument(baseScene)}>Open</Button>
      </p>
    );
  }
  if (count > 1) {
    return <p class="note">{count} selected. A field that you edit changes in all that have it.</p>;
  }
  return prefab || owner ? <Instance node={leader} /> : null;
}

function Instance({ node }: { node: Node }) {
  const tree = liveTree();
  const { member, added, removedTraits = [], removedMembers = [] } = node.row;
  const prefab = prefabOf(node);
  const parts = member
    ? [node]
    : tree.order.slice(node.index, node.end).filter((it) => tree.ownerOf(it) === node);
  const others = () => {
    const choices = assets.value.filter((it) => it.type === "prefab" && it !== prefab);
    return [
      {
        items: choices.map(({ name, path }) => ({
          label: name,
          run: () => actOnInstance(node, "replace", { path }),
        })),
      },
    ];
  };
  return (
    <section class="trait instance" aria-label="Prefab">
      <header>
        <span class="wrap">
          {member ? "Part of" : "Instance of"}
          <button
            type="button"
            class="link"
            title="Open the prefab"
            disabled={!prefab}
            onClick={() => openPrefab(node)}
          >
            {prefab?.name ?? "a missing prefab"}
          </button>
        </span>
        {!member && (
          <>
            <Menu label="Replace" class="button" sections={others}>
              Replace
            </Menu>
            <Button onClick={() => actOnInstance(node, "detach")}>Detach</Button>
          </>
        )}
      </header>
      {removedMembers.map((path) => (
        <Override
          key={path}
          node={node}
          scope={{ member: path }}
          name={path}
          words={`${path} is removed`}
        />
      ))}
      {removedTraits.map((trait) => (
        <Override
          key={trait}
          node={node}
          scope={{ member: member ?? "", trait }}
          name={trait}
          words={`${trait} is removed`}
        />
      ))}
      {parts.some(isOverridden) && (
        <Override
          node={node}
          scope={{ member }}
          name="all"
          words={added ? "Added to this instance" : "All its overrides"}
        />
      )}
    </section>
  );
}

interface OverrideProps {
  node: Node;
  scope: Scope;
  /** Of what is overridden. */
  name: string;
  words?: string;
}

export function Override({ node, scope, name, words = "Overridden" }: OverrideProps) {
  return (
    <small class="aside override">
      <span class="wrap">{words}</span>
      <button
        type="button"
        class="link"
        aria-label={`Apply ${name}`}
        title="Put it into the prefab, for all its instances"
        onClick={() => actOnInstance(node, "apply", scope)}
      >
        Apply
      </button>
      <button
        type="button"
        class="link"
        aria-label={`Revert ${name}`}
        title="Go back to what the prefab has"
        onClick={() => actOnInstance(node, "revert", scope)}
      >
        Revert
      </button>
    </small>
  );
}
