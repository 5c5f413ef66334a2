// glTF models, and the pieces of them that mesh files name.
import {
  BufferAttribute,
  type BufferGeometry,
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
  /** The name of its node, which other pieces may share. */
  node: string;
  geometry: BufferGeometry;
  material: Material;
  /** Its pose in the model. */
  matrix: Matrix4;
}

export interface Model {
  pieces: Piece[];
  dispose(): void;
}

let draco: DRACOLoader | undefined;

export function modelOf(assets: Assets, guid: unknown): Found<Model> {
  return fileOf(assets, "model", guid, parseModel);
}

export function pieceOf(assets: Assets, guid: unknown): Found<Piece> {
  const [asset, data] = [assets.find(guid), assets.data(guid)];
  if (!asset || !data) return missing("mesh", guid);
  if (asset.assetType !== "mesh") return { problem: `${asset.path} is no .mesh.json file.` };
  const { value: model, ...state } = modelOf(assets, data.model);
  if (!model) return state;
  const { pieces } = model;
  const value = pieces.length === 1 ? pieces[0] : pieces.find(({ name }) => name === data.mesh);
  if (value || state.loading) return { ...state, value };
  return { problem: `${asset.path} names the piece "${text(data.mesh)}", which its model lacks.` };
}

async function parseModel(bytes: ArrayBuffer, url: string): Promise<Model> {
  // Imported late, because it compiles its WebAssembly as it loads.
  const { MeshoptDecoder } = await import("three/addons/libs/meshopt_decoder.module.js");
  if (!draco) {
    draco = new DRACOLoader().setDecoderPath("/page/").setWorkerLimit(2);
    MeshoptDecoder.useWorkers(1);
  }
  const loader = new GLTFLoader(new LoadingManager().setURLModifier(insideProject));
  loader.setDRACOLoader(draco).setMeshoptDecoder(MeshoptDecoder);
  const { scene } = await loader.parseAsync(bytes, url.replace(/[^/]*$/, ""));
  const pieces: Piece[] = [];
  const names = new Set<string>();
  scene.updateMatrixWorld(true);
  scene.traverse((mesh) => {
    if (!(mesh instanceof Mesh && mesh.geometry.hasAttribute("position"))) return;
    const node = nodeName(mesh) ?? `mesh_${pieces.length}`;
    const name = names.has(node) ? `${node}__${pieces.length}` : node;
    const { material, matrixWorld: matrix } = mesh;
    names.add(name);
    // A material file serves any piece, so none keeps tangents, and all read normal maps alike.
    if (material.normalScale) material.normalScale.y = -material.normalScale.x;
    mesh.geometry.deleteAttribute("tangent");
    pieces.push({ name, node, geometry: drawable(mesh), material, matrix });
  });
  return { pieces, dispose: () => pieces.forEach(disposePiece) };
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
