// Bundles the page into the Python package, as flat files that the daemon serves.
import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const outdir = join(here, "..", "editor_backend", "page");

await rm(outdir, { recursive: true, force: true });
await build({
  absWorkingDir: here,
  entryPoints: { app: "src/main.tsx" },
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  loader: { ".woff2": "file", ".svg": "dataurl" },
  assetNames: "[name]",
  logLevel: "warning",
});
await cp(join(here, "mirror.js"), join(outdir, "mirror.js"));
const draco = new URL(import.meta.resolve("three/addons/libs/draco/gltf/draco_decoder.wasm"));
for (const name of ["draco_decoder.wasm", "draco_wasm_wrapper.js"]) {
  await cp(new URL(name, draco), join(outdir, name));
}
// Last, because the presence of index.html is what says that the page is built.
await cp(join(here, "static"), outdir, { recursive: true });
