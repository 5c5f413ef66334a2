// Imports the files that are dropped anywhere on the page, or picked in the browser's dialog.
import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { addInstance } from "../../live/edits/add";
import { type Imported, importFiles } from "../../live/exchange";
import { inTurn } from "../../live/selection";
import { pathParts } from "../../live/words";
import { type Spot, spotAt } from "../../space/places";

/** A model that is dropped on the viewport also goes into the scene, at that spot. */
function bringIn(files: FileList | null | undefined, spot?: Spot): void {
  const place = ({ prefab }: Imported) => {
    const path = prefab ?? "";
    inTurn((nodes) => addInstance({ path, name: pathParts(path).stem }, nodes.at(-1), spot));
  };
  void importFiles([...(files ?? [])], place, !!spot);
}

export function FileDrop() {
  const isOver = useSignal(false);
  useEffect(() => {
    const onDrag = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      // Otherwise the browser leaves the page to show the file.
      event.preventDefault();
      isOver.value = event.type === "dragover" || !!event.relatedTarget;
      const isOnScene = (event.target as Element).closest?.(".canvas-host");
      if (event.type !== "drop") return;
      bringIn(event.dataTransfer.files, isOnScene ? spotAt(event) : undefined);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, onDrag);
  }, []);
  return (
    <>
      <input
        id="file-picker"
        type="file"
        multiple
        hidden
        onChange={({ currentTarget }) => {
          bringIn(currentTarget.files);
          currentTarget.value = "";
        }}
      />
      {isOver.value && (
        <div class="file-drop">
          <b>Drop to import. On the viewport, a model also goes into the scene.</b>
        </div>
      )}
    </>
  );
}
