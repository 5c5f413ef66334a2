// Generated from editor_backend/api by `python -m editor_backend.reference docs/reference.md`.
// biome-ignore-all format: generated

export type Accepted = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  changed: number;
  taken?: string[] | null;
  skipped?: PickConflict[] | null;
  overwritten?: PickConflict[] | null;
  remaining: number;
};

export type AddedInClear = {
  id: number | null;
  guid: string | null;
  name: string | null;
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  walls?: EdgeWall[] | null;
  on: Named | null;
};

export type Aimed = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  target: number[];
};

export type Arranged = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  changed: number;
};

export type AssetDef = {
  ok: true;
  path: string;
  type: string;
  data: Record<string, unknown>;
  unsaved: boolean;
  graphHash?: string | null;
};

export type AssetSchema = {
  ok: true;
  type: string;
  fields: Record<string, Record<string, unknown>>;
  example: Record<string, unknown>;
};

export type Assets = {
  ok: true;
  assets: ListedAsset[];
  importable?: string[];
  importableCount?: number;
  totalCount: number;
  nextCursor: string | null;
};

export type AssetsSaved = {
  saved: string[];
  failed: Record<string, unknown>[];
};

export type Blocker = {
  id: number | null;
  guid: string | null;
  name: string | null;
  member?: string | null;
};

export type Caller = {
  source: string;
  actor: string | null;
};

export type Captured = {
  ok: true;
  image: string;
  camera?: PictureCamera | null;
  notDrawn?: NotDrawn[] | null;
  notDrawnCount?: number | null;
  cutAway?: Pictured[] | null;
  labels?: string[] | null;
  unlabelled?: Pictured[] | null;
  revision: number | null;
};

export type ChangeLine = {
  change: "added" | "removed" | "changed";
  text: string;
  id: number | null;
  guid: string | null;
  names?: Record<string, string> | null;
};

export type Changed = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
};

export type ChangedDocument = {
  path: string | null;
  type: string;
  counts: Record<string, number>;
  added?: boolean;
};

export type Checkpoints = {
  ok: true;
  checkpoints: ListedCheckpoint[];
};

export type Cleared = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  cleared: Record<string, number>;
  checkpoint: string;
};

export type CodedMessage = {
  code: string;
  text: string;
  data: Record<string, unknown>;
};

export type Commented = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  id: number;
};

export type Comments = {
  ok: true;
  comments: ListedComment[];
  decisions: ListedDecision[];
  totalCount: number;
  nextCursor: string | null;
};

export type Conflict = {
  id: string;
  guid: string | null;
  name: string | null;
  pointer: string;
  trait: string | null;
  field: string | null;
  base: unknown;
  live: unknown;
  disk: unknown;
  path?: string | null;
  reason?: string | null;
};

export type ConnectedRenderer = {
  name: string;
  scenePath: string | null;
};

export type Content = {
  scenePath: string;
  version: number;
  entities: Record<string, unknown>[];
  roots: CopiedRoot[];
  outside: string[][];
};

export type Copied = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  created: Named[];
};

export type CopiedContent = {
  ok: true;
  content: Content;
};

export type CopiedRoot = {
  guid: string;
  original: string | Record<string, unknown>;
  parent: string | Record<string, unknown> | null;
  inWall: boolean;
  onLevel: boolean;
  pose: number[] | null;
};

export type Created = {
  id: number | null;
  guid: string | null;
  name: string | null;
  op: number;
  walls?: EdgeWall[] | null;
};

export type Deleted = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  deleted: number;
};

export type Diff = {
  ok: true;
  scenePath: string | null;
  lines?: DiffLine[];
  diff: SceneDiff;
  nextCursor: string | null;
  documents?: ChangedDocument[];
  conflicts?: PickConflict[] | null;
  proposalRevision?: number | null;
  figures?: Figure[] | null;
  rows?: Record<string, Record<string, unknown>[]> | null;
  messages?: CodedMessage[] | null;
};

export type DiffLine = {
  change: "added" | "removed" | "changed";
  text: string;
  id: number | null;
  guid: string | null;
  names?: Record<string, string> | null;
  count?: number | null;
  items?: ChangeLine[] | null;
};

export type Discarded = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  discarded: string[];
};

export type Drawn = {
  name: string;
  uses: number;
  triangles: number;
};

export type DrawnPlan = {
  ok: true;
  scenePath: string | null;
  svg: string;
  scale: number;
  turn: number;
  box: number[] | null;
  outlines: Outlined[];
  below: number[][][];
};

export type Dropped = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  dropped: Landed[];
};

export type EdgeWall = {
  edge: number;
  guid: string | null;
  name: string;
};

