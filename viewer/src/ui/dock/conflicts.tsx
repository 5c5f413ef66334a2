// The Conflicts tab: where a file and the unsaved edits of it disagree.
import { computed } from "@preact/signals";
import { act } from "../../live/calls";
import { worded } from "../../live/messages";
import { select } from "../../live/selection";
import { liveTree, state } from "../../live/store";
import { fileName } from "../../live/words";
import { wholeConflict } from "../changes/conflict-words";
import { placeOf, Value } from "../changes/values";
import { Button } from "../kit/buttons";

const MOST_SHOWN = 200;

/** Of every document, assets included. */
export const shownConflicts = computed(() =>
  (worded(state.value)?.documents ?? []).flatMap(({ path, type, active, conflicts }) =>
    conflicts.map((conflict) => ({ ...conflict, path: path ?? "", type, active })),
  ),
);

function resolve(keep: "live" | "disk", scenePath: string, ids?: string[]) {
  return act("resolve-conflicts", { keep, scenePath, ids });
}

export function ConflictTools() {
  const all = (keep: "live" | "disk") => () => {
    for (const path of new Set(shownConflicts.value.map((it) => it.path))) void resolve(keep, path);
  };
  return (
    <>
      <Button onClick={all("live")}>Keep all mine</Button>
      <Button onClick={all("disk")}>Keep all disk</Button>
    </>
  );
}

export function Conflicts() {
  const conflicts = shownConflicts.value;
  return (
    <div class="scroll">
      <p class="more">The file changed where there are unsaved edits. Choose, then save.</p>
      <ul class="log">
        {conflicts.slice(0, MOST_SHOWN).map((conflict) => {
          const { id, path, active } = conflict;
          const node = active && liveTree().byKey.get(conflict.guid ?? "");
          const { label, schema } = placeOf(conflict);
          const sentence = wholeConflict(conflict);
          return (
            <li key={path + id}>
              <span class="wrap">
                {!active && <span>{fileName(path)}</span>}
                <button
                  type="button"
                  class="link"
                  disabled={!node}
                  onClick={() => node && select([node])}
                >
                  {conflict.name}
                </button>
                {sentence ?? (
                  <>
                    <span class="place">{label}</span>
                    <small>mine</small>
                    <Value value={conflict.live} schema={schema} />
                    <small>disk</small>
                    <Value value={conflict.disk} schema={schema} />
                  </>
                )}
              </span>
              <Button onClick={() => resolve("live", path, [id])}>Keep mine</Button>
              <Button onClick={() => resolve("disk", path, [id])}>Keep disk</Button>
            </li>
          );
        })}
      </ul>
      {conflicts.length > MOST_SHOWN && (
        <p class="more">{conflicts.length - MOST_SHOWN} more will show as these are settled.</p>
      )}
    </div>
  );
}
