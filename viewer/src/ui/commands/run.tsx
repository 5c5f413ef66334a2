// Runs commands, and shows them as buttons and in menus.
import { Command as CommandIcon } from "lucide-preact";
import { isReadOnly } from "../../live/review";
import { claimSelection, inspectedAsset, inTurn, select, selection } from "../../live/selection";
import type { Node } from "../../scene/tree";
import { IconButton } from "../kit/buttons";
import { type MenuItem, type MenuSection, openMenu } from "../kit/menu";
import { COMMANDS, type Command, type CommandName } from "./table";

const IS_MAC = /Mac|iPhone|iPad/.test(navigator.platform);
const KEY_NAMES: Record<string, string> = IS_MAC
  ? { Mod: "⌘", Shift: "⇧", Delete: "⌫", Escape: "Esc" }
  : { Mod: "Ctrl", Delete: "Del", Escape: "Esc" };

const ENTITY_MENU: CommandName[][] = [
  ["cut", "copy", "paste"],
  ["rename", "duplicate", "remove"],
  ["group", "ungroup", "align", "drop"],
  ["place", "putAgainst", "lookAt", "fitColliders", "walk"],
  ["hide", "frame", "openPrefab", "makePrefab", "exportEntity"],
];

export function keysOf(name: CommandName): string[] {
  const { keys }: Command = COMMANDS[name];
  return keys?.[0]?.split("+").map((key) => KEY_NAMES[key] ?? key) ?? [];
}

export function run({ isLocal, takes, run }: Command): void {
  if (isLocal) return void run([]);
  if (takes && isSelectionCovered()) return;
  if (takes) claimSelection();
  inTurn((selected) => {
    const nodes = takes?.(selected) ?? selected;
    return takes && nodes.length === 0 ? undefined : run(nodes);
  });
}

/** Behind an asset or a review, the selected entities are out of mind. */
function isSelectionCovered(): boolean {
  return !!(inspectedAsset.value || isReadOnly.value);
}

function isOff({ takes, available }: Command): boolean {
  return (
    available?.() === false || takes?.(isSelectionCovered() ? [] : selection.value).length === 0
  );
}

export function menuItem(name: CommandName): MenuItem {
  const command: Command = COMMANDS[name];
  const { label, icon } = command;
  return {
    label,
    icon,
    note: keysOf(name).join(" "),
    disabled: isOff(command),
    run: () => run(command),
  };
}

/** The context menu. It acts on the selection, which `node` joins or replaces. */
export function openEntityMenu(node: Node | null, place: Parameters<typeof openMenu>[2]): void {
  if (node && (inspectedAsset.value || !selection.value.includes(node))) select([node]);
  const sections = (): MenuSection[] =>
    ENTITY_MENU.map((names) => ({ items: names.map(menuItem) }));
  openMenu("Entity", sections, place);
}

interface ButtonProps {
  name: CommandName;
  hint?: string | null;
  pressed?: boolean;
  disabled?: boolean;
}

export function CommandButton({ name, hint, disabled, pressed }: ButtonProps) {
  const command: Command = COMMANDS[name];
  return (
    <IconButton
      icon={command.icon ?? CommandIcon}
      label={command.label}
      hint={hint ?? keysOf(name).join(" ")}
      pressed={pressed}
      disabled={disabled || isOff(command)}
      onClick={() => run(command)}
    />
  );
}