export type EditorState = {
  ok: true;
  rendererConnected: boolean;
  renderer?: ConnectedRenderer | null;
  scenePath: string | null;
  scenePathRef: string | null;
  persistenceMode: "auto" | "manual";
  unsavedChanges: boolean;
  dirtyAssetPaths: string[];
  revision: number;
  entityCount: number;
  selection: string[];
  selectionIds: number[];
  undo: UndoState;
  conflicts: Conflict[];
  diskError: string | null;
  unsavedScenes: string[];
  viewerUrl: string;
  selectedBy?: Caller | null;
  documents?: OpenDocument[];
  conflictCount?: number;
  fileMissing?: boolean;
  configuredMode?: "auto" | "manual" | null;
  previousMode?: "auto" | "manual" | null;
  messages?: CodedMessage[] | null;
  warnings: string[];
};

export type EntityMade = {
  id: number | null;
  guid: string | null;
  name: string | null;
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  walls?: EdgeWall[] | null;
};

export type Exported = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  path: string;
  bytes: number;
  skipped: Skipped[];
  trash?: string | null;
  bounds?: Record<string, number[]> | null;
  triangles?: number | null;
  scale?: number | null;
  rows?: number | null;
  writtenCount?: number | null;
  instance?: string | null;
};

export type Failure = {
  ok: false;
  code: "invalid_request" | "invalid_op" | "invalid_asset" | "unauthorized" | "forbidden_origin" | "path_outside_root" | "not_found" | "entity_not_found" | "ambiguous_entity" | "already_exists" | "wrong_kind" | "unsaved_changes" | "no_live_world" | "scene_wipe_blocked" | "merge_conflict" | "revision_conflict" | "not_your_edit" | "in_use" | "too_large" | "unreadable_file" | "unsupported_action" | "no_renderer" | "no_viewer" | "renderer_timeout" | "save_failed" | "not_open" | "no_room" | "internal_error";
  error: string;
  mutationApplied: boolean | null;
  saved: false;
  opIndex?: number | null;
  messages?: CodedMessage[] | null;
};

export type FieldChange = {
  id: number | null;
  guid: string | null;
  name: string | null;
  member?: string | null;
  pointer: string;
  trait: string | null;
  field: string | null;
  before: unknown;
  after: unknown;
};

export type Figure = {
  measure: "area" | "netArea" | "triangles";
  label: string;
  unit: string;
  guid: string | null;
  before: number | null;
  after: number | null;
};

export type FileChanged = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  path: string;
  trash?: string | null;
};

export type FilesChanged = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  path: string;
  trash?: string | null;
  files?: string[];
  fileCount?: number;
};

export type Fitted = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  fitted: number;
  shapes: Record<string, number>;
};

export type Heaviest = {
  meshes: Drawn[];
  materials: Drawn[];
  textures: LoadedTexture[];
};

export type History = {
  ok: true;
  scenePath: string | null;
  entries: HistoryEntry[];
  totalCount: number;
  dropped: number;
  nextCursor: string | null;
};

export type HistoryEntry = {
  entry: number;
  label: string;
  summary: string;
  source: string;
  actor: string | null;
  ts: number;
  undone: boolean;
  paths: (string | null)[];
};

export type Hit = {
  id: number | null;
  guid: string | null;
  name: string | null;
  point: number[];
  normal: number[];
  distance: number;
  member?: string | null;
};

export type Hits = {
  ok: true;
  scenePath: string | null;
  hits: Hit[];
  truncated: boolean;
  warnings: string[];
};

export type Identity = {
  ok: true;
  projectRoot: string;
  backendPort: number;
  pid: number;
  version: string;
  packaged: true;
};

export type Imported = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  path: string;
  type: string;
  trash: string[];
  guid?: string | null;
  files?: string[];
  written?: string[];
  imported?: ImportedFile[] | null;
  importedCount?: number | null;
  writtenCount?: number | null;
  clips?: string[] | null;
  prefab?: string | null;
  scene?: string | null;
  notDrawn?: Skipped[] | null;
  bounds?: Record<string, number[]> | null;
  triangles?: number | null;
};

export type ImportedFile = {
  prefab?: string | null;
  size?: number[] | null;
  clips?: string[] | null;
  path?: string | null;
  guid?: string | null;
};

export type Journal = {
  ok: true;
  editor: JournalEvent[];
};

export type JournalEvent = {
  seq: number;
  ts: number;
  type: string;
  source: string;
  actor: string | null;
  payload: Record<string, unknown>;
};

export type Landed = {
  id: number | null;
  guid: string | null;
  name: string | null;
  on: Named | null;
  moved: number;
};

export type Listed = {
  path: string;
  guid: string | null;
};

export type ListedAsset = {
  path: string;
  guid: string | null;
  name: string;
  type: string;
};

export type ListedCheckpoint = {
  name: string;
  ts: number;
  scenePath: string | null;
};

export type ListedComment = {
  id: number;
  proposal: string;
  source: string;
  actor: string | null;
  ts: number;
  text: string;
  entity: string | null;
  entityName: string | null;
  path: string | null;
  point: number[] | null;
  replyTo: number | null;
  resolved: boolean;
};

