// Fetches each of the project's binary files once, and again when it changes.
import type { Asset, Assets, Daemon } from "../../scene/assets";

/** A value can come with a problem, when it is drawn but not as it should be. */
export interface Found<T> {
  value?: T;
  problem?: string;
  loading?: boolean;
}

interface Disposable {
  dispose(): void;
}

interface Entry {
  stamp: unknown;
  /** The sidecars that have asked. A picture's older one and the view's would reload it in turn. */
  askers: WeakSet<Asset>;
  found: Found<Disposable>;
}

export const FILE_ROUTE = "/files";
const SIDECAR = ".meta.json";
const LFS = "version https://git-lfs";

/** Called whenever a file has arrived, or has failed to. */
export const arrivals = new Set<() => void>();
const entries = new Map<string, Entry>();

export function nextArrival(): Promise<void> {
  return new Promise((resolve) => {
    arrivals.add(function once() {
      arrivals.delete(once);
      resolve();
    });
  });
}

/** A failure may have been the connection's, so a new one tries again. */
export function forgetFailures(): void {
  for (const [key, { found }] of entries) if (found.problem) entries.delete(key);
}

export function missing(kind: string, guid: unknown): Found<never> {
  if (!guid) return { problem: `No ${kind} is chosen.` };
  const isAddress = /^\w+:/.test(String(guid));
  const why = isAddress ? "nothing is fetched from the network" : "no asset has that id";
  return { problem: `The ${kind} ${JSON.stringify(guid).slice(0, 200)} is missing: ${why}.` };
}

/** The file whose sidecar has `guid`. While it loads again, the value is the earlier one. */
export function fileOf<T extends Disposable>(
  assets: Assets,
  kind: string,
  guid: unknown,
  parse: (bytes: ArrayBuffer, url: string) => Promise<T>,
): Found<T> {
  const sidecar = assets.find(guid);
  if (!sidecar) return missing(kind, guid);
  if (!sidecar.path.endsWith(SIDECAR)) return { problem: `${sidecar.path} is no ${kind}.` };
  const path = sidecar.path.slice(0, -SIDECAR.length);
  if (sidecar.stamp === null) return { problem: `The file ${path} is missing.` };
  const key = `${kind} ${assets.daemon.url} ${path}`;
  const known = entries.get(key);
  const askers = known?.askers ?? new WeakSet();
  const isCurrent = known?.stamp === sidecar.stamp || askers.has(sidecar);
  askers.add(sidecar);
  if (known && isCurrent) return known.found as Found<T>;

  const entry: Entry = {
    stamp: sidecar.stamp,
    askers,
    found: { value: known?.found.value, loading: true },
  };
  entries.set(key, entry);
  void load(assets.daemon, path, parse).then((found) => {
    if (entries.get(key) !== entry) return found.value?.dispose();
    entry.found.value?.dispose();
    entry.found = found;
    for (const listener of [...arrivals]) listener();
  });
  return entry.found as Found<T>;
}

/** Where the daemon serves a file of the project. */
export function fileRoute(path: string): string {
  return FILE_ROUTE + path.split("/").map(encodeURIComponent).join("/");
}

/** The whole address of one of the daemon's routes. */
export function addressOf({ url, token }: Daemon, route: string): string {
  const address = new URL(route, url);
  if (token) address.searchParams.set("token", token);
  return address.href;
}

async function load<T>(
  daemon: Daemon,
  path: string,
  parse: (bytes: ArrayBuffer, url: string) => Promise<T>,
): Promise<Found<T>> {
  try {
    const url = fileRoute(path);
    const response = await fetch(addressOf(daemon, url));
    if (!response.ok) return { problem: (await response.json()).error };
    const bytes = await response.arrayBuffer();
    if (new TextDecoder().decode(bytes.slice(0, LFS.length)) === LFS) {
      throw new Error("It is a Git LFS pointer. Run git lfs pull.");
    }
    return { value: await parse(bytes, url) };
  } catch (failure) {
    const { message, error } = Object(failure);
    const reason = String(message ?? error ?? failure).replace(/^THREE\.\w+: /, "");
    return { problem: `The file ${path} can't be read: ${reason}` };
  }
}
