// A .gltf comes with buffers and images in other files, and the daemon takes one file at a time.
import { dataUrlOf } from "../draw/bitmaps";
import { fields, list, text } from "../scene/values";

/** Puts into each .gltf those of the other files that it names. They are then left out. */
export async function packed(files: File[]): Promise<File[]> {
  const result = new Map(files.map((file) => [file, file]));
  for (const model of files.filter(({ name }) => /\.gltf$/i.test(name))) {
    // The daemon says what is wrong with one that can't be read.
    const json = fields(await new Response(model).json().catch(() => null));
    let isPacked = false;
    for (const part of [json.buffers, json.images].flatMap(list).map(fields)) {
      const wanted = text(part.uri).split("/").at(-1);
      const file = files.find(({ name }) => [name, encodeURI(name)].includes(wanted ?? ""));
      if (!file) continue;
      part.uri = await dataUrlOf(file).catch(() => part.uri);
      result.delete(file);
      isPacked = true;
    }
    if (isPacked) result.set(model, new File([JSON.stringify(json)], model.name));
  }
  return [...result.values()];
}