export type ListedDecision = {
  id: number;
  proposal: string;
  source: string;
  actor: string | null;
  ts: number;
  decision: "accepted" | "partly accepted" | "rejected" | "proposed again";
  reason: string | null;
  entry: number | null;
};

export type ListedProposal = {
  name: string;
  id?: number | null;
  branch?: string | null;
  description: string | null;
  scenePath: string | null;
  source?: string;
  actor: string | null;
  ts: number;
  revision: number;
  counts: Record<string, number>;
  conflicts: number;
  newProblems?: number | null;
  openThreads?: number;
  reason?: string | null;
};

export type LoadedTexture = {
  name: string;
  size: number[];
  bytes: number;
};

export type Measured = {
  id: number | null;
  guid: string | null;
  name: string | null;
  area?: number | null;
  netArea?: number | null;
  wallArea?: number | null;
  outdoor?: boolean | null;
  perimeter?: number | null;
  length?: number | null;
  volume?: number | null;
};

export type Measures = {
  id: number | null;
  guid: string | null;
  name: string | null;
  area?: number | null;
  netArea?: number | null;
  wallArea?: number | null;
  outdoor?: boolean | null;
  perimeter?: number | null;
  length?: number | null;
  volume?: number | null;
  ok: true;
  scenePath: string | null;
  zones?: Measured[] | null;
  warnings: string[];
};

export type Mutated = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  changed: number;
  created: Created[];
  lines?: DiffLine[] | null;
  diff?: SceneDiff | null;
  scene?: Record<string, unknown> | null;
};

export type Named = {
  id: number | null;
  guid: string | null;
  name: string | null;
};

export type NotDrawn = {
  name: string | null;
  guid: string | null;
  member?: string | null;
  reason: string;
};

export type OpenDocument = {
  path: string | null;
  type: string;
  active: boolean;
  unsavedChanges: boolean;
  revision: number;
  undo: UndoState;
  conflicts: Conflict[];
  conflictCount: number;
  diskError: string | null;
  missing: boolean;
  entityCount: number;
  selection: string[];
  selectionIds: number[];
};

export type Outlined = {
  id: number | null;
  guid: string | null;
  name: string | null;
  kind: "room" | "furniture" | "stair" | "fence" | "wall" | "opening";
  rings: number[][][];
};

export type Pair = {
  a: string | null;
  b: string | null;
  aName: string;
  bName: string;
  depth: number;
};

export type Pairs = {
  ok: true;
  scenePath: string | null;
  pairs: Pair[];
  truncated: boolean;
  warnings: string[];
};

export type PaperText = {
  ok: true;
  scenePath: string | null;
  text: string;
};

export type Persistence = {
  ok: true;
  mode: "auto" | "manual";
  unsavedChanges: boolean;
};

export type PickConflict = {
  guid: string | null;
  name: string | null;
  path: string | null;
  pointer: string;
  trait: string | null;
  field: string | null;
  base: unknown;
  live: unknown;
  wanted: unknown;
  reason: string;
};

export type Picked = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  changed: number;
  taken?: string[] | null;
  skipped?: PickConflict[] | null;
  overwritten?: PickConflict[] | null;
};

export type PictureCamera = {
  position: number[];
  target: number[];
  projection: "perspective" | "orthographic";
  fov: number | null;
  orthoSize?: number | null;
};

export type Pictured = {
  name: string | null;
  guid: string | null;
  member?: string | null;
};

export type PlacedMany = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  count: number;
  bounds: Record<string, number[]> | null;
  first: string;
  last: string;
};

export type Problem = {
  kind: string;
  severity: "error" | "advice";
  message: string;
  guid: string | null;
  name: string | null;
  other?: Named | null;
  point: number[] | null;
  bounds: Record<string, number[]> | null;
  new?: boolean | null;
};

export type Problems = {
  ok: true;
  scenePath: string | null;
  problems: Problem[];
  counts: Record<string, number>;
  truncated: boolean;
  warnings: string[];
};

export type Proposals = {
  ok: true;
  proposals: ListedProposal[];
  rejected: ListedProposal[];
};

export type Resolved = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  resolved: number;
  remaining: number;
};

export type ReviewNews = {
  ok: true;
  comments: ListedComment[];
  decisions: ListedDecision[];
  open: string[];
  latest: number;
  timedOut: boolean;
};

export type Row = {
  id: number | null;
  guid: string | null;
  name: string | null;
  parentId: number | null;
  parentGuid: string | null;
  traits: string[] | Record<string, unknown>;
  prefab?: string | null;
  owner?: string | null;
  member?: string | null;
  overridden?: Record<string, string[]> | null;
  added?: boolean | null;
  removedTraits?: string[] | null;
  removedMembers?: string[] | null;
  world?: Record<string, number> | null;
  bounds?: Record<string, number[]> | null;
};

