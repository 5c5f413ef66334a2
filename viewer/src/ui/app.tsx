// The editor's layout.
import { effect } from "@preact/signals";
import { render } from "preact";
import { unansweredEdits } from "../live/api";
import { assets, traitSchemas } from "../live/catalog";
import { activePath, state } from "../live/store";
import { fileName } from "../live/words";
import { FileDrop } from "./assets/file-drop";
import { onKey } from "./commands/keys";
import { Dock } from "./dock/dock";
import { QuestionDialog } from "./frame/question";
import { TopBar } from "./frame/top-bar";
import { ViewportPanel } from "./frame/view";
import { Hierarchy } from "./hierarchy/hierarchy";
import { Inspector } from "./inspector/inspector";
import { keepFocus } from "./kit/focus";
import { OpenMenu } from "./kit/menu";

export function startEditor(): void {
  addEventListener("keydown", onKey);
  addEventListener("beforeunload", (event) => unansweredEdits.value > 0 && event.preventDefault());
  // Commands read these too, so they stay fresh whatever is on screen.
  effect(() => void [assets.value, traitSchemas.value]);
  effect(() => {
    const mark = state.value?.unsavedChanges ? "• " : "";
    document.title = `${mark}${fileName(activePath.value)} – editor-backend`;
  });
  render(
    <div class="app">
      <TopBar />
      <Hierarchy />
      {/* Before the middle, so that Tab goes from a row straight to its fields. */}
      <Inspector />
      <main>
        <ViewportPanel />
        <Dock />
      </main>
      <FileDrop />
      <OpenMenu />
      <QuestionDialog />
    </div>,
    document.body,
  );
  keepFocus();
}
