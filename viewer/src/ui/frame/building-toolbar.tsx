// The building tools: the choice of Level and of its Plan, and a column of tools with their settings.
import type { Signal } from "@preact/signals";
import { Check, Download, LayoutTemplate, Merge, Ruler, ScanLine, Split } from "lucide-preact";
import { togglePlan } from "../../building";
import { allLevels } from "../../building/levels";
import { downloadPaper } from "../../building/plan/drawn";
import { addScan, scansOn } from "../../building/plan/scans";
import {
  buildTool,
  partitionThickness,
  planLevel,
  stairShape,
  thickness,
} from "../../building/state";
import { shownKey, shownLevel } from "../../live/shown-level";
import { treeShape } from "../../live/store";
import { nameOf } from "../../scene/tree";
import { CommandButton } from "../commands/run";
import { Fault, numberText, parseNumber } from "../fields/parse";
import { Row } from "../fields/rows";
import { TextInput } from "../fields/text-input";
import { IconButton, Menu, Segmented } from "../kit/buttons";
import { FilePicker, openFilePicker } from "../kit/file-picker";
import { focusHome } from "../kit/focus";
import { TRAIT_ICONS as ICONS, ROOM_ICON } from "../kit/icons";
import type { MenuItem } from "../kit/menu";

const TOOLS = [
  ["wall", ICONS.Wall, "Draw walls"],
  ["room", ROOM_ICON, "Draw a room"],
  ["door", ICONS.Door, "Put in a door"],
  ["window", ICONS.Window, "Put in a window"],
  ["stair", ICONS.Stair, "Draw a stair"],
  ["split", Split, "Split a room"],
  ["merge", Merge, "Merge two rooms"],
] as const;
const STAIR_SHAPES = [
  { value: "straight", label: "Straight" },
  { value: "l", label: "L" },
  { value: "u", label: "U" },
];
const THICKNESS = { type: "number", unit: "m", above: 0, max: 10 };
const PAPERS: MenuItem[] = [
  { label: "Plan as SVG", run: () => downloadPaper("svg") },
  { label: "Plan as DXF", run: () => downloadPaper("dxf") },
  { label: "Schedule as CSV", run: () => downloadPaper("csv") },
];

function levelItems(): MenuItem[] {
  return [null, ...allLevels()].map((level) => ({
    label: level ? nameOf(level) : "All levels",
    icon: level === shownLevel.value ? Check : ICONS.Level,
    run: () => {
      shownKey.value = level?.row.key ?? null;
    },
  }));
}

export function BuildingToolbar() {
  const shown = shownLevel.value;
  return (
    <div class="building-bar">
      {planLevel.value && <CommandButton name="frame" />}
      <hr />
      <Menu
        label="Show one level"
        class={`icon-button ${shown ? "shown-level" : ""}`}
        sections={() => [{ items: levelItems() }]}
      >
        <ICONS.Level size={15} />
        {shown && <span class="grow">{nameOf(shown)}</span>}
      </Menu>
      <IconButton
        icon={LayoutTemplate}
        label="Plan"
        pressed={!!planLevel.value}
        onClick={togglePlan}
      />
      {planLevel.value && (
        <Menu label="Download" class="icon-button" sections={() => [{ items: PAPERS }]}>
          <Download size={15} />
        </Menu>
      )}
      <div class="toolbar building-tools" role="toolbar" aria-label="Building tools">
        {TOOLS.map((tool) => (
          <ToolButton key={tool[0]} tool={tool} />
        ))}
        <ScanButtons />
      </div>
      <ToolSettings />
    </div>
  );
}

const SCALE_TOOL = ["scale", Ruler, "Scale the scan"] as const;

function ToolButton({ tool }: { tool: (typeof TOOLS)[number] | typeof SCALE_TOOL }) {
  const [name, icon, label] = tool;
  const toggle = () => {
    buildTool.value = buildTool.value === name ? null : name;
  };
  return (
    <IconButton icon={icon} label={label} pressed={buildTool.value === name} onClick={toggle} />
  );
}

function ScanButtons() {
  const level = planLevel.value;
  if (!level) return null;
  void treeShape.value;
  return (
    <>
      <IconButton
        icon={ScanLine}
        label="Trace a scanned plan"
        onClick={() => openFilePicker("scan-picker")}
      />
      <FilePicker
        id="scan-picker"
        takes="file"
        accept=".png,.jpg,.jpeg,.webp"
        onPick={([file]) => file && addScan(file)}
      />
      {scansOn(level).length > 0 && <ToolButton tool={SCALE_TOOL} />}
    </>
  );
}

function ToolSettings() {
  const tool = buildTool.value;
  const setShape = (shape: string) => {
    stairShape.value = shape;
    focusHome();
  };
  const setting =
    tool === "stair" ? (
      <Segmented
        label="Shape"
        value={stairShape.value}
        options={STAIR_SHAPES}
        onChange={setShape}
      />
    ) : tool === "split" ? (
      <Thickness key={tool} setting={partitionThickness} />
    ) : (
      (tool === "wall" || tool === "room") && <Thickness setting={thickness} />
    );
  return setting ? <div class="tool-settings">{setting}</div> : null;
}

function Thickness({ setting }: { setting: Signal<number> }) {
  const commit = (text: string) => {
    const metres = parseNumber(text, THICKNESS);
    if (metres instanceof Fault) return metres;
    setting.value = metres;
    // So that the next keys go to the tool.
    queueMicrotask(focusHome);
  };
  return (
    <Row label="Thickness">
      <span class="number">
        <TextInput label="Wall thickness" value={numberText(setting.value)} commit={commit} />
        <small class="unit">m</small>
      </span>
    </Row>
  );
}
