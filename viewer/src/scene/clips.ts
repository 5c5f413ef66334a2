// Finds an Animator's clips and a Director's timeline, and poses the scene from them.
import { type Overrides, override } from "./overrides";
import { keysOf, sample } from "./tracks";
import type { Node } from "./tree";
import { clamp, type Fields, fields, isNumber, list, number, storedList, text } from "./values";
import type { SceneData } from "./world";

const PLAYERS = ["Animator", "Director", "Rotate3D", "SkeletalAnimator", "SpriteAnimator"];

export interface Clip {
  name: string;
  duration: number;
  /** The moments at which something happens. */
  keyTimes: number[];
  loops: boolean;
  speed: number;
  /** Adds the pose that this clip gives `node` and its descendants at `time`. */
  pose(node: Node, time: number, into: Overrides): void;
}

/** What can be played on a node: its timeline, then its Animator's clips, the current one first. */
export function clipsOf(node: Node, world: SceneData): Clip[] {
  return [...timelinesOf(node, world), ...animationsOf(node, world)];
}

/** Whether an entity with these traits changes as time passes. */
export function isPlayer(traits: Fields): boolean {
  return PLAYERS.some((name) => name in traits);
}

/**
 * The scene as the game shows it, `seconds` after the start. A timeline has the last word.
 * A caller that knows the `players` spares it a look at every entity.
 */
export function poseAll(world: SceneData, seconds: number, players = world.tree.order): Overrides {
  const overrides: Overrides = new Map();
  const running = players.filter(({ row }) => isPlayer(row.traits) && !row.traits.Paused);
  for (const node of running) runClocks(node, seconds, overrides);
  for (const node of running) playAnimator(node, seconds, world, overrides);
  const directors = running.filter(({ row }) => row.traits.Director);
  const directed = new Set(directors.flatMap((node) => subdirectorsOf(node, world)));
  for (const node of directors) {
    const director = fields(node.row.traits.Director);
    if (director.playing === false || directed.has(node)) continue;
    const [timeline] = timelinesOf(node, world);
    timeline?.pose(node, playhead(timeline, director, seconds), overrides);
  }
  return overrides;
}

/** A skeleton is told only how long it has run, since its clips are in its model's file. */
function runClocks({ row: { key, traits } }: Node, seconds: number, into: Overrides): void {
  if (traits.SkeletalAnimator) override(into, key, "SkeletalAnimator", { elapsed: seconds });
  const sprites = fields(traits.SpriteAnimator);
  if (traits.SpriteAnimator && sprites.playing !== false) {
    override(into, key, "SpriteAnimator", { time: number(sprites.time, 0) + seconds });
  }
  if (traits.Rotate3D) {
    const { axis = "y", speed } = fields(traits.Rotate3D);
    const field = axis === "x" ? "rx" : axis === "y" ? "ry" : "rz";
    const angle = number(fields(traits.Transform)[field], 0) + number(speed, 1) * seconds;
    override(into, key, "Transform", { [field]: angle });
  }
}

/** A timeline only starts a skeleton's or a sprite's clip, which then runs on by itself. */
function startClip({ row: { key, traits } }: Node, item: Fields, time: number, into: Overrides) {
  const [started, passed] = [{ clip: item.clip, playing: true }, time - startOf(item)];
  if (traits.Animator) return;
  if (traits.SkeletalAnimator)
    override(into, key, "SkeletalAnimator", { ...started, elapsed: passed });
  if (traits.SpriteAnimator) override(into, key, "SpriteAnimator", { ...started, time: passed });
}

function playAnimator(node: Node, seconds: number, world: SceneData, into: Overrides): void {
  if (!node.row.traits.Animator) return;
  const animator = fields(node.row.traits.Animator);
  const current = animator.clip || clipRows(animator.clips)[0]?.name;
  const clip = animationsOf(node, world).find(({ name }) => name === current);
  clip?.pose(node, playhead(clip, animator, seconds), into);
}

/** Where in its clip an Animator or a Director is, `seconds` after the start. */
export function playhead(
  { loops, duration, speed }: Pick<Clip, "loops" | "duration" | "speed">,
  player: Fields,
  seconds: number,
): number {
  const start = number(player.time, 0);
  if (player.playing === false) return start;
  const time = start + seconds * speed;
  // The very end shows the last key, which is what someone who asks for it wants to see.
  if (!loops || time === duration) return clamp(time, 0, duration);
  return time - Math.floor(time / duration) * duration;
}

function animationsOf(node: Node, world: SceneData): Clip[] {
  const animator = fields(node.row.traits.Animator);
  const clips = clipRows(animator.clips).flatMap((row) => {
    const data = world.assets.data(row.clip);
    return data ? animation(row, data, animator) : [];
  });
  return clips.sort((a, b) => Number(b.name === animator.clip) - Number(a.name === animator.clip));
}

function clipRows(stored: unknown): Fields[] {
  return storedList(stored).map(fields);
}

