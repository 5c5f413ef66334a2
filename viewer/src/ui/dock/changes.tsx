// The Changes tab: what Save would write.

import { act } from "../../live/calls";
import { readDiff } from "../../live/diffs";
import { documents, isDocument, openDocument } from "../../live/documents";
import { discardAsset } from "../../live/edits/assets";
import { fresh } from "../../live/reads";
import { inspectAsset, select } from "../../live/selection";
import { state, world, worldVersion } from "../../live/store";
import { ChangeList } from "../changes/list";
import { type Thing, thingsOf } from "../changes/things";
import { run } from "../commands/run";
import { COMMANDS } from "../commands/table";
import { Button } from "../kit/buttons";

const MOST_SHOWN = 300;

const unsaved = fresh([state, worldVersion], () => readDiff({ limit: MOST_SHOWN }));

export function ChangeTools() {
  const isClean = !state.value?.unsavedChanges;
  return (
    <>
      <Button
        disabled={!documents.value.some((it) => it.active && it.unsavedChanges)}
        title="Put this document back to its file"
        onClick={() => act("revert-scene")}
      >
        Revert
      </Button>
      <Button disabled={isClean} onClick={() => run(COMMANDS.save)}>
        Save changes
      </Button>
    </>
  );
}

function show({ key, type }: Thing): void {
  const node = world.tree.byKey.get(key);
  if (isDocument(type)) void openDocument(key);
  else if (type) inspectAsset(key);
  else if (node) select([node]);
}

export function Changes() {
  if (!state.value?.unsavedChanges) return <p class="empty">Everything is saved.</p>;
  if (!unsaved.value) return null;
  const { nextCursor } = unsaved.value;
  return (
    <div class="scroll">
      <ChangeList
        things={thingsOf(unsaved.value)}
        onChoose={show}
        trail={({ key, type }) =>
          type && !isDocument(type) && <Button onClick={() => discardAsset(key)}>Discard</Button>
        }
      />
      {nextCursor && <p class="more">Only the first {MOST_SHOWN} changes are shown.</p>}
    </div>
  );
}
