// What the project holds and what its values may be: its assets, and the schemas of their fields.
import { computed, signal } from "@preact/signals";
import { get } from "./api";
import type { ListedAsset } from "./contract";
import { nameOfFile } from "./names";
import { asShown } from "./proposal";
import { fresh } from "./reads";
import { assetVersion, reviewVersion, shownProposal, snapshots } from "./store";

/** The contract leaves a schema's fields open; these are the facts that the page uses. */
export interface FieldSchema {
  type: string;
  default?: unknown;
  choices?: string[];
  description?: string;
  min?: number;
  max?: number;
  /** A lower limit that is itself too low. */
  above?: number;
  unit?: string;
  /** The type of asset whose GUID the field holds. */
  asset?: string;
  /** An asset's schema says `color` here, and `number` as the type. */
  format?: string;
  /** Few assets set it. */
  rare?: boolean;
  /** The engine alone writes it. */
  runtime?: boolean;
}

export interface Schema {
  description?: string;
  fields: Record<string, FieldSchema>;
  example: unknown;
}

const EDITED_TYPES = ["material", "particle", "animation", "timeline"] as const;

const schemas = fresh([snapshots], async () => {
  const { traits } = await get("trait-schema");
  const assets = await Promise.all(EDITED_TYPES.map((type) => get("asset-schema", { type })));
  return {
    traits: Object.entries<unknown>(traits) as [string, Schema][],
    assets: assets.map((it) => [it.type, withColors(it as unknown as Schema)] as const),
  };
});

function withColors(schema: Schema): Schema {
  for (const field of Object.values(schema.fields)) field.type = field.format ?? field.type;
  return schema;
}

export const traitSchemas = computed(() => new Map(schemas.value?.traits));
export const assetSchemas = computed(() => new Map<string, Schema>(schemas.value?.assets));

export function fieldSchema(schema: Schema | undefined, name: string): FieldSchema | undefined {
  return schema && Object.hasOwn(schema.fields, name) ? schema.fields[name] : undefined;
}

const asked = signal(0);
/** Any of them may make a prefab. */
const proposalEdits = computed(() => shownProposal.value && reviewVersion.value);
const listing = fresh([snapshots, assetVersion, asked, shownProposal, proposalEdits], () =>
  get("scan-assets", asShown()),
);

/** The daemon calls all of these `binary`. */
const BINARY_TYPES = {
  model: /\.gl(b|tf)$/i,
  image: /\.(png|jpe?g|webp|ktx2)$/i,
  environment: /\.hdr$/i,
  audio: /\.(mp3|ogg|wav|m4a)$/i,
  font: /\.(ttf|otf|woff2?)$/i,
};

function typed(asset: ListedAsset): ListedAsset {
  const [type] = Object.entries(BINARY_TYPES).find(([, name]) => name.test(asset.path)) ?? [];
  return type ? { ...asset, type, name: nameOfFile(asset.path) } : asset;
}

/** Whether a field with that schema takes an asset of that type. */
export function takes({ asset }: FieldSchema, type: string): boolean {
  return (asset === "texture" || asset === "sprite" ? "image" : asset) === type;
}

/** Scenes and prefabs too. */
export const assets = computed((): ListedAsset[] => listing.value?.assets.map(typed) ?? []);
const assetsByGuid = computed(() => new Map(assets.value.map((asset) => [asset.guid, asset])));

export function assetWithGuid(guid: unknown): ListedAsset | undefined {
  return guid && typeof guid === "string" ? assetsByGuid.value.get(guid) : undefined;
}

/** The stream doesn't tell of scenes and prefabs that come or go. */
export function listAssetsAgain(): void {
  asked.value = asked.peek() + 1;
}
