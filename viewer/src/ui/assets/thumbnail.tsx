// An asset's picture, or its type's icon where there is none.
import { useEffect, useState } from "preact/hooks";
import { thumbnail } from "../../draw/thumbnails";
import type { ListedAsset } from "../../live/contract";
import { documents } from "../../live/documents";
import { assetVersion, world } from "../../live/store";
import { iconOfAsset } from "../kit/icons";

export function Thumbnail({ asset }: { asset: ListedAsset }) {
  const Icon = iconOfAsset(asset.type);
  const [picture, setPicture] = useState<string | null>(null);
  const revision = documents.value.find(({ path }) => path === asset.path)?.revision;
  useEffect(() => {
    let isWanted = true;
    void thumbnail(world, asset).then((url) => isWanted && setPicture(url));
    return () => {
      isWanted = false;
    };
  }, [asset, assetVersion.value, revision]);
  return (
    <span class="thumbnail">{picture ? <img src={picture} alt="" /> : <Icon size={26} />}</span>
  );
}
