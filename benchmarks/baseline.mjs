// How editor backends commonly edit a scene: read, parse, set, stringify, rename.
// Prints each run's milliseconds, leaving out Node's own start.
import { readFileSync, renameSync, writeFileSync } from "node:fs";

const [file, runs] = process.argv.slice(2);
for (let run = 0; run < Number(runs); run++) {
  const start = performance.now();
  const scene = JSON.parse(readFileSync(file, "utf8"));
  scene.entities[scene.entities.length >> 1].traits.Transform.x = run;
  writeFileSync(`${file}.new`, JSON.stringify(scene, null, 2));
  renameSync(`${file}.new`, file);
  console.log(performance.now() - start);
}
