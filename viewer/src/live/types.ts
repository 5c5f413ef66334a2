// The parts of the daemon's replies that the page reads.
import type { Fields } from "../scene/values";

export interface Conflict {
  id: string;
  guid: string | null;
  name: string | null;
  pointer: string;
  trait: string | null;
  field: string | null;
  base: unknown;
  live: unknown;
  disk: unknown;
}

export interface EditorState {
  rendererConnected: boolean;
  scenePath: string | null;
  persistenceMode: "auto" | "manual";
  unsavedChanges: boolean;
  dirtyAssetPaths: string[];
  revision: number;
  entityCount: number;
  selectionIds: number[];
  undo: { canUndo: boolean; canRedo: boolean; undoLabel: string | null; redoLabel: string | null };
  conflicts: Conflict[];
  diskError: string | null;
  unsavedScenes: string[];
  warnings: string[];
}

export interface Reply {
  revision?: number | null;
  warnings?: string[];
  created?: Named[];
  id?: number | null;
}

export interface Named {
  id: number | null;
  guid: string | null;
  name: string | null;
}

export interface FieldChange extends Named {
  pointer: string;
  trait: string | null;
  field: string | null;
  before: unknown;
  after: unknown;
}

export interface DiffPage {
  diff: {
    added: Named[];
    removed: Named[];
    changed: FieldChange[];
    assets: { path: string; changed: number }[];
    counts: Record<string, number>;
  };
  nextCursor: string | null;
}

export interface JournalEvent {
  seq: number;
  ts: number;
  type: string;
  source: string;
  actor: string | null;
  payload: Fields;
}

export interface FieldSchema {
  type: string;
  default?: unknown;
  choices?: string[];
}

export interface TraitSchema {
  description: string;
  fields: Record<string, FieldSchema>;
  example: unknown;
}

export interface ListedAsset {
  path: string;
  guid: string | null;
  name: string;
  type: string;
}
