import assert from "node:assert/strict";
import { test } from "node:test";
import { MeshStandardMaterial } from "three";
import { fileOf, nextArrival } from "../src/draw/art/files";
import { materialOf } from "../src/draw/art/materials";
import { Assets } from "../src/scene/assets";

function holding(asset) {
  return new Assets(new Map([[asset.path, asset]]), { url: "http://127.0.0.1" });
}

test("a picture of the scene as it was and the view of it as it is share a changed file", async (t) => {
  const fetched = t.mock.method(globalThis, "fetch", async () => new Response("bytes"));
  const stamped = (stamp) => holding({ path: "/a.glb.meta.json", guid: "g", stamp });
  const find = (assets) => fileOf(assets, "model", "g", async () => ({ dispose() {} }));
  const [earlier, later] = [stamped("1"), stamped("2")];
  find(earlier);
  find(later);
  await nextArrival();
  assert.deepEqual([find(earlier).loading, find(later).loading], [undefined, undefined]);
  assert.equal(fetched.mock.callCount(), 2);

  assert.equal(find(stamped("1")).loading, true);
  await nextArrival();
});

test("a copy of a material, as a slab or a Tint has, reflects as little as its original", () => {
  const data = { envMapIntensity: 0.25 };
  const assets = holding({ path: "/a.mat.json", guid: "g", assetType: "material", data });
  const copy = materialOf(assets, "g").value.clone();
  const shader = { uniforms: {}, fragmentShader: "" };
  copy.onBeforeCompile(shader);
  assert.ok(copy instanceof MeshStandardMaterial);
  assert.deepEqual(shader.uniforms, { reflected: { value: 0.25 } });
});
