// Everything that a person can ask for. Keys, menus, buttons and the guide all come from here.
import {
  AlignCenterVertical,
  AlignEndVertical,
  ArrowDownToLine,
  Axis3d,
  ClipboardPaste,
  Component,
  Copy,
  CopyPlus,
  Crosshair,
  Download,
  Eraser,
  EyeOff,
  FilePlus,
  Focus,
  FolderUp,
  Footprints,
  Group,
  LayoutGrid,
  type LucideIcon,
  Magnet,
  Move,
  Pencil,
  Plus,
  Redo2,
  Rotate3d,
  Save,
  Scaling,
  Scan,
  Scissors,
  Sun,
  Trash2,
  Undo2,
  Ungroup,
  Upload,
} from "lucide-preact";
import { step } from "../../live/calls";
import { openDocument } from "../../live/documents";
import {
  duplicate,
  editable,
  isActive,
  isPrefabShown,
  posable,
  rearrangeable,
  removable,
  remove,
  setActive,
} from "../../live/edits";
import {
  type Axis,
  align,
  dropToSurface,
  group,
  isGroup,
  type Side,
  ungroup,
} from "../../live/edits/arrange";
import { createPrefab } from "../../live/edits/assets";
import { cancelCut, canPaste, cutKeys, hold, paste } from "../../live/edits/clipboard";
import { openPrefab, prefabOf } from "../../live/edits/prefabs";
import { exportScene } from "../../live/exchange";
import { endReview, isReadOnly, reviewed, side } from "../../live/review";
import { clearScene, save, saveAs } from "../../live/saving";
import { inspectAsset, inspectedAsset, select, selection } from "../../live/selection";
import { world } from "../../live/store";
import type { Node } from "../../scene/tree";
import { placementOf } from "../../space/places";
import {
  frameSelection,
  gizmoMode,
  localAxes,
  ownLights,
  snapping,
  walkPath,
} from "../../viewport/tools";
import { settleTyping } from "../fields/text-input";
import { rows } from "../hierarchy/rows";
import { openFilePicker } from "../kit/file-picker";
import { focusOn } from "../kit/focus";
import { openMenu } from "../kit/menu";
import { checkWalk, chooseColliders, chooseSide, lookAt, movingPair, pair } from "./game-level";
import { choosePattern } from "./place-dialog";

export interface Command {
  label: string;
  icon?: LucideIcon;
  /** Such as "Mod+Shift+G". The first is the one shown. */
  keys?: string[];
  /** For a command that edits the selection: those of it that it takes. With none it is off. */
  takes?: (selected: Node[]) => Node[];
  available?: () => boolean;
  /** It only changes this tab's view, so it waits for no other command. */
  isLocal?: boolean;
  /** Entities in return become the selection. */
  run: (nodes: Node[]) => unknown;
}

const single = (nodes: Node[]) => (nodes.length === 1 ? nodes : []);
const several = (nodes: Node[]) => (posable(nodes).length > 1 ? posable(nodes) : []);
const hasCamera = () =>
  world.tree.order.some((it) => it.row.traits.Camera && placementOf(it)?.active);

const SIDES: Record<Axis, Record<Side, string>> = {
  x: { min: "Left", centre: "Centre", max: "Right" },
  y: { min: "Bottom", centre: "Middle", max: "Top" },
  z: { min: "Back", centre: "Halfway", max: "Front" },
};

function chooseAlignment(nodes: Node[]): void {
  const sections = (["x", "y", "z"] as const).map((axis) => ({
    heading: `Along ${axis.toUpperCase()}`,
    columns: 3 as const,
    items: (["min", "centre", "max"] as const).map((edge) => ({
      label: SIDES[axis][edge],
      run: () => align(nodes, axis, edge),
    })),
  }));
  openMenu("Align", () => sections);
}

/** As a right click beside the selected row would. A Mac has no menu key. */
function askForMenu(): void {
  const tree = document.getElementById("entities");
  const { left = 0, bottom = 0 } = tree?.querySelector(".cursor")?.getBoundingClientRect() ?? {};
  const at = { clientX: left + 60, clientY: bottom, cancelable: true };
  tree?.dispatchEvent(new MouseEvent("contextmenu", at));
}

/** Leaves the innermost thing that the person is in. */
function backOut(): void {
  if (inspectedAsset.value) inspectAsset(null);
  else if (reviewed.value && (isReadOnly.value || selection.value.length === 0)) endReview();
  else if (walkPath.value) walkPath.value = null;
  else if (cutKeys.value.size > 0) cancelCut();
  else select([]);
}

/** A command that changes only this tab's view. */
function local(label: string, key: string | null, run: () => unknown, icon?: LucideIcon): Command {
  return { label, icon, keys: key ? [key] : [], isLocal: true, run };
}

function flip(setting: { value: boolean }) {
  return () => {
    setting.value = !setting.value;
  };
}

