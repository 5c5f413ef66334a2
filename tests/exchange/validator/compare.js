// Loads a model with three.js, builds its prefab by the engine's rules, and prints both.
// Arguments: the project's folder, the model, and the files that its import listed.
import { readFileSync } from "node:fs";
import * as THREE from "../../../viewer/node_modules/three/build/three.module.js";
import { MeshoptDecoder } from "../../../viewer/node_modules/three/examples/jsm/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "../../../viewer/node_modules/three/examples/jsm/loaders/GLTFLoader.js";

const [root, source, ...paths] = process.argv.slice(2);
const files = new Map();
for (const path of paths.filter((it) => it.endsWith(".json"))) {
  const data = JSON.parse(readFileSync(root + path));
  files.set(data.id, { ...data, path });
}

async function meshesOf(path) {
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder);
  loader.register(() => ({ name: "blank", loadTexture: async () => new THREE.Texture() }));
  const { scene } = await loader.parseAsync(new Uint8Array(readFileSync(root + path)).buffer, "");
  scene.updateMatrixWorld();
  const meshes = [];
  scene.traverse((object) => object.isMesh && meshes.push(object));
  return meshes;
}

function placed(geometry, matrix) {
  const { position } = geometry.attributes;
  const step = Math.ceil(position.count / 50);
  const points = [];
  for (let at = 0; at < position.count; at += step)
    points.push(...new THREE.Vector3().fromBufferAttribute(position, at).applyMatrix4(matrix));
  return { points, mirrored: matrix.determinant() < 0 };
}

const viewer = (await meshesOf(source)).map(({ geometry, matrixWorld, material: m }) => ({
  ...placed(geometry, matrixWorld),
  material: {
    color: m.color.getHex(),
    emissive: m.emissive?.getHex() ?? 0,
    numbers: [m.roughness ?? 1, m.metalness ?? 1, m.transparent ? m.opacity : 1, m.alphaTest],
    double: m.side === THREE.DoubleSide,
    maps: [m.map, m.normalMap, m.roughnessMap, m.emissiveMap, m.aoMap].map(Boolean),
  },
}));

const { entities } = [...files.values()].find((file) => file.entities);
const rows = new Map(entities.map((row) => [row.localId, row.traits]));
function worldOf(traits) {
  const { x, y, z, rx, ry, rz, sx, sy, sz } = traits.Transform;
  const turn = new THREE.Quaternion().setFromEuler(new THREE.Euler(rx, ry, rz));
  const own = new THREE.Matrix4().compose({ x, y, z }, turn, { x: sx, y: sy, z: sz });
  const parent = rows.get(traits.EntityAttributes.parentId);
  return parent ? own.premultiply(worldOf(parent)) : own;
}

const model = files.get(rows.get(1).ModelSource.glbPath).path.replace(".meta.json", "");
const pieces = new Map();
for (const [count, mesh] of (await meshesOf(model)).entries()) {
  let named = mesh;
  while (named && !named.userData.name) named = named.parent;
  const name = named?.parent ? named.name : `mesh_${count}`;
  pieces.set(pieces.has(name) ? `${name}__${count}` : name, mesh.geometry);
}
const prefab = [...rows.values()]
  .filter((traits) => traits.Renderable3D)
  .map((traits) => {
    const m = files.get(traits.Renderable3D.material);
    const slots = ["texture", "normalTexture", "roughnessTexture", "emissiveTexture", "aoTexture"];
    return {
      ...placed(pieces.get(files.get(traits.Renderable3D.mesh).mesh), worldOf(traits)),
      material: {
        color: m.color,
        emissive: m.emissive,
        numbers: [m.roughness, m.metalness, m.transparent ? m.opacity : 1, m.alphaTest],
        double: m.side === "double",
        maps: slots.map((slot) => files.has(m[slot])),
      },
    };
  });
console.log(JSON.stringify({ viewer, prefab }));
