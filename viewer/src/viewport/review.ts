// Lays the ticked changes of what is under review over the stage.
import { effect, untracked } from "@preact/signals";
import type { Row } from "../../mirror.js";
import type { Stage } from "../draw/stage";
import { reviewed, shownDiff, side } from "../live/review";
import { shownProposal } from "../live/store";
import { unticked } from "../live/ticks";
import type { Changes } from "../scene/review";
import { keepChangesInView } from "../space/places";

const MOST_LOOKED_FOR = 20;

function ticked(): Changes | null {
  const page = shownDiff.value;
  if (!page) return null;
  const { before, after } = page.rows;
  const isPrefabOut = page.documents?.some(({ path }) => unticked.value.has(path ?? ""));
  const hasRow = new Set([...before, ...after].map(({ key }) => key));
  /** A member that comes without its instance has changed with its prefab. */
  const isTicked = ({ key, owner }: Row) =>
    owner && !hasRow.has(owner) ? !isPrefabOut : !unticked.value.has(owner ?? key);
  const rowsThat = (wanted: boolean) => ({
    before: before.filter((row) => isTicked(row) === wanted),
    after: after.filter((row) => isTicked(row) === wanted),
  });
  const isApplied = !!shownProposal.value;
  const assets = (page.diff.assets as NonNullable<Changes["assets"]>).flatMap((asset) => {
    if (!unticked.value.has(asset.path)) return asset;
    const changes = asset.changes?.map((change) => ({ ...change, after: change.before }));
    return isApplied ? { ...asset, changes } : [];
  });
  return {
    rows: rowsThat(true),
    leftOut: isApplied ? rowsThat(false) : undefined,
    isApplied,
    assets,
    side: side.value,
  };
}

export function showReviews(stage: Stage): void {
  // From one subject to the next the camera stays, so that they can be compared.
  let isFirst = true;
  effect(() => {
    const shown = ticked();
    const keys = [shown?.rows.after ?? [], shown?.rows.before ?? []].flatMap((rows) =>
      rows
        .filter(({ owner }) => !owner)
        .slice(0, MOST_LOOKED_FOR)
        .map(({ key }) => key),
    );
    untracked(() => {
      stage.review(shown);
      if (isFirst) keepChangesInView(keys);
    });
    isFirst = !reviewed.value || (isFirst && !shown);
  });
}
