// The building tools' part of the viewport's toolbar.
import { Check } from "lucide-preact";
import { allLevels } from "../../building/levels";
import { buildTool } from "../../building/state";
import { shownKey, shownLevel } from "../../live/shown-level";
import { nameOf } from "../../scene/tree";
import { IconButton, Menu } from "../controls";
import { TRAIT_ICONS as ICONS, ROOM_ICON } from "../kit/icons";
import type { MenuItem } from "../kit/menu";

const BUTTONS = [
  ["wall", ICONS.Wall, "Draw walls"],
  ["room", ROOM_ICON, "Draw a room"],
  ["door", ICONS.Door, "Put in a door"],
  ["window", ICONS.Window, "Put in a window"],
] as const;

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
    <>
      <hr />
      {BUTTONS.map(([tool, icon, label]) => (
        <IconButton
          key={tool}
          icon={icon}
          label={label}
          pressed={buildTool.value === tool}
          onClick={() => {
            buildTool.value = buildTool.value === tool ? null : tool;
          }}
        />
      ))}
      <Menu
        label="Show one level"
        class={`icon-button ${shown ? "shown-level" : ""}`}
        sections={() => [{ items: levelItems() }]}
      >
        <ICONS.Level size={15} />
        {shown && <span class="grow">{nameOf(shown)}</span>}
      </Menu>
    </>
  );
}