export type Saved = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  assets: AssetsSaved;
  documents: AssetsSaved;
  trash: string[];
};

export type SceneDiff = {
  added: Named[];
  removed: Named[];
  changed: FieldChange[];
  assets: Record<string, unknown>[];
  counts: Record<string, number>;
};

export type SceneState = {
  ok: true;
  scenePath: string | null;
  entityCount: number;
  totalCount: number;
  entities: (Row | Record<string, unknown>)[];
  nextCursor: string | null;
  graphHash: string | null;
  revision: number | null;
};

export type SceneStats = {
  ok: true;
  scenePath: string | null;
  triangles: number;
  draws: number;
  meshes: number;
  materials: number;
  textures: number;
  textureBytes: number;
  heaviest: Heaviest;
  warnings: string[];
};

export type Scenes = {
  ok: true;
  scenes: Listed[];
};

export type Skipped = {
  guid: string | null;
  name: string;
  reason: string;
};

export type Snapped = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  side: "left" | "right" | "front" | "back" | "top" | "bottom";
  position: number[];
};

export type Stepped = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  did: boolean;
  proposedAgain?: string | null;
};

export type Stopped = {
  ok: true;
  unsavedChanges: boolean;
};

export type TraitSchema = {
  ok: true;
  traits: Record<string, Record<string, unknown>>;
};

export type UndoState = {
  canUndo: boolean;
  canRedo: boolean;
  undoLabel: string | null;
  redoLabel: string | null;
  undoDepth?: number;
  redoDepth?: number;
  dropped?: number;
};

export type Upgraded = {
  ok: true;
  saved: boolean;
  mode: "auto" | "manual";
  route: "live" | "file";
  scenePath: string | null;
  revision: number | null;
  version: number | null;
  graphHash: string | null;
  unsavedChanges: boolean;
  warnings: string[];
  entry?: number | null;
  alsoChanged?: string[] | null;
  messages?: CodedMessage[] | null;
  proposal?: string | null;
  upgraded: number;
};

export type UsedBy = {
  ok: true;
  path: string;
  usedBy: UsingFile[];
  totalCount: number;
};

export type UsingFile = {
  path: string;
  type: string;
  direct: boolean;
  proposal?: string | null;
  entities?: Named[];
  entityCount?: number;
};

export type Validation = {
  ok: true;
  scenePath: string | null;
  warnings: string[];
};

export type Walked = {
  ok: true;
  scenePath: string | null;
  against: "shapes" | "colliders";
  reachable: boolean;
  path: number[][];
  length: number;
  nearest?: number[] | null;
  reason?: "obstacle" | "gap" | "slope" | "height" | "start" | null;
  blockedBy?: Blocker | null;
  warnings: string[];
};

export type AcceptProposalParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  entities?: string[] | null;
  onConflict?: "skip" | "overwrite" | null;
  dryRun?: boolean;
  name: string;
  expectedProposal?: number | null;
  force?: boolean;
};

export type AddCommentParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  text: string;
  entity?: string | Record<string, unknown>;
  point?: number[] | null;
  replyTo?: number | null;
  resolve?: boolean;
};

export type AddEntityParams = {
  op: "addEntity";
  name?: string | null;
  spec?: SpecParams;
  traits?: Record<string, unknown>;
  parent?: string | Record<string, unknown> | null;
  parentId?: string | number | null;
};

export type AddInClearParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  prefab?: string | null;
  spec?: SpecParams | null;
  name?: string | null;
  parent?: string | Record<string, unknown> | null;
  at?: number[] | null;
};

export type AlignEntitiesParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  guids: (string | Record<string, unknown>)[];
  axis: "x" | "y" | "z";
  side?: "min" | "centre" | "max";
};

export type AlongParams = {
  points: number[][];
  spacing?: number | null;
  closed?: boolean;
  smooth?: boolean;
};

export type AnimAddKeyParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  clipPath: string;
  path?: string;
  trait: string;
  field: string;
  time: number;
  value: number | boolean | string;
  type?: "number" | "color" | "boolean" | "enum" | null;
};

export type AnimSetClipParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  clipPath: string;
  clip: Record<string, unknown>;
};

export type AssetDefParams = {
  path: string;
  proposal?: string | null;
};

export type AssetPatchParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  path: string;
  patch: Record<string, unknown>;
};

export type AssetSchemaParams = {
  type: "material" | "particle" | "animation" | "timeline" | "spriteanim";
};

export type AssetWriteParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  discardUnsaved?: boolean;
  path: string;
  type: "material" | "particle" | "animation" | "timeline" | "spriteanim";
  data: Record<string, unknown>;
};

