// The types of /page/three.js, which shows an editor-backend daemon's live scene in a three.js app.
import type { Group, Intersection, Object3D, Texture } from "three";

export interface FollowOptions {
  /** The scene or prefab to show. Default: whichever is active. */
  path?: string;
  /** Shows it with this proposal's changes on top. */
  proposal?: string;
  /** The daemon's `--token`, if it has one. */
  token?: string;
  /** False leaves out the scene's lights, for an app that has its own. */
  lights?: boolean;
  /** Called when an edit or a file that has arrived has changed what `group` holds. */
  onChange?: () => void;
}

export interface Live {
  /** All that is drawn. Add it to your scene, anywhere and at any scale. */
  readonly group: Group;
  /**
   * Resolves once the scene and its files have arrived. It waits for a daemon that is away, and
   * rejects if one refuses the token, the path or the proposal.
   */
  readonly ready: Promise<void>;
  /** False while `group` may be out of date: the daemon is away, or what it showed is gone. */
  readonly connected: boolean;
  /** The scene's HDR surroundings, for your `scene.environment`. */
  readonly environment: Texture | null;
  /**
   * The entity or prefab member with this GUID, with its meshes and its children. It stays the
   * same object through edits, so what you add to it stays on it. Edits set its pose.
   */
  object(guid: string): Object3D | undefined;
  /** The GUID of the entity that a Raycaster has met in `group`. */
  guidAt(hit: Intersection): string | undefined;
  /** Plays clips, timelines and particles on by `dt` seconds. Edits show without it. */
  update(dt: number): void;
  /** The entities that the game shows differently, and why. */
  notDrawn(): { guid: string | null; name: string | null; reason: string }[];
  /** Stops following, empties `group` and takes it out of your scene. */
  close(): void;
}

/** `url` is the daemon's, such as `http://127.0.0.1:7420`. */
export function follow(url: string, options?: FollowOptions): Live;
