// The two lists of differences: what a save would write, and where the file and the scene disagree.
import { ArrowRight } from "lucide-preact";
import { get } from "../live/api";
import { act } from "../live/calls";
import { discardAsset, sceneName } from "../live/files";
import { select } from "../live/selection";
import { liveTree, state } from "../live/store";
import type { DiffPage } from "../live/types";
import { counted, type Place, placeName, valueAt } from "./format";
import { useRead } from "./use-read";

const MOST_SHOWN = 200;

export function resolve(keep: "live" | "disk", ids?: string[]): void {
  void act("resolve-conflicts", { keep, ids });
}

function EntityName({ guid, name }: { guid: string | null; name: string | null }) {
  const node = liveTree().byKey.get(guid ?? "");
  return (
    <button type="button" class="entity" disabled={!node} onClick={() => node && select([node])}>
      {name ?? "Scene"}
    </button>
  );
}

function Value({ place, value }: { place: Place; value: unknown }) {
  const { text, color } = valueAt(place, value);
  return (
    <code title={text}>
      {color && <i style={{ background: color }} />}
      {text}
    </code>
  );
}

export function Changes() {
  const page = useRead(() => get<DiffPage>(`diff?limit=${MOST_SHOWN}`));
  if (!state.value?.unsavedChanges) return <p class="empty">Everything is saved.</p>;
  if (!page) return null;
  const { added, removed, changed, assets, counts } = page.diff;
  return (
    <ul class="log">
      {Object.entries({ added, removed }).flatMap(([kind, entities]) =>
        entities.map((entity, index) => (
          <li key={`${kind} ${index}`}>
            <span class={`tag ${kind}`}>{kind}</span>
            <EntityName {...entity} />
          </li>
        )),
      )}
      {changed.map((change, index) => (
        <li key={index}>
          <span class="tag">changed</span>
          <EntityName {...change} />
          <span class="place">{placeName(change)}</span>
          <Value place={change} value={change.before} />
          <ArrowRight size={12} />
          <Value place={change} value={change.after} />
        </li>
      ))}
      {assets.map(({ path, changed }) => (
        <li key={path}>
          <span class="tag">asset</span>
          <span class="grow">
            {sceneName(path)}
            <small>{counted(changed, "change")}</small>
          </span>
          <button type="button" class="button" onClick={() => discardAsset(path)}>
            Discard
          </button>
        </li>
      ))}
      {page.nextCursor && (
        <li class="more">
          The first {MOST_SHOWN} are shown, of{" "}
          {Object.entries(counts)
            .filter(([, count]) => count > 0)
            .map(([kind, count]) => `${count.toLocaleString()} ${kind}`)
            .join(", ")}
          .
        </li>
      )}
    </ul>
  );
}

export function Conflicts() {
  const conflicts = state.value?.conflicts ?? [];
  return (
    <ul class="log">
      <li class="more">The file changed where this scene has unsaved edits. Choose, then save.</li>
      {conflicts.slice(0, MOST_SHOWN).map((conflict) => (
        <li key={conflict.id}>
          <EntityName {...conflict} />
          <span class="place">{placeName(conflict)}</span>
          <small>mine</small>
          <Value place={conflict} value={conflict.live} />
          <small>disk</small>
          <Value place={conflict} value={conflict.disk} />
          <span class="grow" />
          <button type="button" class="button" onClick={() => resolve("live", [conflict.id])}>
            Keep mine
          </button>
          <button type="button" class="button" onClick={() => resolve("disk", [conflict.id])}>
            Keep disk
          </button>
        </li>
      ))}
    </ul>
  );
}
