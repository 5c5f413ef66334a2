// The Assets tab: the project's prefabs, models, materials, effects and clips.
import { signal } from "@preact/signals";
import { Plus } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { get } from "../../live/api";
import { assets, listAssetsAgain } from "../../live/catalog";
import type { ListedAsset } from "../../live/contract";
import { openDocument } from "../../live/documents";
import { ASSET_KINDS, createAsset, deleteAsset, renameAsset } from "../../live/edits/assets";
import { fresh } from "../../live/reads";
import { inspectAsset, inspectedAsset, selection } from "../../live/selection";
import { state } from "../../live/store";
import { fileName, ranked, rankOf } from "../../live/words";
import { CommandButton } from "../commands/run";
import { Menu, Segmented } from "../kit/buttons";
import { iconOfAsset } from "../kit/icons";
import { openMenu } from "../kit/menu";
import { SearchBox } from "../kit/search";
import { applyAsset, draggedAsset, isPlaced } from "./apply";
import { Thumbnail } from "./thumbnail";

const MOST_SHOWN = 200;
const RELIST_MS = 4000;
const SHELVES = {
  Prefabs: ["prefab"],
  Models: ["model"],
  Materials: ["material"],
  Effects: ["particle"],
  Clips: ["animation", "timeline", "spriteanim"],
  Images: ["image", "environment"],
};
const TYPES = Object.values(SHELVES).flat();
const TYPES_BY_SHELF = { All: TYPES, ...SHELVES, Unused: TYPES };
type Shelf = keyof typeof TYPES_BY_SHELF;

const search = signal("");
const shelf = signal<Shelf>("All");
const unused = fresh([assets], async () => {
  const listed = await get("scan-assets", { unused: true });
  return listed.assets.map(({ path }) => path);
});

export function AssetTools() {
  const creatable = () => [
    {
      items: (["material", "particle", "animation", "timeline"] as const).map((type) => ({
        label: `New ${ASSET_KINDS[type].word}`,
        icon: iconOfAsset(type),
        run: () => createAsset(type),
      })),
    },
  ];
  return (
    <>
      <SearchBox
        id="asset-search"
        label="Search assets"
        words={search}
        onLeave={() => document.querySelector<HTMLElement>(".tile")?.focus()}
      />
      <Menu label="New asset" class="button" sections={creatable}>
        <Plus size={13} /> New
      </Menu>
      <CommandButton name="importFiles" />
    </>
  );
}

export function Assets() {
  useEffect(() => {
    listAssetsAgain();
    const timer = setInterval(listAssetsAgain, RELIST_MS);
    return () => clearInterval(timer);
  }, []);
  const words = search.value.trim().toLowerCase();
  const only = shelf.value === "Unused" ? new Set(unused.value) : undefined;
  const listed = assets.value.filter(({ path }) => !only || only.has(path));
  const found = ranked(
    TYPES_BY_SHELF[shelf.value].flatMap((wanted) => listed.filter(({ type }) => type === wanted)),
    ({ name, path }) => (words ? rankOf(rankOf(name, words) < 0 ? path : name, words) : 0),
  );
  const shelves = Object.keys(TYPES_BY_SHELF).map((label) => ({ label, value: label as Shelf }));

  return (
    <div class="assets">
      <Segmented
        label="Type of asset"
        value={shelf.value}
        options={shelves}
        onChange={(chosen) => {
          shelf.value = chosen;
        }}
      />
      <div class="tiles scroll">
        {found.slice(0, MOST_SHOWN).map((asset, index) => (
          <Tile key={asset.path} asset={asset} isFirst={index === 0} />
        ))}
        {found.length === 0 && <p class="empty">{words ? "No asset matches." : "None yet."}</p>}
        {found.length > MOST_SHOWN && (
          <p class="empty">Search to see the other {found.length - MOST_SHOWN}.</p>
        )}
      </div>
    </div>
  );
}

/** The tile that an arrow key leads to. */
function neighbour(tile: HTMLElement, key: string): HTMLElement | undefined {
  const tiles = [...(tile.parentElement?.querySelectorAll<HTMLElement>(".tile") ?? [])];
  const inRow = tiles.filter(({ offsetTop }) => offsetTop === tiles[0]?.offsetTop).length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -inRow, ArrowDown: inRow }[key];
  return step ? tiles[tiles.indexOf(tile) + step] : undefined;
}

/** Tab stops at the first only, and the arrow keys lead to the others. */
function Tile({ asset, isFirst }: { asset: ListedAsset; isFirst: boolean }) {
  const { path, name, type } = asset;
  const Icon = iconOfAsset(type);
  const open = () => type === "prefab" && openDocument(path);
  const commands = [
    {
      label: isPlaced(asset) ? "Add to the scene" : "Give to the selection",
      note: "Enter",
      run: () => applyAsset(asset, selection.value),
    },
    ...(type === "prefab" ? [{ label: "Open", run: open }] : []),
    { label: "Rename…", note: "F2", run: () => renameAsset(asset) },
    { label: "Delete…", note: "Delete", run: () => deleteAsset(asset) },
  ];
  return (
    <button
      type="button"
      class="tile"
      title={fileName(path)}
      aria-label={name}
      aria-pressed={inspectedAsset.value === path}
      tabIndex={isFirst ? 0 : -1}
      draggable
      onClick={() => inspectAsset(path)}
      onDblClick={open}
      onContextMenu={(event) => {
        event.preventDefault();
        openMenu(name, () => [{ items: commands }], event);
      }}
      onKeyDown={(event) => {
        const key = event.key === "Backspace" ? "Delete" : event.key;
        const command = commands.find(({ note }) => note === key);
        const next = neighbour(event.currentTarget, key);
        if (command || next) event.preventDefault();
        command?.run();
        next?.focus();
      }}
      onDragStart={({ dataTransfer }) => {
        dataTransfer?.setData("application/x-asset", path);
        draggedAsset.value = asset;
      }}
      onDragEnd={() => {
        draggedAsset.value = null;
      }}
    >
      <Thumbnail asset={asset} />
      <Icon size={11} class="kind" />
      <span class="grow">{name}</span>
      {state.value?.dirtyAssetPaths.includes(path) && <i class="dot" title="Unsaved" />}
    </button>
  );
}
