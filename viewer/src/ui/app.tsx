// The editor's layout.
import { effect } from "@preact/signals";
import { render } from "preact";
import { sceneName } from "../live/files";
import { state } from "../live/store";
import { Dock } from "./dock";
import { Hierarchy } from "./hierarchy";
import { Inspector } from "./inspector";
import { Notices, QuestionDialog } from "./messages";
import { onShortcut } from "./shortcuts";
import { TopBar } from "./top-bar";
import { View } from "./view";

export function startEditor(): void {
  addEventListener("keydown", onShortcut);
  effect(() => {
    const mark = state.value?.unsavedChanges ? "• " : "";
    document.title = `${mark}${sceneName(state.value?.scenePath)} – editor-backend`;
  });
  render(
    <div class="app">
      <TopBar />
      <Hierarchy />
      <main>
        <View>
          <Notices />
        </View>
        <Dock />
      </main>
      <Inspector />
      <QuestionDialog />
    </div>,
    document.body,
  );
}