export type CaptureViewParams = {
  scenePath?: string | null;
  proposal?: string | null;
  view?: "orbit" | "top" | "front" | "side" | "camera";
  focus?: string | Record<string, unknown> | null;
  only?: string | Record<string, unknown> | null;
  hide?: (string | Record<string, unknown>)[] | null;
  position?: number[] | null;
  target?: number[] | null;
  fov?: number | null;
  cutHeight?: number | null;
  labels?: boolean;
  colliders?: boolean;
  path?: number[][] | null;
  changes?: boolean;
  entry?: number | null;
  git?: string | null;
  width?: number;
  height?: number;
  time?: number | null;
};

export type CheckpointParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  name: string;
};

export type ChecksParams = {
  scenePath?: string | null;
  proposal?: string | null;
  limit?: number;
};

export type ClearSceneParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  reason: string;
};

export type CloseDocumentParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  path: string;
  force?: boolean;
};

export type ContentParams = {
  scenePath: string;
  version: number;
  entities: Record<string, unknown>[];
  roots: CopiedRootParams[];
  outside: string[][];
};

export type CopiedRootParams = {
  guid: string;
  original: string | Record<string, unknown>;
  parent: string | Record<string, unknown> | null;
  inWall: boolean;
  onLevel: boolean;
  pose: number[] | null;
};

export type CopyContentParams = {
  scenePath?: string | null;
  proposal?: string | null;
  entities: (string | Record<string, unknown>)[];
};

export type CopyEntitiesParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  guids: string[];
  to: string;
  parent?: string | Record<string, unknown> | null;
};

export type CreateAssetParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  discardUnsaved?: boolean;
  type: "material" | "particle" | "animation" | "timeline" | "spriteanim" | "scene";
  path: string;
};

export type CreateEntityParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  parentGuid?: string | null;
  parentId?: string | number | null;
  spec: SpecParams;
  name?: string | null;
};

export type DeleteAssetParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  discardUnsaved?: boolean;
  path: string;
  force?: boolean;
};

export type DeleteEntitiesParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  guids?: string[] | null;
  guid?: string | null;
  ids?: number[] | null;
  id?: number | null;
};

export type DiffParams = {
  limit?: number;
  cursor?: string | null;
  scenePath?: string | null;
  proposal?: string | null;
  from?: string | null;
  entry?: number | null;
  against?: string | null;
  rows?: boolean;
};

export type DiscardAssetEditsParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  paths?: string[] | null;
  all?: boolean;
};

export type DropEntitiesParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  guids?: string[] | null;
  guid?: string | null;
  ids?: number[] | null;
  id?: number | null;
  on?: string | null;
};

export type ExportSceneParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  to: string;
  only?: string | Record<string, unknown> | null;
  overwrite?: boolean;
};

export type FitCollidersParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  guids?: (string | Record<string, unknown>)[] | null;
  shape?: "box" | "sphere" | "capsule" | "cylinder" | "cone" | "convex" | "trimesh" | null;
};

export type GridParams = {
  origin: number[];
  count: number[];
  step?: number[] | number | null;
};

export type GroupEntitiesParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  guids: (string | Record<string, unknown>)[];
  name?: string;
  force?: boolean;
};

export type HistoryParams = {
  limit?: number;
  cursor?: string | null;
  scenePath?: string | null;
  proposal?: string | null;
};

export type ImportAssetParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  colliders?: boolean | null;
  path: string;
};

export type InstantiatePrefabParams = {
  op: "instantiatePrefab";
  prefab: string;
  name?: string | null;
  parent?: string | Record<string, unknown> | null;
  transform?: Record<string, unknown>;
};

export type JournalParams = {
  since?: number | null;
  type?: string | null;
  source?: "agent" | "human" | "disk" | null;
  limit?: number;
};

export type ListCommentsParams = {
  limit?: number;
  cursor?: string | null;
  proposal?: string | null;
  entry?: number | null;
};

export type LoadSceneParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  force?: boolean;
  path: string;
};

export type LookAtParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  guid: string | Record<string, unknown>;
  target: number[] | string | Record<string, unknown>;
};

export type ManyEntitiesParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  guids?: string[] | null;
  guid?: string | null;
  ids?: number[] | null;
  id?: number | null;
};

export type MeasureParams = {
  scenePath?: string | null;
  proposal?: string | null;
  guid: string;
};

export type MergeRoomsParams = {
  op: "mergeRooms";
  entities: (string | Record<string, unknown>)[];
};

export type MoveFileParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  discardUnsaved?: boolean;
  from: string;
  to: string;
  name?: string | null;
};

export type MoveWallParams = {
  op: "moveWall";
  entity: string | Record<string, unknown>;
  by: number[];
};

export type MutationParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
};

export type NewSceneParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  force?: boolean;
};

export type NoQueryParams = Record<string, unknown>;

export type OfDocumentParams = {
  scenePath?: string | null;
  proposal?: string | null;
};

export type OfSceneParams = {
  scenePath?: string | null;
  proposal?: string | null;
};

export type OnSceneParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
};

export type OpenDocumentParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  path: string;
  activate?: boolean;
};