/** The row's `loop` and `speed` beat the Animator's. The game doesn't read the file's `loop`. */
function animation(row: Fields, data: Fields, animator: Fields): Clip {
  const tracks = list(data.tracks).map(fields);
  return {
    name: text(row.name),
    duration: Math.max(number(data.duration, 1), 1e-3),
    keyTimes: [...new Set(tracks.flatMap(keysOf).map(({ t }) => t))],
    loops: typeof row.loop === "boolean" ? row.loop : animator.loop !== false,
    speed: number(row.speed, number(animator.speed, 1)),
    pose(node, time, into) {
      for (const track of tracks) {
        const target = below(node, text(track.path));
        const value = sample(track, time);
        const trait = text(track.trait);
        if (!target || value === undefined) continue;
        const { key, traits } = target.row;
        const [field = "", ...inside] = text(track.field).split(".");
        const now = into.get(key)?.[trait]?.[field] ?? fields(traits[trait])[field];
        override(into, key, trait, { [field]: withValueAt(now, inside, value) });
      }
    },
  };
}

/** A copy of `whole` with a value at a path. A list gains no items. */
function withValueAt(whole: unknown, [step, ...rest]: string[], value: unknown): unknown {
  if (step === undefined) return value;
  if (Array.isArray(whole)) {
    return whole.map((item, at) => (`${at}` === step ? withValueAt(item, rest, value) : item));
  }
  return { ...fields(whole), [step]: withValueAt(fields(whole)[step], rest, value) };
}

function heardTracks(timeline: Fields | undefined): Fields[] {
  return list(timeline?.tracks)
    .map(fields)
    .filter((track) => track.muted !== true);
}

/** The Directors that this one's timeline runs, and that so don't run by themselves. */
function subdirectorsOf(node: Node, world: SceneData): Node[] {
  return heardTracks(world.assets.data(fields(node.row.traits.Director).timeline))
    .filter(({ type, clips }) => type === "control" && list(clips).map(fields).some(isSubdirector))
    .flatMap((track) => below(node, text(track.target)) ?? [])
    .filter((target) => target !== node);
}

const isSubdirector = (item: Fields) => item.subdirector === true;

function timelinesOf(node: Node, world: SceneData): Clip[] {
  const director = fields(node.row.traits.Director);
  const data = world.assets.data(director.timeline);
  if (!data) return [];
  const tracks = heardTracks(data);
  const items = tracks.flatMap(({ clips, spans, markers, cues }) =>
    [clips, spans, markers, cues].flatMap(list).map(fields),
  );
  const times = items.flatMap(({ t, start, end }) => [t, start, end]).filter(isNumber);
  const timeline: Clip = {
    name: `Timeline ${text(data.name)}`.trim(),
    duration: Math.max(number(data.duration, 5), 1e-3),
    keyTimes: [...new Set(times)],
    loops: director.loop === true,
    speed: number(director.speed, 1),
    pose(owner, time, into) {
      for (const track of tracks) {
        const target = below(owner, text(track.target));
        const runsItself = target === owner && track.type === "control";
        if (target && !runsItself) playTrack(track, target, time, world, into);
      }
    },
  };
  return [timeline];
}

/** Signals, sounds, videos and spawned prefabs are the game's own work, and show nothing here. */
function playTrack(track: Fields, target: Node, time: number, world: SceneData, into: Overrides) {
  const begun = (items: unknown) =>
    list(items)
      .map(fields)
      .filter((item) => startOf(item) <= time)
      .sort((a, b) => startOf(a) - startOf(b));
  if (track.type === "activation") {
    const isActive = begun(track.spans).some((span) => time < number(span.end, 0));
    override(into, target.row.key, "EntityAttributes", { isActive });
  } else if (track.type === "animation") {
    const items = begun(track.clips).filter(({ scrub }) => scrub !== false);
    playItems(items, target, time, world, into);
    const latest = begun(track.clips).at(-1);
    if (latest) startClip(target, latest, time, into);
  } else if (track.type === "control") {
    const item = begun(track.clips).findLast(isSubdirector);
    const [timeline] = timelinesOf(target, world);
    if (!(item && timeline)) return;
    const passed = Math.min(time, endOf(item)) - startOf(item);
    timeline.pose(target, Math.min(passed, timeline.duration), into);
  }
}

/** An item stops the clip that played before it, whose fields then stay. It doesn't loop. */
function playItems(items: Fields[], target: Node, time: number, world: SceneData, into: Overrides) {
  const clips = animationsOf(target, world);
  const poseAt = (item: Fields, at: number) =>
    clips.find(({ name }) => name === item.clip)?.pose(target, at - startOf(item), into);
  if (items[0]) playAnimator(target, startOf(items[0]), world, into);
  for (const [index, item] of items.entries()) {
    const next = items[index + 1];
    poseAt(item, Math.min(next ? startOf(next) : time, endOf(item)));
  }
  const current = items.findLast((item) => time < endOf(item));
  if (current) poseAt(current, time);
}

const startOf = (item: Fields) => number(item.start, 0);
const endOf = (item: Fields) => startOf(item) + number(item.duration, Infinity);

/** Of siblings with one name, the engine finds the last. */
function below(start: Node, path: string): Node | undefined {
  let node: Node | undefined = start;
  for (const name of path.split("/").filter(Boolean)) {
    node = node?.children.findLast((child) => child.row.name === name);
  }
  return node;
}
