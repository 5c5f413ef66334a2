// The scene picker, undo and redo, the mode switch and Save.
import { Check, ChevronDown, Eraser, File, FilePlus, Redo2, Save, Undo2 } from "lucide-preact";
import { get } from "../live/api";
import { act, call } from "../live/calls";
import { clearScene, openScene, save, saveAs, sceneName } from "../live/files";
import { connection, state } from "../live/store";
import { IconButton, Menu, type MenuSection } from "./controls";
import { MOD } from "./shortcuts";

const MODES = [
  { mode: "auto", label: "Auto", title: "Each edit by an agent saves the scene" },
  { mode: "manual", label: "Manual", title: "No file changes until someone saves" },
];
const CONNECTION = { connecting: "Connecting", live: "Live", lost: "Disconnected" };

async function sceneMenu(): Promise<MenuSection[]> {
  const { scenes } = await get<{ scenes: { path: string }[] }>("scenes").catch(() => ({
    scenes: [],
  }));
  const items = scenes.map(({ path }) => {
    const isOpen = path === state.value?.scenePath;
    return {
      label: sceneName(path),
      icon: isOpen ? Check : File,
      note: state.value?.unsavedScenes.includes(path) ? "unsaved" : undefined,
      run: () => isOpen || openScene(path),
    };
  });
  return [
    { heading: "Scenes", items },
    {
      items: [
        { label: "New scene", icon: FilePlus, run: () => openScene(null) },
        { label: "Save as…", icon: Save, run: () => saveAs() },
        { label: "Clear scene…", icon: Eraser, run: clearScene },
      ],
    },
  ];
}

export function TopBar() {
  const { scenePath, unsavedChanges, undo, persistenceMode, rendererConnected } = state.value ?? {};
  return (
    <header class="top-bar">
      <img src="/page/icon.svg" alt="" width={18} height={18} />
      <Menu label="Scene" class="scene-picker" sections={sceneMenu}>
        <span class="grow">{rendererConnected ? sceneName(scenePath) : "No scene"}</span>
        <ChevronDown size={14} />
      </Menu>
      {unsavedChanges && <span class="unsaved">Unsaved</span>}
      <span class="grow" />
      <span class={`connection ${connection.value}`}>{CONNECTION[connection.value]}</span>
      <IconButton
        icon={Undo2}
        label="Undo"
        hint={undo?.undoLabel ?? `${MOD} Z`}
        disabled={!undo?.canUndo}
        onClick={() => act("undo")}
      />
      <IconButton
        icon={Redo2}
        label="Redo"
        hint={undo?.redoLabel ?? `${MOD} Shift Z`}
        disabled={!undo?.canRedo}
        onClick={() => act("redo")}
      />
      <span class="mode-label">Saving of agents' edits</span>
      <fieldset class="segmented" aria-label="Saving of agents' edits">
        {MODES.map(({ mode, label, title }) => (
          <button
            key={mode}
            type="button"
            title={title}
            aria-pressed={mode === persistenceMode}
            onClick={() => call("persistence", { mode })}
          >
            {label}
          </button>
        ))}
      </fieldset>
      <button
        type="button"
        class={unsavedChanges ? "button primary" : "button"}
        title={`Save the scene and its assets (${MOD} S)`}
        onClick={() => save()}
      >
        Save
      </button>
    </header>
  );
}
