// Runs tests/*.test.js in Node. They are bundled first, because the page's source is TypeScript.
import { spawnSync } from "node:child_process";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const outdir = await mkdtemp(join(tmpdir(), "page-tests-"));
try {
  await build({
    absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
    entryPoints: ["tests/*.test.js"],
    outdir,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    platform: "node",
    format: "esm",
    sourcemap: "inline",
  });
  const flags = ["--enable-source-maps", "--test", "--test-reporter=spec"];
  process.exitCode =
    spawnSync(process.execPath, flags, { cwd: outdir, stdio: "inherit" }).status ?? 1;
} finally {
  await rm(outdir, { recursive: true });
}
