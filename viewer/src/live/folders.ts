// Reads a folder that was dropped on the page or picked in the browser's dialog.
import { fields, isFields } from "../scene/values";

export interface FileInFolder {
  file: File;
  /** Such as "/items/sofa", or "" at the top. */
  folder: string;
}

export interface Folder {
  name: string;
  files: FileInFolder[];
}

/** The daemon looks for no assets in these. */
const isSkipped = (name: string) => name.startsWith(".") || name === "node_modules";

export async function droppedFolder(top: FileSystemDirectoryEntry): Promise<Folder> {
  const files: FileInFolder[] = [];
  const folders = [top];
  for (const directory of folders) {
    const [reader, folder] = [
      directory.createReader(),
      directory.fullPath.slice(top.fullPath.length),
    ];
    const next = () => new Promise<FileSystemEntry[]>((ok, fail) => reader.readEntries(ok, fail));
    // A browser gives a hundred at a time.
    for (let some = await next(); some.length > 0; some = await next()) {
      for (const entry of some.filter(({ name }) => !isSkipped(name))) {
        if (entry.isDirectory) folders.push(entry as FileSystemDirectoryEntry);
        else {
          const file = await new Promise<File>((ok, fail) =>
            (entry as FileSystemFileEntry).file(ok, fail),
          );
          files.push({ file, folder });
        }
      }
    }
  }
  return { name: top.name, files };
}

export function pickedFolder(picked: File[]): Folder {
  const files = picked.flatMap((file) => {
    const steps = file.webkitRelativePath.split("/").slice(1);
    return steps.some(isSkipped) ? [] : { file, folder: ["", ...steps.slice(0, -1)].join("/") };
  });
  return { name: picked[0]?.webkitRelativePath.split("/")[0] ?? "", files };
}

export function isModelOrImage({ file }: FileInFolder): boolean {
  return file.size > 0 && /\.(glb|gltf|bin|png|jpe?g|webp|hdr)$/i.test(file.name);
}

export async function pascalFiles(files: FileInFolder[]): Promise<FileInFolder[]> {
  const found = [];
  for (const one of files.filter(({ file }) => /\.json$/i.test(file.name))) {
    const json = fields(await new Response(one.file).json().catch(() => null));
    if (isFields(json.nodes) && Array.isArray(json.rootNodeIds)) found.push(one);
  }
  return found;
}
