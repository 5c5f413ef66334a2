// glTF models, and the pieces of them that mesh files name.
import {
  type BufferGeometry,
  Group,
  LoadingManager,
  type Material,
  Mesh,
  type Object3D,
  Texture,
} from "three";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { Assets, Daemon } from "../../scene/assets";
import { text } from "../../scene/values";
import { addressOf, FILE_ROUTE, type Found, fileOf, missing } from "./files";
import { bent, drawable, isSkinned, Rig } from "./rig";

/** One primitive of one glTF node. */
export interface Piece {
  name: string;
  /** The `node` by which a SkinnedMeshRenderer names it. Other pieces may share that. */
  node: string;
  /** Its key in the `materials` of that SkinnedMeshRenderer. */
  slot: string;
  geometry: BufferGeometry;
  material: Material;
  /** What its model's poses know it by. */
  mesh: Mesh;
}

export interface Model {
  pieces: Piece[];
  rig: Rig;
  /** What is wrong with its own materials, which a mesh file's piece seldom shows. */
  problem: string | undefined;
  dispose(): void;
}

const KTX2 = "KHR_texture_basisu";
const GLB_MAGIC = 0x46546c67;

/** By the daemon that serves the decoder. */
const dracos = new Map<string, DRACOLoader>();

function modelFile(assets: Assets, guid: unknown): Found<Model> {
  return fileOf(assets, "model", guid, (bytes, url) => parseModel(assets.daemon, bytes, url));
}

export function modelOf(assets: Assets, guid: unknown): Found<Model> {
  const found = modelFile(assets, guid);
  return { ...found, problem: found.problem ?? found.value?.problem };
}

export function pieceOf(assets: Assets, guid: unknown): Found<Piece> {
  const [asset, data] = [assets.find(guid), assets.data(guid)];
  if (!asset || !data) return missing("mesh", guid);
  if (asset.assetType !== "mesh") return { problem: `${asset.path} is no .mesh.json file.` };
  const { value: model, ...state } = modelFile(assets, data.model);
  if (!model) return state;
  const { pieces } = model;
  const value = pieces.length === 1 ? pieces[0] : pieces.find(({ name }) => name === data.mesh);
  if (value || state.loading) return { ...state, value };
  return { problem: `${asset.path} names the piece "${text(data.mesh)}", which its model lacks.` };
}

async function parseModel(daemon: Daemon, bytes: ArrayBuffer, url: string): Promise<Model> {
  refuseIfCutShort(bytes);
  // Imported late, because it compiles its WebAssembly as it loads.
  const { MeshoptDecoder } = await import("three/addons/libs/meshopt_decoder.module.js");
  if (dracos.size === 0) MeshoptDecoder.useWorkers(1);
  const fromDaemon = new LoadingManager().setURLModifier((route) => addressOf(daemon, route));
  const draco =
    dracos.get(daemon.url) ??
    new DRACOLoader(fromDaemon).setDecoderPath("/page/").setWorkerLimit(2);
  dracos.set(daemon.url, draco);
  let problem: string | undefined;
  const manager = new LoadingManager().setURLModifier((to) => insideProject(daemon, to));
  manager.onError = () => {
    problem = "Drawn without one of its model's images, which is missing or broken.";
  };
  const loader = new GLTFLoader(manager).setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder);
  // The KTX2 decoder builds code from text, which the page's policy forbids.
  loader.register(({ json }) => ({
    name: KTX2,
    loadTexture(index) {
      const { source, extensions } = json.textures[index];
      if (source !== undefined || !extensions?.[KTX2]) return null;
      problem = "Drawn without its model's KTX2 textures, which only the game reads.";
      return Promise.resolve(null as unknown as Texture);
    },
  }));
  const { scene, animations } = await loader.parseAsync(bytes, url.replace(/[^/]*$/, ""));
  const pieces: Piece[] = [];
  const names = new Set<string>();
  scene.updateMatrixWorld(true);
  scene.traverse((mesh) => {
    if (!(mesh instanceof Mesh && mesh.geometry.hasAttribute("position"))) return;
    const stem = nodeName(mesh) ?? `mesh_${pieces.length}`;
    const name = names.has(stem) ? `${stem}__${pieces.length}` : stem;
    const { material, parent } = mesh;
    const node = parent instanceof Group && parent.name ? parent.name : mesh.name;
    const slot = material.name || mesh.name;
    names.add(name);
    // A material file serves any piece, so none keeps tangents, and all read normal maps alike.
    if (material.normalScale) material.normalScale.y = -material.normalScale.x;
    mesh.geometry.deleteAttribute("tangent");
    const geometry = isSkinned(mesh) ? bent(mesh) : drawable(mesh.geometry);
    pieces.push({ name, node, slot, geometry, material, mesh });
  });
  const shapes = new Map(pieces.map(({ mesh, geometry }) => [mesh, geometry]));
  return {
    pieces,
    rig: new Rig(scene, shapes, animations),
    problem,
    dispose: () => pieces.forEach(disposePiece),
  };
}

function refuseIfCutShort(bytes: ArrayBuffer): void {
  const [magic, , length = 0] = bytes.byteLength < 12 ? [] : new Uint32Array(bytes, 0, 3);
  if (magic === GLB_MAGIC && length > bytes.byteLength) {
    throw new Error(`It is cut short, at ${bytes.byteLength} of its ${length} bytes.`);
  }
}

function insideProject(daemon: Daemon, url: string): string {
  if (/^(data|blob):/.test(url)) return url;
  const address = addressOf(daemon, url);
  if (address.startsWith(new URL(`${FILE_ROUTE}/`, daemon.url).href)) return address;
  throw new Error(`It points outside the project, to ${url.slice(0, 200)}.`);
}

/** The loader gives `userData.name` to just those objects that are named nodes. */
function nodeName(mesh: Object3D): string | undefined {
  let object = mesh;
  while (object.parent && !(object.userData.name && object.name)) object = object.parent;
  return object.parent ? object.name : undefined;
}

function disposePiece({ geometry, material }: Piece): void {
  geometry.dispose();
  material.dispose();
  for (const value of Object.values(material)) if (value instanceof Texture) value.dispose();
}
