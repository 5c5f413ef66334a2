// Material files, as the engine reads them.
import {
  BackSide,
  DoubleSide,
  FrontSide,
  type Material,
  MeshBasicMaterial,
  MeshStandardMaterial,
  type Texture,
  Vector2,
  type WebGLProgramParametersWithUniforms,
} from "three";
import type { Assets } from "../../scene/assets";
import { clamp, type Fields, isFields, list, number, packedColor } from "../../scene/values";
import { type Found, missing } from "./files";
import { environmentOf, type Tiling, textureOf } from "./images";

/** A material file's key, and the name that three.js has for it. */
const UNLIT_MAPS = {
  texture: "map",
  alphaTexture: "alphaMap",
  aoTexture: "aoMap",
  lightTexture: "lightMap",
  envTexture: "envMap",
};
const PBR_MAPS = {
  ...UNLIT_MAPS,
  normalTexture: "normalMap",
  bumpTexture: "bumpMap",
  displacementTexture: "displacementMap",
  roughnessTexture: "roughnessMap",
  metalnessTexture: "metalnessMap",
  emissiveTexture: "emissiveMap",
};
const FACTORS = [
  "emissiveIntensity",
  "envMapIntensity",
  "aoMapIntensity",
  "lightMapIntensity",
  "bumpScale",
  "displacementScale",
];

type Maps = Record<string, Texture | null>;
const built = new WeakMap<Fields, { maps: Maps; material: Material }>();

/** The same material for as long as its document and its images stay the same. */
export function materialOf(assets: Assets, guid: unknown): Found<Material> {
  const asset = assets.find(guid);
  if (!asset) return missing("material", guid);
  const { data, path } = asset;
  if (asset.assetType !== "material" || !isFields(data)) {
    return { problem: `${path} is no material.` };
  }
  const found: Found<Material> = {};
  const maps: Maps = {};
  for (const [key, name] of Object.entries(data.type === "unlit" ? UNLIT_MAPS : PBR_MAPS)) {
    if (!data[key]) continue;
    const read = key === "envTexture" ? environmentOf : textureOf;
    const { value, problem, loading } = read(assets, data[key], tilingOf(data));
    maps[name] = value ?? null;
    found.loading ||= loading;
    if (problem) found.problem ??= `Drawn without the ${key} of ${path}. ${problem}`;
  }
  if (data.type !== undefined && data.type !== "pbr" && data.type !== "unlit") {
    found.problem ??= `Drawn as pbr: only the game can draw the type that ${path} has.`;
  }
  let known = built.get(data);
  const isCurrent = Object.entries(maps).every(([name, map]) => known?.maps[name] === map);
  if (!found.loading && !(known && isCurrent)) {
    known = { maps, material: build(data, maps) };
    built.set(data, known);
  }
  return { ...found, value: known?.material };
}

function tilingOf({ textureRepeat: stored, flipY }: Fields): Tiling {
  const [x, y] = Array.isArray(stored) ? list(stored) : [stored, stored];
  const positive = (value: unknown) => Math.max(number(value, 1), 0) || 1;
  return { repeat: [positive(x), positive(y)], flipY: flipY === true };
}

function build(data: Fields, maps: Maps): Material {
  const transparent = data.transparent === true;
  const common = {
    ...maps,
    color: packedColor(data.color),
    transparent,
    opacity: clamp(number(data.opacity, 1), 0, 1),
    // Instances aren't sorted by distance, so one that is seen through mustn't hide the others.
    depthWrite: !transparent || number(data.opacity, 1) >= 1,
    alphaTest: clamp(number(data.alphaTest, 0), 0, 1),
    side: data.side === "double" ? DoubleSide : data.side === "back" ? BackSide : FrontSide,
  };
  if (data.type === "unlit") return new MeshBasicMaterial(common);
  const normalScale = number(data.normalScale, 1);
  return new LitMaterial({
    ...common,
    ...Object.fromEntries(FACTORS.map((key) => [key, number(data[key], 1)])),
    roughness: clamp(number(data.roughness, 1), 0, 1),
    metalness: clamp(number(data.metalness, 0), 0, 1),
    emissive: packedColor(data.emissive, 0),
    // Green points up in a normal map, and V runs down the image.
    normalScale: new Vector2(normalScale, -normalScale),
    displacementBias: number(data.displacementBias, 0),
    flatShading: data.flatShading === true,
    wireframe: data.wireframe === true,
    vertexColors: data.vertexColors === true,
  });
}

/**
 * three.js drops a material's `envMapIntensity` where the surroundings are the scene's.
 * This is a class so that a clone puts it back too.
 */
class LitMaterial extends MeshStandardMaterial {
  override onBeforeCompile(shader: WebGLProgramParametersWithUniforms): void {
    const declared = "#include <envmap_common_pars_fragment>";
    shader.uniforms.reflected = { value: this.envMap ? 1 : this.envMapIntensity };
    shader.fragmentShader = shader.fragmentShader.replace(
      declared,
      `${declared}\nuniform float reflected;\n#define envMapIntensity (envMapIntensity * reflected)`,
    );
  }
}
