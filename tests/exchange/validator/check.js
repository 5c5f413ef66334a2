// Prints what the Khronos validator and glTF Transform make of each .glb that is named.
import { readFileSync } from "node:fs";
import { getBounds, Logger, NodeIO } from "@gltf-transform/core";
import validator from "gltf-validator";

const io = new NodeIO().setLogger(new Logger(Logger.Verbosity.SILENT));
const reports = [];
for (const file of process.argv.slice(2)) {
  const bytes = new Uint8Array(readFileSync(file));
  const { issues } = await validator.validateBytes(bytes, { maxIssues: 0 });
  const json = await io.binaryToJSON(bytes);
  delete json.json.extensionsRequired;
  const [scene] = (await io.readJSON(json)).getRoot().listScenes();
  reports.push({
    errors: issues.messages.filter(({ severity }) => severity === 0),
    bounds: getBounds(scene),
  });
}
console.log(JSON.stringify(reports));
