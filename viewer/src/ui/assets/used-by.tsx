// The files and entities that use an asset.
import { useMemo } from "preact/hooks";
import { get } from "../../live/api";
import type { UsingFile } from "../../live/contract";
import { isDocument, openDocument } from "../../live/documents";
import { fresh } from "../../live/reads";
import { inspectAsset } from "../../live/selection";
import { snapshots } from "../../live/store";
import { fileName } from "../../live/words";
import { FirstFew } from "../kit/first-few";

const MOST_SHOWN = 30;

function entitiesOf({ entities = [], entityCount = 0 }: UsingFile): string {
  const more = entityCount - entities.length;
  return entities.map(({ name }) => name).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** It reads the whole project, so it isn't asked again at each edit. */
export function UsedBy({ path }: { path: string }) {
  const found = useMemo(
    () => fresh([snapshots], () => get("usages", { path, entities: 3 })),
    [path],
  );
  if (!found.value) return null;
  // A mesh file is only a step on the way from a prefab to its model.
  const users = found.value.usedBy.filter(({ type }) => type !== "mesh" && type !== "binary");
  const isCut = found.value.usedBy.length < found.value.totalCount;
  return (
    <section class="trait used-by" aria-label="Used by">
      <header>
        <h3>Used by</h3>
      </header>
      <FirstFew
        most={MOST_SHOWN}
        rows={users.map((user) => (
          <button
            key={`${user.path} ${user.proposal}`}
            type="button"
            title={user.path}
            onClick={() => (isDocument(user.type) ? openDocument : inspectAsset)(user.path)}
          >
            <span class="grow">{fileName(user.path)}</span>
            <small class="grow">
              {user.proposal ? `proposed in ${user.proposal}` : entitiesOf(user)}
            </small>
          </button>
        ))}
      />
      {found.value.totalCount === 0 && <p>Nothing uses it.</p>}
      {isCut && <p>Only the first {found.value.usedBy.length} files are listed.</p>}
    </section>
  );
}
