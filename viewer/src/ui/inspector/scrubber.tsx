// Plays and scrubs an entity's clips and timeline in this tab only. It edits nothing.
import { Pause, Play, Square } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { previewsOf } from "../../draw/content/rigs";
import { scrub } from "../../live/previews";
import { liveTree, world } from "../../live/store";
import type { Node } from "../../scene/tree";
import { IconButton } from "../kit/buttons";

export function Scrubber({ node }: { node: Node }) {
  liveTree();
  const clips = previewsOf(node, world);
  const clip = clips.find(({ name }) => name === scrub.value?.clip) ?? clips[0];
  const time = scrub.value?.time ?? 0;
  const [playing, setPlaying] = useState(false);
  const show = (time: number, name = clip?.name ?? "") => {
    scrub.value = { key: node.row.key, clip: name, time };
  };
  const stop = () => {
    setPlaying(false);
    scrub.value = null;
  };

  useEffect(() => stop, []);
  useEffect(() => {
    if (!playing || !clip) return;
    const startedAt = performance.now() - time * 1000;
    let frame = requestAnimationFrame(function advance() {
      show(((performance.now() - startedAt) / 1000) % clip.duration);
      frame = requestAnimationFrame(advance);
    });
    return () => cancelAnimationFrame(frame);
  }, [playing, clip?.name, clip?.duration]);

  if (!clip) return <p class="note">Nothing to play yet.</p>;
  const keyTimes = clip.keyTimes.filter((t) => t >= 0 && t <= clip.duration);

  return (
    <div class="scrubber">
      {clips.length > 1 && (
        <select
          aria-label="Clip to preview"
          value={clip.name}
          onChange={(event) => show(0, event.currentTarget.value)}
        >
          {clips.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      )}
      <IconButton
        icon={playing ? Pause : Play}
        label={playing ? "Pause clip" : "Play clip"}
        onClick={() => setPlaying(!playing)}
      />
      <IconButton icon={Square} label="End preview" disabled={!scrub.value} onClick={stop} />
      <div class="track">
        <input
          type="range"
          aria-label="Clip time"
          max={clip.duration}
          step="any"
          value={time}
          onInput={(event) => {
            setPlaying(false);
            show(event.currentTarget.valueAsNumber);
          }}
        />
        <div class="keys">
          {keyTimes.slice(0, 100).map((t) => (
            <i key={t} style={{ left: `${(100 * t) / clip.duration}%` }} />
          ))}
        </div>
      </div>
      <output>{time.toFixed(2)} s</output>
    </div>
  );
}
