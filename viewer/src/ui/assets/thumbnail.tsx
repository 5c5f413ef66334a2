// An asset's picture, or its type's icon where there is none.
import { useEffect, useRef, useState } from "preact/hooks";
import { thumbnail } from "../../draw/thumbnails";
import type { ListedAsset } from "../../live/contract";
import { documents } from "../../live/documents";
import { assetVersion, world } from "../../live/store";
import { iconOfAsset } from "../kit/icons";

/** One at a time, only those in view, and with a frame between them for the person's input. */
let queue: Promise<unknown> = Promise.resolve();
const rest = () => new Promise(requestAnimationFrame);

export function Thumbnail({ asset }: { asset: ListedAsset }) {
  const Icon = iconOfAsset(asset.type);
  const frame = useRef<HTMLElement>(null);
  const [picture, setPicture] = useState<string | null>(null);
  const revision = documents.value.find(({ path }) => path === asset.path)?.revision;
  useEffect(() => {
    let isWanted = true;
    const draw = async () => isWanted && setPicture(await thumbnail(world, asset));
    const watcher = new IntersectionObserver((seen) => {
      if (!seen.some(({ isIntersecting }) => isIntersecting)) return;
      watcher.disconnect();
      queue = queue.then(draw).then(rest, rest);
    });
    if (frame.current) watcher.observe(frame.current);
    return () => {
      isWanted = false;
      watcher.disconnect();
    };
  }, [asset, assetVersion.value, revision]);
  return (
    <span ref={frame} class="thumbnail">
      {picture ? <img src={picture} alt="" /> : <Icon size={26} />}
    </span>
  );
}
