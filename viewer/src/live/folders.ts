// Reads a folder that was dropped on the page or picked in the browser's dialog, and packs it.
import { zipSync } from "three/addons/libs/fflate.module.js";

/** The most that the daemon takes in one upload. */
const MOST_MEBIBYTES = 512;
const IMPORTED = /\.(glb|gltf|bin|png|jpe?g|webp|avif|ktx2|hdr|json)$/i;

interface FileInFolder {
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

/** A .zip of the files that may be worth importing. Rejects, and says why, if there can be none. */
export async function zipped({ name, files }: Folder): Promise<File> {
  const wanted = files.filter(({ file }) => IMPORTED.test(file.name));
  if (wanted.length === 0) throw new Error("It holds no .glb, .gltf, image or Pascal file.");
  if (wanted.reduce((sum, { file }) => sum + file.size, 0) > MOST_MEBIBYTES * 2 ** 20) {
    throw new Error(`It holds over ${MOST_MEBIBYTES} MiB. Import it in smaller parts.`);
  }
  const contents: Record<string, Uint8Array> = {};
  for (const { file, folder } of wanted) {
    contents[`${name}${folder}/${file.name}`] = new Uint8Array(await file.arrayBuffer());
  }
  const archive = zipSync(contents, { level: 0 }) as Uint8Array<ArrayBuffer>;
  return new File([archive], `${name}.zip`);
}