// biome-ignore format: one command a line
export const COMMANDS = {
  save: { label: "Save", icon: Save, keys: ["Mod+S"], run: async () => (await settleTyping()) && save() },
  saveAs: { label: "Save as…", icon: Save, keys: ["Mod+Shift+S"], run: async () => (await settleTyping()) && saveAs() },
  newScene: { label: "New scene", icon: FilePlus, run: () => openDocument("") },
  clearScene: { label: "Clear scene…", icon: Eraser, available: () => !isPrefabShown(), run: clearScene },
  importFiles: local("Import…", null, () => openFilePicker("file-picker"), Upload),
  importFolder: local("Import a folder…", null, () => openFilePicker("folder-picker"), FolderUp),
  exportScene: { label: "Export…", icon: Download, run: () => exportScene() },
  undo: { label: "Undo", icon: Undo2, keys: ["Mod+Z"], run: () => step("undo") },
  redo: { label: "Redo", icon: Redo2, keys: ["Mod+Shift+Z", "Mod+Y"], run: () => step("redo") },

  cut: { label: "Cut", icon: Scissors, keys: ["Mod+X"], takes: rearrangeable, run: (nodes) => hold(nodes, true) },
  copy: { label: "Copy", icon: Copy, keys: ["Mod+C"], takes: editable, run: (nodes) => hold(nodes, false) },
  paste: { label: "Paste", icon: ClipboardPaste, keys: ["Mod+V"], available: canPaste, run: (nodes) => paste(nodes.at(-1)) },
  duplicate: { label: "Duplicate", icon: CopyPlus, keys: ["Mod+D"], takes: removable, run: duplicate },
  remove: { label: "Delete", icon: Trash2, keys: ["Delete", "Backspace"], takes: removable, run: remove },
  rename: { label: "Rename", icon: Pencil, keys: ["F2"], takes: editable, run: () => focusOn("entity-name") },
  hide: { label: "Hide or show", icon: EyeOff, keys: ["H"], takes: editable, run: (nodes) => setActive(nodes, !nodes.every(isActive)) },
  group: { label: "Group", icon: Group, keys: ["Mod+G"], takes: rearrangeable, run: group },
  ungroup: { label: "Ungroup", icon: Ungroup, keys: ["Mod+Shift+G"], takes: (nodes) => rearrangeable(nodes).filter(isGroup), run: ungroup },
  align: { label: "Align…", icon: AlignCenterVertical, keys: ["L"], takes: several, run: chooseAlignment },
  drop: { label: "Drop to the surface", icon: ArrowDownToLine, keys: ["G"], takes: (nodes) => posable(rearrangeable(nodes)), run: dropToSurface },
  place: { label: "Place many…", icon: LayoutGrid, keys: ["Shift+A"], run: choosePattern },
  putAgainst: { label: "Snap the first to the second…", icon: AlignEndVertical, takes: movingPair, run: chooseSide },
  lookAt: { label: "Aim the first at the second", icon: Crosshair, takes: movingPair, run: lookAt },
  fitColliders: { label: "Fit colliders…", icon: Scan, takes: editable, run: chooseColliders },
  walk: { label: "Check the walk between them", icon: Footprints, takes: pair, run: checkWalk },
  exportEntity: { label: "Export…", icon: Download, takes: single, run: ([node]) => exportScene(node) },
  openPrefab: { label: "Open its prefab", icon: Component, keys: ["O"], takes: (nodes) => single(nodes).filter(prefabOf), run: ([node]) => node && openPrefab(node) },
  makePrefab: { label: "Make a prefab…", icon: Component, takes: (nodes) => single(rearrangeable(nodes)), run: ([node]) => node && createPrefab(node) },

  add: local("Add", "A", () => document.getElementById("add-entity")?.click(), Plus),
  more: local("More commands", "M", askForMenu),
  search: local("Search", "/", () => focusOn("search")),
  selectAll: local("Select all", "Mod+A", () => isReadOnly.value || select(rows.value)),
  deselect: local("Deselect", "Escape", backOut),
  flipSide: local("Before or after", "B", () => { side.value = side.value === "after" ? "before" : "after"; }),
  translate: local("Move", "W", () => (gizmoMode.value = "translate"), Move),
  rotate: local("Rotate", "E", () => (gizmoMode.value = "rotate"), Rotate3d),
  scale: local("Scale", "R", () => (gizmoMode.value = "scale"), Scaling),
  localAxes: local("Use the entity's own axes", "X", flip(localAxes), Axis3d),
  snap: local("Snap to 0.25 m and 15°", "S", flip(snapping), Magnet),
  frame: local("Frame selection", "F", () => frameSelection(), Focus),
  orbit: local("Three-quarter", "0", () => frameSelection("orbit")),
  front: local("Front", "1", () => frameSelection("front")),
  side: local("Side", "3", () => frameSelection("side")),
  top: local("Top", "7", () => frameSelection("top")),
  camera: { ...local("The scene's camera", "C", () => hasCamera() && frameSelection("camera")), available: hasCamera },
  ownLights: local("Use the scene's own lights", null, flip(ownLights), Sun),
} satisfies Record<string, Command>;

export type CommandName = keyof typeof COMMANDS;
