// HTTP calls to the daemon, typed by its contract.
import { signal } from "@preact/signals";
import type { Calls, Failure } from "./contract";
import { worded } from "./messages";

const RESEND_MS = 500;

export type Params<Name extends keyof Calls> = Calls[Name]["params"];
export type Reply<Name extends keyof Calls> = Calls[Name]["reply"];
export type Code = Failure["code"] | "unreachable";

export class Refusal extends Error {
  readonly code: Code;

  /** `reply` has more than a Failure for some codes, such as `usedBy`. */
  constructor(readonly reply: Omit<Partial<Failure>, "code"> & Record<string, unknown>) {
    super(reply.error);
    this.code = (reply.code ?? "unreachable") as Code;
  }
}

async function request<T>(route: string, init?: RequestInit): Promise<T> {
  const reply = await fetch(`/api/${route}`, init)
    .then((response) => response.json())
    .then(worded, () => ({}));
  if (!reply.ok) throw new Refusal(reply);
  return reply;
}

export function get<Name extends keyof Calls>(
  name: Name,
  params?: Params<Name>,
  signal?: AbortSignal,
): Promise<Reply<Name>> {
  return request(`${name}?${queryOf(params)}`, { signal });
}

function queryOf(params: object = {}): URLSearchParams {
  const given = Object.entries(params).filter(([, value]) => value != null);
  return new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
}

/** `fetch` doesn't tell how much it has sent. */
export function upload(
  file: File,
  params: Params<"upload-asset">,
  onProgress: (share: number) => void,
  signal: AbortSignal,
): Promise<Reply<"upload-asset">> {
  const sending = new XMLHttpRequest();
  sending.open("POST", `/api/upload-asset?${queryOf(params)}`);
  sending.setRequestHeader("Content-Type", "application/octet-stream");
  sending.responseType = "json";
  sending.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
  signal.addEventListener("abort", () => sending.abort());
  return new Promise((resolve, reject) => {
    sending.onloadend = () => {
      const reply = worded(sending.response ?? {});
      return reply.ok ? resolve(reply) : reject(new Refusal(reply));
    };
    sending.send(file);
  });
}

/** How many edits the daemon has yet to answer. */
export const unansweredEdits = signal(0);

/** It is sent until a daemon answers. Its `requestId` keeps it from being applied twice. */
async function deliver<T>(route: string, init: RequestInit): Promise<T> {
  for (;;) {
    try {
      return await request<T>(route, init);
    } catch (refusal) {
      if (!(refusal instanceof Refusal && refusal.code === "unreachable")) throw refusal;
      await new Promise((resolve) => setTimeout(resolve, RESEND_MS));
    }
  }
}

let lastPost: Promise<unknown> = Promise.resolve();

/** One at a time, so that a save can't overtake the edit made just before it. */
export function post<T>(route: string, body: object): Promise<T> {
  const headers = { "Content-Type": "application/json" };
  const init = { method: "POST", headers, body: JSON.stringify(body) };
  const isEdit = "requestId" in body;
  if (isEdit) unansweredEdits.value = unansweredEdits.peek() + 1;
  const reply = lastPost.then(() => (isEdit ? deliver<T> : request<T>)(route, init));
  lastPost = reply
    .catch(() => {})
    .then(() => {
      if (isEdit) unansweredEdits.value--;
    });
  return reply;
}
