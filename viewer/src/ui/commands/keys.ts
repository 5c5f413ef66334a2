// Turns key presses into commands, unless they belong to what has the focus.
import { notify, question } from "../../live/notices";
import { borrowed, claimSelection } from "../../live/selection";
import { run } from "./run";
import { COMMANDS, type Command } from "./table";

const BY_KEY = new Map(
  Object.values<Command>(COMMANDS).flatMap((command) =>
    (command.keys ?? []).map((key) => [key, command] as const),
  ),
);

function nameOfKey({ key, code, ctrlKey, metaKey, shiftKey }: KeyboardEvent): string {
  // On a keyboard of another script, a letter goes by its place.
  const latin = key > "\x7f" && code.startsWith("Key") ? code.slice(3) : key;
  const isLetter = /^[a-z]$/i.test(latin);
  const modifiers = [(ctrlKey || metaKey) && "Mod", shiftKey && isLetter && "Shift"];
  return [...modifiers, isLetter ? latin.toUpperCase() : latin].filter(Boolean).join("+");
}

function belongsTo(target: HTMLElement, key: string): boolean {
  if (target.closest("[role=menu]")) return true;
  if (!target.matches("input:not([type=checkbox]), select, textarea")) {
    // On a field's checkbox or button, these would seem to clear the field.
    if (key === "Backspace" || key === "Delete") return !!target.closest("input, .field");
    return key === "Mod+C" && !getSelection()?.isCollapsed;
  }
  // Text that is still being typed has the browser's own undo.
  return /^Mod\+[ACXV]$/.test(key) || !key.startsWith("Mod") || target.dataset.draft === "true";
}

export function onKey(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.altKey || event.isComposing || !event.key) return;
  const key = nameOfKey(event);
  const command = BY_KEY.get(key);
  const saves = command === COMMANDS.save || command === COMMANDS.saveAs;
  if (saves) event.preventDefault();
  if (!command || question.value || (!saves && belongsTo(event.target as HTMLElement, key))) return;
  event.preventDefault();
  if (!(command.takes && borrowed.value)) {
    run(command);
    return;
  }
  notify({
    tone: "info",
    title: "An agent made this selection",
    detail: "Your keys leave it alone until you make it yours.",
    offers: [{ label: "Make it mine", run: claimSelection }],
    holds: () => borrowed.value,
  });
}
