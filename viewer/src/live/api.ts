// HTTP calls to the daemon.
import type { Fields } from "../scene/values";
import type { Reply } from "./types";

export class Refusal extends Error {
  constructor(
    readonly code: string,
    message: string,
    /** Whether anything changed; null if that is unknown. */
    readonly applied: boolean | null,
  ) {
    super(message);
  }
}

async function request<T>(route: string, init?: RequestInit): Promise<T> {
  const reply = await fetch(`/api/${route}`, init)
    .then((response) => response.json())
    .catch(() => ({
      code: "unreachable",
      error: "Check that editor-backend is running. This page reconnects by itself.",
      mutationApplied: null,
    }));
  if (!reply.ok) throw new Refusal(reply.code, reply.error, reply.mutationApplied);
  return reply;
}

export function get<T>(route: string): Promise<T> {
  return request(route);
}

let lastPost: Promise<unknown> = Promise.resolve();

/** One at a time, so that a save can't overtake the edit made just before it. */
export function post(route: string, body: Fields): Promise<Reply> {
  const reply = lastPost.then(() =>
    request<Reply>(route, {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    }),
  );
  lastPost = reply.catch(() => {});
  return reply;
}
