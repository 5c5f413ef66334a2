// Imports the files and folders that are dropped on the page, or picked in the browser's dialog.
import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { addInstance } from "../../live/edits/add";
import { type Imported, importFiles, importFolder } from "../../live/exchange";
import { droppedFolder, pickedFolder } from "../../live/folders";
import { nameOfFile } from "../../live/names";
import { notify } from "../../live/notices";
import { inTurn } from "../../live/selection";
import { type Spot, spotAt } from "../../space/places";
import { FilePicker } from "../kit/file-picker";

/** A model that is dropped on the viewport also goes into the scene, at that spot. */
function bringIn(files: File[], spot?: Spot): Promise<void> {
  const place = ({ prefab }: Imported) => {
    const path = prefab ?? "";
    inTurn((nodes) => addInstance({ path, name: nameOfFile(path) }, nodes.at(-1), spot));
  };
  return importFiles(files, place, !!spot);
}

async function takeDrop({ items }: DataTransfer, spot?: Spot): Promise<void> {
  // The items can be read only while the event lasts.
  const all = [...items].map((it) => ({ entry: it.webkitGetAsEntry(), file: it.getAsFile() }));
  await bringIn(
    all.flatMap(({ entry, file }) => (file && !entry?.isDirectory ? file : [])),
    spot,
  );
  for (const { entry } of all) {
    if (!entry?.isDirectory) continue;
    await droppedFolder(entry as FileSystemDirectoryEntry).then(importFolder, ({ message }) =>
      notify({ tone: "error", title: `${entry.name} can't be read`, detail: message }),
    );
  }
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
      void takeDrop(event.dataTransfer, isOnScene ? spotAt(event) : undefined);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) addEventListener(type, onDrag);
  }, []);
  return (
    <>
      <FilePicker id="file-picker" takes="files" onPick={bringIn} />
      <FilePicker
        id="folder-picker"
        takes="folder"
        onPick={(files) => importFolder(pickedFolder(files))}
      />
      {isOver.value && (
        <div class="file-drop">
          <b>
            Drop files or a folder to import them. On the viewport, a model also goes into the
            scene.
          </b>
        </div>
      )}
    </>
  );
}
