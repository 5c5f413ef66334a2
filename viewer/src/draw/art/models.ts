// glTF models, and the pieces of them that mesh files name.
import {
  BufferAttribute,
  type BufferGeometry,
  Group,
  LoadingManager,
  type Material,
  type Matrix4,
  Mesh,
  type Object3D,
  SkinnedMesh,
  Texture,
  Vector3,
} from "three";
import { DRACOLoader } from "three/addons/loaders/DRACOLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { Assets } from "../../scene/assets";
import { text } from "../../scene/values";
import { FILE_ROUTE, type Found, fileOf, missing } from "./files";

/** One primitive of one glTF node. */
export interface Piece {
  name: string;
  /** The `node` by which a SkinnedMeshRenderer names it. Other pieces may share that. */
  node: string;
  /** Its key in the `materials` of that SkinnedMeshRenderer. */
  slot: string;
  geometry: BufferGeometry;
  material: Material;
  /** Its pose in the model. */
  matrix: Matrix4;
}

export interface Model {
  pieces: Piece[];
  /** What is wrong with its own materials, which a mesh file's piece seldom shows. */
  problem: string | undefined;
  dispose(): void;
}

const KTX2 = "KHR_texture_basisu";
const GLB_MAGIC = 0x46546c67;

let draco: DRACOLoader | undefined;

export function modelOf(assets: Assets, guid: unknown): Found<Model> {
  const found = fileOf(assets, "model", guid, parseModel);
  return { ...found, problem: found.problem ?? found.value?.problem };
}

export function pieceOf(assets: Assets, guid: unknown): Found<Piece> {
  const [asset, data] = [assets.find(guid), assets.data(guid)];
  if (!asset || !data) return missing("mesh", guid);
  if (asset.assetType !== "mesh") return { problem: `${asset.path} is no .mesh.json file.` };
  const { value: model, ...state } = fileOf(assets, "model", data.model, parseModel);
  if (!model) return state;
  const { pieces } = model;
  const value = pieces.length === 1 ? pieces[0] : pieces.find(({ name }) => name === data.mesh);
  if (value || state.loading) return { ...state, value };
  return { problem: `${asset.path} names the piece "${text(data.mesh)}", which its model lacks.` };
}

async function parseModel(bytes: ArrayBuffer, url: string): Promise<Model> {
  refuseIfCutShort(bytes);
  // Imported late, because it compiles its WebAssembly as it loads.
  const { MeshoptDecoder } = await import("three/addons/libs/meshopt_decoder.module.js");
  if (!draco) {
    draco = new DRACOLoader().setDecoderPath("/page/").setWorkerLimit(2);
    MeshoptDecoder.useWorkers(1);
  }
  let problem: string | undefined;
  const manager = new LoadingManager().setURLModifier(insideProject);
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
  const { scene } = await loader.parseAsync(bytes, url.replace(/[^/]*$/, ""));
  const pieces: Piece[] = [];
  const names = new Set<string>();
  scene.updateMatrixWorld(true);
  scene.traverse((mesh) => {
    if (!(mesh instanceof Mesh && mesh.geometry.hasAttribute("position"))) return;
    const stem = nodeName(mesh) ?? `mesh_${pieces.length}`;
    const name = names.has(stem) ? `${stem}__${pieces.length}` : stem;
    const { material, parent, matrixWorld: matrix } = mesh;
    const node = parent instanceof Group && parent.name ? parent.name : mesh.name;
    const slot = material.name || mesh.name;
    names.add(name);
    // A material file serves any piece, so none keeps tangents, and all read normal maps alike.
    if (material.normalScale) material.normalScale.y = -material.normalScale.x;
    mesh.geometry.deleteAttribute("tangent");
    pieces.push({ name, node, slot, geometry: drawable(mesh), material, matrix });
  });
  return { pieces, problem, dispose: () => pieces.forEach(disposePiece) };
}

function refuseIfCutShort(bytes: ArrayBuffer): void {
  const [magic, , length = 0] = bytes.byteLength < 12 ? [] : new Uint32Array(bytes, 0, 3);
  if (magic === GLB_MAGIC && length > bytes.byteLength) {
    throw new Error(`It is cut short, at ${bytes.byteLength} of its ${length} bytes.`);
  }
}

function insideProject(url: string): string {
  const inside = `${location.origin}${FILE_ROUTE}/`;
  if (/^(data|blob):/.test(url) || new URL(url, location.href).href.startsWith(inside)) return url;
  throw new Error(`It points outside the project, to ${url.slice(0, 200)}.`);
}

/** The loader gives `userData.name` to just those objects that are named nodes. */
function nodeName(mesh: Object3D): string | undefined {
  let object = mesh;
  while (object.parent && !(object.userData.name && object.name)) object = object.parent;
  return object.parent ? object.name : undefined;
}

/** Ready for any material, and for instancing, which knows neither bones nor morph targets. */
function drawable(mesh: Mesh): BufferGeometry {
  let { geometry } = mesh;
  if (mesh instanceof SkinnedMesh) geometry = inRestPose(mesh);
  if (!geometry.hasAttribute("normal")) {
    if (geometry.index) geometry = geometry.toNonIndexed();
    geometry.computeVertexNormals();
  }
  geometry.morphAttributes = {};
  geometry.computeBoundingBox();
  return geometry;
}

function inRestPose(mesh: SkinnedMesh): BufferGeometry {
  const geometry = mesh.geometry.clone();
  const { count } = geometry.getAttribute("position");
  const [positions, at] = [new Float32Array(count * 3), new Vector3()];
  for (let n = 0; n < count; n++) mesh.getVertexPosition(n, at).toArray(positions, n * 3);
  geometry.setAttribute("position", new BufferAttribute(positions, 3));
  geometry.deleteAttribute("normal").computeVertexNormals();
  return geometry;
}

function disposePiece({ geometry, material }: Piece): void {
  geometry.dispose();
  material.dispose();
  for (const value of Object.values(material)) if (value instanceof Texture) value.dispose();
}
