// The project's assets at one moment, by path and by GUID.
import type { Asset } from "../../mirror.js";
import { type Fields, isFields } from "./values";

export type { Asset };

/** Where the files behind the assets come from. */
export interface Daemon {
  url: string;
  token?: string;
}

export class Assets {
  private readonly byGuid = new Map<unknown, Asset>();

  constructor(
    readonly byPath: ReadonlyMap<string, Asset>,
    readonly daemon: Daemon = { url: "" },
  ) {
    for (const asset of byPath.values()) {
      if (asset.guid && !this.byGuid.has(asset.guid)) this.byGuid.set(asset.guid, asset);
    }
  }

  find(guid: unknown): Asset | undefined {
    return this.byGuid.get(guid);
  }

  /** The live document of an asset, unsaved edits included. */
  data(guid: unknown): Fields | undefined {
    const data = this.find(guid)?.data;
    return isFields(data) ? data : undefined;
  }
}
