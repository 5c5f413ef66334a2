// Finds an Animator's clips and a Director's timeline, and poses the scene from them.
import { type Overrides, override } from "./overrides";
import { keysOf, sample } from "./tracks";
import type { Node } from "./tree";
import { type Fields, fields, isNumber, list, number, text } from "./values";
import type { Subject } from "./world";

export { keysOf };

export interface Clip {
  name: string;
  data: Fields;
  duration: number;
  /** The moments at which something happens. */
  keyTimes: number[];
  loops: boolean;
  pose(node: Node, time: number, into: Overrides): void;
}

/** What can be played on a node: its timeline, then its Animator's clips, the current one first. */
export function clipsOf(node: Node, world: Subject): Clip[] {
  return [...timelinesOf(node, world), ...animationsOf(node, world)];
}

/** Adds the pose that `clip` gives `node` and its descendants at `time`. */
export function pose(node: Node, clip: Clip, time: number, into: Overrides): void {
  clip.pose(node, time, into);
}

/** Every current clip and timeline, `seconds` after the start. A timeline has the last word. */
export function poseAll(world: Subject, seconds: number): Overrides {
  const overrides: Overrides = new Map();
  const players = [["Animator", animationsOf] as const, ["Director", timelinesOf] as const];
  for (const [trait, find] of players) {
    for (const node of world.tree.order) {
      const clip = node.row.traits[trait] ? find(node, world)[0] : undefined;
      const speed = number(fields(node.row.traits[trait]).speed, 1);
      clip?.pose(node, wrapped(clip, seconds * speed), overrides);
    }
  }
  return overrides;
}

function wrapped({ loops, duration }: Clip, time: number): number {
  // The very end shows the last key, which is what someone who asks for it wants to see.
  if (!loops || time === duration) return Math.min(time, duration);
  return time - Math.floor(time / duration) * duration;
}

function animationsOf(node: Node, world: Subject): Clip[] {
  const animator = fields(node.row.traits.Animator);
  const clips = clipRows(animator.clips).flatMap((row) => {
    const data = world.assets.data(row.clip);
    return data ? animation(text(row.name), data, animator.loop !== false) : [];
  });
  return clips.sort((a, b) => Number(b.name === animator.clip) - Number(a.name === animator.clip));
}

function clipRows(stored: unknown): Fields[] {
  try {
    return list(typeof stored === "string" ? JSON.parse(stored) : stored).map(fields);
  } catch {
    return [];
  }
}

function animation(name: string, data: Fields, mayLoop: boolean): Clip {
  const tracks = list(data.tracks).map(fields);
  return {
    name,
    data,
    duration: Math.max(number(data.duration, 1), 1e-3),
    keyTimes: [...new Set(tracks.flatMap(keysOf).map(({ t }) => t))],
    loops: mayLoop && data.loop !== false,
    pose(node, time, into) {
      for (const track of tracks) {
        const target = below(node, text(track.path));
        const value = sample(track, time);
        if (target && value !== undefined) {
          override(into, target.row.key, text(track.trait), { [text(track.field)]: value });
        }
      }
    },
  };
}

function timelinesOf(node: Node, world: Subject): Clip[] {
  const director = fields(node.row.traits.Director);
  const data = world.assets.data(director.timeline);
  if (!data) return [];
  const tracks = list(data.tracks)
    .map(fields)
    .filter((track) => track.muted !== true);
  const items = tracks.flatMap(({ clips, spans, markers, cues }) =>
    [clips, spans, markers, cues].flatMap(list).map(fields),
  );
  const times = items.flatMap(({ t, start, end }) => [t, start, end]).filter(isNumber);
  const timeline: Clip = {
    name: `Timeline ${text(data.name)}`.trim(),
    data,
    duration: Math.max(number(data.duration, 5), 1e-3),
    keyTimes: [...new Set(times)],
    loops: director.loop === true,
    pose(owner, time, into) {
      for (const track of tracks) {
        const target = below(owner, text(track.target));
        if (target) playTrack(track, target, time, world, into);
      }
    },
  };
  return [timeline];
}

/** Signals, sounds and spawned prefabs are the game's own code, and show nothing here. */
function playTrack(track: Fields, target: Node, time: number, world: Subject, into: Overrides) {
  const hasBegun = (item: Fields) => number(item.start, 0) <= time;
  if (track.type === "activation") {
    const begun = list(track.spans).map(fields).filter(hasBegun);
    const isActive = begun.some((span) => time < number(span.end, 0));
    override(into, target.row.key, "EntityAttributes", { isActive });
  }
  const item = list(track.clips).map(fields).findLast(hasBegun);
  if (!item) return;
  const passed = Math.min(time - number(item.start, 0), number(item.duration, Infinity));
  if (track.type === "animation") {
    const clip = animationsOf(target, world).find(({ name }) => name === item.clip);
    clip?.pose(target, wrapped(clip, passed), into);
  }
}

/** Of siblings with one name, the engine finds the last. */
function below(start: Node, path: string): Node | undefined {
  let node: Node | undefined = start;
  for (const name of path.split("/").filter(Boolean)) {
    node = node?.children.findLast((child) => child.row.name === name);
  }
  return node;
}