export type OverlapsParams = {
  scenePath?: string | null;
  proposal?: string | null;
  guid?: string | null;
  tolerance?: number;
  limit?: number;
};

export type PaperParams = {
  scenePath?: string | null;
  proposal?: string | null;
  format: "svg" | "dxf" | "csv";
  guid?: string | null;
};

export type ParticleSetParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  path: string;
  def: Record<string, unknown>;
};

export type PasteEntitiesParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  content: ContentParams;
  parent?: string | Record<string, unknown> | null;
  cut?: boolean;
  force?: boolean;
};

export type PersistenceParams = {
  mode?: "auto" | "manual" | null;
  remember?: boolean;
};

export type PlaceParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  prefabs: string[];
  parent?: string | Record<string, unknown> | null;
  name?: string | null;
  grid?: GridParams | null;
  along?: AlongParams | null;
  scatter?: ScatterParams | null;
  on?: string | Record<string, unknown> | null;
  seed?: number;
  randomTurn?: boolean;
  randomSize?: number[] | null;
  followSlope?: boolean;
};

export type PlanParams = {
  scenePath?: string | null;
  proposal?: string | null;
  guid: string;
  scale?: number;
};

export type PrefabParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  parentGuid?: string | null;
  parentId?: string | number | null;
  prefabAction: "instantiate" | "create" | "detach" | "apply" | "revert" | "replace";
  path?: string | null;
  entityGuid?: string | null;
  entityId?: number | null;
  name?: string | null;
  member?: string | null;
  trait?: string | null;
  field?: string | null;
  force?: boolean;
};

export type ProposeParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  name: string;
  description?: string | null;
};

export type RaycastParams = {
  scenePath?: string | null;
  proposal?: string | null;
  origin: string;
  direction: string;
  maxDistance?: number | null;
  limit?: number;
  against?: "shapes" | "colliders" | null;
};

export type RejectProposalParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  name: string;
  reason?: string | null;
};

export type RemoveEntityParams = {
  entity?: string | Record<string, unknown>;
  select?: SelectParams;
  op: "removeEntity";
};

export type RemoveTraitParams = {
  entity?: string | Record<string, unknown>;
  select?: SelectParams;
  op: "removeTrait";
  trait: string;
};

export type ResolveCommentParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  id: number;
  resolved?: boolean;
};

export type ResolveConflictsParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  keep: "live" | "disk";
  ids?: string[] | null;
};

export type RestoreCheckpointParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  name: string;
  entities?: string[] | null;
  dryRun?: boolean;
};

export type RestoreProposalParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  name: string;
  id?: number | null;
};

export type RevertEditParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  entities?: string[] | null;
  onConflict?: "skip" | "overwrite" | null;
  dryRun?: boolean;
  entry: number;
  force?: boolean;
};

export type SaveAllParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  path?: string | null;
  overwrite?: boolean;
};

export type ScanAssetsParams = {
  type?: string | null;
  name?: string | null;
  proposal?: string | null;
  unused?: boolean;
  limit?: number | null;
  cursor?: string | null;
};

export type ScatterParams = {
  polygon: number[][];
  count: number;
  spacing?: number | null;
};

export type SceneMutateParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  ops: (SetTraitParams | RemoveTraitParams | AddEntityParams | RemoveEntityParams | OpsReparentEntityParams | OpsDuplicateEntityParams | InstantiatePrefabParams | MoveWallParams | SplitRoomParams | MergeRoomsParams | SetBaseSceneParams)[];
  returnScene?: boolean;
  dryRun?: boolean;
  force?: boolean;
};

export type SceneStateParams = {
  limit?: number;
  cursor?: string | null;
  scenePath?: string | null;
  proposal?: string | null;
  guid?: string | null;
  id?: number | null;
  name?: string | null;
  trait?: string | null;
  parent?: string | null;
  where?: string | null;
  near?: string | null;
  radius?: number | null;
  by?: "origin" | "shape";
  precision?: number | null;
  fields?: string | null;
  full?: boolean;
  members?: boolean;
  world?: boolean;
  bounds?: boolean;
};

export type SelectParams = {
  name?: string;
  trait?: string;
  parent?: string | Record<string, unknown>;
  where?: string;
  members?: boolean;
};

export type SetBaseSceneParams = {
  op: "setBaseScene";
  baseScene: string | null;
};

export type SetTraitParams = {
  entity?: string | Record<string, unknown>;
  select?: SelectParams;
  op: "setTrait";
  trait: string;
  fields?: Record<string, unknown> | null;
  space?: "local" | "world";
};

export type SnapParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  guid: string | Record<string, unknown>;
  to: string | Record<string, unknown>;
  side?: "left" | "right" | "front" | "back" | "top" | "bottom" | null;
};

