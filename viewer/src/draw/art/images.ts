// Textures from image files, and surroundings from HDR files.
import {
  ClampToEdgeWrapping,
  EquirectangularReflectionMapping,
  LinearFilter,
  MirroredRepeatWrapping,
  NoColorSpace,
  RepeatWrapping,
  SRGBColorSpace,
  Texture,
  type Wrapping,
} from "three";
import { HDRLoader } from "three/addons/loaders/HDRLoader.js";
import type { Assets } from "../../scene/assets";
import { type Fields, fields } from "../../scene/values";
import { type Found, fileOf } from "./files";

export interface Tiling {
  repeat: [x: number, y: number];
  flipY: boolean;
}

const WRAPS = new Map<unknown, Wrapping>([
  ["clamp", ClampToEdgeWrapping],
  ["mirror", MirroredRepeatWrapping],
]);

/** Its textures differ in how they are sampled, and share the pixels. */
class ImageFile {
  private readonly plain: Texture;
  private readonly textures = new Map<string, Texture>();

  constructor(readonly bitmap: ImageBitmap) {
    this.plain = new Texture(bitmap);
  }

  texture({ colorspace, wrapS, wrapT, mipmaps }: Fields, { repeat, flipY }: Tiling): Texture {
    const key = JSON.stringify([colorspace, wrapS, wrapT, mipmaps, repeat, flipY]);
    let texture = this.textures.get(key);
    if (texture) return texture;
    texture = this.plain.clone();
    texture.colorSpace = colorspace === "linear" ? NoColorSpace : SRGBColorSpace;
    texture.wrapS = WRAPS.get(wrapS) ?? RepeatWrapping;
    texture.wrapT = WRAPS.get(wrapT) ?? RepeatWrapping;
    if (mipmaps === false) texture.minFilter = LinearFilter;
    // A bitmap can't be flipped as it is uploaded.
    texture.repeat.set(repeat[0], flipY ? -repeat[1] : repeat[1]);
    texture.offset.y = flipY ? 1 : 0;
    this.textures.set(key, texture);
    return texture;
  }

  dispose(): void {
    for (const texture of this.textures.values()) texture.dispose();
  }
}

async function parseImage(bytes: ArrayBuffer): Promise<ImageFile> {
  const exact = { premultiplyAlpha: "none", colorSpaceConversion: "none" } as const;
  return new ImageFile(await createImageBitmap(new Blob([bytes]), exact));
}

export function imageOf(assets: Assets, guid: unknown): Found<ImageFile> {
  return fileOf(assets, "image", guid, parseImage);
}

export function textureOf(assets: Assets, guid: unknown, tiling: Tiling): Found<Texture> {
  const found = imageOf(assets, guid);
  return { ...found, value: found.value?.texture(fields(assets.data(guid)?.texture), tiling) };
}

export function environmentOf(assets: Assets, guid: unknown): Found<Texture> {
  return fileOf(assets, "environment", guid, async (bytes) => {
    const texture = new HDRLoader().createDataTexture(bytes);
    texture.mapping = EquirectangularReflectionMapping;
    return texture;
  });
}
