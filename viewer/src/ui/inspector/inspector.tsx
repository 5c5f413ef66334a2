// The right-hand panel: the selected entities or asset, or with neither a guide to the keys.
import { assets } from "../../live/catalog";
import { isReadOnly, reviewed } from "../../live/review";
import { claimSelection, inspectedAsset, selection, selectionId } from "../../live/selection";
import { keysOf } from "../commands/run";
import { COMMANDS } from "../commands/table";
import { Splitter } from "../kit/splitter";
import { ReviewPanel } from "../review/panel";
import { AssetInspector } from "./asset";
import { EntityInspector } from "./entity";

// biome-ignore format: a short list
const GUIDED = ["frame", "translate", "rotate", "scale", "add", "search", "rename", "duplicate", "group", "remove", "undo", "redo", "save"] as const;

export function Inspector() {
  const asset = assets.value.find(({ path }) => path === inspectedAsset.value);
  const leader = selection.value.at(-1);
  return (
    <aside class="panel inspector" aria-label="Inspector" onFocusIn={claimSelection}>
      {asset ? (
        <AssetInspector key={asset.path} asset={asset} />
      ) : reviewed.value && (isReadOnly.value || !leader) ? (
        <ReviewPanel subject={reviewed.value} />
      ) : leader ? (
        <EntityInspector key={selectionId.value} leader={leader} />
      ) : (
        <Guide />
      )}
      <Splitter name="inspector" edge="left" least={260} />
    </aside>
  );
}

function Guide() {
  const keys: [string, string[]][] = [
    ["Orbit", ["Drag"]],
    ["Pan", ["Right drag"]],
    ["More commands", ["Right click", ...keysOf("more")]],
    ...GUIDED.map((name): [string, string[]] => [COMMANDS[name].label, keysOf(name)]),
  ];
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
          {keys.map(([action, keys]) => (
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
