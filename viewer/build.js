// Bundles the page into the Python package, as flat files that the daemon serves.
import { cp, rm } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const outdir = join(here, "..", "editor_backend", "page");

await rm(outdir, { recursive: true, force: true });
const options = {
  absWorkingDir: here,
  outdir,
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  loader: { ".woff2": "file", ".svg": "dataurl" },
  assetNames: "[name]",
  logLevel: "warning",
};
await build({ ...options, entryPoints: { app: "src/main.tsx" } });
const shim = join(here, "src", "follow", "app-three.js");
const appsThree = {
  name: "the app's three",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^three$/ }, ({ importer }) =>
      importer === shim ? { external: true } : { path: shim },
    ),
};
await build({ ...options, entryPoints: { three: "src/follow/index.ts" }, plugins: [appsThree] });
// It goes into a game's source, so it stays readable.
await build({
  ...options,
  entryPoints: { modoki: "src/modoki/index.ts" },
  external: ["three", "@modoki/engine/runtime"],
  minify: false,
});
await cp(join(here, "src", "follow", "types.d.ts"), join(outdir, "three.d.ts"));
await cp(join(here, "mirror.js"), join(outdir, "mirror.js"));
const draco = new URL(import.meta.resolve("three/addons/libs/draco/gltf/draco_decoder.wasm"));
for (const name of ["draco_decoder.wasm", "draco_wasm_wrapper.js"]) {
  await cp(new URL(name, draco), join(outdir, name));
}
// Last, because the presence of index.html is what says that the page is built.
await cp(join(here, "static"), outdir, { recursive: true });