export type SpecParams = {
  kind?: "empty" | "primitive" | "2d" | "camera" | "light" | "particle" | "level" | "wall" | "zone" | "room" | "door" | "window" | "slab" | "stair" | "roof" | "ceiling" | "fence" | "railing" | "furnishing" | "wallmount" | "underlay";
  mesh?: string;
  shape?: string;
  light?: string;
  effect?: string;
  start?: number[];
  end?: number[];
  curve?: number;
  polygon?: number[][];
  holes?: number[][][];
  shareWalls?: boolean;
  inside?: number[];
  outdoor?: boolean;
  at?: number;
  width?: number;
  height?: number;
  depth?: number;
  thickness?: number;
  sill?: number;
  hinge?: string;
  swing?: string;
  turn?: string;
  railing?: string;
  side?: string;
  style?: string;
  image?: string;
  length?: number;
  pitch?: number;
  overhang?: number;
  color?: string | number;
  material?: string;
};

export type SplitRoomParams = {
  op: "splitRoom";
  entity: string | Record<string, unknown>;
  start: number[];
  end: number[];
  name?: string | null;
  thickness?: number;
};

export type StatsParams = {
  scenePath?: string | null;
  proposal?: string | null;
  guid?: string | null;
  top?: number;
};

export type StopParams = {
  force?: boolean;
};

export type TimelineAddClipParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  timelinePath: string;
  trackType: "animation" | "signal" | "audio" | "activation" | "control" | "video";
  target?: string;
  item: Record<string, unknown>;
};

export type TimelineSetParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  timelinePath: string;
  timeline: Record<string, unknown>;
};

export type TraitSchemaParams = {
  trait?: string | null;
};

export type UndoRedoParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  force?: boolean;
};

export type UngroupEntitiesParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  guids: (string | Record<string, unknown>)[];
  force?: boolean;
};

export type UploadAssetParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  colliders?: boolean | null;
  name: string;
  folder?: string | null;
  overwrite?: boolean;
};

export type UsagesParams = {
  path: string;
  entities?: number;
};

export type WaitForReviewParams = {
  proposal?: string | null;
  actor?: string | null;
  since?: number;
  timeout?: number;
};

export type WalkParams = {
  scenePath?: string | null;
  proposal?: string | null;
  from: string;
  to: string;
  radius?: number;
  height?: number;
  step?: number;
  slope?: number;
  against?: "shapes" | "colliders" | null;
};

export type OpsDuplicateEntityParams = {
  op: "duplicateEntity";
  entity: string | Record<string, unknown>;
  name?: string | null;
};

export type OpsReparentEntityParams = {
  op: "reparentEntity";
  entity: string | Record<string, unknown>;
  parent: string | Record<string, unknown> | null;
  sortOrder?: number | null;
  keepWorld?: boolean;
};

export type ParamsDuplicateEntityParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  guid?: string | null;
  id?: number | null;
  name?: string | null;
};

export type ParamsReparentEntityParams = {
  scenePath?: string | null;
  proposal?: string | null;
  save?: boolean | null;
  source?: "agent" | "human";
  autoSave?: boolean;
  actor?: string | null;
  label?: string | null;
  coalesceKey?: string | null;
  requestId?: string | null;
  expectedRevision?: number | null;
  expectedHash?: string | null;
  expectedScene?: string | null;
  parentGuid?: string | null;
  parentId?: string | number | null;
  guid?: string | null;
  id?: number | null;
  sortOrder?: number | null;
  force?: boolean;
};

