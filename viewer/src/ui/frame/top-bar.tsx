// The documents, undo and redo, the mode switch and Save.
import { ChevronDown } from "lucide-preact";
import { assets, listAssetsAgain } from "../../live/catalog";
import { openDocument } from "../../live/documents";
import { nextStep } from "../../live/proposal";
import { setMode } from "../../live/saving";
import { connection, state } from "../../live/store";
import { fileName } from "../../live/words";
import { CommandButton, keysOf, menuItem, run } from "../commands/run";
import { COMMANDS } from "../commands/table";
import { Button, Menu, Segmented } from "../kit/buttons";
import { iconOfAsset } from "../kit/icons";
import type { MenuSection } from "../kit/menu";
import { DocumentTabs } from "./document-tabs";

const MODES = [
  { value: "auto" as const, label: "Auto", title: "Each edit by an agent saves its document" },
  {
    value: "manual" as const,
    label: "Manual",
    title:
      "Edits of open documents and assets wait for Save. A scene that isn't open, and a file " +
      "that is made, moved or deleted, is still written at once; History lists those.",
  },
];
const CONNECTION = {
  connecting: "Connecting",
  live: "Live",
  busy: "Busy",
  silent: "Not answering",
  lost: "Disconnected",
};

function fileMenu(): MenuSection[] {
  const items = assets.value
    .filter(({ type }) => type === "scene")
    .map(({ path, type }) => ({
      label: fileName(path),
      icon: iconOfAsset(type),
      note: state.value?.unsavedScenes.includes(path) ? "unsaved" : undefined,
      run: () => openDocument(path),
    }));
  return [
    { items: (["newScene", "saveAs", "clearScene"] as const).map(menuItem) },
    { items: (["importFiles", "importFolder", "exportScene"] as const).map(menuItem) },
    { heading: "Open", items },
  ];
}

export function TopBar() {
  const { unsavedChanges, persistenceMode } = state.value ?? {};
  const [undo, redo] = [nextStep("undo"), nextStep("redo")];
  return (
    <header class="top-bar">
      <img src="/page/icon.svg" alt="" width={18} height={18} />
      <span onFocusIn={listAssetsAgain}>
        <Menu label="Scene" class="file-menu" sections={fileMenu}>
          Scene <ChevronDown size={14} />
        </Menu>
      </span>
      <DocumentTabs />
      <span class={`connection ${connection.value}`}>{CONNECTION[connection.value]}</span>
      <CommandButton name="undo" hint={undo?.label} disabled={!undo} />
      <CommandButton name="redo" hint={redo?.label} disabled={!redo} />
      <span class="mode-label">Saving of agents' edits</span>
      <Segmented
        label="Saving of agents' edits"
        value={persistenceMode}
        options={MODES}
        onChange={(mode) => setMode(mode)}
      />
      <Button
        tone={unsavedChanges ? "primary" : undefined}
        title={`Save every open document and asset (${keysOf("save").join(" ")})`}
        onClick={() => run(COMMANDS.save)}
      >
        Save
      </Button>
    </header>
  );
}