export interface Calls {
  "scene-mutate": { params: SceneMutateParams; reply: Mutated };
  "create-entity": { params: CreateEntityParams; reply: EntityMade };
  "duplicate-entity": { params: ParamsDuplicateEntityParams; reply: EntityMade };
  "delete-entities": { params: DeleteEntitiesParams; reply: Deleted };
  "reparent-entity": { params: ParamsReparentEntityParams; reply: Changed };
  "copy-entities": { params: CopyEntitiesParams; reply: Copied };
  "upgrade-scene": { params: OnSceneParams; reply: Upgraded };
  "set-selection": { params: ManyEntitiesParams; reply: Changed };
  "copy-content": { params: CopyContentParams; reply: CopiedContent };
  "paste-entities": { params: PasteEntitiesParams; reply: Copied };
  "raycast": { params: RaycastParams; reply: Hits };
  "overlaps": { params: OverlapsParams; reply: Pairs };
  "walk": { params: WalkParams; reply: Walked };
  "fit-colliders": { params: FitCollidersParams; reply: Fitted };
  "drop-entities": { params: DropEntitiesParams; reply: Dropped };
  "place": { params: PlaceParams; reply: PlacedMany };
  "snap": { params: SnapParams; reply: Snapped };
  "look-at": { params: LookAtParams; reply: Aimed };
  "add-in-clear": { params: AddInClearParams; reply: AddedInClear };
  "align-entities": { params: AlignEntitiesParams; reply: Arranged };
  "group-entities": { params: GroupEntitiesParams; reply: EntityMade };
  "ungroup-entities": { params: UngroupEntitiesParams; reply: Arranged };
  "prefab": { params: PrefabParams; reply: EntityMade };
  "asset-patch": { params: AssetPatchParams; reply: Changed };
  "particle-set": { params: ParticleSetParams; reply: Changed };
  "anim-set-clip": { params: AnimSetClipParams; reply: Changed };
  "anim-add-key": { params: AnimAddKeyParams; reply: Changed };
  "timeline-set": { params: TimelineSetParams; reply: Changed };
  "timeline-add-clip": { params: TimelineAddClipParams; reply: Changed };
  "asset-def": { params: AssetDefParams; reply: AssetDef };
  "asset-schema": { params: AssetSchemaParams; reply: AssetSchema };
  "undo": { params: UndoRedoParams; reply: Stepped };
  "redo": { params: UndoRedoParams; reply: Stepped };
  "save-all": { params: SaveAllParams; reply: Saved };
  "open-document": { params: OpenDocumentParams; reply: Changed };
  "close-document": { params: CloseDocumentParams; reply: Changed };
  "load-scene": { params: LoadSceneParams; reply: Changed };
  "new-scene": { params: NewSceneParams; reply: Changed };
  "revert-scene": { params: MutationParams; reply: Changed };
  "discard-asset-edits": { params: DiscardAssetEditsParams; reply: Discarded };
  "resolve-conflicts": { params: ResolveConflictsParams; reply: Resolved };
  "revert-edit": { params: RevertEditParams; reply: Picked };
  "propose": { params: ProposeParams; reply: Changed };
  "accept-proposal": { params: AcceptProposalParams; reply: Accepted };
  "reject-proposal": { params: RejectProposalParams; reply: Changed };
  "restore-proposal": { params: RestoreProposalParams; reply: Changed };
  "comment": { params: AddCommentParams; reply: Commented };
  "resolve-comment": { params: ResolveCommentParams; reply: Commented };
  "comments": { params: ListCommentsParams; reply: Comments };
  "wait-for-review": { params: WaitForReviewParams; reply: ReviewNews };
  "checkpoint": { params: CheckpointParams; reply: Changed };
  "delete-checkpoint": { params: CheckpointParams; reply: Changed };
  "restore-checkpoint": { params: RestoreCheckpointParams; reply: Changed };
  "clear-scene": { params: ClearSceneParams; reply: Cleared };
  "checkpoints": { params: NoQueryParams; reply: Checkpoints };
  "asset-write": { params: AssetWriteParams; reply: FileChanged };
  "create-asset": { params: CreateAssetParams; reply: FileChanged };
  "move-file": { params: MoveFileParams; reply: FilesChanged };
  "delete-asset": { params: DeleteAssetParams; reply: FilesChanged };
  "import-asset": { params: ImportAssetParams; reply: Imported };
  "upload-asset": { params: UploadAssetParams; reply: Imported };
  "export-scene": { params: ExportSceneParams; reply: Exported };
  "scene-state": { params: SceneStateParams; reply: SceneState };
  "measure": { params: MeasureParams; reply: Measures };
  "validate-scene": { params: OfSceneParams; reply: Validation };
  "checks": { params: ChecksParams; reply: Problems };
  "usages": { params: UsagesParams; reply: UsedBy };
  "stats": { params: StatsParams; reply: SceneStats };
  "plan": { params: PlanParams; reply: DrawnPlan };
  "paper": { params: PaperParams; reply: PaperText };
  "diff": { params: DiffParams; reply: Diff };
  "history": { params: HistoryParams; reply: History };
  "proposals": { params: NoQueryParams; reply: Proposals };
  "editor-journal": { params: JournalParams; reply: Journal };
  "capture-view": { params: CaptureViewParams; reply: Captured };
  "editor-state": { params: OfDocumentParams; reply: EditorState };
  "get-persistence": { params: NoQueryParams; reply: Persistence };
  "persistence": { params: PersistenceParams; reply: Persistence };
  "stop": { params: StopParams; reply: Stopped };
  "scenes": { params: NoQueryParams; reply: Scenes };
  "scan-assets": { params: ScanAssetsParams; reply: Assets };
  "trait-schema": { params: TraitSchemaParams; reply: TraitSchema };
  "identity": { params: NoQueryParams; reply: Identity };
}

export const WORK_IN_PROPOSAL = ["scene-mutate", "create-entity", "duplicate-entity", "delete-entities", "reparent-entity", "copy-entities", "upgrade-scene", "set-selection", "paste-entities", "fit-colliders", "drop-entities", "place", "snap", "look-at", "add-in-clear", "align-entities", "group-entities", "ungroup-entities", "prefab", "asset-patch", "particle-set", "anim-set-clip", "anim-add-key", "timeline-set", "timeline-add-clip", "undo", "redo", "revert-edit", "asset-write", "create-asset"];
